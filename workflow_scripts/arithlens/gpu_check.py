"""Comparing a device's numbers with the CPU's."""

import numpy as np
import pandas as pd

from arithlens.addition.extraction import trace_addition
from arithlens.addition.problems import natural_problems
from arithlens.models.subject import load_subject
from arithlens.repair.linearity import linearity_test
from arithlens.repair.readouts import repair_readouts
from arithlens.repair.sequence_prompts import render

# The largest difference allowed, as a share of the quantity's largest magnitude.
TOLERANCE = 1e-3


def _measure(model: str, revision: str | None, device: str) -> dict[str, np.ndarray]:
    subject = load_subject(model, revision=revision, device=device, precision="float32")
    sequences = [
        list(range(start, start + 3 * length, 3)) for start, length in ((5, 12), (40, 20), (7, 20))
    ]
    clean = [render(terms) for terms in sequences]
    corrupted = [
        render(0 if i % 3 == 1 else term for i, term in enumerate(terms[:-1])) + f" {terms[-1]},"
        for terms in sequences
    ]
    readouts, linearity = (
        repair_readouts(subject, clean, corrupted),
        linearity_test(subject, clean, corrupted),
    )
    problems = natural_problems(2, 3, 16, 0).tolist()
    # Fixed rows, so that a near tie between two digits cannot change the arrays' shapes.
    trace = trace_addition(subject, problems, row_counts=[3] * len(problems))
    return {
        **{name: readouts[name].to_numpy() for name in ("ld_a", "ld_b")},
        **{name: linearity[name].to_numpy() for name in ("predicted", "actual")},
        **{name: trace.states[name] for name in ("final", "digit_logits")},
    }


def compare_with_cpu(model: str, device: str, revision: str | None = None) -> pd.DataFrame:
    """Readouts, linearity and extraction in float32. The model needs single-digit tokens."""
    theirs, ours = _measure(model, revision, device), _measure(model, revision, "cpu")
    differences = {
        name: np.abs(theirs[name] - ours[name]).max() / np.abs(ours[name]).max() for name in ours
    }
    table = pd.Series(differences).rename_axis("quantity").reset_index(name="relative_difference")
    return table.assign(agrees=table.relative_difference <= TOLERANCE)
