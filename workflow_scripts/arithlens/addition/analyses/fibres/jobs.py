"""The null of the variance that each hypothesis explains: the same network with random weights."""

from pathlib import Path

from arithlens.addition.activations import digit_states
from arithlens.addition.shape_variance import interior_states, variance_table
from arithlens.jobs.job import Job


def compare_untrained(job: Job, untrained: Path, seed: int) -> None:
    """Fit the hypotheses in the last quarter of the layers, which is all that claims read."""
    stored = digit_states(untrained)
    (rows, read), depth = interior_states(stored), stored.notes["depth"]
    late = [layer for layer in stored.notes["layers"] if layer + 1 > 0.75 * depth]
    variance = variance_table(rows, ((layer, read(layer)) for layer in late), seed)
    job.save_tables(job.as_nulls({"addition_fibres": variance}), layers=depth)
