"""One sum up close: what each layer would write for each digit."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from scipy.special import softmax

from arithlens.addition.extraction import trace_addition
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic.problems import checked, expression
from arithlens.diagnosis.wording import place_name
from arithlens.models.subject import Subject
from arithlens.notebook import shown_figure
from arithlens.plotting.canvas import RED
from arithlens.settings.prompt import PAPER_PROMPT, Prompt, checked_prompt

ERRORS = {
    "leakage": "one too low",
    "hallucination": "one too high",
    "other": "wrong",
    "non_digit": "no digit",
}
ROW_INCHES = 0.17


def plot_sum(
    subject: Subject,
    operands: Sequence[int],
    *,
    prompt: Prompt | str | Mapping[str, object] = PAPER_PROMPT,
) -> Figure:
    """Plot the sum of `operands`, digit by digit and layer by layer, under a `prompt`.

    Each cell has the logit lens's top digit, and its shade is the true digit's probability among
    the ten. Above are the true carry and potential, and the model's digit. It is fed the true
    digits, so those after its first wrong one are what it would write had that been right.
    """
    [problem], asked = checked([operands]), checked_prompt(prompt)
    form = SumFormat.of(subject, asked)
    form.digit_tokens("This plot has a column for each digit. Use trace_addition instead.")
    counts = [len(form.answer(problem))]
    trace = trace_addition(
        subject, [problem], components=["resid"], prompt=asked, row_counts=counts
    )
    logits = np.stack([trace.states[f"lens.{layer}"] for layer in range(subject.layers)])
    rows, wrong = trace.rows, np.flatnonzero(trace.rows.error != "none")
    header = _header(problem, rows)

    outcome = "is right"
    if len(wrong):
        first = rows.iloc[wrong[0]]
        outcome = f"first goes wrong at {place_name(first.place)}: {ERRORS[first.error]}"
        if first.emitted == first.digit:
            outcome = "goes on past the last digit"
    title = f"{expression(problem)} = {sum(problem)}. {subject.name.rpartition('/')[2]} {outcome}"
    with shown_figure(title, 1.2 + ROW_INCHES * (len(header) + subject.layers)) as figure:
        ratios = [len(header), subject.layers]
        top, lens = figure.subplots(2, sharex=True, height_ratios=ratios)
        _write(top, header.to_numpy()[::-1], np.zeros(header.shape, bool))
        top.set_yticks(range(len(header)), header.index[::-1])
        top.set(ylim=(-0.5, len(header) - 0.5), frame_on=False)
        top.tick_params(length=0)
        chances = softmax(logits, -1)[:, range(len(rows)), rows.digit]
        image = lens.imshow(chances, cmap="Blues", vmin=0, vmax=1, aspect="auto", origin="lower")
        _write(lens, logits.argmax(-1), chances > 0.6)
        lens.set_xticks(range(len(rows)), rows.place.tolist())
        lens.set_yticks(range(0, subject.layers, 1 + subject.layers // 20))
        lens.set(xlabel="place (0 is the units)", ylabel="layer, with its lens's top digit")
        figure.colorbar(image, ax=lens, label="probability of the true digit", shrink=0.8)
        for column in wrong:
            style = "-" if column == wrong[0] else ":"
            for ax, height in zip((top, lens), ratios, strict=True):
                frame = Rectangle((column - 0.48, -0.5), 0.96, height, fill=False, clip_on=False)
                ax.add_patch(frame).set(color=RED, linewidth=1.5, linestyle=style)
    return figure


def _header(problem: list[int], rows: pd.DataFrame) -> pd.DataFrame:
    """Return the text above each digit, a row for each operand and each quantity."""
    lines: list[tuple[str, list[str]]] = []
    for index, operand in enumerate(problem):
        digits = list(str(abs(operand)).rjust(len(rows))[-len(rows) :])
        lines.append((f"{'−' if operand < 0 else '+' * bool(index)} {abs(operand)}", digits))
    lines += [
        ("potential", [f"{value:.2f}" for value in rows.potential]),
        ("carry in", list(map(str, rows.carry))),
        ("true digit", list(map(str, rows.digit))),
        ("the model's", [str(digit) if digit >= 0 else "?" for digit in rows.emitted]),
    ]
    return pd.DataFrame([texts for _, texts in lines], [name for name, _ in lines])


def _write(ax: Axes, cells: np.ndarray, is_dark: np.ndarray) -> None:
    for (row, column), text in np.ndenumerate(cells):
        colour = "white" if is_dark[row, column] else "black"
        ax.text(column, row, str(text), ha="center", va="center_baseline", color=colour)
