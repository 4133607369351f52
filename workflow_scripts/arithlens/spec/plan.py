"""Which tables and figures a config asks for, and the files that each is made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from posixpath import join

from arithlens.settings.figures import Figures, Style
from arithlens.settings.study import Study
from arithlens.spec.catalogue import Catalogue
from arithlens.spec.declarations import NULL, Figure
from arithlens.spec.units import Unit


@dataclass(frozen=True)
class Panel:
    """One file of a figure. `label` is the model or task that it shows, if it shows one."""

    package: str
    figure: Figure
    name: str
    label: str | None
    parts: list[str]
    # The models that it may name; None if it may name any.
    models: frozenset[str] | None = None

    def style(self, figures: Figures) -> Style:
        return figures.style_of(self.name, self.models)

    @property
    def file(self) -> str:
        return self.name + self.figure.suffix


@dataclass(frozen=True)
class Plan:
    """The outputs of the whole study or, with `only`, of one model's audit."""

    study: Study
    catalogue: Catalogue
    only: str | None = None

    @property
    def results(self) -> str:
        return self.study.results

    @property
    def root(self) -> str:
        """The folder for figures, tables, claims and the report."""
        return f"{self.results}/audit/{self.only}" if self.only else self.results

    @cached_property
    def units(self) -> dict[str, list[Unit]]:
        """The units that write a part of each table, by the table's name."""
        return {
            name: [unit for unit in job.units(self.study) if self.only in (None, unit.model)]
            for name, job in self.catalogue.writers.items()
        }

    def parts(self, table: str, units: list[Unit] | None = None) -> list[str]:
        """Return the paths of a table's parts, one for each job that writes to it.

        Several models may share a part, as they do that of the baselines.
        """
        folder = f"{self.results}/analyses/{self.catalogue.writers[table].name}"
        keys = dict.fromkeys(unit.key for unit in (self.units[table] if units is None else units))
        return [join(folder, key, f"{table}.csv") for key in keys]

    def _packages(self, study: str | None) -> list[str]:
        analyses = self.catalogue.analyses
        return [package for package in analyses if study in (None, analyses[package].study)]

    def tables(self, study: str | None = None, with_nulls: bool = False) -> list[str]:
        """Return the names of the tables that some job of this config writes to."""
        jobs = [job for name in self._packages(study) for job in self.catalogue.analyses[name].jobs]
        names = [table.name for job in jobs for table in job.tables if self.units[table.name]]
        return [name for name in names if with_nulls or not name.startswith(NULL)]

    def models_of(self, units: Sequence[Unit]) -> frozenset[str]:
        """Return the units' models, with their checkpoints and those they are compared with."""
        study, used = self.study, {unit.model for unit in units}
        tasks = {unit.prompts for unit in units} & study.prompts.keys()
        used |= {study.prompts[task].models[0] for task in tasks if task}
        used |= {
            model
            for name in used & study.checkpoints.keys()
            for model in study.checkpoints[name].models(name)
        }
        return frozenset(used)

    def fetched(self) -> list[str]:
        """Return the config's pretrained models that these results depend on."""
        used = self.models_of([unit for units in self.units.values() for unit in units])
        return [name for name in self.study.with_weights if name in used]

    def table_file(self, table: str) -> str:
        return f"{self.root}/tables/{table}.csv"

    def table_files(self, study: str | None = None) -> list[str]:
        """Return the paths of the tables and of their parts.

        The parts are listed because Snakemake rebuilds a deleted file only if a target names it.
        """
        return [
            f for name in self.tables(study) for f in (self.table_file(name), *self.parts(name))
        ]

    def figure_files(self, study: str | None = None) -> list[str]:
        packages = self._packages(study)
        return [f"{self.root}/figures/{p.file}" for p in self.panels if p.package in packages]

    @cached_property
    def panels(self) -> list[Panel]:
        return [
            panel
            for package, analysis in self.catalogue.analyses.items()
            for figure in analysis.figures
            for panel in self._panels(package, figure)
        ]

    def _panels(self, package: str, figure: Figure) -> list[Panel]:
        """Return a figure's files: one, or one for each model or task.

        The first panel of a paper's figure has the figure's bare name, and later ones add their
        model's. In a whole study, a paper's figure without data is still drawn, as an empty panel.
        """
        shown = self.study.figures.models
        kept = {
            table: [
                unit
                for unit in self.units[table]
                if figure.draws(unit) and (shown == "all" or unit.model in shown)
            ]
            for table in figure.reads
        }

        def panel(name: str, label: str | None) -> Panel:
            drawn = {
                table: [unit for unit in units if label in (None, _label(figure, unit))]
                for table, units in kept.items()
            }
            parts = [part for table, units in drawn.items() for part in self.parts(table, units)]
            models = self.models_of([unit for units in drawn.values() for unit in units])
            # One unit of a user's analysis may write rows about any number of models.
            is_known = package.startswith("arithlens.") or figure.each == "model"
            return Panel(package, figure, name, label, parts, models if is_known else None)

        first_table_units = next(iter(kept.values()), [])
        in_paper = figure.name.startswith(("repair_fig", "addition_fig"))
        if figure.each and first_table_units:
            labels = dict.fromkeys(_label(figure, unit) for unit in first_table_units)
            return [
                panel(figure.name if in_paper and not index else f"{figure.name}_{label}", label)
                for index, label in enumerate(labels)
            ]
        always = (in_paper or not figure.reads) and not self.only
        return [panel(figure.name, None)] if first_table_units or always else []


def _label(figure: Figure, unit: Unit) -> str | None:
    return unit.prompts if figure.each == "prompts" else unit.model
