"""What one report holds: a chapter per analysis that has figures, and the tables with titles."""

from collections.abc import Sequence
from typing import Literal

from arithlens.settings.base import Section
from arithlens.settings.names import MASKED_ADDERS
from arithlens.spec.claims import Identity
from arithlens.spec.plan import Plan

NETWORKS = {
    "sequence": "a small transformer without MLPs, trained here to continue sequences",
    "adder-early": "a small transformer trained here to add, stopped while it still errs",
    "adder-converged": "the same adder, trained to the end",
    MASKED_ADDERS: "further adders, trained to one accuracy with and without attention masks",
}


class ShownPanel(Section):
    figure: str
    file: str
    label: str | None
    caption: str


class Chapter(Section):
    study: str
    title: str
    opening: str
    # Each figure's panels.
    figures: list[list[ShownPanel]]


class ShownTable(Section):
    title: str
    name: str
    shown: str = ""


class Contents(Section):
    title: str
    # The command that draws a figure again, with {file} for its path.
    command: str = ""
    # What each model is, and any other name to show for it.
    described: dict[str, str] = {}
    names: dict[str, str] = {}
    models: Literal["all"] | list[str] = "all"
    # In the audit of a model that does sums, its first task.
    task: str | None = None
    chapters: list[Chapter] = []
    tables: list[ShownTable] = []


def _described(identity: Identity) -> str:
    seeds = f" ({len(identity.seeds)} seeds)" if len(identity.seeds) > 1 else ""
    if identity.model in NETWORKS:
        return NETWORKS[identity.model] + seeds
    source = identity.source.removesuffix(f" {identity.task}")
    if not identity.has_weights:
        return f"{source}, of which only the answers are known"
    return f"the pretrained model {source}"


def contents_of(plan: Plan, command: str, models: Sequence[Identity]) -> Contents:
    chapters = []
    for analysis in plan.catalogue.analyses.values():
        figures = [
            [
                ShownPanel(figure=figure.name, file=p.file, label=p.label, caption=figure.caption)
                for p in plan.panels
                if p.figure is figure
            ]
            for figure in analysis.figures
        ]
        if shown := list(filter(None, figures)):
            chapters.append(
                Chapter(
                    study=analysis.study,
                    title=analysis.title,
                    opening=analysis.opening,
                    figures=shown,
                )
            )
    tables = [plan.catalogue.tables[name] for name in plan.tables()]
    addition = plan.study.addition
    return Contents(
        title=plan.only or plan.study.name,
        command=command,
        described={identity.model: _described(identity) for identity in models},
        names=plan.study.figures.names,
        models=plan.study.figures.models,
        task=addition.tasks_of(plan.only)[0].shape if plan.only in addition.models else None,
        chapters=chapters,
        tables=[
            ShownTable(title=table.title, name=table.name, shown=table.shown)
            for table in sorted(tables, key=lambda table: table.title or "")
            if table.title
        ],
    )
