"""Fitting a page's text to its panels, and its height to its content.

matplotlib's constrained layout places everything, but it neither wraps text nor lets a page grow.
Lengths are in points, and the figure must have 72 dots per inch.
"""

import warnings
from functools import partial
from itertools import pairwise
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure, SubFigure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator, FuncFormatter
from matplotlib.transforms import offset_copy

from arithlens.plotting.layout import Page
from arithlens.plotting.legibility import SMALLEST_PLOT, parts_of, plots_of, shown_ticks, titles_of
from arithlens.plotting.wording import relabel_ticks
from arithlens.plotting.wrapping import width_of, wrapped

# The text of a journal's page is about this high.
TALLEST = 9 * 72
# Wrapping changes the panels' sizes, and those change the wrapping. It settles in a few passes.
MOST_PASSES = 8


def _names(axis: Axis) -> list[Text]:
    """Return the tick labels if they are names, which unlike numbers cannot be guessed."""
    labels = [label for _, label in shown_ticks(axis)]
    # Of labels that were given as text, only whole numbers count: heads are called 3.1 and 12.7.
    are_numbers = all(label.get_text().lstrip("-−").isdigit() for label in labels)
    return [] if are_numbers or type(axis.get_major_formatter()) is not FuncFormatter else labels


def _crowded(labels: list[Text], em: float) -> bool:
    """Return whether two neighbours overlap, or stand so close that they read as one."""
    boxes = [t.get_window_extent().padded(0 if t.get_rotation() else em / 5, -0.2) for t in labels]
    return any(one.overlaps(other) for one, other in pairwise(boxes))


def _thin(axis: Axis, em: float) -> None:
    """Keep every second, third or later tick, as needed, with 0 among them if it can be."""
    ticks = shown_ticks(axis)
    zero = next((index for index, (place, _) in enumerate(ticks) if place == 0), 0)
    for step in range(1, len(ticks) + 1):
        # One label would give no scale.
        kept = ticks[zero % step :: step] if 2 * step <= len(ticks) else ticks[::step]
        if not _crowded([label for _, label in kept], em):
            if step > 1:
                axis.set_major_locator(FixedLocator([place for place, _ in kept]))
            return


def _legend_below(owner: Any, legend: Legend, room: float, **place: Any) -> None:
    """Give a figure or an axes the entries of `legend`, in as many columns as fit."""
    font, title, handles = legend.get_texts()[0], legend.get_title(), legend.legend_handles
    size = font.get_fontproperties().get_size_in_points()
    dots: list[Any] = [handle for handle in handles if isinstance(handle, PathCollection)]
    for dot in dots:
        # However fine the plot's dots are, these must show their colour.
        dot.set_sizes(np.maximum(dot.get_sizes(), 8))
    # Dashes need a line's length to be told apart, and dots do not.
    length = 0.8 if dots == handles else 1.8
    mark = (length + 0.4) * size
    labels = [wrapped(font, text.get_text(), room - mark) for text in legend.get_texts()]
    most = (room + size) // (mark + width_of(font, "\n".join(labels)) + size)
    rows = -(-len(labels) // max(1, int(most)))
    place |= {"handlelength": length, "handletextpad": 0.4, "columnspacing": 1, "borderpad": 0}
    place |= {"fontsize": size, "title_fontsize": size, "labelspacing": 0.25, "borderaxespad": 0.4}
    heading = wrapped(font, title.get_text().replace("\n", " "), room)
    owner.legend(handles, labels, title=heading, ncols=-(-len(labels) // rows), **place)


def _least_height(ax: Axes, ylabel: str, em: float) -> float:
    """Return the height that a plot needs for its names, its rows of text and its y label."""
    names = [label.get_window_extent().height for label in _names(ax.yaxis)]
    rows = {text.get_position()[1]: Text.get_window_extent(text).height for text in ax.texts}
    return max(
        len(names) * max((sum(pair) / 2 + 0.15 * em for pair in pairwise(names)), default=0),
        1.3 * sum(rows.values()),
        width_of(ax.yaxis.label, ylabel.replace(" ", "\n")),
        0.4 * width_of(ax.yaxis.label, ylabel),
    )


def _heights(
    lines: list[list[Axes]], words: dict[Text, str], rest: float, inches: float | None, em: float
) -> np.ndarray:
    """Return the height of the plots in each line. `rest` is the height of all else on the page."""
    least, best = np.ones((2, len(lines)))
    for index, line in enumerate(lines):
        for ax in filter(Axes.get_visible, line):
            needed = _least_height(ax, words[ax.yaxis.label], em)
            least[index] = max(least[index], needed, SMALLEST_PLOT + 2, 0 if inches else 4.25 * em)
            # A curve need not grow with its width. A projection, which has no ticks, should.
            most = 9 * em if len(ax.get_yticks()) else 15 * em
            best[index] = max(best[index], 1.1 * least[index], min(0.85 * ax.bbox.width, most))
    spare = 72 * inches - rest if inches else min(best.sum(), TALLEST - rest)
    return least + (best - least) * max(0, spare - least.sum()) / (best - least).sum()


def _wrap_panel(ax: Axes, words: dict[Text, str], height: float, em: float) -> None:
    """Wrap the titles, labels and notes of a plot or a colour bar, each from its first `words`."""
    titles = [title for title in titles_of(ax) if words[title]]
    rooms = {title: (ax.bbox.width + 0.7 * em) / len(titles) for title in titles}
    rooms |= {ax.xaxis.label: ax.bbox.width + 0.7 * em, ax.yaxis.label: height + 0.7 * em}
    rooms |= {note: ax.bbox.width - em / 2 for note in ax.texts if note in words}
    for text, room in rooms.items():
        given = words[text]
        # A label that was broken for a larger plot is broken anew.
        if text not in titles and width_of(text, given) > room:
            given = given.replace("\n", " ")
        text.set(text=wrapped(text, given, max(room, 3 * em)), wrap=False)
    if _crowded(_names(ax.xaxis), em):
        ax.tick_params(axis="x", labelrotation=90)


def _prepare(figure: Page, lines: list[list[Axes]], em: float) -> None:
    """Do what depends on the page's width alone, so that the first layout has room for plots."""
    room = figure.bbox.width - em
    for part in parts_of(figure):
        for text in part.texts:
            if not text.get_rotation():
                text.set(text=wrapped(text, text.get_text(), room), wrap=False)
        for legend in list(part.legends):
            legend.remove()
            _legend_below(part, legend, room, loc="outside lower center")
    for ax, first in figure.row_starts.items():
        if ax.get_shared_y_axes().joined(ax, first):
            ax.set_ylabel(ax.get_ylabel() or first.get_ylabel())
    for line in lines:
        for ax in line:
            if ax is not line[0] and ax.name != "3d" and ax.get_ylabel() == line[0].get_ylabel():
                ax.set_ylabel("")
            if names := _names(ax.yaxis):
                # A map needs more of its panel, having a colour bar too.
                share = (0.4 if ax.images else 0.56) / len(line)
                relabel_ticks(ax.yaxis, partial(wrapped, names[0], room=share * room))


def _sections(figure: Page) -> list[Figure | SubFigure]:
    return [*figure.subfigs] or [figure]


def _lines_of(section: Figure | SubFigure) -> list[list[Axes]]:
    placed = [(ax, place) for ax in section.axes if (place := ax.get_subplotspec())]
    rows = range(placed[0][1].get_gridspec().nrows)
    return [[ax for ax, place in placed if place.rowspan.start == row] for row in rows]


def _resize(figure: Page, heights: np.ndarray, growth: np.ndarray) -> None:
    """Give the lines of plots these heights, by letting their sections and the page grow."""
    sizes, start = [], 0
    for section in _sections(figure):
        cells: Any = _lines_of(section)[0][0].get_gridspec()
        cells.set_height_ratios(heights[start : start + cells.nrows])
        sizes.append(section.bbox.height + growth[start : start + cells.nrows].sum())
        start += cells.nrows
    if figure.stack:
        figure.stack.set_height_ratios(sizes)
    figure.set_figheight(round((figure.bbox.height + growth.sum()) / 72, 6))


def fit_page(figure: Page, inches: float | None) -> None:
    """Wrap the text and set the height: to `inches`, or higher if it must be to be read."""
    em = mpl.rcParams["font.size"]
    layout = ConstrainedLayoutEngine(h_pad=0.3 * em / 72, w_pad=0.4 * em / 72, hspace=0, wspace=0)
    lines = [line for section in _sections(figure) for line in _lines_of(section)]
    _prepare(figure, lines, em)
    legends = {ax: legend for ax in plots_of(figure) if (legend := ax.get_legend())}
    notes = [
        note for ax in figure.axes for note in ax.texts if note.get_transform() is ax.transAxes
    ]
    for artist in (*legends.values(), *notes):
        artist.set_in_layout(False)
    labels = [t for ax in figure.axes for t in (*titles_of(ax), ax.xaxis.label, ax.yaxis.label)]
    words = {text: text.get_text() for text in (*labels, *notes)}

    # The first layouts have height to spare, since the height of the text is not yet known.
    _resize(figure, np.ones(len(lines)), np.full(len(lines), 50 * em))
    for attempt in range(MOST_PASSES):
        layout.execute(figure)
        before = [text.get_text() for text in words]
        present = np.array(
            [ax.get_position(True).height * ax.figure.bbox.height for ax, *_ in lines]
        )
        heights = _heights(lines, words, figure.bbox.height - present.sum(), inches, em)
        planned = {ax: height for line, height in zip(lines, heights, strict=True) for ax in line}
        planned |= {m.colorbar.ax: h for ax, h in planned.items() for m in ax.images if m.colorbar}
        for ax in filter(Axes.get_visible, figure.axes):
            _wrap_panel(ax, words, planned.get(ax, ax.bbox.height), em)
        for ax, legend in legends.items():
            ticks = ax.xaxis.get_tightbbox()
            depth = 2 * em if ax.name == "3d" else ax.bbox.y0 - (ticks or ax.bbox).y0
            below = offset_copy(ax.transAxes, figure, y=-depth, units="points")
            place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": below}
            _legend_below(ax, legend, ax.bbox.width + em, **place)
        is_settled = before == [text.get_text() for text in words]
        if is_settled and np.allclose(heights, present, atol=1):
            break
        if attempt:
            _resize(figure, heights, heights - present)
    else:
        layout.execute(figure)
    for ax in figure.axes:
        _thin(ax.xaxis, em)
        _thin(ax.yaxis, em)
    if inches and figure.get_figheight() > inches + 1e-6:
        warnings.warn(
            f"This figure cannot be read at figures.height = {inches:g}, so it is "
            f"{figure.get_figheight():.2f} inches high.",
            stacklevel=1,
        )
