"""The catalogue of analyses that the rule files include, each checked when it is added."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from pathlib import Path

from arithlens.errors import InputError, did_you_mean
from arithlens.spec.claims import ACCURACY_CHECKS, Claim, check_claim, read_claims
from arithlens.spec.declarations import Analysis, Figure, Table, TableJob

LIBRARY = Path(__file__).resolve().parents[1]


def declared_in(package: str) -> Analysis:
    analysis = getattr(import_module(package), "ANALYSIS", None)
    if not isinstance(analysis, Analysis):
        raise InputError(f"The __init__.py of {package} must define ANALYSIS = Analysis(...).")
    return analysis


def built_in() -> dict[str, Analysis]:
    """Return the built-in analyses by package, for commands that run without a Snakefile."""
    folders = [path.parent for path in sorted(LIBRARY.glob("*/analyses/*/__init__.py"))]
    packages = [".".join(folder.relative_to(LIBRARY.parent).parts) for folder in folders]
    return {package: declared_in(package) for package in packages}


def included_by(snakefile: Path) -> "Catalogue":
    """Return the built-in analyses that a Snakefile includes, in order, without Snakemake."""
    catalogue, text = Catalogue(), snakefile.read_text(encoding="utf-8")
    for study, name in re.findall(r'^include: "rules/(repair|addition)_(\w+)\.smk"', text, re.M):
        catalogue.add(f"arithlens.{study}.analyses.{name}", LIBRARY / study / "analyses" / name)
    return catalogue


@dataclass
class Catalogue:
    """Everything that the analyses declare, by name.

    An analysis may use its own tables and those of any analysis added before it.
    """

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
        _register(self.analyses, package, analysis, "analysis")
        for job in analysis.jobs:
            _register(self.jobs, job.name, job, "job")
            for table in job.tables:
                _check_table(table)
                _register(self.tables, table.name, table, "table")
                self.writers[table.name] = job
        for figure in analysis.figures:
            _register(self.figures, figure.name, figure, "figure")
            for name in figure.reads:
                self.table(name, f"The figure {figure.name}")
        if (path := folder / "claims.yaml").is_file():
            self.claim_files.append(path)
            for claim in read_claims([path]):
                _register(self.claims, claim.id, claim, "claim")
                check_claim(claim, partial(self.table, named_by=f"The claim {claim.id}"))
                if claim.figure not in (None, *self.figures):
                    raise InputError(
                        f"The claim {claim.id} names the figure {claim.figure}, which neither its "
                        "analysis nor an earlier one has. Correct the name."
                    )
        return analysis

    def check_titles(self, titles: bool | Mapping[str, str]) -> None:
        """Refuse a key of `figures.titles` that is not `<figure>` or `<figure>_<model>`."""
        for stem in titles if isinstance(titles, Mapping) else ():
            if not any(f"{stem}_".startswith(f"{name}_") for name in self.figures):
                remedy = did_you_mean(stem, self.figures, "results/reference/README.md lists them.")
                raise InputError(f"figures.titles: there is no figure {stem}. {remedy}")

    def part_of(self, table: str) -> str:
        """Return what a table is published with: its analysis's section, or else its study."""
        job = self.writers[table]
        return next(a.section or a.study for a in self.analyses.values() if job in a.jobs)

    def mains(self, tables: Iterable[str]) -> list[str]:
        """Return the name of the main estimate of each of `tables` that has one."""
        return [main for name in tables if (main := self.tables[name].main)]

    @property
    def judged(self) -> dict[str, Table]:
        """The tables that verdicts read: those of claims, their nulls and accuracy checks."""
        names = [name for claim in self.claims.values() for name in claim.tables]
        names += [check.table for check in ACCURACY_CHECKS.values() if check.table in self.tables]
        return {name: self.tables[name] for name in names}

    def table(self, name: str, named_by: str) -> Table:
        """Return a table's declaration. If there is none, the error names `named_by`."""
        if name not in self.tables:
            remedy = did_you_mean(name, self.tables, "Include the one that writes it first.")
            raise InputError(f"{named_by} names the table {name}, which no analysis has. {remedy}")
        return self.tables[name]


def _register(entries: dict, name: str, entry: object, kind: str) -> None:
    if name in entries:
        raise InputError(f"The {kind} {name} is declared twice. Give one of them another name.")
    entries[name] = entry


def _size_columns(table: Table, size: str) -> list[str]:
    """Return the columns used by an entry of `Table.sizes`: a column or an expression."""
    return [size] if size in table.all_columns else re.findall(r"[^\W\d]\w*", size)


def _check_table(table: Table) -> None:
    sizes = [size for statistic in table.sizes for size in table.sizes_of(statistic)]
    counted = [column for size in sizes for column in _size_columns(table, size)]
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
