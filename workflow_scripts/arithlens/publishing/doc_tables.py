"""The tables in the README and the docs that are written from a run, so that none is typed."""

import re
from collections.abc import Callable

import pandas as pd

from arithlens.spec.catalogue import built_in
from arithlens.verdicts.summary import OUTCOMES, in_how_many, tally

BLOCK = re.compile(
    r"(?P<start><!-- (?P<kind>\w+)(?P<ids>[\w ]*) -->\n).*?(?P<end><!-- /(?P=kind) -->)", re.DOTALL
)


def _markdown(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def _control_mark(claims: pd.DataFrame) -> pd.Series:
    return claims.control.notna().map({True: "†", False: ""})


def readme_tables(claims: pd.DataFrame) -> str:
    counts = [[paper, *map(str, row)] for paper, *row in tally(claims).itertuples()]
    rows = []
    for _, group in claims[claims.main].groupby("id", sort=False):
        models = group.model + _control_mark(group)
        by_verdict = [", ".join(models[group.verdict == name]) for name in ("holds", "differs")]
        others = group[~group.verdict.isin(["holds", "differs", "not run"])]
        by_verdict.append(
            "; ".join(f"{v}: {', '.join(m)}" for v, m in others.groupby("verdict").model)
        )
        rows.append([group.claim.iloc[0], in_how_many(group.verdict), *by_verdict])
    return (
        _markdown(["Claims on", *OUTCOMES], counts)
        + "\n"
        + _markdown(
            ["The main claims", "Of the models tested", "holds in", "differs in", "otherwise"], rows
        )
    )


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
    shown = claims[claims.id.isin(ids) & (claims.verdict != "not run")]
    models = list(shown.model.unique())
    rows = []
    for name in ids:
        if len(group := shown[shown.id == name]):
            texts = group.apply(verdict_with_value, axis=1) + _control_mark(group)
            cells = dict(zip(group.model, texts, strict=True))
            rows.append([f"{name}. {group.claim.iloc[0]}", *(cells.get(m, "") for m in models)])
    return _markdown(["Claim", *models], rows)


def with_tables(page: str, claims: pd.DataFrame) -> str:
    """Rewrite each marked block, such as from `<!-- claims R18 R19 -->` to `<!-- /claims -->`."""
    tables: dict[str, Callable[[list[str]], str]] = {
        "verdicts": lambda _: readme_tables(claims),
        "figures": lambda _: figure_table(),
        "claims": lambda ids: claim_table(claims, ids),
    }
    return BLOCK.sub(lambda m: m["start"] + tables[m["kind"]](m["ids"].split()) + m["end"], page)
