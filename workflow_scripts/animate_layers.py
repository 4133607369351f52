"""Animate the aligned UMAP."""

from job import running

from arithlens.figures.canvas import Tables, use_style
from arithlens.figures.layers import animation

with running() as job:
    use_style(**job.settings["style"])
    animation(Tables(job.inputs("analyses")), job.output())
