"""Draw the README's pictures of the two pages. It needs Chromium, and a rebuilt reference.

./run reference
./run python docs/pictures/draw.py
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from arithlens.cli import HOME, REBUILT


def photograph(pages: dict[str, Path]) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 900, "height": 640})
        for name, page in pages.items():
            tab.goto(page.resolve().as_uri())
            tab.screenshot(path=Path(__file__).with_name(f"{name}.png"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        explain = ["-m", "arithlens.cli", "explain", HOME / "examples/sums.csv"]
        subprocess.run([sys.executable, *explain], cwd=folder, check=True)
        explained = Path(folder, "sums-explained.html")
        photograph({"report": REBUILT / "report.html", "explained": explained})
