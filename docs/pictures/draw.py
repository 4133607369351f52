"""Draw the docs' pictures that the reference lacks. It needs Chromium, and a rebuilt report.

./run reference
./run python docs/pictures/draw.py
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from playwright.sync_api import sync_playwright

from arithlens.cli import HOME, PUBLISHED, REBUILT, REDRAWN
from arithlens.plotting.canvas import BLUE

HERE, NARROW = Path(__file__).parent, "addition_fig05_smollm3"
ARITHLENS = [sys.executable, "-m", "arithlens.cli"]


def photograph(pages: dict[str, Path]) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 900, "height": 640})
        for name, page in pages.items():
            tab.goto(page.resolve().as_uri())
            tab.screenshot(path=HERE / f"{name}.png")


def draw_costs(jobs: pd.DataFrame) -> None:
    rules = jobs.job.str.extract(r"(\w+)")[0]
    hours = jobs.cpu_seconds.groupby(rules).sum().sort_values() / 3600
    shown = pd.concat([pd.Series({f"{len(hours) - 12} others": hours[:-12].sum()}), hours[-12:]])
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    shown.plot.barh(ax=figure.subplots(), color=BLUE, xlabel="core-hours")
    figure.savefig(HERE / "costs.png", dpi=150)


def draw_jobs(jobs: pd.DataFrame) -> None:
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    ax = figure.subplots()
    ax.loglog(jobs.seconds / 60, jobs.megabytes / 1e3, ".", color=BLUE, alpha=0.5)
    ax.set(xlabel="minutes", ylabel="peak memory, GB", title=f"{len(jobs):,} published jobs")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter("{x:g}")
    figure.savefig(HERE / "jobs.png", dpi=150)


if __name__ == "__main__":
    published = pd.read_csv(PUBLISHED / "jobs.csv")
    draw_costs(published)
    draw_jobs(published)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "column.yaml").write_text("figures: {width: 3.3, font_size: 7, dpi: 200}")
        for command in (
            ["explain", str(HOME / "examples/sums.csv")],
            ["reference", NARROW, "--configfile", "column.yaml"],
        ):
            subprocess.run([*ARITHLENS, *command], cwd=folder, check=True)
        shutil.copy(Path(folder, REDRAWN, f"{NARROW}.png"), HERE / "narrow.png")
        explained = Path(folder, "sums-explained.html")
        photograph({"report": REBUILT / "report.html", "explained": explained})
