"""The analyses that the rule files have included, each checked as it arrives."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial
from importlib import import_module
from pathlib import Path

from arithlens.errors import InputError
from arithlens.spec.claims import FLOORS, Claim, check_claim, read_claims
from arithlens.spec.declarations import Analysis, Figure, Table, TableJob

LIBRARY = Path(__file__).resolve().parents[1]


def declared_in(package: str) -> Analysis:
    analysis = getattr(import_module(package), "ANALYSIS", None)
    if not isinstance(analysis, Analysis):
        raise InputError(f"The __init__.py of {package} must define ANALYSIS = Analysis(...).")
    return analysis


def built_in() -> dict[str, Analysis]:
    """The library's own analyses by package, for what runs without a Snakefile."""
    folders = [path.parent for path in sorted(LIBRARY.glob("*/analyses/*/__init__.py"))]
    packages = [".".join(folder.relative_to(LIBRARY.parent).parts) for folder in folders]
    return {package: declared_in(package) for package in packages}


def included_by(snakefile: Path) -> "Catalogue":
    """The library's analyses in a Snakefile's order, for what runs without Snakemake."""
    catalogue, text = Catalogue(), snakefile.read_text(encoding="utf-8")
    for study, name in re.findall(r'^include: "rules/(repair|addition)_(\w+)\.smk"', text, re.M):
        catalogue.add(f"arithlens.{study}.analyses.{name}", LIBRARY / study / "analyses" / name)
    return catalogue


@dataclass
class Catalogue:
    """An analysis may use its own tables and those of any added before it."""

    analyses: dict[str, Analysis] = field(default_factory=dict)
    jobs: dict[str, TableJob] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)
    figures: dict[str, Figure] = field(default_factory=dict)
    claims: dict[str, Claim] = field(default_factory=dict)
    claim_files: list[Path] = field(default_factory=list)
    # The job that writes each table.
    writers: dict[str, TableJob] = field(default_factory=dict)

    def add(self, package: str, folder: Path) -> Analysis:
        analysis = declared_in(package)
        _enter(self.analyses, package, analysis, "analysis")
        for job in analysis.jobs:
            _enter(self.jobs, job.name, job, "job")
            for table in job.tables:
                _check_table(table)
                _enter(self.tables, table.name, table, "table")
                self.writers[table.name] = job
        for figure in analysis.figures:
            _enter(self.figures, figure.name, figure, "figure")
            for name in figure.reads:
                self.table(name, f"The figure {figure.name}")
        if (path := folder / "claims.yaml").is_file():
            self.claim_files.append(path)
            for claim in read_claims([path]):
                _enter(self.claims, claim.id, claim, "claim")
                check_claim(claim, partial(self.table, asker=f"The claim {claim.id}"))
                if claim.figure not in (None, *self.figures):
                    raise InputError(
                        f"The claim {claim.id} names the figure {claim.figure}, which neither its "
                        "analysis nor an earlier one has. Correct the name."
                    )
        return analysis

    def check_titles(self, titles: bool | Mapping[str, str]) -> None:
        """A file's name is its figure's, and perhaps a model's after it."""
        for stem in titles if isinstance(titles, Mapping) else ():
            if not any(f"{stem}_".startswith(f"{name}_") for name in self.figures):
                near = get_close_matches(stem, self.figures, n=1)
                remedy = f"Did you mean {near[0]}?" if near else "docs/outputs.md lists them."
                raise InputError(f"figures.titles: there is no figure {stem}. {remedy}")

    def study_of(self, table: str) -> str:
        return next(own.study for own in self.analyses.values() if self.writers[table] in own.jobs)

    def mains(self, tables: Iterable[str]) -> list[str]:
        return [main for name in tables if (main := self.tables[name].main)]

    @property
    def judged(self) -> dict[str, Table]:
        """The tables that decide claims: their own, their nulls', and those that show a floor."""
        names = [name for claim in self.claims.values() for name in claim.tables]
        names += [floor.table for floor in FLOORS.values() if floor.table in self.tables]
        return {name: self.tables[name] for name in names}

    def table(self, name: str, asker: str) -> Table:
        if name not in self.tables:
            near = get_close_matches(name, self.tables, n=1)
            remedy = f"Did you mean {near[0]}?" if near else "Include the one that writes it first."
            raise InputError(f"{asker} names the table {name}, which no analysis has. {remedy}")
        return self.tables[name]


def _enter(entries: dict, name: str, entry: object, kind: str) -> None:
    if name in entries:
        raise InputError(f"The {kind} {name} is declared twice. Give one of them another name.")
    entries[name] = entry


def _counted_in(table: Table, size: str) -> list[str]:
    """The columns that a size reads."""
    return [size] if size in table.all_columns else re.findall(r"[^\W\d]\w*", size)


def _check_table(table: Table) -> None:
    sizes = [size for statistic in table.sizes for size in table.sizes_of(statistic)]
    counted = [column for size in sizes for column in _counted_in(table, size)]
    for part, names, known in (
        ("main", table.main or "", table.estimates.split()),
        ("void_if_noted", table.void_if_noted, table.estimates.split()),
        ("shown", table.shown, table.all_columns),
        ("optional", table.optional, table.all_columns),
        ("sizes", " ".join([*table.sizes, *counted]), table.all_columns),
    ):
        if unknown := set(names.split()) - set(known):
            raise InputError(
                f"The table {table.name} has {min(unknown)} under {part}, and no such "
                f"{'column' if part in ('shown', 'optional', 'sizes') else 'estimate'}."
            )
