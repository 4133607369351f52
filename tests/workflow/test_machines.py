"""Laptops and clusters as people have them: odd paths, no home, no locks, no hub."""

import errno
import fcntl
import os
import platform
import re
import runpy
import shutil
import subprocess
import sys
import sysconfig

import pytest

from arithlens.jobs import locks
from mock_hub import COMMIT, MODEL, mock_hub
from workspaces import HOME, SMOKE, Workspace, awkward

SLEEPER = {
    "mine.smk": """
include: "Snakefile"
MINE = analysis("mine")
use rule analysis_job as sleep with:
    output: done="done.txt"
    pathvars: job="sleep"
    params: job=MINE.job("sleep")
""",
    "mine/__init__.py": "import arithlens as al\nANALYSIS = al.Analysis('repair', '', '')",
    "mine/jobs.py": """
import pathlib, time
def sleep(done):
    pathlib.Path("started").touch()
    time.sleep(60)
    done.touch()
""",
}
# A Python that makes a venv of itself, and writes down what pip is asked.
PYTHON = """#!/bin/sh
case "$2" in
venv) mkdir -p "$3/bin" && cp "$0" "$3/bin/python" ;;
pip) echo "pip $*" ;;
*site*) dirname "$0" ;;
esac
"""


@pytest.mark.slow
def test_a_space_in_the_path_and_a_home_that_cannot_be_written(tmp_path):
    workspace, homeless = awkward(tmp_path)
    figure = "results/smoke/figures/addition_fig01.png"
    output = workspace.run(figure, *SMOKE, env=homeless).stdout
    assert (workspace.folder / figure).stat().st_size
    assert "cannot be written, so caches go to .snakemake/cache. Set XDG_CACHE_HOME" in output
    assert "Matplotlib" not in output


def test_a_commit_that_the_hub_will_not_serve_is_named_and_other_jobs_go_on(tmp_path):
    workspace = Workspace.checkout(tmp_path)
    config = workspace.overlay({"models": {"lost": {"source": MODEL}}})
    other = "results/default/datasets/examples/cloze.parquet"
    with mock_hub(tmp_path / "cache") as environment:
        arguments = ["results/default/models/lost", other, "-c", "1", "--configfile", config]
        result = workspace.run(*arguments, check=False, env=environment)
    closing = result.stdout.partition("Of the jobs, 1 finished, 1 failed and 0 did not run.")[2]
    assert f"fetch_model/lost: The hub would not serve {MODEL}" in closing
    assert f"revision main, commit {COMMIT} (status 404)" in closing
    assert result.returncode == 1 and (tmp_path / other).exists()
    assert not any(word in result.stdout for word in ("spelling", "Traceback", "CalledProcess"))


def test_a_job_ends_when_snakemake_alone_is_killed(tmp_path):
    workspace = Workspace.checkout(tmp_path)
    for name, text in SLEEPER.items():
        workspace.overlay(text, name)
    with workspace.started("done.txt", "-s", "mine.smk") as run:
        workspace.wait_for("started", run)
        assert locks.try_lock(tmp_path / "results/default/logs/sleep.lock") is None
        run.kill()
        run.wait()
        with locks.claim_job(tmp_path / "results/default/logs/sleep.lock"):
            assert not (tmp_path / "done.txt").exists()


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_gets_one_warning(tmp_path, monkeypatch, capsys, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(fcntl, "flock", refuse)
    locks._warn_of_no_locks.cache_clear()
    with locks.try_lock(tmp_path / "run"), locks.claim_job(tmp_path / "job"):
        assert capsys.readouterr().err.count("this file system has no locks") == 1


@pytest.mark.parametrize("build", ["", "cpu", "CUDA"])
def test_the_set_up_shows_its_progress_and_can_take_the_cpu_build(tmp_path, build):
    (folder := tmp_path / "my study").mkdir()
    for name in ("run", "requirements.lock"):
        shutil.copy(HOME / name, folder)
    (python := tmp_path / "python").write_text(PYTHON)
    python.chmod(0o755)
    environment = os.environ | {"PYTHON": str(python), "ARITHLENS_TORCH": build}
    result = subprocess.run([folder / "run"], env=environment, capture_output=True, text=True)
    installs = [line for line in result.stderr.splitlines() if line.startswith("pip ")]
    assert (result.returncode, len(installs)) == {"": (0, 1), "cpu": (0, 2), "CUDA": (1, 0)}[build]
    assert ("whl/cpu torch==2." in result.stderr) == (build == "cpu")
    assert "--quiet" not in result.stderr


SUPPORTED = runpy.run_path(str(HOME / "envs/supported.py"))
APPLE = {"system": "Darwin", "machine": "arm64"}


@pytest.mark.parametrize(
    ("machine", "fault"),
    [
        ({}, None),
        ({"machine": "aarch64", "libc_ver": ("glibc", "2.28")}, None),
        (APPLE | {"mac_ver": ("14.0",)}, None),
        ({"python_version": "3.10.12"}, "Python 3.10, .* 3.11 to 3.14. Name another"),
        ({"python_version": "3.15.0"}, "Python 3.15, .* 3.11 to 3.14. Name another"),
        ({"python_version": "3.14.1"}, "immutables must be compiled. Install a C compiler"),
        ({"python_implementation": "PyPy"}, "needs CPython"),
        ({"Py_GIL_DISABLED": 1}, "free-threaded"),
        (APPLE | {"machine": "x86_64"}, "Intel Macs.*container"),
        (APPLE | {"mac_ver": ("13.6.1",)}, "macOS 13.6.1, and torch needs 14 .* Update"),
        ({"libc_ver": ("glibc", "2.17")}, "glibc 2.17, and torch needs glibc 2.28"),
        ({"libc_ver": ("", "")}, "no glibc"),
        ({"machine": "ppc64le"}, "ppc64le"),
        ({"system": "Windows"}, "WSL"),
    ],
)
def test_a_machine_without_wheels_is_told_the_cause_and_a_remedy(monkeypatch, machine, fault):
    usual = {"system": "Linux", "machine": "x86_64", "libc_ver": ("glibc", "2.36")}
    facts = usual | {"python_version": "3.13.1", "CC": "no-such-compiler"} | machine
    for name in facts.keys() & vars(platform):
        monkeypatch.setattr(platform, name, lambda name=name: facts[name])
    monkeypatch.setattr(sysconfig, "get_config_var", facts.get)
    found = SUPPORTED["platform_fault"]() or SUPPORTED["python_fault"]()
    assert re.search(fault, found) if fault else found is None


def test_the_limits_are_those_of_the_locked_releases():
    locked = (HOME / "requirements.lock").read_text().split()
    assert {*SUPPORTED["DERIVED_FROM"]} <= {*locked}, "Check the wheels; update envs/supported.py"


@pytest.mark.parametrize(
    ("python", "message"), [(sys.executable, "Python 3.15"), ("none", "missing")]
)
def test_an_unsupported_python_installs_nothing(tmp_path, python, message):
    shutil.copytree(HOME / "envs", tmp_path / "envs")
    for name in ("run", "requirements.lock"):
        shutil.copy(HOME / name, tmp_path)
    pretence = "import platform; platform.python_version = lambda: '3.15.0'"
    (tmp_path / "sitecustomize.py").write_text(pretence)
    environment = os.environ | {"PYTHON": python, "PYTHONPATH": str(tmp_path)}
    result = subprocess.run([tmp_path / "run"], env=environment, capture_output=True, text=True)
    assert result.returncode == 1 and message in result.stderr and "PYTHON=" in result.stderr
    assert not (tmp_path / ".venv").exists()
