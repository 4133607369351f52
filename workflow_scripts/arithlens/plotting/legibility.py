"""What would make a laid-out figure hard to read."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure, FigureBase
from matplotlib.legend import Legend
from matplotlib.text import Text

# All in points: the least that journals accept, the least side of a plot, and what may overlap
# unseen, since a text's box is larger than its ink.
SMALLEST_TEXT, SMALLEST_PLOT, SLACK = 5.0, 24.0, 0.5


def parts_of(figure: FigureBase) -> list[FigureBase]:
    """Return the figure and its subfigures, each of which holds texts and legends."""
    return [figure, *(part for subfigure in figure.subfigs for part in parts_of(subfigure))]


def plots_of(figure: Figure) -> list[Axes]:
    return [ax for ax in figure.axes if ax.get_visible() and ax.get_label() != "<colorbar>"]


def legends_of(figure: Figure) -> list[Legend]:
    within = [legend for ax in figure.axes if (legend := ax.get_legend())]
    return [*within, *(legend for part in parts_of(figure) for legend in part.legends)]


def titles_of(ax: Axes) -> list[Text]:
    """Return the titles at the centre, the left and the right."""
    return [
        child for child in ax.get_children() if isinstance(child, Text) and child not in ax.texts
    ]


def shown_ticks(axis: Axis) -> list[tuple[float, Text]]:
    """Return the place and the label of each labelled tick within the axis's limits."""
    low, high = sorted(axis.get_view_interval())
    margin, places = 1e-9 * (high - low), axis.get_majorticklocs()
    return [
        (float(place), label)
        for place, label in zip(places, axis.get_majorticklabels(), strict=False)
        if low - margin <= place <= high + margin and label.get_text()
    ]


def _texts(figure: Figure) -> Iterator[tuple[Axes | None, Text]]:
    """Yield each text with the axes that it belongs to."""
    for part in parts_of(figure):
        yield from ((None, text) for text in part.texts)
        yield from ((None, text) for legend in part.legends for text in legend.findobj(Text))
    for ax in filter(Axes.get_visible, figure.axes):
        texts = [*titles_of(ax), *ax.texts]
        texts += legend.findobj(Text) if (legend := ax.get_legend()) else []
        texts += [ax.xaxis.label, ax.yaxis.label, ax.zaxis.label] if hasattr(ax, "zaxis") else []
        for axis in (ax.xaxis, ax.yaxis) if ax.axison else ():
            texts += [axis.label, axis.get_offset_text(), *(text for _, text in shown_ticks(axis))]
        yield from ((ax, text) for text in texts)


def _meet(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return which [boxes, others] overlap. Each is a row of left, bottom, right and top."""
    low = np.maximum(boxes[:, None, :2], others[None, :, :2])
    high = np.minimum(boxes[:, None, 2:], others[None, :, 2:])
    return (high - low > SLACK).all(-1)


def faults(figure: Figure) -> list[str]:
    """Describe each fault. The figure is drawn first, so everything is where it will be seen."""
    figure.draw_without_rendering()
    points, plots = 72 / figure.dpi, plots_of(figure)
    shown = [(ax, text) for ax, text in _texts(figure) if text.get_visible() and text.get_text()]
    words = [repr(text.get_text()) for _, text in shown]
    # An annotation's own extent would take in its arrow.
    boxes = points * np.reshape([Text.get_window_extent(t).extents for _, t in shown], (-1, 4))
    areas = points * np.reshape([ax.bbox.extents for ax in plots], (-1, 4))
    outside = (boxes[:, :2] < -SLACK) | (boxes[:, 2:] > 72 * figure.get_size_inches() + SLACK)
    return [
        *(
            f"{words[one]} overlaps {words[other]}"
            for one, other in np.argwhere(np.triu(_meet(boxes, boxes), 1))
        ),
        *(
            f"{words[text]} lies on another panel"
            for text, plot in np.argwhere(_meet(boxes, areas))
            if shown[text][0] is not plots[plot]
        ),
        *(f"{words[text]} leaves the page" for text in np.flatnonzero(outside.any(1))),
        *(
            f"{word} is under {SMALLEST_TEXT:g} points"
            for word, (_, text) in zip(words, shown, strict=True)
            if text.get_fontproperties().get_size_in_points() < SMALLEST_TEXT
        ),
        *(
            f"a panel is {width:.0f} by {height:.0f} points"
            for width, height in areas[:, 2:] - areas[:, :2]
            if min(width, height) < SMALLEST_PLOT
        ),
    ]
