"""The tables in the READMEs that are written from a run, so that none is typed."""

import re
from collections.abc import Callable, Sequence

import pandas as pd

from arithlens.report.claim_views import measure_of
from arithlens.report.findings import findings, model_in_words
from arithlens.report.readable import with_interval
from arithlens.spec.catalogue import built_in
from arithlens.spec.claims import Claim
from arithlens.verdicts.summary import ANSWERS, tally

BLOCK = re.compile(r"(?P<start><!-- (?P<kind>\w+) -->\n).*?(?P<end><!-- /(?P=kind) -->)", re.DOTALL)
# The pages that have such blocks, from the checkout's root.
PAGES = ("README.md", "results/reference/README.md")


def _markdown(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def tally_table(claims: pd.DataFrame) -> str:
    counts = [[group, *map(str, row)] for group, *row in tally(claims).itertuples()]
    return _markdown(["Tests of one claim in one model", *ANSWERS], counts)


def finding_list(declared: Sequence[Claim], claims: pd.DataFrame) -> str:
    """Return the findings that open the report, each with one model's number and its controls."""
    lines = []
    for found in findings(declared, claims):
        row = found.leading.iloc[0]
        value = with_interval(row.value, row.ci_low, row.ci_high)
        control = "" if pd.isna(row.control) else f" A control: {row.control}"
        lines.append(
            f"- **{found.words.question}** {found.sentence}<br>\n  <sub>{row.id} measures "
            f"{measure_of(found.claim)}. In {model_in_words(row.model)}: {value}.{control}</sub>\n"
        )
    return "".join(lines)


def figure_table() -> str:
    figures = [figure for analysis in built_in().values() for figure in analysis.figures]
    rows = sorted([f"`{f.name}{f.suffix}`", f.each or "", f.caption] for f in figures)
    return _markdown(["File", "One per", "Shows"], rows)


def with_tables(page: str, claims: pd.DataFrame, declared: Sequence[Claim]) -> str:
    """Rewrite each marked block, such as from `<!-- verdicts -->` to `<!-- /verdicts -->`."""
    tables: dict[str, Callable[[], str]] = {
        "findings": lambda: finding_list(declared, claims),
        "verdicts": lambda: tally_table(claims),
        "figures": figure_table,
    }
    return BLOCK.sub(lambda m: m["start"] + tables[m["kind"]]() + m["end"], page)
