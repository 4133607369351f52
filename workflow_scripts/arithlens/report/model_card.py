"""One paragraph on a model's sums, for its owner to paste into a model card."""

from collections.abc import Callable

import pandas as pd

from arithlens.diagnosis.wording import percent
from arithlens.plotting.canvas import task_words
from arithlens.settings.addition import FROM_FILE, RECORDED

# A table's rows for one model and task. They are empty if the run did not make that table.
Rows = Callable[[str], pd.DataFrame]
COUNTS = {1: "one", 2: "two", 3: "three"}


def _share(row: pd.Series, name: str) -> str:
    low, high = (percent(row[f"{name}_{end}"]) for end in ("low", "high"))
    return f"{percent(row[name])} (95 % interval {low.removesuffix(' %')} to {high})"


def _how_often(accuracy: pd.Series) -> str:
    how = "In its file" if accuracy.task == FROM_FILE + RECORDED else "With greedy decoding"
    return (
        f"{how}, {accuracy.model} answered {_share(accuracy, 'whole_sums')} of "
        f"{accuracy.problems:,} problems correctly. The task was {task_words(accuracy)}."
    )


def _how_far(path: pd.Series) -> str:
    if pd.isna(path.columns_flipping):
        return "Too few minimal pairs could be drawn to show which columns move a digit."
    if not path.columns_flipping:
        return "In minimal pairs, no column to the right is shown to decide the digit."
    reach = int(path.columns_flipping)
    return (
        f"In minimal pairs, a carry is shown to change the digit from up to {COUNTS[reach]} "
        f"column{'s' * (reach > 1)} away, of {COUNTS[int(path.columns_tested)]} tested."
    )


def _how_reliably(pairs: pd.DataFrame) -> list[str]:
    """Say how often each column changes the digit, since one that does may do so only rarely."""
    if pairs.empty or (decided := pairs[(pairs.kind == "decides") & pairs.flipped.notna()]).empty:
        return []
    shares = (f"{percent(row.flipped)} from column {row.column}" for row in decided.itertuples())
    return [f"The digit follows the carry in this net share of pairs: {', '.join(shares)}."]


def _where(path: pd.Series) -> str:
    if pd.isna(path.arrives_half):
        return "Patching did not show where the carry is computed."
    arrives = (
        f"In patching between {path.patched:.0f} pairs, half of the carry's effect has reached the "
        f"token before the digit by layer {path.arrives_half:.0f} (of 0 to {path.layers - 1:.0f})."
    )
    if pd.isna(path.top_heads):
        return arrives
    return f"{arrives} The heads that matter most there are {path.top_heads}."


def _correction(method: pd.Series, name: str, plain: float) -> str:
    does = "makes no clear difference"
    if method.token_gain_low > 0:
        does = "helps"
    elif method.token_gain_high < 0:
        does = "harms"
    low, high = 100 * method.token_gain_low, 100 * method.token_gain_high
    return (
        f"{name} {does}: digits right go from {percent(plain)} to {percent(method.token_accuracy)} "
        f"(95 % interval of the change {low:+.1f} to {high:+.1f} points)."
    )


def model_card(rows: Rows) -> str:
    """Return the paragraph, which is empty if the model's sums were not measured."""
    if (accuracy := rows("addition_accuracy")).empty:
        return ""
    sentences = [_how_often(accuracy.iloc[0]), *rows("addition_explanation").get("sentences", [])]
    if (paths := rows("addition_carry_summary")).empty:
        sentences.append("Where the carry is computed was not tested.")
    else:
        path = paths.iloc[0]
        sentences += [_how_far(path), *_how_reliably(rows("addition_pairs")), _where(path)]
    if (methods := rows("addition_table6")).empty:
        sentences.append("Correction was not tested.")
    else:
        scores = methods.set_index("method")
        plain = scores.token_accuracy["original"]
        sentences += [
            _correction(scores.loc["dual stream, tuned"], "The dual-stream correction", plain),
            _correction(scores.loc["best"], "The corrector that did best in validation", plain),
        ]
    return " ".join(sentences)
