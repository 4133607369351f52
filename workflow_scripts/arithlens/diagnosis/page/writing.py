"""One offline page about a user's file of sums and answers."""

import base64
import hashlib
import io
import os
from pathlib import Path

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from arithlens.diagnosis.causes.names import MEANINGS
from arithlens.diagnosis.comparison_figure import comparison_figure
from arithlens.diagnosis.error_models.names import DESCRIPTIONS
from arithlens.diagnosis.page.examples import examples_of, unread_rows
from arithlens.diagnosis.page.parts import Part, Report
from arithlens.diagnosis.wording import label, percent
from arithlens.errors import InputError
from arithlens.io.files import atomically
from arithlens.plotting.canvas import use_style
from arithlens.plotting.finishing import wrap_dollars
from arithlens.settings.figures import SCREEN_STYLE

# A page ends with this and its checksum, by which an unedited one is recognised.
CHECKSUM_COMMENT = "\n<!-- Written by arithlens explain. SHA-256 of the above: "


def _with_checksum(text: bytes) -> bytes:
    return text + f"{CHECKSUM_COMMENT}{hashlib.sha256(text).hexdigest()} -->\n".encode()


def _can_overwrite(page: Path) -> bool:
    """Return whether `page` is absent, empty or an unedited page, so that nothing would be lost."""
    if not page.is_file():
        return not os.path.lexists(page)
    content = page.read_bytes()
    text = content.rpartition(CHECKSUM_COMMENT.encode())[0]
    return not content or content == _with_checksum(text)


def check_page(page: Path, may_replace: bool) -> None:
    # Requiring .html also keeps a mistyped command from overwriting the file of answers.
    if page.suffix.lower() not in (".html", ".htm") or page.is_dir():
        raise InputError(
            f"The page cannot be called {page}. Give a file's name that ends in .html."
        )
    if not may_replace and not _can_overwrite(page):
        raise InputError(
            f"{page} is already there, and is not an unedited page of this command. Name another "
            "with --output, or add --replace."
        )


def write_page(report: Report, page: Path) -> None:
    def picture(part: Part) -> str:
        use_style(SCREEN_STYLE)
        png, title = io.BytesIO(), label(part.name or report.name)
        wrap_dollars(figure := comparison_figure(title, part.found.tables, "digits"))
        figure.savefig(png, format="png")
        return base64.b64encode(png.getvalue()).decode()

    pages = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    pages.filters["number"] = lambda value, form: "" if pd.isna(value) else format(value, form)
    pages.filters["percent"] = lambda share: "" if pd.isna(share) else percent(share)
    text = pages.get_template("page.html").render(
        report=report,
        meanings=MEANINGS,
        descriptions=DESCRIPTIONS,
        examples_of=examples_of,
        unread_rows=unread_rows,
        picture=picture,
    )
    with atomically(page) as partial:
        partial.write_bytes(_with_checksum(text.encode(errors="replace")))
