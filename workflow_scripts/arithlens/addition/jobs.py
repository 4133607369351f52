"""The problems that the addition study's analyses share."""

import numpy as np

from arithlens.addition.problems import natural_problems, problem_table, stratified_problems
from arithlens.storage import save_tables
from arithlens.workflow.job import Job


def build_problems(
    job: Job, shape: str, sizes: dict[str, int], position: int, split: list[float], seed: int
) -> None:
    """A task's natural problems, and its stratified ones if any of its analyses needs them."""
    operands, digits = map(int, shape.split("x"))
    drawn = {
        "natural": natural_problems(operands, digits, sizes["natural"], seed),
        "stratified": np.empty((0, operands)),
    }
    if "stratified" in sizes:
        drawn["stratified"] = stratified_problems(
            operands, digits, sizes["stratified"], position, seed
        )
    save_tables(job.outputs, {kind: problem_table(own, split, seed) for kind, own in drawn.items()})
