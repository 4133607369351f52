"""The tables in the README and the docs that are written from a run, so that none is typed."""

import re
from collections.abc import Callable, Sequence

import pandas as pd

from arithlens.report.claim_views import measure_of
from arithlens.report.findings import findings, model_in_words
from arithlens.report.readable import with_interval
from arithlens.spec.catalogue import built_in
from arithlens.spec.claims import Claim
from arithlens.verdicts.summary import ANSWERS, NOT_RUN, UNDECIDED, tally, with_answers

BLOCK = re.compile(
    r"(?P<start><!-- (?P<kind>\w+)(?P<ids>[\w ]*) -->\n).*?(?P<end><!-- /(?P=kind) -->)", re.DOTALL
)


def _markdown(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def _control_mark(claims: pd.DataFrame) -> pd.Series:
    return claims.control.notna().map({True: "†", False: ""})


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


def _number(value: float) -> str:
    """Format small values with three decimals and the rest with two, and zero without a sign."""
    return f"{value:z.{3 if abs(value) < 0.2 else 2}f}"


def verdict_with_value(row: pd.Series) -> str:
    if pd.isna(row.value):
        return str(row.verdict)
    interval = "" if pd.isna(row.ci_low) else f" ({_number(row.ci_low)} to {_number(row.ci_high)})"
    return f"{row.verdict}: {_number(row.value)}{interval}"


def claim_table(claims: pd.DataFrame, ids: list[str]) -> str:
    """Return a Markdown table with a row per claim and a column per model that was run."""
    shown = with_answers(claims[claims.id.isin(ids) & (claims.verdict != NOT_RUN)])
    with_reason = shown.verdict.map(lambda verdict: f"{UNDECIDED} ({verdict})")
    shown["verdict"] = shown.answer.mask(shown.answer == UNDECIDED, with_reason)
    models = list(shown.model.unique())
    rows = []
    for name in ids:
        if len(group := shown[shown.id == name]):
            texts = group.apply(verdict_with_value, axis=1) + _control_mark(group)
            cells = dict(zip(group.model, texts, strict=True))
            rows.append([f"{name}. {group.claim.iloc[0]}", *(cells.get(m, "") for m in models)])
    return _markdown(["Claim", *models], rows)


def with_tables(page: str, claims: pd.DataFrame, declared: Sequence[Claim] = ()) -> str:
    """Rewrite each marked block, such as from `<!-- claims R18 R19 -->` to `<!-- /claims -->`."""
    tables: dict[str, Callable[[list[str]], str]] = {
        "findings": lambda _: finding_list(declared, claims),
        "verdicts": lambda _: tally_table(claims),
        "figures": lambda _: figure_table(),
        "claims": lambda ids: claim_table(claims, ids),
    }
    return BLOCK.sub(lambda m: m["start"] + tables[m["kind"]](m["ids"].split()) + m["end"], page)
