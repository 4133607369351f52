"""The doctor's estimate of time, and the measured jobs that it comes from."""

import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import tiny
from arithlens.doctor import durations, reference_jobs
from arithlens.doctor.costs import Costs, configured_sizes, model_of, network_sizes
from arithlens.doctor.durations import AVX512, MEASURED_JOBS, Measured, Speed, estimate_seconds
from arithlens.doctor.inquiries import about_speed, ask
from arithlens.doctor.reference_jobs import (
    from_reference,
    job_named,
    one_core_seconds,
    shipped_sizes,
    speed_of,
)
from arithlens.doctor.sizes import Size, digits_per_token, look_at, of_billions
from arithlens.io.files import read_json
from arithlens.models.loading.sources import Source, locate
from arithlens.settings.names import ADDERS
from arithlens.settings.study import validate
from arithlens.workflow.pending import Pending
from workspaces import HOME, study

REFERENCE = HOME / "results/reference"
JOBS = pd.read_csv(REFERENCE / "jobs.csv", dtype={"run": str})
*EARLIER, LATEST = read_json(REFERENCE / "parts.json")["runs"]
RUNS = {run: read_json(REFERENCE / f"provenance/{run}.json") for run in EARLIER}
RUNS[LATEST] = read_json(REFERENCE / "provenance.json")


def estimates(run):
    """Return the long jobs of one run of the reference, with the estimate for its machine."""
    config, places = validate(RUNS[run]["config"]), RUNS[run]["ran_on"]
    sizes = shipped_sizes() | network_sizes(config)
    on_gpu = {
        job for place in places if place["device"].startswith("cuda") for job in place["jobs"]
    }
    on_cpu = [place for place in places if place["device"].startswith("cpu")]
    [place] = on_cpu or [{"device": "cpu", "precision": "float32", "jobs": []}]
    costs = Costs(config, sizes, dict.fromkeys(sizes, place["precision"]), False)

    def estimate(name):
        runs_model = name in place["jobs"]
        has_torch = runs_model or name.startswith(("probe_final", "probe_layers"))
        job = replace(job_named(name, config), has_torch=has_torch, runs_model=runs_model)
        return estimate_seconds(job, costs, speed_of(RUNS[run]))

    # Some jobs shared their core with another.
    jobs = JOBS[(JOBS.run == run) & (JOBS.seconds > 90) & (JOBS.cpu_seconds > 0.6 * JOBS.seconds)]
    jobs = jobs[~jobs.job.isin(on_gpu)]
    return jobs.assign(seconds=one_core_seconds(jobs), estimate=list(map(estimate, jobs.job)))


def seconds(name, config, sizes=None, speed=None, on_gpu=False, runs_model=True):
    job = replace(job_named(name, config), has_torch=runs_model, runs_model=runs_model)
    costs = Costs(config, configured_sizes(config) | (sizes or {}), {}, on_gpu)
    return estimate_seconds(job, costs, speed or Speed())


def test_the_shipped_jobs_follow_from_the_reference(tmp_path, monkeypatch):
    monkeypatch.setattr(reference_jobs, "MEASURED_JOBS", tmp_path / "jobs.csv")
    reference_jobs.write_measured_jobs(REFERENCE, RUNS, tmp_path)
    assert (tmp_path / "jobs.csv").read_text() == MEASURED_JOBS.read_text()
    rules = {job.rule for job in durations.measured_jobs()}
    assert rules == set(JOBS.job.str.extract(r"(\w+)")[0])


def test_a_newly_published_model_is_sized_by_its_files(tmp_path, monkeypatch):
    monkeypatch.setattr(reference_jobs, "MEASURED_JOBS", tmp_path / "measured.csv")
    locate(str(tiny.save_model(tmp_path / "model", "llama"))).save(tmp_path / "models/mine")
    with Path(shutil.copy(REFERENCE / "jobs.csv", tmp_path)).open("a") as jobs:
        # It shared its core, and so used half as much CPU time.
        jobs.write("extract_states/mine/3x10,200,100,500,new\nmeasure_prompts/a/gpt2,1,1,1,lost\n")
        jobs.write("follow_carry/mine/3x10,9,9,500,new\n")
    config = study({"models": {"mine": {"source": "model"}}}).model_dump(mode="json")
    lost = config | {"prompts": {"a": {"file": "gone.csv", "models": ["gpt2"]}}}
    gpu = {"device": "cuda (H100)", "precision": "float32", "jobs": ["follow_carry/mine/3x10"]}
    runs = {"new": {"config": config, "ran_on": [gpu]}, "lost": {"config": lost, "ran_on": []}}
    reference_jobs.write_measured_jobs(tmp_path, runs, tmp_path)
    written = pd.read_csv(tmp_path / "measured.csv")
    assert len(written) == 1 + len(durations.measured_jobs())
    [row] = written.query("model == 'mine'").itertuples()
    assert (row.rule, row.model, row.width, row.seconds) == ("extract_states", "mine", 32, 130)


def test_the_estimates_are_within_a_factor_of_two_of_the_references_long_jobs():
    """They were made from these, so this says nothing of other runs."""
    long = pd.concat(map(estimates, RUNS), ignore_index=True)
    # A masked adder is among the long jobs only if it happened to learn slowly.
    long = long[~long.job.str.startswith("train_masked")]
    assert len(long) > 20
    # When a tuned copy stops is a matter of chance, so only their mean can be foreseen.
    kinds = long.job.str.replace(r"^(finetune_[a-z]+).*", r"\1", regex=True)
    ratios = long.estimate / long.seconds.groupby(kinds).transform("mean")
    assert long.job[~ratios.between(0.5, 2)].tolist() == []


@pytest.mark.parametrize("run", RUNS)
def test_a_run_that_is_left_out_is_estimated_within_a_factor_of_two(monkeypatch, run):
    table = from_reference(JOBS[JOBS.run != run], RUNS, shipped_sizes())
    long = estimates(run)
    # An adder's jobs are mostly overhead, so say nothing of one thousands of times its size.
    config, beyond_adders = validate(RUNS[run]["config"]), table[~table.model.isin(ADDERS)]
    jobs = [job_named(name, config) for name in long.job]
    known = [j.rule in {*(table if model_of(j) in ADDERS else beyond_adders).rule} for j in jobs]
    long = long[pd.Series(known, long.index, bool)]
    if long.empty:
        pytest.skip("no other run has the rules of its long jobs")
    others = [Measured(**row) for row in table.to_dict("records")]
    monkeypatch.setattr(durations, "measured_jobs", lambda: others)
    assert 0.5 < estimates(run).estimate[long.index].sum() / long.seconds.sum() < 2


@pytest.mark.parametrize(
    ("name", "runs_model"),
    [("extract_states/granite/3x10", True), ("map_geometry/granite/3x10", False)],
)
def test_a_run_on_slower_cores_gives_the_same_estimate(monkeypatch, name, runs_model):
    [run] = JOBS.run[JOBS.job == name]
    jobs, estimates = JOBS[JOBS.run == run], []
    config, sizes = validate(RUNS[run]["config"]), shipped_sizes()
    for slowness in (1, 3):
        speed = {kind: rate / slowness for kind, rate in vars(Speed()).items()}
        times = slowness * jobs.seconds
        slower = jobs.assign(seconds=times, cpu_seconds=times)
        table = from_reference(slower, {run: RUNS[run] | {"speed": speed}}, sizes)
        measured = [Measured(**row) for row in table.to_dict("records")]
        monkeypatch.setattr(durations, "measured_jobs", measured.copy)
        estimates.append(seconds(name, config, sizes, runs_model=runs_model))
    assert estimates == pytest.approx(2 * [JOBS.seconds[JOBS.job == name].item()], rel=0.01)


def test_a_long_job_grows_with_its_sample_and_its_model_and_shrinks_on_a_gpu():
    name, large = "extract_states/qwen3-4b/5x10", {"qwen3-4b": of_billions(8)}
    task = {"operands": 5, "digits": 10, "problems": 30_000, "analyses": []}
    tripled = study("paper", {"addition": {"tasks": {"qwen3-4b": [task]}}})
    usual = seconds(name, study("paper"))
    assert seconds(name, tripled) == pytest.approx(3 * usual, rel=0.01)
    assert seconds(name, study("paper"), large) == pytest.approx(2 * usual, rel=0.01)
    assert seconds(name, study("paper"), on_gpu=True) < usual / 10


def test_an_adapters_own_tokenizer_counts_as_it_does_in_loading(tmp_path):
    base = tiny.save_model(tmp_path / "base", "llama")
    tiny.grouping_tokenizer().save_pretrained(adapter := tmp_path / "adapter")
    assert digits_per_token(Source("tuned", "", str(base), str(adapter))) == 3
    assert digits_per_token(Source("tuned", "", str(base), str(adapter), str(base))) == 1


def test_a_tokenizer_that_merges_digits_makes_less_work_of_a_sum(tmp_path):
    single = tiny.save_model(tmp_path / "single", "llama")
    merged = tiny.save_model(tmp_path / "merged", "llama", tiny.grouping_tokenizer())
    assert [look_at(str(model))[1].digits_per_token for model in (single, merged)] == [1, 3]
    config, size = study("paper"), of_billions(4)
    job = job_named("extract_states/qwen3-4b/3x10", config)
    one, three = (
        Costs(config, {"qwen3-4b": replace(size, digits_per_token=n)}, {}, False).work(job)
        for n in (1, 3)
    )
    # Seven numbers of ten digits and a sign each, and 28 tokens of instruction.
    assert three / one == pytest.approx((7 * 5 + 28) / (7 * 11 + 28))


def test_fast_matrix_products_shorten_only_the_jobs_that_use_torch():
    name, config = "map_geometry/adder-early/3x10", study()
    assert seconds(name, config, speed=AVX512, runs_model=False) == seconds(
        name, config, runs_model=False
    )
    assert seconds("train_adder", config, speed=AVX512) < 0.7 * seconds("train_adder", config)


def test_a_rule_that_the_reference_lacks_can_count_as_a_similar_one():
    larger = study({"addition": {"pilot": {"problems": 640}}})
    assert seconds("run_pilot/smollm2", larger) > 5 * seconds("run_pilot/smollm2", study())


@pytest.mark.parametrize("rule", ["extract_mine", "plot_adder"])
@pytest.mark.parametrize("wildcards", [{}, {"shape": "9x9"}, {"model": "sequence", "shape": "9x9"}])
def test_a_users_own_rule_counts_for_little_whatever_its_name(rule, wildcards):
    costs = Costs(study(), network_sizes(study()), {}, False)
    job = Pending(0, rule, Path(), wildcards)
    assert 3 <= estimate_seconds(job, costs, Speed()) < 4 and costs.disk(job) == 1e6


def test_the_timing_is_in_the_units_of_the_references_cores():
    speed = ask(about_speed, seconds=60)
    assert speed.keys() == vars(Speed()).keys()
    assert all(1 / 30 < speed[name] / rate < 30 for name, rate in vars(Speed()).items())


@pytest.mark.parametrize(("heads_per_key", "cached"), [(32, 8192 * 12288), (1, 8192 * 160 * 1024)])
def test_correction_counts_its_cache_where_the_host_holds_it(heads_per_key, cached):
    """With 24 layers of 2,048, a token's keys and values take 384 KiB unless heads share them."""
    sizes = {"smollm2": Size(24, 2048, 1.6e9, 1e8, heads_per_key=heads_per_key)}
    job = job_named("correct_sums/smollm2/2x3", study())
    on_cpu, on_gpu = (Costs(study(), sizes, {}, gpu).sample_bytes(job) for gpu in (False, True))
    assert on_cpu - on_gpu == pytest.approx(cached)


@pytest.mark.parametrize(
    ("name", "models"),
    [
        ("learn_prompt_subspaces/mine/smollm2", 2),
        ("try_mended/smollm2/2x5", 2),
        ("learn_carry/smollm2/2x5", 1),
        ("measure_prompts/mine/smollm2", 1),
    ],
)
def test_memory_grows_with_each_model_that_a_job_holds(name, models):
    task = {
        "file": str(HOME / "examples/cloze.csv"),
        "models": ["smollm2"],
        "subspaces": {"layers": [1]},
    }
    carry = {"smollm2": {"circuit": {}, "mending": {}}}
    config = study({"prompts": {"mine": task}, "carry": carry})
    job = replace(job_named(name, config), has_torch=True, runs_model=True)
    small, large = (
        Costs(config, {"smollm2": Size(24, 2048, n, 1e8)}, {}, False).memory(job)
        for n in (2e9, 3e9)
    )
    # A lone model peaks while it loads.
    assert (large - small) / 4e9 == pytest.approx(max(1.3, models))


def test_corrections_memory_is_near_its_published_peaks():
    """The estimate was fitted to these, so this only keeps it from drifting."""
    for row in JOBS[
        JOBS.job.str.match("correct_sums/(smollm2|smollm2-360m|granite)/")
    ].itertuples():
        config = validate(RUNS[row.run]["config"])
        job = replace(job_named(row.job, config), has_torch=True, runs_model=True)
        estimate = Costs(config, shipped_sizes(), {}, False).memory(job)
        assert estimate == pytest.approx(row.megabytes * 2**20, rel=0.25), row.job
