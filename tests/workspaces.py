"""Running the workflow as a user would, in a folder of its own."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
import yaml
from snakemake.utils import update_config

from arithlens.settings.study import validate
from arithlens.settings.yaml_checks import restore_empty_sections
from arithlens.workflow.calls import HASHES

HOME = Path(__file__).parents[1]
WORKFLOW = [
    "Snakefile",
    "config.yaml",
    "envs",
    "examples",
    "presets",
    "profiles",
    "rules",
    "workflow_scripts",
]
SMOKE = ["--configfile", "presets/smoke.yaml"]
# The fixture `adder` as a parameter. Asked for by name, it would build a smoke study of its own.
ADDER = pytest.param("adder", marks=pytest.mark.xdist_group("smoke"))


def study(*overlays):
    """The default config under some overlays: presets by name, or dicts."""
    config = yaml.safe_load((HOME / "config.yaml").read_text())
    for overlay in overlays:
        if isinstance(overlay, str):
            overlay = yaml.safe_load((HOME / "presets" / f"{overlay}.yaml").read_text())
        update_config(config, overlay)
        restore_empty_sections(config, [yaml.safe_dump(overlay)])
    return validate(config)


@cache
def library_hashes():
    """The code hashes that a first run works out and keeps, which takes as long as its planning."""
    with tempfile.TemporaryDirectory() as folder:
        plan = ["--dry-run", "--cores=1", "--snakefile", HOME / "Snakefile"]
        command = [sys.executable, "-m", "snakemake", *plan]
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        return Path(folder, HASHES).read_bytes()


@dataclass
class Workspace:
    folder: Path
    python: str | Path = sys.executable

    def __post_init__(self):
        if not (path := self.folder / HASHES).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(library_hashes())

    @classmethod
    def checkout(cls, folder):
        for name in WORKFLOW:
            copy = shutil.copytree if (HOME / name).is_dir() else shutil.copy
            copy(HOME / name, folder / name)
        return cls(folder)

    def run(self, *arguments, check=True, env=None):
        result = subprocess.run(
            [self.python, "-m", "snakemake", *arguments],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=os.environ | (env or {}),
        )
        assert result.returncode == 0 or not check, result.stdout[-6000:]
        return result

    @contextmanager
    def started(self, *arguments, env=None):
        """A run in a process group of its own, all of which is killed afterwards."""
        with subprocess.Popen(
            [self.python, "-m", "snakemake", *arguments],
            cwd=self.folder,
            env=os.environ | (env or {}),
            start_new_session=True,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as run:
            try:
                yield run
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(run.pid, signal.SIGKILL)

    def wait_for(self, pattern, run):
        while not any(self.folder.glob(pattern)):
            assert run.poll() is None, f"The run ended before there was a {pattern}."
            time.sleep(0.01)

    def planned(self, *arguments):
        """The logs of the jobs that a run would start, which name their rule and wildcards."""
        output = self.run("--dry-run", *arguments).stdout
        return sorted(set(re.findall(r"^\s+log: \S*?/logs/(\S+)\.log", output, re.MULTILINE)))

    def overlay(self, config, name="overlay.yaml"):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(
            config if isinstance(config, str) else yaml.safe_dump(config)
        )
        return name

    @contextmanager
    def edited(self, file, old, new):
        path = self.folder / file
        original = path.read_text()
        assert old in original
        path.write_text(original.replace(old, new, 1))
        try:
            yield
        finally:
            path.write_text(original)


def jobs_of(output):
    """The jobs that a run started, from the log file that it names."""
    logs = re.findall(r"^Complete log\(s\): (.*)", output, re.MULTILINE)
    text = "".join(Path(log).read_text() for log in logs)
    return re.findall(r"^\s+log: \S*?/logs/(\S+)\.log", text, re.MULTILINE)


def rules_of(jobs):
    return Counter(job.split("/")[0] for job in jobs)


@contextmanager
def hub_out_of_reach():
    """An environment whose hub is a port of this machine on which nothing listens."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        yield {"HF_ENDPOINT": address, "NO_PROXY": "127.0.0.1"}


@contextmanager
def fork_server():
    """An environment in which jobs start with the large libraries already imported."""
    folder = HOME / "tests/fork_server"
    # What run_job.py and Snakemake set for a job, which the libraries read as they are imported.
    settings = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TQDM_DELAY": "10"}
    with (
        # pytest's own folders can have too long a path for a socket.
        tempfile.TemporaryDirectory() as short,
        subprocess.Popen(
            [sys.executable, folder / "serve.py", address := f"{short}/socket"],
            stdout=subprocess.PIPE,
            env=os.environ | settings,
        ) as server,
    ):
        try:
            assert server.stdout.readline() == b"ready\n"
            yield {"FORK_SERVER": address, "PYTHONPATH": str(folder)}
        finally:
            server.kill()


def awkward(parent):
    """A checkout whose path, and whose Python's, has a space; and a home that cannot be written.

    Permissions do not bind root, so the home is one that nobody can make a folder in.
    """
    (parent / "my study").mkdir()
    workspace = Workspace.checkout(parent / "my study")
    (workspace.folder / ".venv").symlink_to(sys.prefix)
    workspace.python = workspace.folder / ".venv/bin/python"
    return workspace, {"HOME": "/proc/self", "XDG_CACHE_HOME": ""}


def code_blocks(page):
    """Each fenced block of a page of the docs, as (language, text)."""
    return re.findall(r"^```(\w+)\n(.*?)^```", (HOME / page).read_text(), re.MULTILINE | re.DOTALL)


def replaced(path, content, how, older_by=86_400):
    """Give a file other content of the same size, with an older mtime, as `mv` or `cp -p` would."""
    before = path.stat()
    assert len(content) == before.st_size and content != path.read_bytes()
    written = path.with_name("incoming") if how == "mv" else path
    written.write_bytes(content)
    os.utime(written, ns=(before.st_atime_ns, before.st_mtime_ns - older_by * 10**9))
    written.replace(path)
