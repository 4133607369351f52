"""Draw the docs' pictures that the reference lacks. It needs Chromium, and a rebuilt report.

./run reference
./run python docs/pictures/draw.py
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from arithlens.cli import HOME, REBUILT, REDRAWN

HERE, NARROW = Path(__file__).parent, "addition_fig05_smollm3"
ARITHLENS = [sys.executable, "-m", "arithlens.cli"]


def photograph(pages: dict[str, Path]) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 900, "height": 640})
        for name, page in pages.items():
            tab.goto(page.resolve().as_uri())
            tab.screenshot(path=HERE / f"{name}.png")


if __name__ == "__main__":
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
