"""One offline page about a user's file of sums and answers."""

import base64
import io
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from arithlens.addition.account_names import MEANINGS
from arithlens.addition.explanation import Explanation, explain_errors
from arithlens.addition.problems import expression
from arithlens.addition.sum_files import read_sums
from arithlens.errors import InputError
from arithlens.files import atomically
from arithlens.plotting.accounts import accounts_figure
from arithlens.plotting.canvas import use_style
from arithlens.plotting.notebook import STYLE

MOST_SHOWN, LONGEST_SHOWN = 50, 300


def explain_file(path: Path, page: Path, encoding: str, columns: Mapping[str, str]) -> Explanation:
    # Which also keeps a slip from writing over the file of answers.
    if page.suffix.lower() not in (".html", ".htm") or page.is_dir():
        raise InputError(
            f"The page cannot be called {page}. Give a file's name that ends in .html."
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
    try:
        with atomically(page) as partial:
            partial.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"{page} cannot be written: {error.strerror}. Name another with --output."
        ) from None
    return found


def render_page(name: str, sums: pd.DataFrame, found: Explanation) -> str:
    use_style(STYLE)
    picture = io.BytesIO()
    accounts_figure(name, found.tables).savefig(picture, format="png")
    unreadable = sums.iloc[found.unreadable[:MOST_SHOWN]]
    pages = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "page"),
        autoescape=True,
        undefined=StrictUndefined,
    )
    pages.filters["number"] = lambda value, form: "" if pd.isna(value) else format(value, form)
    return pages.get_template("explanation.html").render(
        name=name,
        found=found,
        meanings=MEANINGS,
        picture=base64.b64encode(picture.getvalue()).decode(),
        accounts=found.tables["addition_accounts"].sort_values("log_likelihood", ascending=False),
        unreadable=unreadable.assign(
            problem=unreadable.operands.map(expression),
            answer=unreadable.answer.str[:LONGEST_SHOWN],
        ),
    )
