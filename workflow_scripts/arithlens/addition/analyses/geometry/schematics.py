"""Diagrams of the arithmetic itself, drawn from computed values."""

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from arithlens.arithmetic.columns import column_table
from arithlens.plotting.canvas import BLUE, PALETTE, Drawing, Tables
from arithlens.plotting.layout import grid, is_narrow, page_ems

EXAMPLE = (123, 392, 136)


def worked_example(tables: Tables) -> Drawing:
    columns = column_table(np.array([EXAMPLE]), len(str(sum(EXAMPLE))))
    figure, axes = grid(
        f"{' + '.join(map(str, EXAMPLE))} = {sum(EXAMPLE)}, column by column", 1, 1, 0.3
    )
    lines: dict[str, list[str]] = {f"operand {i + 1}": list(str(n)) for i, n in enumerate(EXAMPLE)}
    lines |= {
        "raw sum r": list(columns.raw_sum.astype(str)),
        "carry potential Φ": [f"{value:.2f}" for value in columns.potential],
        "carry c = floor Φ": list(columns.carry.astype(str)),
        "digit s = (r + c) mod 10": list(columns.digit.astype(str)),
        "state is read at the token": ["=", *columns.digit.astype(str)[:-1]],
    }
    ax = axes[0, 0]
    # A table cannot wrap, so its text shrinks where the page is under 34 ems wide.
    size = mpl.rcParams["font.size"] * (min(1, page_ems() / 34) if is_narrow() else 1.2)
    for row, (name, cells) in enumerate(lines.items(), start=1):
        colour = BLUE if name.startswith("digit") else "black"
        ax.text(-0.6, row, name, ha="right", va="center", color=colour, size=size)
        for position, cell in enumerate(cells):
            ax.text(position, row, cell, ha="center", va="center", color=colour, size=size)
    for position in columns.position:
        heading = f"position {position}"
        ax.text(position, 0, heading, ha="center", va="center", weight="bold", size=size / 1.2)
    ax.hlines(
        [0.5, len(EXAMPLE) + 0.5, len(lines) - 0.5],
        -0.5,
        len(columns) - 0.5,
        color="black",
        linewidth=0.6,
    )
    # On a narrow page, the rows' names need more of the width.
    ends = (-2.75, len(columns) - 0.5) if is_narrow() else (-2.2, len(columns))
    ax.set(xlim=ends, ylim=(len(lines) + 0.5, -0.5))
    ax.set_axis_off()
    return figure, columns


def threads(ax: Axes, carries: range) -> None:
    """Draw where each trajectory's nodes must lie, since digit = (raw sum + carry) mod 10."""
    nodes = pd.DataFrame(
        [(r, c, (r + c) % 10) for r in range(10) for c in carries],
        columns=["raw_sum", "carry", "digit"],
    )
    for digit in range(10):
        ax.axvspan(digit - 0.3, digit + 0.3, color="#EEEEEE", linewidth=0)
    for raw_sum, thread in nodes.groupby("raw_sum"):
        for _, unbroken in thread.groupby((raw_sum + thread.carry) // 10):
            ax.plot(unbroken.digit, unbroken.carry, "o-", color=PALETTE[raw_sum], markersize=6)
        name = f"T{raw_sum}"
        ax.text(thread.digit.iloc[0], carries[0] - 0.15, name, ha="center", va="top", size="small")
    ax.set(
        xlabel="digit basin",
        ylabel="incoming carry",
        xticks=range(10),
        yticks=carries,
        ylim=(carries[0] - 0.5, carries[-1] + 0.3),
    )
    ax.set_title("By arithmetic: a slip moves along a line")
