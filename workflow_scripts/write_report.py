"""Write the self-contained report."""

from pathlib import Path

from job import running

from arithlens.files import atomically
from arithlens.report.html import render_report

with running() as job:
    shown = {key: job.settings[key] for key in ("title", "panels", "models", "options")}
    page = render_report(Path(job.wildcards["root"]), job.inputs("tables"), **shown)
    with atomically(job.output()) as partial:
        partial.write_text(page, encoding="utf-8")
