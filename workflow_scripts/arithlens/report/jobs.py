"""Gathering tables and judging claims."""

from functools import cache
from pathlib import Path

from arithlens.report.claim_list import Identity, read_claims
from arithlens.report.verdicts import Judge, claim_table
from arithlens.storage import save_table
from arithlens.tables import by_table, gather, published
from arithlens.workflow.declarations import Table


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
) -> None:
    files = by_table(parts, declared)
    judge = Judge(cache(lambda name: gather(files[name])), declared, models)
    save_table(verdicts, claim_table(read_claims(claims), judge, not is_audit))
