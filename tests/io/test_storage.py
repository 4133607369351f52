import json
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml

from arithlens.addition.activations import Activations, load_states
from arithlens.addition.corrector import load_corrector
from arithlens.addition.extraction import trace_addition
from arithlens.addition.model_jobs import extract_states
from arithlens.addition.scored_rows import load_rows
from arithlens.arithmetic.problems import operands_of
from arithlens.errors import DamagedFile, InputError
from arithlens.io.files import atomically
from arithlens.io.storage import load_arrays, load_notes, load_table, save_arrays, save_table
from arithlens.jobs.job import Job, Loading
from arithlens.models.subject import load_subject
from arithlens.repair.linearity import linearity_test
from arithlens.repair.readouts import repair_readouts
from arithlens.settings.analyses import Storage
from arithlens.settings.prompt import PAPER_PROMPT
from arithlens.settings.study import validate
from workspaces import HOME

# Written by the first release, with what that release made of them. Never write these again.
RELEASED = HOME / "tests" / "stored" / "format-1"
# The same from the second release, commit e479c40, whose probes have version 2.
SECOND = HOME / "tests" / "stored" / "e479c40"
EXPECTED = json.loads((SECOND / "expected.json").read_text())


def test_a_half_written_file_never_takes_the_name(tmp_path):
    path = tmp_path / "weights.safetensors"
    save_arrays(path, {"a": np.ones(3)})
    with pytest.raises(KeyboardInterrupt), atomically(path) as partial:
        partial.write_bytes(b"half")
        raise KeyboardInterrupt
    assert load_arrays(path)["a"].tolist() == [1, 1, 1]


def test_a_file_from_a_later_format_is_refused_by_version(tmp_path):
    save_arrays(tmp_path / "new.safetensors", {}, format=2)
    with pytest.raises(InputError, match="has format 2, and this release reads format 1"):
        load_arrays(tmp_path / "new.safetensors")


@pytest.mark.parametrize("name", ["007", "1e3", "NA", "true"])
def test_a_name_that_looks_like_a_value_stays_a_name(tmp_path, name):
    table = pd.DataFrame([[name] * 5], columns=["model", "base", "family", "regime", "target"])
    save_table(tmp_path / "table.csv", table)
    assert load_table(tmp_path / "table.csv").iloc[0].tolist() == [name] * 5


@pytest.mark.parametrize("release", [RELEASED, SECOND], ids=lambda folder: folder.name)
def test_a_released_config_is_read_whole(release):
    config = yaml.safe_load((release / "config.yaml").read_text())
    read = validate(config).model_dump(mode="json", exclude_unset=True)
    if release == SECOND:
        # Its `step: 1` is short for this.
        config["repair"]["pretrained"]["step"] = {"mean": 1, "deviation": 0}
    assert read == config


def test_a_released_sequence_model_gives_the_numbers_that_it_gave():
    subject = load_subject(RELEASED / "models/sequence", device="cpu")
    prompts = ["2, 4, 6, 8,"], ["2, 0, 6, 8,"]
    for measure, options in ((repair_readouts, {"reference": "final"}), (linearity_test, {})):
        then = pd.read_csv(RELEASED / f"{measure.__name__}.csv")
        pd.testing.assert_frame_equal(
            measure(subject, *prompts, **options), then, check_dtype=False, atol=1e-5
        )


def test_a_released_adder_its_states_and_its_probes_still_agree():
    adder = load_subject(RELEASED / "models/adder", device="cpu")
    rows, states = load_states(RELEASED, "adder", 1, component="mlp")
    problems = operands_of(rows.expression.unique()).tolist()
    np.testing.assert_allclose(trace_addition(adder, problems).states["mlp.1"], states, atol=1e-5)
    sums = load_corrector(RELEASED / "probes.safetensors").sums(adder, problems)
    assert sums == json.loads((RELEASED / "sums.json").read_text())


@pytest.mark.parametrize("then", EXPECTED["states"], ids=lambda then: then["asked"]["model"])
def test_the_second_releases_states_open_with_the_values_that_it_read(then):
    rows, states = load_states(SECOND, **then["asked"])
    assert rows.to_dict("list") == then["rows"]
    np.testing.assert_allclose(states.astype(float).sum(1), then["sums"], atol=1e-6)


@pytest.mark.parametrize("task", EXPECTED["sums"])
def test_the_second_releases_models_states_and_probes_still_agree(task):
    then, model = EXPECTED["sums"][task], task.partition("/")[0]
    subject = load_subject(SECOND / "models" / model, device="cpu")
    corrector = load_corrector(SECOND / f"probes/{task}.safetensors")
    assert (corrector.delta, corrector.ahead) == (then["delta"], then["ahead"])
    assert (corrector.column is not None) == then["has_column"]
    assert corrector.prompt.model_dump() == then["prompt"]
    for method in ("best", "dual stream"):
        assert corrector.sums(subject, then["problems"], method) == then[method]

    stored = Activations(SECOND / "activations" / task / "natural")
    trace = trace_addition(subject, then["problems"], prompt=corrector.prompt)
    np.testing.assert_allclose(stored.read("normed")[1], trace.states["normed"], atol=1e-4)
    assert stored.notes["prompt"] == trace.prompt


def test_what_describes_free_answers_has_the_rows_that_the_second_release_stored(tmp_path):
    """Accuracy and the error models read the scored rows, and correction a store's default rows."""
    then = Activations(SECOND / "activations/adder-early/2x2/natural")
    problems = then.rows.drop_duplicates("problem")[["expression", "split"]]
    files = [tmp_path / f"{kind}.parquet" for kind in ("natural", "stratified")]
    for path in files:
        save_table(path, problems)
    scored = [tmp_path / "rows" / path.name for path in files]

    def extract(folder, loading, **rows):
        job = Job({}, {}, {}, "cpu", 2048, tmp_path / "scratch", "")
        storage = Storage(layers="all", components=["resid"], shard_problems=3)
        counts = {"natural": (len(problems), 2)}
        given = SECOND / "models/adder-early", loading, files, counts, storage, PAPER_PROMPT
        extract_states(job, *given, tmp_path / folder / "adder/2x2", **rows)

    extract("activations", Loading(), natural_rows=scored[0], stratified_rows=scored[1])
    extract("controls", Loading(untrained_seed=0), trained_rows=scored)
    rows, states = load_states(tmp_path, "adder")
    for now in (rows, load_rows(scored[0])):
        pd.testing.assert_frame_equal(now, then.rows, atol=1e-4)
    np.testing.assert_allclose(states, then.read("normed")[1], atol=1e-4)

    every, control = (
        load_states(tmp_path, name, all_rows=True)[0] for name in ("adder", "adder-untrained")
    )
    assert len(every) == 3 * len(problems) == len(rows) + every.after_error.sum() > len(rows)
    assert control.after_error.tolist() == every.after_error.tolist()


@pytest.mark.parametrize(("release", "model"), [(RELEASED, "adder"), (SECOND, "adder-early")])
def test_a_released_store_says_that_it_has_no_rows_after_an_error(release, model):
    with pytest.warns(UserWarning, match="stored no rows after an error"):
        rows, states = load_states(release, model, all_rows=True)
    assert not rows.after_error.any()
    assert (states == load_states(release, model)[1]).all()


def test_a_store_of_a_later_version_is_refused(tmp_path):
    folder = shutil.copytree(RELEASED / "activations/adder/2x2/natural", tmp_path / "natural")
    save_arrays(folder / "manifest.safetensors", {}, version=3)
    with pytest.raises(InputError, match="states of version 3, and this release reads up to 2"):
        _ = Activations(folder).rows


@pytest.mark.parametrize(
    "path",
    [RELEASED / "probes.safetensors", *sorted(SECOND.glob("probes/*/*"))],
    ids=lambda path: path.stem,
)
def test_released_probes_lose_nothing_when_saved_in_the_current_version(path, tmp_path):
    load_corrector(path).save(saved := tmp_path / "probes.safetensors")
    np.testing.assert_equal(load_arrays(saved), load_arrays(path))
    before, after = load_notes(path), load_notes(saved)
    assert before.pop("prompt").items() <= after["prompt"].items()
    assert (before | {"version": 2, "asked": None, "helps": True}).items() <= after.items()


def test_a_lost_shard_shows_as_a_gap_in_a_store_of_the_first_release(tmp_path):
    folder = shutil.copytree(RELEASED / "activations/adder/2x2/natural", tmp_path / "natural")
    rows = load_table(folder / "shard-0000000.parquet")
    save_table(folder / "shard-0000016.parquet", rows.assign(problem=rows.problem + 16))
    with pytest.raises(DamagedFile, match="it lacks shard-0000008"):
        _ = Activations(folder).rows
