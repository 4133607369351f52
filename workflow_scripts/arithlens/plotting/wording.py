"""Replacing a figure's title and the names of its models by the user's."""

import re
from collections.abc import Callable, Mapping
from functools import partial

from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator

from arithlens.plotting.legibility import legends_of, parts_of, titles_of


def renamed(text: str, names: Mapping[str, str]) -> str:
    """Replace whole names. A full stop ends a name, unless more of a name follows it."""
    name = "|".join(map(re.escape, names))
    # "The sequence model" is how titles name that network, so the whole phrase gives way.
    pattern = rf"^The ({name}) model\b|(?<![\w.-])({name})(?![\w-]|\.\w)"
    return re.sub(pattern, lambda found: names[found[1] or found[2]], text) if names else text


def relabel_ticks(axis: Axis, change: Callable[[str], str]) -> None:
    old = [label.get_text() for label in axis.get_majorticklabels()]
    if (new := [change(label) for label in old]) != old:
        # Unlike set_ticks, this leaves the axis's limits alone.
        axis.set_major_locator(FixedLocator(list(axis.get_majorticklocs())))
        axis.set_ticklabels(new, parse_math=False)


def rename_models(figure: Figure, names: Mapping[str, str]) -> None:
    rename = partial(renamed, names=names)
    for text in (
        *(text for part in parts_of(figure) for text in part.texts),
        *(text for ax in figure.axes for text in titles_of(ax)),
        *(text for legend in legends_of(figure) for text in legend.findobj(Text)),
    ):
        if (new := rename(text.get_text())) != text.get_text():
            text.set(text=new, parse_math=False)
    # Axes that share ticks are renamed once, or two names that were swapped would swap back.
    axes = {id(axis.major): axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)}
    for axis in axes.values():
        relabel_ticks(axis, rename)


def retitle(figure: Figure, title: str) -> None:
    """Replace the figure's title. An empty one takes no room."""
    figure.suptitle(title, parse_math=False, wrap=True, visible=bool(title), in_layout=bool(title))
