"""Gathering tables, judging claims and writing the report."""

from functools import cache
from pathlib import Path

from arithlens.io.files import write_text
from arithlens.io.storage import load_table, save_table
from arithlens.io.tables import by_table, gather, published
from arithlens.report.contents import Contents
from arithlens.report.latex import as_latex
from arithlens.report.origins import origins_of
from arithlens.spec.claims import Identity, read_claims
from arithlens.spec.declarations import Table
from arithlens.verdicts.published_seeds import PUBLISHED_SEEDS, read_left_open


def gather_table(parts: list[Path], mains: list[str], whole: Path) -> None:
    """Join one table over its models and tasks."""
    save_table(whole, published(gather(parts), mains))


def judge_claims(
    claims: list[Path],
    parts: list[Path],
    declared: dict[str, Table],
    models: list[Identity],
    is_audit: bool,
    verdicts: Path,
    conditions: Path,
    published_seeds: Path = PUBLISHED_SEEDS,
    withdrawn: dict[tuple[str, str], str] | None = None,
) -> None:
    """Write `claims.csv` to `verdicts`, and `claim_cells.csv` to `conditions`."""
    # Imported here to spare the jobs that gather tables a second of SciPy.
    from arithlens.verdicts.evidence import Evidence
    from arithlens.verdicts.judging import claim_tables

    files = by_table(parts, declared)
    evidence = Evidence(cache(lambda name: gather(files[name])), declared, models, files)
    left_open = read_left_open(published_seeds)
    tables = claim_tables(read_claims(claims), evidence, not is_audit, left_open, withdrawn)
    for path, table in zip((verdicts, conditions), tables, strict=True):
        save_table(path, table)


def export_table(
    whole: Path, table: str, title: str, shown: str, names: dict[str, str], tex: Path
) -> None:
    write_text(tex, as_latex(load_table(whole), table, title, shown, names))


def write_report(
    root: Path,
    tables: list[Path],
    declared: list[Path],
    models: list[Path],
    contents: Contents,
    page: Path,
) -> None:
    # Imported here to spare the other jobs the page's libraries.
    from arithlens.report.html import render_report

    origins = origins_of(root, models)
    for warning in origins.warnings:
        print(f"Warning: {warning}")
    write_text(page, render_report(root, tables, read_claims(declared), contents, origins))
