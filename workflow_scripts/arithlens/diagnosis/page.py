"""One offline page about a user's file of sums and answers."""

import base64
import hashlib
import io
import os
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from arithlens.arithmetic.problems import expression
from arithlens.diagnosis.comparison_figure import comparison_figure
from arithlens.diagnosis.error_models.names import DESCRIPTIONS
from arithlens.diagnosis.explanation import Explanation, explain_errors
from arithlens.diagnosis.sum_files import read_sums
from arithlens.errors import InputError
from arithlens.io.files import atomically
from arithlens.plotting.canvas import use_style
from arithlens.settings.figures import SCREEN_STYLE

MOST_SHOWN, LONGEST_SHOWN = 50, 300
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


def explain_file(
    path: Path, page: Path, encoding: str, columns: Mapping[str, str], may_replace: bool = False
) -> Explanation:
    """Explain the answers in the file `path`, and write the explanation to `page`."""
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
    sums = read_sums(path, encoding=encoding, columns=columns, answers=True)
    found = explain_errors(sums.operands, sums.answer)
    if len(found.unreadable) == len(sums):
        raise InputError(
            f"{path} has no answer that gives one whole number; the first is "
            f"{sums.answer[0][:80]!r}. If the answers are in another column, name it with "
            "--column answer=NAME."
        )
    text = render_page(path.name, sums, found)
    with atomically(page) as partial:
        partial.write_bytes(_with_checksum(text.encode()))
    return found


def render_page(name: str, sums: pd.DataFrame, found: Explanation) -> str:
    use_style(SCREEN_STYLE)
    picture = io.BytesIO()
    comparison_figure(name, found.tables).savefig(picture, format="png")
    unreadable = sums.iloc[found.unreadable[:MOST_SHOWN]]
    pages = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    pages.filters["number"] = lambda value, form: "" if pd.isna(value) else format(value, form)
    return pages.get_template("page.html").render(
        name=name,
        found=found,
        descriptions=DESCRIPTIONS,
        picture=base64.b64encode(picture.getvalue()).decode(),
        ranked=found.tables["addition_accounts"].sort_values("log_likelihood", ascending=False),
        unreadable=unreadable.assign(
            problem=unreadable.operands.map(expression),
            answer=unreadable.answer.str[:LONGEST_SHOWN],
        ),
    )
