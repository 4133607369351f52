import numpy as np
import pytest

from arithlens.arithmetic.columns import column_table
from arithlens.arithmetic.problems import problem_table, stratified_problems


@pytest.fixture(scope="module")
def planted():
    """Each trajectory is an arc along the potential; a fifth of the rows are wrong at random."""
    rng, problems = np.random.default_rng(0), stratified_problems(3, 6, 3000, 2, 0)
    rows = column_table(problems, 7).query("position == 2").reset_index(drop=True)
    rows = rows.join(problem_table(problems, [0.6, 0.2, 0.2], 0))
    wrong = rng.random(len(rows)) < 0.2
    rows = rows.assign(
        emitted=(rows.digit + 5 * wrong) % 10,
        error=np.where(wrong, "other", "none"),
        margin=rng.random(len(rows)),
    )
    angle = rows.potential.to_numpy() / 2
    states = np.column_stack(
        [
            np.eye(28)[rows.raw_sum] * 0.1,
            np.eye(10)[rows.raw_sum % 10],
            3 * np.cos(angle),
            3 * np.sin(angle),
            angle,
        ]
    )
    return rows, (states + rng.normal(0, 1e-3, states.shape)).astype(np.float32)
