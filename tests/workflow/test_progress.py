import io
import logging
import re
from pathlib import Path

import pytest
from snakemake_interface_logger_plugins.tests import MockOutputSettings
from tqdm import tqdm

from arithlens.jobs.log import Bar, JobLog, latest_bar
from arithlens.workflow.logger_plugin import LogHandler, LogHandlerSettings
from arithlens.workflow.pending import Pending, Slots, in_words
from arithlens.workflow.progress import SILENT, Progress
from workspaces import Workspace

# Two plain rules, of which one fails, and a line of progress every tenth of a second.
SNAKEFILE = """
include: "Snakefile"
from arithlens.workflow import logger_plugin
logger_plugin.EVERY_SECONDS = 0.1
rule wait:
    output: "waited"
    shell: "sleep 0.4; touch {output}"
rule fail:
    input: "waited"
    output: "failed"
    shell: "false"
"""
USERS_PLUGIN = """
import os
from snakemake_interface_logger_plugins.base import LogHandlerBase
class LogHandler(LogHandlerBase):
    writes_to_stream = {}
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False
    def emit(self, record):
        os.write(1, f"Mine: {{getattr(record, 'event', record.msg)}}\\n".encode())
"""


class Run:
    """Four jobs of 600 s on two cores, of which the last needs the first."""

    def __init__(self, folder, cores=2):
        (folder / "logs").mkdir()
        self.now, self.lines = 0.0, []
        self.jobs = [
            Pending(n, "rule", folder / f"logs/job-{n}.log", after=[0] if n == 3 else [])
            for n in range(4)
        ]
        seconds = dict.fromkeys(range(4), 600.0)
        self.progress = Progress(
            self.jobs, seconds, Slots(cores), self.lines.append, lambda: self.now
        )
        self.terminal, self.logger = io.StringIO(), logging.Logger("snakemake")
        self.logger.addHandler(logging.StreamHandler(self.terminal))
        handler = LogHandler(MockOutputSettings(), LogHandlerSettings(self.progress))
        handler.attach(self.logger)
        handler.close()

    def event(self, event, **fields):
        """Log one of Snakemake's events, and return whether the terminal showed it."""
        before = self.terminal.getvalue()
        self.logger.info("A message", extra={"event": event, **fields})
        return self.terminal.getvalue() != before


def test_the_time_is_that_of_the_busiest_resource_or_the_longest_chain():
    chain = [Pending(n, "", Path(), after=[n - 1] if n else []) for n in range(3)]
    loose = [Pending(n, "", Path(), threads=2, runs_model=True) for n in range(3, 9)]
    seconds = dict.fromkeys(range(9), 10)
    assert Slots(None).wall_seconds(chain + loose, seconds) == 30
    assert Slots(2).wall_seconds(chain + loose, seconds) == (3 * 10 + 6 * 2 * 10) / 2
    assert Slots(64, gpus=1).wall_seconds(chain + loose, seconds) == 60
    assert Slots(2).wall_seconds([], {}) == 0


def test_what_is_left_follows_the_pace_of_the_jobs_so_far(tmp_path):
    run = Run(tmp_path)
    for number in (0, 1):
        run.event("job_info", jobid=number)
    run.now = 300
    # 300 s of each of two, and then two whole ones.
    assert run.progress.seconds_left() == 900
    run.now = 1260
    for number in (0, 1):
        run.event("job_finished", job_id=number)
    run.event("job_info", jobid=2)
    # The pace is (2 * 1260 + 120) / (2 * 600 + 120), or 2.
    assert run.progress.status() == "0:21:00  2 of 4 jobs done, about 20 min left. Running job-2"


def test_a_jobs_own_bar_is_quoted_and_can_put_off_the_end(tmp_path, capfd):
    run = Run(tmp_path)
    log = JobLog(run.jobs[0].log, "job-0")
    log.write("\r" + tqdm.format_meter(250, 1000, 1230, prefix="extracting natural"))
    assert latest_bar(run.jobs[0].log) == Bar("extracting natural", 25, 3 * 1230)
    assert capfd.readouterr().err == ""
    run.event("job_info", jobid=0)
    assert run.progress.status().endswith("72 min left. Running job-0 (extracting natural, 25 %)")


@pytest.mark.parametrize("cores", [2, None])
def test_a_failure_is_shown_with_its_cause_and_dooms_what_needs_it(tmp_path, cores):
    run = Run(tmp_path, cores)
    run.jobs[0].log.write_text("Traceback\nValueError: early\nError: No such model.\nAdd it.\n")
    for number in (0, 1):
        run.event("job_info", jobid=number)
    shown = [run.event("job_error", jobid=number) for number in (0, 1)]
    assert shown == [False, True]
    on_cluster = [] if cores else ["[job-0] Error: No such model.\nAdd it."]
    assert run.lines == [*on_cluster, f"[job-1] Error: {SILENT}"]
    assert run.progress.seconds_left() == 600
    assert run.progress.failures().splitlines()[:4] == [
        "Of the jobs, 0 finished, 2 failed and 2 did not run.",
        "- job-0: No such model.",
        "  Add it.",
        f"- job-1: {SILENT}",
    ]


def test_in_a_failed_group_the_job_with_a_cause_is_blamed_until_a_retry(tmp_path):
    run = Run(tmp_path, None)
    run.jobs[1].log.write_text("Error: Mine.\n")
    for number in (0, 1):
        run.event("job_info", jobid=number)
    run.event("group_error", job_error_info=[{"jobid": 0}, {"jobid": 1}])
    assert run.progress.failed == {1: "Mine."}
    run.event("job_info", jobid=1)
    assert run.progress.status() == "0:00:00  0 of 4 jobs done. Submitted job-1"


@pytest.mark.slow
def test_a_run_shows_progress_in_place_of_each_job_whatever_else_logs_it(tmp_path):
    workspace = Workspace.checkout(tmp_path)
    snakefile = workspace.overlay(SNAKEFILE, "mine.smk")
    for name, writes_to_stream in (("beside", False), ("instead", True)):
        plugin = USERS_PLUGIN.format(writes_to_stream)
        workspace.overlay(plugin, f"snakemake_logger_plugin_{name}/__init__.py")

    def output(*options):
        text = workspace.run("failed", "-F", "-s", snakefile, *options, check=False).stdout
        assert "Of the jobs, 1 finished, 1 failed and 0 did not run." in text
        return text

    line = r"0:00:0\d  0 of 2 jobs done, about 10 s left. Running wait"
    beside = output("--logger", "beside")
    assert re.search(f"(?<!Mine: ){line}", beside) and "Mine: job_finished" in beside
    assert "rule wait:" not in beside and "Error in rule fail:" in beside
    [log] = tmp_path.glob(".snakemake/log/*")
    assert "rule wait:" in log.read_text() and re.search(line, log.read_text())
    instead = output("--logger", "instead")
    assert re.search(f"Mine: {line}", instead) and not re.search(f"(?<!Mine: ){line}", instead)
    assert "rule wait:" in output("--verbose")


def test_on_a_full_disk_the_terminal_still_hears_a_job(monkeypatch):
    monkeypatch.setattr("sys.__stderr__", terminal := io.StringIO())
    print("Error: No room.", file=JobLog(Path("/dev/full"), "job"))
    assert terminal.getvalue() == "[job] Error: No room.\n"


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(0, "10 s"), (44, "40 s"), (2700, "45 min"), (9000, "2.5 h"), (259200, "3.0 days")],
)
def test_times_are_rounded(seconds, words):
    assert in_words(seconds) == words
