"""Each kind of file that a user supplies counts by its content, whatever its timestamp."""

import hashlib
import json
import os
import re
import shutil
import time

import numpy as np
import pytest

import tiny
from arithlens.addition.activations import load_states
from arithlens.errors import InputError
from arithlens.io import checksums
from arithlens.models.loading.sources import locate
from arithlens.repair.analyses.language.corpus_files import FILES
from workspaces import Workspace, jobs_of, replaced

pytestmark = pytest.mark.xdist_group("inputs")
OUT = "results/default"
SQUAD = json.dumps(
    {"data": [{"paragraphs": [{"qas": [{"question": "1?", "answers": [{"text": "a"}]}]}]}]}
)
RULES = """
MINE = analysis("mine")
use rule analysis_job as count with:
    input: file="data/counted.txt"
    output: **MINE.tables("count")
    pathvars: job="count/{model}"
    params: job=MINE.job("count")
rule copy_large:
    input: "data/large.txt"
    output: "copies/large.txt"
    log: "results/default/logs/copy_large.log"
    shell: "cp {input} {output}"
rule copy_folder:
    input: "data/folder"
    output: "copies/folder.txt"
    log: "results/default/logs/copy_folder.log"
    shell: "cat {input}/* > {output} # 1"
rule scripted:
    output: "copies/scripted.txt"
    log: "results/default/logs/scripted.log"
    script: "scripted.py"
"""
TEXTS = {
    "mine/__init__.py": """
import arithlens as al
TABLE = al.Table("counts", "model number")
ANALYSIS = al.Analysis(
    "repair", "Counts", "", [al.TableJob("count", lambda study: [al.Unit("a", "gpt2")], [TABLE])]
)
""",
    "mine/jobs.py": """
import pandas as pd
def count(job, file):
    job.save_tables({"counts": pd.DataFrame({"number": [int(file.read_text()) + 10]})})
""",
    "scripted.py": "open(snakemake.output[0], 'w').write('1')\n",
    "data/counted.txt": "1\n",
    "data/large.txt": "1" * 20_000,
    "data/folder/a.txt": "1\n",
    "prompts.csv": "clean,corrupted,answer\n1 + 2 =,5 + 2 =,3\n",
    "sums.csv": "problem\n" + "".join(f"{n} + 31\n" for n in range(40, 60)),
    "copies/deep/dev-v1.1.json": SQUAD,
    "plain.py": "def corrupt(terms, chosen, cap, rng):\n    return 0 * chosen + 1\n",
    "importing.py": "from helper import VALUE\ndef corrupt(t, chosen, c, r):\n"
    "    return 0 * chosen + VALUE\n",
    "helper.py": "VALUE = 1\n",
    "reading.py": "def corrupt(t, chosen, c, r):\n"
    "    return 0 * chosen + int(open('data/value.txt').read())\n",
    "data/value.txt": "1\n",
}
REGIMES = ("plain", "importing", "reading")
MODELS = {
    "whole": {"source": "whole"},
    "tuned": {"source": "adapter", "base": "steady"},
    "rebased": {"source": "other-adapter"},
    "worded": {"source": "steady", "tokenizer": "words"},
    "steady": {"source": "steady"},
}
CONFIG = {
    "models": MODELS,
    "checkpoints": {"run": {"at": [{"step": n, "source": f"run/checkpoint-{n}"} for n in (1, 2)]}},
    "prompts": {"mine": {"file": "prompts.csv", "models": ["steady"]}},
    "language": {"local_copies": "copies"},
    "repair": {
        "regimes": list(REGIMES),
        "custom_regimes": {name: f"{name}.py:corrupt" for name in REGIMES},
        "pretrained": {"lengths": [10], "sequences": 2},
    },
    "addition": {
        "models": ["whole"],
        "tasks": {"whole": [{"file": "sums.csv"}]},
        "storage": {"shard_problems": 10},
    },
}
STATES = f"{OUT}/activations/whole/file-sums"
TARGETS = [
    *(f"{OUT}/models/{name}" for name in (*MODELS, "run-step-1", "run-step-2")),
    *(f"{OUT}/datasets/sequences/pretrained/{name}.parquet" for name in REGIMES),
    *(f"{OUT}/datasets/{n}.parquet" for n in ("prompts/mine", "examples/cloze", "corpora/cloze")),
    *(f"copies/{name}.txt" for name in ("large", "folder", "scripted")),
    f"{OUT}/tables/counts.csv",
    STATES,
]
# Snakemake itself then has no checksum of the models or of large.txt, as for files of many GB.
ARGUMENTS = [*TARGETS, "--max-checksum-file-size", "10KB", "--configfile", "overlay.yaml"]
EXTRACT = "extract_states/whole/file-sums"
# No two files of one group have a job in common, so one plan shows what each of them reruns.
DEPENDENTS = [
    {
        "whole/model.safetensors": ["fetch_model/whole", EXTRACT],
        "adapter/adapter_model.safetensors": ["fetch_model/tuned"],
        "base/model.safetensors": ["fetch_model/rebased"],
        "words/tokenizer.json": ["fetch_model/worded"],
        "run/checkpoint-2/model.safetensors": ["fetch_model/run-step-2"],
        "prompts.csv": ["read_prompts/mine"],
        "examples/cloze.csv": ["read_example/cloze"],
        "copies/deep/dev-v1.1.json": ["fetch_corpus/cloze"],
        "data/counted.txt": ["count/a", "gather_table/counts"],
        "data/large.txt": ["copy_large"],
        "data/folder/a.txt": ["copy_folder"],
        "scripted.py": ["scripted"],
        "plain.py": ["build_sequences/pretrained/plain"],
    },
    {
        "sums.csv": ["read_problems/whole/file-sums", EXTRACT],
        "run/tokenizer.json": ["fetch_model/run-step-1", "fetch_model/run-step-2"],
        "mine/jobs.py": ["count/a", "gather_table/counts"],
        "helper.py": ["build_sequences/pretrained/importing"],
        "data/value.txt": ["build_sequences/pretrained/reading"],
    },
]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    workspace = Workspace.checkout(folder := tmp_path_factory.mktemp("inputs"))
    for name, text in TEXTS.items():
        workspace.overlay(text, name)
    workspace.overlay(CONFIG)
    workspace.overlay((folder / "Snakefile").read_text() + RULES, "Snakefile")
    [published] = FILES["cloze"].values()
    listing = folder / "workflow_scripts/arithlens/repair/analyses/language/corpus_files.py"
    ours = hashlib.sha256(SQUAD.encode()).hexdigest()
    listing.write_text(listing.read_text().replace(published, ours))

    tiny.save_model(folder / "whole", "qwen3", writes_digits=True)
    for name in ("steady", "base", "words", "run", "run/checkpoint-1", "run/checkpoint-2"):
        shutil.copytree(folder / "whole", folder / name)
    for path in folder.glob("run/checkpoint-*/tokenizer*"):
        path.unlink()
    for name in ("adapter", "other-adapter"):
        workspace.overlay('{"base_model_name_or_path": "base"}', f"{name}/adapter_config.json")
        shutil.copy(folder / "whole/model.safetensors", folder / name / "adapter_model.safetensors")
    workspace.run(*ARGUMENTS)
    return workspace


@pytest.fixture
def copy(finished, tmp_path):
    """The finished run, put back afterwards. It stays in place, since pointers name its folder."""
    shutil.copytree(finished.folder, tmp_path / "saved")
    yield finished
    shutil.rmtree(finished.folder)
    (tmp_path / "saved").rename(finished.folder)


def other_content(path):
    """As long as the file, with its last 1 made a 2, or for weights, with other last bytes."""
    content = path.read_bytes()
    if path.suffix == ".safetensors":
        return content[:-4] + np.float32(7).tobytes()
    before, one, after = content.rpartition(b"1")
    assert one, path
    return before + b"2" + after


def test_touching_every_file_reruns_nothing(finished):
    assert finished.planned(*ARGUMENTS) == []
    for path in finished.folder.rglob("*"):
        if not {"results", ".snakemake"} & {*path.parts} and path.parent.name != "copies":
            os.utime(path, (time.time() + 5,) * 2)
    assert finished.planned(*ARGUMENTS) == []


@pytest.mark.parametrize("how", ["mv", "cp -p"])
@pytest.mark.parametrize("dependents", DEPENDENTS)
def test_an_older_file_of_the_same_size_reruns_what_depends_on_it(copy, dependents, how):
    time.sleep(checksums.SETTLED_NANOSECONDS / 1e9)
    assert copy.planned(*ARGUMENTS) == []
    for name in dependents:
        replaced(copy.folder / name, other_content(copy.folder / name), how)
    assert copy.planned(*ARGUMENTS) == sorted(job for jobs in dependents.values() for job in jobs)


def test_the_rerun_gives_the_new_files_results_even_at_the_same_mtime(copy, tmp_path):
    """Python would reuse the bytecode of such a file."""
    folder = copy.folder
    _, before = load_states(folder / OUT, "whole")
    version = json.loads((folder / OUT / "models/worded/source.json").read_text())["version"]
    other = tiny.save_model(tmp_path / "other", "qwen3", seed=1, writes_digits=True)
    replaced(folder / "whole/model.safetensors", (other / "model.safetensors").read_bytes(), "mv")
    for name in ("mine/jobs.py", "data/large.txt", "words/tokenizer.json"):
        replaced(folder / name, other_content(folder / name), "cp -p", older_by=0)
    with pytest.raises(InputError, match=r"whole/model\.safetensors has changed since"):
        locate(str(folder / OUT / "models/whole"))

    copy.run(*ARGUMENTS)
    assert (folder / OUT / "tables/counts.csv").read_text() == "model,number\na,21\n"
    assert (folder / "copies/large.txt").read_text().endswith("12")
    assert not np.allclose(load_states(folder / OUT, "whole")[1][0], before[0])
    assert locate(str(folder / OUT / "models/worded")).version != version
    assert copy.planned(*ARGUMENTS) == []
    assert not (folder / OUT / "kept").exists()


def test_a_job_that_failed_on_a_new_file_is_not_forgotten(copy):
    target = [f"{OUT}/tables/counts.csv", *ARGUMENTS[len(TARGETS) :]]
    replaced(copy.folder / "data/counted.txt", b"x\n", "mv")
    assert copy.run(*target, check=False).returncode == 1
    assert copy.planned(*target) == ["count/a", "gather_table/counts"]


def test_results_without_snakemakes_records_still_follow_settings_and_files(copy):
    shutil.rmtree(copy.folder / ".snakemake")
    replaced(copy.folder / "prompts.csv", other_content(copy.folder / "prompts.csv"), "mv")
    storage = copy.overlay({"addition": {"storage": {"shard_problems": 5}}}, "storage.yaml")
    of_plain_rules = ["copy_folder", "copy_large"]
    expected = [*of_plain_rules, EXTRACT, "read_prompts/mine", "scripted"]
    assert copy.planned(*ARGUMENTS, storage) == expected


def test_editing_a_plain_rules_command_reruns_it(finished):
    with finished.edited("Snakefile", "{output} # 1", "{output} # 2"):
        assert finished.planned(*ARGUMENTS) == ["copy_folder"]


def test_touch_accepts_the_results_as_they_are(copy):
    replaced(copy.folder / "data/counted.txt", b"2\n", "mv")
    copy.run("--touch", *ARGUMENTS)
    assert copy.planned(*ARGUMENTS) == []
    assert (copy.folder / OUT / "tables/counts.csv").read_text() == "model,number\na,11\n"


def test_scratch_outlives_a_touch_of_an_input_and_not_a_new_one(copy):
    keeping = "(job.scratch / 'tries').open('a').write('x'); job.save_tables(None and "
    target = [f"{OUT}/tables/counts.csv", *ARGUMENTS[len(TARGETS) :]]
    data, tries = copy.folder / "data/counted.txt", []
    with copy.edited("mine/jobs.py", "job.save_tables(", keeping):
        for change in (lambda: None, data.touch, lambda: replaced(data, b"2\n", "mv", older_by=0)):
            change()
            assert jobs_of(copy.run(*target, check=False).stdout)[0] == "count/a"
            [file] = copy.folder.glob(f"{OUT}/logs/count/a.scratch/*/tries")
            tries.append(file.read_text())
    assert tries == ["x", "xx", "x"]


def test_a_users_files_in_a_folder_that_a_job_made_outlive_its_rerun(copy):
    names = ["models/steady/notes.txt", "models/steady/.hidden/notes.txt"]
    for name in names:
        copy.overlay(name, f"{OUT}/{name}")
    output = copy.run(f"{OUT}/models/steady", "--force", *ARGUMENTS[len(TARGETS) :]).stdout
    assert [(copy.folder / OUT / "kept" / name).read_text() for name in names] == names
    assert len(re.findall("Moved it to", output)) == 2


def test_a_file_is_read_once_until_it_changes(tmp_path, monkeypatch):
    read, plain = [], checksums.checksum
    monkeypatch.setattr(checksums, "checksum", lambda path: read.append(path) or plain(path))
    (path := tmp_path / "weights").write_bytes(b"abc")

    def checksum_in_a_new_run():
        cached = checksums.Checksums(tmp_path / "cache.json")
        found = cached.of_file(path)
        cached.save()
        return found

    monkeypatch.setattr(checksums, "SETTLED_NANOSECONDS", 10**15)
    assert checksum_in_a_new_run() == hashlib.sha256(b"abc").hexdigest()
    assert not (tmp_path / "cache.json").exists()
    monkeypatch.setattr(checksums, "SETTLED_NANOSECONDS", 10**7)
    time.sleep(0.05)
    assert checksum_in_a_new_run() == checksum_in_a_new_run() and len(read) == 2
    replaced(path, b"abd", "cp -p", older_by=0)
    assert checksum_in_a_new_run() == hashlib.sha256(b"abd").hexdigest()
