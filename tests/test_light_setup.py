"""The commands that run no model install only what they use."""

import os
import runpy
import shutil
import subprocess
import sys
from importlib.metadata import packages_distributions

import pytest
from packaging.utils import canonicalize_name

from workspaces import HOME

PIN = runpy.run_path(str(HOME / "envs/pin.py"))
# A Python that makes a venv of itself, and writes down what pip is asked.
PYTHON = """#!/bin/sh
case "$2" in
venv) mkdir -p "$3/bin" && cp "$0" "$3/bin/python" ;;
pip) echo "pip $*" ;;
*site*) dirname "$0" ;;
esac
"""
HIDE_ABSENT = """
import sys
from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in absent else find(name, *rest)
"""
EXPLAIN = """
from arithlens.cli import main
sys.argv = ["arithlens", "explain", f"{home}/examples/sums.csv"]
main()
"""
REFERENCE = """
import pkgutil
import arithlens.cli, arithlens.publishing.comparison, arithlens.publishing.rebuild
from arithlens.spec.catalogue import built_in
for package, analysis in built_in().items():
    for figure in analysis.figures:
        pkgutil.resolve_name(f"{package}.{figure.draw}")
"""


def listed(*parts):
    lines = [line for p in parts for line in (HOME / f"envs/{p}.txt").read_text().splitlines()]
    return [line for line in lines if line[0].isalpha()]


@pytest.mark.parametrize(
    ("parts", "code"),
    [(["explain"], EXPLAIN), (["explain", "reference"], REFERENCE)],
    ids=["explain", "reference"],
)
def test_a_command_works_with_only_its_packages(tmp_path, parts, code):
    installed = set(PIN["closure"](listed(*parts)))
    assert installed <= PIN["locked"]().keys()
    absent = [
        module
        for module, packages in packages_distributions().items()
        if not installed & set(map(canonicalize_name, packages))
    ]
    assert {"torch", "snakemake", "transformers"} <= set(absent)
    code = f"home, absent = {str(HOME)!r}, {absent}{HIDE_ABSENT}{code}"
    environment = os.environ | {"PYTHONPATH": str(HOME / "workflow_scripts")}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, check=True)


def test_each_command_installs_its_part_once_for_each_lock(tmp_path):
    for name in ("run", "requirements.lock"):
        shutil.copy(HOME / name, tmp_path)
    (python := tmp_path / "python").write_text(PYTHON)
    python.chmod(0o755)

    def installs(*commands):
        environment = os.environ | {"PYTHON": str(python), "ARITHLENS_TORCH": ""}
        runs = [
            subprocess.run(
                [tmp_path / "run", command], env=environment, capture_output=True, text=True
            )
            for command in commands
        ]
        assert {run.returncode for run in runs} == {0}
        lines = [line for run in runs for line in run.stderr.splitlines() if line[:4] == "pip "]
        return [line.rpartition("/")[2] for line in lines]

    everything = installs("explain", "explain", "reference", "compare", "doctor", "doctor")
    assert everything == ["explain.txt", "reference.txt", "requirements.lock"]
    lock = tmp_path / "requirements.lock"
    first = lock.read_text()
    lock.write_text(first + "# changed\n")
    assert installs("explain") == ["explain.txt"]
    lock.write_text(first)
    assert installs("doctor", "explain", "reference") == ["requirements.lock"]
