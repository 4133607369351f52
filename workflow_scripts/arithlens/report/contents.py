"""What one report holds: a chapter per analysis that has figures, and the tables with titles."""

from collections.abc import Sequence
from typing import Literal

from arithlens.settings.base import Section
from arithlens.settings.names import MASKED_ADDERS
from arithlens.spec.claims import PAPER_MODELS, Identity
from arithlens.spec.plan import Panel, Plan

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
    # The estimates that `ci_low` and `ci_high` may belong to in its numbers.
    mains: list[str] = []
    # The networks of which it shows seed 0, with the number of seeds that their claims pool.
    seeds: dict[str, int] = {}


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
    # The models' sources as claims name them, and the stand-ins that do the addition paper's task.
    sources: list[str] = []
    on_papers_task: list[str] = []
    is_audit: bool = False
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


def _stands_in_on_papers_task(identity: Identity) -> bool:
    [papers] = PAPER_MODELS["addition"]
    is_pretrained = identity.has_weights and identity.model not in NETWORKS
    is_stand_in = identity.study == "addition" and identity.source != papers
    return is_pretrained and is_stand_in and identity.task == papers.split()[-1]


def contents_of(plan: Plan, command: str, models: Sequence[Identity]) -> Contents:
    seeds = {identity.model: len(identity.seeds) for identity in models if len(identity.seeds) > 1}

    def shown_panel(panel: Panel) -> ShownPanel:
        return ShownPanel(
            figure=panel.figure.name,
            file=panel.file,
            label=panel.label,
            caption=panel.figure.caption,
            mains=plan.catalogue.mains(panel.figure.reads),
            seeds={model: count for model, count in seeds.items() if model in (panel.models or ())},
        )

    chapters = []
    for analysis in plan.catalogue.analyses.values():
        figures = [
            [shown_panel(panel) for panel in plan.panels if panel.figure is figure]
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
        sources=[identity.source for identity in models],
        on_papers_task=[i.model for i in models if _stands_in_on_papers_task(i)],
        is_audit=plan.only is not None,
        models=plan.study.figures.models,
        task=addition.tasks_of(plan.only)[0].shape if plan.only in addition.models else None,
        chapters=chapters,
        tables=[
            ShownTable(title=table.title, name=table.name, shown=table.shown)
            for table in sorted(tables, key=lambda table: table.title or "")
            if table.title
        ],
    )
