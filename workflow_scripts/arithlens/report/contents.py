"""What one report holds: a chapter per analysis that has figures, and the tables with titles."""

from typing import Literal

from arithlens.settings.base import Section
from arithlens.workflow.plan import Plan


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


class Contents(Section):
    title: str
    # The command-line options that select this run's config.
    options: str = ""
    models: Literal["all"] | list[str] = "all"
    # In the audit of a model that does sums, its first task.
    task: str | None = None
    chapters: list[Chapter] = []
    # Each table's title and name.
    tables: list[tuple[str, str]] = []


def contents_of(plan: Plan, options: str) -> Contents:
    chapters = []
    for analysis in plan.catalogue.analyses.values():
        figures = [
            [
                ShownPanel(figure=own.name, file=panel.file, label=panel.label, caption=own.caption)
                for panel in plan.panels
                if panel.figure is own
            ]
            for own in analysis.figures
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
        options=options,
        models=plan.study.figures.models,
        task=addition.tasks_of(plan.only)[0].shape if plan.only in addition.models else None,
        chapters=chapters,
        tables=sorted((table.title, table.name) for table in tables if table.title),
    )
