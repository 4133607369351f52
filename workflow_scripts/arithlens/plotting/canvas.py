"""What all figures share: style, palette, marks, legends and the empty panel."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from arithlens.errors import InputError
from arithlens.io.tables import gather
from arithlens.plotting.layout import ROOMY, grid, is_narrow, mark_scale, page_ems
from arithlens.plotting.legibility import SMALLEST_TEXT
from arithlens.settings.addition import FROM_FILE, RECORDED
from arithlens.settings.figures import Style

# Okabe and Ito's colour-blind-safe palette, with three of Paul Tol's to make ten.
PALETTE = [
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#332288",
    "#DDCC77",
    "#882255",
    "#777777",
]
BLUE, ORANGE, GREEN, PINK, SKY, RED = PALETTE[:6]
GREY = "#999999"
# In points, on a wide page.
LENGTHS: dict[Any, float] = {"lines.markersize": 3, "lines.linewidth": 1.3, "axes.labelpad": 4}
LENGTHS |= {"axes.titlepad": 6, "xtick.major.size": 3.5, "ytick.major.size": 3.5}
# A figure, and the numbers that it shows.
Drawing = tuple[Figure, pd.DataFrame]


class NothingToDraw(Exception):
    """The figure becomes an empty panel with this message."""


@dataclass(frozen=True)
class Tables:
    """What a drawing function is given. `tables[name]` is one of those that its figure `reads`.

    If that table has no rows, the figure becomes a labelled empty panel; `tables.optional(name)`
    gives the empty frame instead. `label` is the panel's model or task, if it has one.
    """

    files: Mapping[str, Sequence[Path]]
    label: str | None = None
    # For an animation, which saves itself: gives its figure the configured titles, names and size.
    finish: Callable[[Figure], None] = lambda figure: None

    def optional(self, name: str) -> pd.DataFrame:
        if name not in self.files:
            raise InputError(
                f"The figure asks for the table {name}, and reads only {', '.join(self.files)}. "
                "Correct the name, or add it to the figure's reads."
            )
        return gather(self.files[name])

    def __getitem__(self, name: str) -> pd.DataFrame:
        table = self.optional(name)
        if not any(self.files.values()):
            raise NothingToDraw("No configured model has the analysis that this figure shows.")
        return some(table, f"The table {name} is empty: too few rows or errors.")


def some(table: pd.DataFrame, otherwise: str) -> pd.DataFrame:
    if table.empty:
        raise NothingToDraw(otherwise)
    return table


def use_style(style: Style) -> None:
    mpl.rcParams.update(
        {
            "figure.figsize": (style.width, style.height or style.width / 2),
            "figure.constrained_layout.use": True,
            "font.family": style.font,
            "font.size": max(style.font_size, SMALLEST_TEXT),
            "axes.titlesize": "medium",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.prop_cycle": cycler(color=PALETTE),
            "legend.frameon": False,
            "legend.fontsize": "small",
            "savefig.dpi": style.dpi,
            # Journals want embedded TrueType, and users' names must not be read as formulas.
            "pdf.fonttype": 42,
            "text.parse_math": False,
        }
    )
    scale = mark_scale() ** 0.5
    mpl.rcParams.update({key: scale * points for key, points in LENGTHS.items()})
    mpl.rcParams["figure.titlesize"] = 1.1 * mpl.rcParams["font.size"] if is_narrow() else "large"
    # Hinting fits letters to pixels, so that text which just fits the PDF would not fit the PNG.
    mpl.rcParams["text.hinting"] = "default" if is_usual(style) else "no_hinting"


def is_usual(style: Style) -> bool:
    """Return whether figures have the room and the words that they were designed for."""
    is_reworded = style.names or isinstance(style.titles, dict)
    return page_ems() >= ROOMY and not style.height and not is_reworded


def facets(
    axes: np.ndarray, table: pd.DataFrame, row: str, column: str
) -> Iterator[tuple[Axes, pd.DataFrame]]:
    """Yield each axes, titled, with its part of the table, in the order that values appear."""
    for line, row_value in zip(axes, table[row].unique(), strict=True):
        for ax, column_value in zip(line, table[column].unique(), strict=True):
            ax.set_title(f"{row_value}, {column_value}".replace("_", " "))
            yield ax, table[(table[row] == row_value) & (table[column] == column_value)]


def _bounds(table: pd.DataFrame, y: str) -> tuple[pd.Series, pd.Series]:
    return table[f"{y}_low"], table[f"{y}_high"]


def band(ax: Axes, table: pd.DataFrame, x: str, y: str, **style: Any) -> None:
    """Draw a line in its 95 % interval."""
    columns = np.array([table[x], table[y], *_bounds(table, y)], dtype=float)
    columns[columns == np.inf] = np.nan
    places, values, low, high = columns[:, columns[0].argsort()]
    (line,) = ax.plot(places, values, **{"marker": "o", **style})
    ax.fill_between(places, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
    if x == "layer":
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))


def whiskers(ax: Axes, table: pd.DataFrame, y: str, labels: Sequence[str], **style: Any) -> None:
    """Draw one labelled row per value, with its 95 % interval."""
    places = np.arange(len(table))
    ax.hlines(places, *_bounds(table, y), color=style.get("color", BLUE))
    ax.plot(table[y], places, "o", markersize=4, **style)
    ax.set_yticks(places, list(labels))
    ax.set_ylim(len(table) - 0.5, -0.5)


def shades(values: pd.Series) -> dict[Any, Any]:
    """Return an ordered colour for each distinct value."""
    levels = np.unique(values)
    return dict(
        zip(
            levels.tolist(), mpl.colormaps["viridis"](np.linspace(0, 0.9, len(levels))), strict=True
        )
    )


def shared_legend(figure: Figure, title: str | None = None) -> None:
    entries: dict[str, Any] = {}
    for ax in figure.axes:
        handles, labels = ax.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    if entries:
        figure.legend(entries.values(), entries.keys(), title=title, loc="outside right center")


def shared_colour_bar(colours: ScalarMappable, axes: np.ndarray, label: str, **style: Any) -> None:
    """Draw one colour bar beside several panels, or on a narrow page below them."""
    if is_narrow():
        style = {"location": "bottom", "aspect": 40, "shrink": 0.8, "pad": 0}
    axes.flat[0].figure.colorbar(colours, ax=axes, label=label, **style)


def blank(ax: Axes, message: str) -> None:
    ax.text(
        0.5,
        0.5,
        message,
        ha="center",
        va="center",
        transform=ax.transAxes,
        color="#555555",
        wrap=True,
    )
    ax.set(xticks=[], yticks=[])


def task_words(row: pd.Series, short: bool = False) -> str:
    """Return the task of an addition table's row, for a title or, if `short`, a label."""
    task = str(row.get("task"))
    if task == FROM_FILE + RECORDED:
        return "recorded" if short else f"recorded sums of up to {row.digits} digits"
    if task.startswith(FROM_FILE):
        return (
            task.removeprefix(FROM_FILE)
            if short
            else f"your problems ({task.removeprefix(FROM_FILE)})"
        )
    if task.endswith("-subtract"):
        return (
            f"{row.digits} − {row.digits} digits"
            if short
            else f"subtraction of {row.digits}-digit numbers"
        )
    result = {"fits": ", sum as long", "outgrows": ", sum longer"}.get(task.partition("-")[2], "")
    return f"{row.operands} {'×' if short else 'operands of'} {row.digits} digits{result}"


def subject_of(table: pd.DataFrame) -> str:
    """Return the model and task of an addition table's first row."""
    first = table.iloc[0]
    return f"{first.model}, {task_words(first)}"


def draw_or_blank(draw: Callable[[Tables], Drawing], tables: Tables, name: str) -> Drawing:
    try:
        return draw(tables)
    except NothingToDraw as reason:
        figure, axes = grid(name, 1, 1, 0.12)
        blank(axes[0, 0], str(reason))
        return figure, pd.DataFrame({"note": [str(reason)]})
