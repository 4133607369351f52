"""The default study from nothing, then with nothing to do, then one figure again."""

import subprocess
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from arithlens.publishing.publish import job_costs

RESULTS = Path("results/default")
# One of the slowest to draw.
FIGURE = RESULTS / "figures" / "repair_fig09.png"


def _resident(process: psutil.Process) -> int:
    """Return the bytes held by a process and its children. Shared pages count once for each."""
    total = 0
    for member in [process, *process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += member.memory_info().rss
    return total


def _from_nothing() -> None:
    start, peak = time.perf_counter(), 0
    with psutil.Popen(["./run", "--quiet", "rules"]) as run:
        while run.poll() is None:
            peak = max(peak, _resident(run))
            time.sleep(1)
    if not (RESULTS / "report.html").exists():
        raise SystemExit("The study failed. Its messages are above.")
    minutes = (time.perf_counter() - start) / 60
    print(f"The whole study: {minutes:.1f} minutes, {peak / 1e9:.1f} GB at the peak")


def _profile() -> None:
    jobs = job_costs(RESULTS)
    rules = jobs.groupby(jobs.job.str.split("/").str[0]).agg(
        jobs=("job", "size"), seconds=("seconds", "sum"), megabytes=("megabytes", "max")
    )
    print(rules.sort_values("seconds", ascending=False).round().astype(int).to_string())


def _run(*arguments: str) -> tuple[float, str]:
    start = time.perf_counter()
    output = subprocess.check_output(["./run", *arguments], stderr=subprocess.STDOUT, text=True)
    return time.perf_counter() - start, output


def workflow() -> None:
    """Time the workflow. The study is run only where there is none, so no result is overwritten."""
    if not RESULTS.exists():
        _from_nothing()
    if "Nothing to be done" not in _run("--dry-run")[1]:
        print(f"{RESULTS} is not a finished run of the default config. Move it away, or ./run.")
        return
    _profile()
    for name, arguments in {"Nothing to do": [], "One figure": [str(FIGURE), "--force"]}.items():
        print(f"{name}: {median(_run(*arguments)[0] for _ in range(5)):.1f} s", flush=True)
    # The report follows the figure.
    _run()
