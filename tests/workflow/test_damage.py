"""Files that were deleted or cut short, and disks that are full."""

import json
import os
import resource
import shutil
import stat
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

from arithlens.addition.activations import load_states
from arithlens.addition.shards import extract_shards
from arithlens.arithmetic.problems import natural_problems, problem_table
from arithlens.errors import DamagedFile, InputError
from arithlens.io.storage import load_arrays, load_table, save_arrays, save_table
from arithlens.jobs import manifests
from arithlens.jobs.job import Job
from arithlens.jobs.manifests import damaged, write_manifest
from arithlens.settings.analyses import Storage
from arithlens.settings.prompt import PAPER_PROMPT
from workspaces import HOME, SMOKE

TABLE = pd.DataFrame({"a": np.arange(5000) / 7})
WRITERS = {
    "file.csv": lambda path: save_table(path, TABLE),
    "file.parquet": lambda path: save_table(path, TABLE),
    "file.safetensors": lambda path: save_arrays(path, {"a": TABLE.a.to_numpy()}),
}


def cut(path, share=0.5):
    os.truncate(path, int(path.stat().st_size * share))


@contextmanager
def room_for(size):
    """Past this size a write fails, as it does on a full disk."""
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_file_cut_short_is_named_with_its_remedy(tmp_path, name, share):
    WRITERS[name](path := tmp_path / name)
    cut(path, share)
    with pytest.raises(DamagedFile, match=rf"{name} is damaged .* run the study again"):
        (load_arrays if name.endswith("tensors") else load_table)(path)


@pytest.mark.parametrize("name", WRITERS)
def test_a_full_disk_names_the_file_and_keeps_the_old_one(tmp_path, name):
    (path := tmp_path / name).write_text("old")
    with pytest.raises(InputError, match=f"{name} could not be written.*room"), room_for(1000):
        WRITERS[name](path)
    assert [own.read_text() for own in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(("umask", "mode"), [(0o002, 0o664), (0o027, 0o640)])
def test_the_umask_decides_who_may_read(tmp_path, name, umask, mode):
    usual = os.umask(umask)
    try:
        WRITERS[name](tmp_path / name)
    finally:
        os.umask(usual)
    assert stat.S_IMODE((tmp_path / name).stat().st_mode) == mode


@pytest.fixture
def extract(digit_writer, tmp_path):
    problems = problem_table(natural_problems(2, 3, 12, 0), (0.6, 0.2, 0.2), 0)
    storage = Storage(layers="all", components=["resid"], shard_problems=4)
    folder = tmp_path / "activations/writer/2x3/natural"

    def run():
        extract_shards(digit_writer, problems, 0, storage, PAPER_PROMPT, folder)
        return folder

    return run


@pytest.mark.parametrize(
    "lost", ["shard-0000000.*", "shard-0000008.*", "shard-0000004.safetensors", "manifest.*"]
)
def test_a_store_that_lacks_a_shard_is_refused(extract, tmp_path, lost):
    for path in list(extract().glob(lost)):
        path.unlink()
    with pytest.raises(DamagedFile, match=f"it lacks {lost.split('.')[0]}"):
        load_states(tmp_path, "writer")


def test_a_released_store_that_lacks_half_of_a_shard_is_refused(tmp_path):
    shutil.copytree(HOME / "tests/stored/format-1", tmp_path, dirs_exist_ok=True)
    next(tmp_path.rglob("shard-0000000.parquet")).unlink()
    with pytest.raises(DamagedFile, match=r"it lacks shard-0000000\.parquet"):
        load_states(tmp_path, "adder")


def test_extraction_redoes_the_damaged_shards_and_no_others(extract):
    folder = extract()
    whole = {path: path.read_bytes() for path in folder.iterdir()}
    kept = (folder / "shard-0000008.safetensors").stat().st_ino
    cut(folder / "shard-0000000.safetensors")
    cut(folder / "shard-0000004.parquet", 0)
    assert {path: path.read_bytes() for path in extract().iterdir()} == whole
    assert (folder / "shard-0000008.safetensors").stat().st_ino == kept


def test_scratch_is_kept_for_one_precision_on_any_device(tmp_path):
    def scratch(*ran_on):
        return Job({}, {}, {}, "auto", 1, tmp_path, "stamp", ran_on={ran_on}).scratch

    for name in ("shard", ".shard.partial"):
        (scratch("cpu", "float32") / name).touch()
    assert [path.name for path in scratch("cuda", "float32").iterdir()] == ["shard"]
    assert not list(scratch("cpu", "bfloat16").iterdir())


@pytest.fixture
def finished(tmp_path):
    """A results folder in which one job made a table and a folder."""
    made = [tmp_path / "run/table.csv", tmp_path / "run/states"]
    save_table(made[0], TABLE)
    for name in "ab":
        save_table(made[1] / f"{name}.csv", TABLE)
    write_manifest(tmp_path / "run/logs/rule/model-1.7b.receipt", made)
    return tmp_path / "run"


def test_damage_is_found_in_a_copy_of_the_results_and_only_there(finished, tmp_path):
    copy = shutil.copytree(finished, tmp_path / "copy")
    size = (copy / "table.csv").stat().st_size
    os.truncate(copy / "table.csv", 10)
    (copy / "states/b.csv").unlink()
    (finished / "states/notes.txt").write_text("A user's own.")
    assert damaged(finished) == {}
    assert damaged(copy) == {
        copy / "table.csv": f"{copy}/table.csv has 10 bytes, not {size}",
        copy / "states": f"{copy}/states/b.csv is gone",
    }


def test_a_changed_digit_is_found_unless_in_the_tensors_of_a_large_store(tmp_path, monkeypatch):
    monkeypatch.setattr(manifests, "LARGE_STORE", 10)
    texts = {"table.csv": "1" * 20, "large/a.safetensors": "1" * 20, "large/a.csv": "1"}
    texts |= {"small/a.safetensors": "1"}
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    made = [tmp_path / name for name in ("table.csv", "large", "small")]
    write_manifest(tmp_path / "logs/job.receipt", made)
    found = {}
    for name, text in texts.items():
        (tmp_path / name).write_text(text.replace("1", "2", 1))
        found[name] = list(damaged(tmp_path).values())
        (tmp_path / name).write_text(text)
    expected = {name: [f"{tmp_path / name} has changed since its job wrote it"] for name in texts}
    assert found == expected | {"large/a.safetensors": []}


def test_a_released_receipt_which_has_only_sizes_is_read(tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/job.receipt").write_text('{"format": 1, "sizes": {"../a.csv": {".": 4}}}')
    (tmp_path / "a.csv").write_text("a\n1\n")
    assert damaged(tmp_path) == {}
    (tmp_path / "a.csv").write_text("a\n")
    assert damaged(tmp_path) == {tmp_path / "a.csv": f"{tmp_path}/a.csv has 2 bytes, not 4"}


def test_a_deleted_shard_and_a_table_cut_at_a_line_are_made_again(smoke, results, tmp_path):
    smoke = type(smoke)(shutil.copytree(smoke.folder, tmp_path / "copy"))
    copy = smoke.folder / "results/smoke"
    states = "activations/adder-converged/3x3"
    part = "analyses/fit_errors/adder-converged/3x3/addition_rivals.csv"
    (copy / states / "natural/shard-0000000.parquet").unlink()
    (copy / part).write_text("".join((copy / part).read_text().splitlines(keepends=True)[:2]))

    assert "A run that needs it moves it" in smoke.run("-n", *SMOKE).stdout
    assert not (copy / "damaged").exists()
    output = smoke.run(f"results/smoke/{part}", *SMOKE).stdout
    assert "shard-0000000.parquet is gone" in output
    for name in (part, f"{states}/natural/shard-0000000.parquet"):
        assert (copy / name).read_bytes() == (results / name).read_bytes()
    assert damaged(copy) == {}
    assert json.loads((copy / "provenance.json").read_text())["ran_on"]
