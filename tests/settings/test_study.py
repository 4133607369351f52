import copy
import re
from functools import reduce
from operator import getitem

import pytest
import yaml
from snakemake.utils import update_config

from arithlens.errors import InputError
from arithlens.settings.prompt import PAPER_PROMPT
from arithlens.settings.study import validate
from workspaces import HOME, Workspace, study

TASK = {"operands": 2, "digits": 3}


def task(**changes):
    return {"addition": {"tasks": {"smollm2": [TASK | changes]}}}


def from_file(**changes):
    return {"addition": {"tasks": {"smollm2": [{"file": __file__} | changes]}}}


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ({"repair": {"ratse": [0, 10]}}, r"repair\.ratse: unknown key\. Did you mean rates\?"),
        (
            task(problem=5),
            r"addition\.tasks\.smollm2\.0\.problem: unknown key\. Did you mean problems",
        ),
        (
            {"models": {"mine": {"sorce": "a"}}},
            r"models\.mine\.sorce: unknown key\. Did you mean source",
        ),
        ({"repair": {"models": ["gpt-5"]}}, r"repair\.models: unknown model 'gpt-5'\. Use one of"),
        (
            {"repair": {"pretrained": {"families": ["variable"]}}},
            r"repair\.pretrained: variable .* Raise cap",
        ),
        ({"repair": {"pretrained": {"start": {"mean": 9000}}}}, "cannot fit under the cap of 360"),
        ({"sequence": {"terms": 150}}, r"sequence\.terms and repair\.trained: variable"),
        ({"repair": {"trained": {"lengths": [51]}}}, "trained on 50 terms"),
        ({"repair": {"rates": [10, 20]}}, r"repair\.rates: needs 0"),
        ({"repair": {"regimes": ["zeros"]}}, "regimes names 'zeros'"),
        ({"repair": {"custom_regimes": {"mine": "absent.py:f"}}}, r"absent\.py does not exist"),
        (task(digits=1, problems=200), "too few distinct problems of 2x1: 45"),
        (task(steer_carry=1), "2 operands never carry 2"),
        (task(position=4), "no position 4"),
        (task(operands=1), r"needs operands \(2 to 9\)"),
        ({"addition": {"tasks": {"smollm2": [{"operands": 2}]}}}, "needs operands .* or a file"),
        (task(operation="subtract", operands=3), "a subtraction has 2 operands, not 3"),
        (task(operation="subtract", position=3), "2x3-subtract have no position 3"),
        (task(operation="subtract", steer_carry=0), "carries -1 or 0"),
        (task(steer_carry=-1), "only a subtraction carries -1"),
        (task(name="mine"), "describe a file"),
        (task(file="absent.csv"), r"file absent\.csv does not exist"),
        (task(file=__file__), "leave out operands, digits, operation and result"),
        (from_file(analyses=["lens", "pairs"]), "cannot have pairs"),
        (from_file(encoding="utf-9"), "'utf-9' is no encoding"),
        (
            {"addition": {"tasks": {"adder-early": [TASK | {"operation": "subtract"}]}}},
            "adder-early knows no minus",
        ),
        ({"repair": {"trials": {"models": ["gtp2"]}}}, r"trials\.models: unknown model 'gtp2'"),
        ({"models": {"distilgpt2-other-step": {"source": "a"}}}, "that name is taken"),
        ({"name": "reference"}, "holds the published run"),
        ({"name": "../elsewhere"}, "is not a name"),
        (
            {"prompts": {"mine": {"file": "absent.csv", "models": ["gpt2"]}}},
            r"prompts\.mine: file absent\.csv",
        ),
    ],
)
def test_a_fault_is_named_with_its_remedy(overlay, message):
    with pytest.raises(InputError, match=message):
        study(overlay)


def test_text_that_yaml_or_the_command_line_leaves_is_read_as_its_type():
    typed = study(
        {"adder": {"optimiser": {"learning_rate": "3e-3"}}, "sequence": {"commas": "false"}}
    )
    assert typed == study()


@pytest.mark.parametrize("presets", [[], ["smoke"], ["full"], ["paper"]])
def test_every_hub_model_is_pinned_to_a_commit(presets):
    settings = study(*presets)
    assert all(
        re.fullmatch("[0-9a-f]{40}", settings.revision_of(model)) for model in settings.with_weights
    )


@pytest.mark.parametrize(
    ("entry", "revision"), [({"source": "someone/else"}, None), ({"revision": "main"}, "main")]
)
def test_a_pin_gives_way_to_another_source_or_revision(entry, revision):
    assert study({"models": {"smollm2": entry}}).revision_of("smollm2") == revision


def test_the_default_prompt_is_the_papers():
    assert study().addition.prompt == PAPER_PROMPT


def test_a_bad_config_stops_the_workflow_without_a_traceback(tmp_path):
    workspace = Workspace.checkout(tmp_path)
    result = workspace.run("--configfile", workspace.overlay({"sed": 1}), check=False)
    assert result.returncode == 1
    assert "sed: unknown key. Did you mean seed?" in result.stdout
    assert "Traceback" not in result.stdout
    assert not (tmp_path / "results").exists()


def test_qwens_states_stay_under_20_gb_in_the_paper_preset():
    layers, width, total = 36, 2560, 0
    for first_task in study("paper").addition.tasks["qwen3-4b"][:1]:
        for untrained in (False, True):
            for problems, at_every_layer in first_task.counts(untrained).values():
                rows = first_task.digits + 1
                total += (
                    4
                    * rows
                    * (problems * (2 * width + 10) + at_every_layer * layers * (3 * width + 10))
                )
    assert total < 20e9


def written(text):
    config = yaml.safe_load((HOME / "config.yaml").read_text())
    update_config(config, yaml.safe_load(text))
    return validate(config, [("mine.yaml", text)])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "addition: {models: []}\nseed: 1\naddition: {}",
            r"addition \(mine.yaml, line 3\): given twice, so what line 1",
        ),
        (
            "repair:\n  trained: {cap: 2000, cap: 3000}",
            r"repair\.trained\.cap \(mine.yaml, line 2\)",
        ),
        ("name: 1.10", r"name \(mine.yaml, line 1\): 1\.10 would not be read as it is typed"),
        ("name: 007", "007 would not"),
        ("models: {1.10: {source: a}}", r"1\.10 would not"),
        ("models: {a: {source: b, revision: 1_000}}", "1_000 would not"),
        ("seed: 010", "010 would not"),
        (
            "addition: {pilot: {problems: true}}",
            r"addition\.pilot\.problems: needs a number, not true",
        ),
        ("repair: {rates: [no, 10]}", r"repair\.rates\.0: needs a number, not false"),
        ("addition: {correction: {delta_step: 1e-12}}", "at most 1,000 times delta_step"),
        ("figures: {width: 90, dpi: 900}", "at most 15,000 pixels"),
        ("addition: {probe_targets: {a: {fnction: b}}}", "Did you mean function"),
        (
            "checkpoints: {run: {source: a, at: [{step: 1}], sums: {digit: 3}}}",
            "Did you mean digits",
        ),
        ("checkpoints: {run: {at: [{step: 1}]}}", r"at\.0\.source: missing"),
        ("checkpoints: {gpt2: {source: a, at: [{step: 1}]}}", "a model has that name"),
    ],
)
def test_what_yaml_would_silently_misread_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        written(text)


def test_what_is_read_as_typed_passes(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("t.csv", "mine.py"):
        (tmp_path / name).touch()
    settings = written(
        "name: 2024\nseed: 07\nadder: {anneal_at: 0.90}\nsequence: {sequences: 30_000}\n"
        "prompts: {a: &task {file: ~/t.csv, models: [gpt2]}, b: {<<: *task, models: [smollm2]}}\n"
        "addition: {probe_targets: {a: '~/mine.py:f'}}"
    )
    assert (settings.name, settings.seed, settings.prompts["b"].file) == (
        "2024",
        7,
        tmp_path / "t.csv",
    )
    assert settings.addition.probe_targets["a"].function == f"{tmp_path}/mine.py:f"
    assert written('name: "1.10"').name == "1.10"


def numbers(config, place=()):
    if isinstance(config, dict | list):
        for key in config if isinstance(config, dict) else range(len(config))[:1]:
            yield from numbers(config[key], (*place, key))
    elif type(config) in (int, float):
        yield place


def test_every_size_has_a_limit():
    series = {"run": {"source": "a", "at": [{"step": 1}]}}
    whole = study({"checkpoints": series}).model_dump(mode="json")
    assert validate(whole) == study({"checkpoints": series})
    places = [p for p in numbers(whole) if not {"seed", "seeds", "at"} & {*p}]
    assert len(places) > 100
    for place in places:
        config = copy.deepcopy(whole)
        reduce(getitem, place[:-1], config)[place[-1]] = 10**9
        with pytest.raises(InputError, match=r"less than"):
            validate(config)


def test_other_sizes_follow_the_one_that_is_given():
    small, large = (study(task(problems=n)).addition.tasks["smollm2"][0] for n in (200, 5000))
    assert (small.stratified, small.layer_problems) == (200, 200)
    assert (large.stratified, large.layer_problems) == (1000, 500)


def test_a_model_has_sums_differences_and_a_file_side_by_side(tmp_path):
    (file := tmp_path / "My sums (2).csv").touch()
    tasks = [TASK, {"digits": 3, "operation": "subtract"}, {"file": str(file)}]
    settings = study({"addition": {"tasks": {"smollm2": tasks}}})
    added, subtracted, read = settings.addition.tasks["smollm2"]
    assert [added.shape, subtracted.shape, read.shape] == ["2x3", "2x3-subtract", "file-My-sums-2"]
    assert (added.steered_carry, subtracted.steered_carry) == (0, -1)
    assert (subtracted.analyses, read.analyses) == (added.analyses, [])
    assert validate(settings.model_dump(mode="json")) == settings


def test_checkpoints_take_what_they_lack_from_their_run():
    run = {
        "source": "org/a",
        "chat": False,
        "at": [{"step": 9, "revision": "r"}, {"step": 0, "source": "b"}],
    }
    models = study({"checkpoints": {"run": run}}).checkpoints["run"].models("run")
    assert [
        (name, settings.step, settings.source, settings.revision, settings.chat)
        for name, settings in models.items()
    ] == [
        ("run-step-0", 0, "b", None, False),
        ("run-step-9", 9, "org/a", "r", False),
    ]


@pytest.mark.parametrize("arguments", [["--config", "name=007"], ["--configfile", "twice.yaml"]])
def test_the_workflow_checks_what_was_typed(tmp_path, arguments):
    workspace = Workspace.checkout(tmp_path)
    workspace.overlay("seed: 1\nseed: 2\n", "twice.yaml")
    assert re.search(
        "as it is typed|given twice", workspace.run("-n", *arguments, check=False).stdout
    )


def test_the_default_carry_test_goes_with_its_model():
    without = {"addition": {"models": ["adder-early"]}}
    assert list(study().carry) == ["smollm2-360m"] and not study(without).carry
    assert "smollm2-360m" in study("full", without).carry and not study({"carry": None}).carry


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ({"gpt2": {"digits": 2}}, "digits"),
        ({"gpt2": {"mending": {}}}, "add circuit"),
        ({"gpt2": {"operands": 3, "circuit": {}}}, "needs operands: 2"),
        ({"gpt2": {"circuit": {}, "mending": {"other_digits": [1]}}}, "only 45 sums of 1 digits"),
        ({"gpt2": {"circuit": {}, "mending": {"text": "absent.txt"}}}, "does not exist"),
        ({"gpt2": {"log_probabilities": "odds"}}, "for a file of answers"),
        ({"gpt-4": {}}, "give log_probabilities"),
        ({"sequence": {}}, "unknown model"),
    ],
)
def test_a_carry_test_that_cannot_run_is_refused(test, message):
    with pytest.raises(InputError, match=message):
        study("full", {"carry": test})


def task_of(**given):
    addition = study(
        {"addition": {"tasks": {"smollm2": [{"operands": 2, "digits": 6} | given]}}}
    ).addition
    return addition, addition.tasks_of("smollm2")[0]


def test_a_task_changes_only_the_keys_that_it_gives():
    addition, task = task_of(pairs={"patched": 3}, correction={"problems": 7})
    ours = addition.for_task(task)
    assert (ours.pairs.patched, ours.pairs.problems) == (3, addition.pairs.problems)
    assert (ours.correction.problems, ours.correction.fits) == (7, addition.correction.fits)
    assert ours.swaps == addition.swaps and addition.correction.problems is None


def test_without_stratified_problems_the_control_reads_the_first_natural_ones():
    _, task = task_of(stratified=0, layer_problems=40, analyses=["geometry", "probes"])
    assert task.counts(untrained=False) == {"natural": (2000, 0)}
    assert task.counts(untrained=True) == {"natural": (40, 0)}


@pytest.mark.parametrize(("asked", "read"), [(None, 50), (10, 50), (80, 80), (500, 100)])
def test_the_control_reads_the_probed_problems_and_stores_no_more_layers_for_them(asked, read):
    _, task = task_of(problems=100, stratified=0, layer_problems=50, probe_problems=asked)
    assert task.counts(untrained=True) == {"natural": (read, 50)}
    assert task.counts(untrained=False) == {"natural": (100, 50)}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"result": "fits", "operation": "subtract"}, "never outgrows"),
        ({"result": "fits", "operands": 5}, "nearly every sum"),
        ({"result": "fits", "position": 6}, "no position 6"),
        ({"analyses": ["misalignment"]}, "give result"),
        ({"stratified": 0, "layer_problems": 0, "analyses": ["probes"]}, "probes need states"),
        ({"probe_problems": 80}, "set stratified: 0"),
        ({"pairs": {"pached": 3}}, "patched"),
    ],
)
def test_an_impossible_task_is_named(given, message):
    with pytest.raises(InputError, match=message):
        task_of(**given)
