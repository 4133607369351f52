"""Which task suits a model, from a few problems of many shapes."""

import numpy as np
import pandas as pd

from arithlens.arithmetic.columns import OFF_BY_ONE
from arithlens.diagnosis.scoring import GRID_SHARE, accuracy_row, interior
from arithlens.settings.addition import Operation, distinct_problems

TENS = (
    "Every usable shape rests on the tens: most of its interior digits have one column to their "
    "right, so their carry potential takes few values and the fitted curve is rough. "
)


def pilot_row(rows: pd.DataFrame) -> dict[str, object]:
    """Return whether a task gives errors to fit, and how many problems would give 200 of them."""
    row, inner = accuracy_row(rows), interior(rows)
    errors = int(inner.error.isin(OFF_BY_ONE).sum())
    needed = round(200 * rows.problem.nunique() / errors, -1) if errors else np.nan
    if (rows.error == "none").mean() < 0.5:
        advice = "mostly wrong"
    elif errors < 3:
        advice = "too few interior off-by-one errors"
    else:
        advice = "rests on the tens" if (inner.place == 1).mean() > GRID_SHARE else "suitable"
    return row | {
        "interior_off_by_one": errors,
        "problems_for_200_errors": needed,
        "advice": advice,
    }


def recommendation(
    table: pd.DataFrame, model: str, operation: Operation = "add", cuts_freely: bool = False
) -> str:
    """Return, as a config, the task that gives errors to fit with the fewest problems."""
    subtract = ", operation: subtract" if operation == "subtract" else ""
    analyses = ", analyses: []" if cuts_freely else ""
    for advice, caveat in (("suitable", ""), ("rests on the tens", TENS)):
        if len(fit := table[table.advice == advice]):
            best = fit.loc[fit.problems_for_200_errors.idxmin()]
            problems = min(
                int(best.problems_for_200_errors),
                distinct_problems(best.operands, best.digits) // 2,
            )
            task = f"operands: {best.operands}, digits: {best.digits}, problems: {problems}"
            task = f"{{{task}{subtract}{analyses}}}"
            return f"{caveat}Run this task:\n  addition: {{tasks: {{{model}: [{task}]}}}}"
    able = table[table.advice != "mostly wrong"]
    if able.empty:
        return f"{model} is mostly wrong on every shape. Try another addition.prompt, or no chat."
    hardest = able.loc[able.digit_accuracy.idxmin()]
    if len(able) < len(table):
        advice = "No shape gave enough off-by-one errors. Try more of the hardest that it can do:"
        pilot = f"operands: [{hardest.operands}], digits: [{hardest.digits}], problems: 500"
    else:
        advice = f"{model} hardly errs on these shapes. Try a harder one:"
        operands, digits = min(9, table.operands.max() + 1), min(17, table.digits.max() + 4)
        pilot = f"digits: [{digits}]" if subtract else f"operands: [{operands}], digits: [{digits}]"
    return f"{advice}\n  addition: {{pilot: {{{pilot}{subtract}}}}}"
