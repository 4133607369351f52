"""Draw one figure as PNG and PDF, with its numbers beside it."""

import pkgutil

from job import running

from arithlens.figures.canvas import Tables, draw_or_blank, use_style
from arithlens.storage import save_table

with running() as job:
    use_style(**job.settings["style"])
    tables = Tables(job.inputs("analyses"), job.settings["label"])
    figure, numbers = draw_or_blank(
        pkgutil.resolve_name(job.settings["draw"]), tables, job.wildcards["figure"]
    )
    figure.savefig(job.output("png"))
    # The layout has been solved, and solving it again would double the time.
    figure.set_layout_engine("none")
    figure.savefig(job.output("pdf"), metadata={"CreationDate": None})
    save_table(job.output("csv"), numbers)
