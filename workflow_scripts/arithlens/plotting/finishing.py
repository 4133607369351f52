"""From what a drawing function returns to what the config's `figures` section asks for."""

import warnings

from matplotlib.figure import Figure
from matplotlib.text import Text

from arithlens.plotting.canvas import is_usual
from arithlens.plotting.fitting import fit_page
from arithlens.plotting.layout import Page, is_narrow
from arithlens.plotting.legibility import SMALLEST_TEXT, faults
from arithlens.plotting.wording import rename_models, retitle
from arithlens.plotting.wrapping import wrapped
from arithlens.settings.figures import Style


def _enlarge_small_text(figure: Figure) -> None:
    for text in figure.findobj(Text):
        if text.get_fontproperties().get_size_in_points() < SMALLEST_TEXT:
            text.set_fontsize(SMALLEST_TEXT)


def wrap_dollars(figure: Figure) -> None:
    """Wrap titles with a $ here, since matplotlib's wrapping would read a formula into them."""
    for text in figure.texts:
        if text.get_wrap() and "$" in text.get_text() and not text.get_parse_math():
            room = 0.95 * 72 * figure.get_figwidth()
            text.set(text=wrapped(text, text.get_text(), room), wrap=False)


def _is_legible(figure: Figure, style: Style) -> bool:
    """Lay the figure out as it is at the configured size, and return whether it can be read."""
    figure.set_figheight(style.height or figure.get_figheight())
    # A warning that the layout has collapsed is moot, since the page will then be fitted.
    with warnings.catch_warnings(action="ignore"):
        return not faults(figure)


def finish(figure: Figure, name: str, style: Style) -> None:
    """Apply the style to the figure whose file, without its suffix, is called `name`.

    A figure from a user's analysis keeps its size and layout.
    """
    if style.names:
        rename_models(figure, style.names)
    if isinstance(style.titles, dict):
        title = style.titles.get(name)
    else:
        title = None if style.titles else ""
    if title is not None:
        retitle(figure, title)
    wrap_dollars(figure)
    # The smallest text, matplotlib's xx-small, has this share of the font's size.
    if 0.579 * style.font_size < SMALLEST_TEXT or is_narrow():
        _enlarge_small_text(figure)
    if not isinstance(figure, Page) or is_usual(style):
        return
    # A dot is then a point. Once drawn, a text goes on measuring itself at that drawing's scale.
    dpi = figure.dpi
    figure.set_dpi(72)
    if is_narrow() or not _is_legible(figure, style):
        fit_page(figure, style.height)
    # Solved once more, a tight layout would not be the one that was checked.
    figure.set_layout_engine("none")
    figure.set_dpi(dpi)
