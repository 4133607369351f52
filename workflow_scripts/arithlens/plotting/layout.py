"""Pages and grids of panels at the configured width. Widths are in ems, which are font sizes."""

from collections.abc import Sequence
from typing import Any, Literal

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase, SubFigure
from matplotlib.gridspec import GridSpec

# Figures are designed for the first width, which is 10 inches at 9 points.
ROOMY, NARROW = 80, 70
# The least width of a panel with its labels, if it shares its y axis and if it does not.
SHARED_PANEL, PANEL = 10.5, 14


class Page(Figure):
    """A figure whose text and height may be fitted to the configured size."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # The grid that its sections stand in, if it has any.
        self.stack: GridSpec | None = None
        # For each panel that continues a row on a new line, the first panel of that row.
        self.row_starts: dict[Axes, Axes] = {}


def page_ems() -> float:
    return 72 * mpl.rcParams["figure.figsize"][0] / mpl.rcParams["font.size"]


def is_narrow() -> bool:
    return page_ems() < NARROW


def mark_scale() -> float:
    """Return the factor for the areas of dots, which on a small page would hide each other."""
    return float(np.clip(mpl.rcParams["figure.figsize"][0] / 10, 0.45, 1)) if is_narrow() else 1


def per_line(count: int, least: float = PANEL) -> int:
    """Return how many panels stand side by side. Four become two and two, never three and one."""
    lines = -(-count // max(1, int(page_ems() / least))) if is_narrow() else 1
    return -(-count // lines)


def page(title: str, aspect: float) -> Page:
    """Return a figure of the configured width, `aspect` times as high."""
    width = mpl.rcParams["figure.figsize"][0]
    figure = Page(figsize=(width, width * aspect))
    figure.suptitle(title, wrap=True)
    return figure


def sections(figure: Page, heights: Sequence[float]) -> list[SubFigure]:
    """Divide a page from top to bottom, so that each part can have its own grid and legend."""
    figure.stack = figure.add_gridspec(len(heights), height_ratios=heights)
    return [figure.add_subfigure(figure.stack[index]) for index in range(len(heights))]


def panels(
    part: FigureBase,
    rows: int,
    columns: int,
    least: float | None = None,
    together: Literal["columns", "rows"] = "columns",
    **options: Any,
) -> np.ndarray:
    """Return [rows, columns] axes, as `subplots` does, in lines of panels at least `least` wide.

    If a row takes several lines, either the columns or the rows stay `together`.
    """
    sharex, sharey = options.get("sharex"), options.get("sharey")
    across = per_line(columns, least or (SHARED_PANEL if sharey else PANEL))
    if across == columns:
        return part.subplots(rows, columns, squeeze=False, **options)
    lines, axes = -(-columns // across), np.full((rows, columns), None)
    cells = part.add_gridspec(rows * lines, across)
    for row, column in np.ndindex(rows, columns):
        line, place = divmod(column, across)
        line = line * rows + row if together == "columns" else row * lines + line
        is_alone = place == 0 and column == columns - 1
        ax = axes[row, column] = part.add_subplot(
            cells[line, :] if is_alone else cells[line, place],
            sharex=axes[0, 0] if sharex else None,
            sharey=axes[row if sharey == "row" else 0, 0] if sharey else None,
        )
        ax.tick_params(labelleft=place == 0 or not sharey)
        if place == 0 and isinstance(root := part.get_figure(root=True), Page):
            root.row_starts[ax] = axes[row, 0]
    return axes


def grid(
    title: str, rows: int, columns: int, row_aspect: float = 0.24, **options: Any
) -> tuple[Page, np.ndarray]:
    """Return a page and its `panels`."""
    figure = page(title, 0.06 + rows * row_aspect)
    return figure, panels(figure, rows, columns, **options)


def listed(title: str, count: int, columns: int, row_aspect: float) -> tuple[Page, np.ndarray]:
    """Return a page and a flat array of `count` panels, at most `columns` of them in a line."""
    columns = per_line(min(columns, count))
    figure, axes = grid(title, -(-count // columns), columns, row_aspect)
    return figure, first_panels(axes, count)


def first_panels(axes: np.ndarray, count: int) -> np.ndarray:
    """Return a grid's first `count` panels as a flat array, and hide the others."""
    for ax in axes.flat[count:]:
        ax.set_visible(False)
    return np.asarray(axes.flat[:count])


def stacked(figure: Page, *shapes: tuple[int, int, float], **options: Any) -> list[np.ndarray]:
    """Return grids of (rows, columns, least width), one above the other, each as wide as the page.

    On a wide page they share their columns. On a narrow one each breaks into lines by itself.
    """
    if is_narrow():
        parts = sections(figure, [1] * len(shapes))
        return [panels(part, *shape) for part, shape in zip(parts, shapes, strict=True)]
    counts = [columns for rows, columns, _ in shapes for _ in range(rows)]
    cells = figure.add_gridspec(len(counts), max(counts), **options)
    lines = (
        [figure.add_subplot(cells[line, at if count > 1 else np.s_[:]]) for at in range(count)]
        for line, count in enumerate(counts)
    )
    return [np.array([next(lines) for _ in range(rows)]) for rows, _, _ in shapes]


def label_outer(axes: np.ndarray) -> None:
    """Keep y labels only at the start of a line, and x labels only at the foot of a column."""
    for (row, column), ax in np.ndenumerate(axes):
        place, below = ax.get_subplotspec(), axes[row + 1 :, column]
        if not place.is_first_col():
            ax.set_ylabel("")
            ax.tick_params(labelleft=False)
        if len(below) and below[0].get_subplotspec().rowspan.start == place.rowspan.stop:
            ax.set_xlabel("")
            ax.tick_params(labelbottom=False)
