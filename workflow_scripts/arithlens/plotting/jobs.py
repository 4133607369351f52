"""Drawing figures."""

from functools import partial
from pathlib import Path

from pydantic import ImportString

from arithlens.io.storage import save_table
from arithlens.io.tables import by_table, published
from arithlens.plotting.canvas import Tables, draw_or_blank, use_style
from arithlens.plotting.finishing import finish
from arithlens.settings.figures import Style


def draw_figure(
    figure: str,
    draw: ImportString,
    parts: list[Path],
    reads: list[str],
    mains: list[str],
    label: str | None,
    style: Style,
    png: Path,
    pdf: Path,
    csv: Path,
) -> None:
    """Save one figure as PNG and PDF, with its numbers beside it."""
    use_style(style)
    drawn, numbers = draw_or_blank(draw, Tables(by_table(parts, reads), label), figure)
    finish(drawn, figure, style)
    drawn.savefig(png)
    # The layout has been solved, and solving it again would double the time.
    drawn.set_layout_engine("none")
    drawn.savefig(pdf, metadata={"CreationDate": None})
    save_table(csv, published(numbers, mains))


def animate_figure(
    draw: ImportString,
    parts: list[Path],
    reads: list[str],
    label: str | None,
    style: Style,
    gif: Path,
) -> None:
    use_style(style)
    draw(Tables(by_table(parts, reads), label, partial(finish, name=gif.stem, style=style)), gif)
