# The files that rules and named targets depend on.
import os
from pathlib import Path

from arithlens.figures.panels import panels
from arithlens.models.sources import adapter_base, model_files
from arithlens.settings.study import UNTRAINED
from arithlens.workflow.plan import TABLES, audience


def shipped(path):
    """A file of the workflow's own. A relative path lets a checkout move without reruns."""
    return os.path.relpath(HOME / path)


def model_folder(wildcards):
    return f"{OUT}/models/{wildcards.model.removesuffix(UNTRAINED)}"


def local_files(source):
    """A local model's files, and its base's if it is an adapter: overwriting them reruns it."""
    folder = Path(source).expanduser()
    if not folder.is_dir():
        return []
    base = adapter_base(folder)
    return [*map(str, model_files(folder)), *(local_files(base) if base else [])]


def sweeps(audience):
    return [f"{OUT}/datasets/sequences/{audience}/{name}.parquet" for name in STUDY.repair.regimes]


def tuned_copies(wildcards):
    return [f"{OUT}/finetuned/seed-{wildcards.seed}/corrupted/{r}" for r in STUDY.finetune.rates]


def table_files(plan, study=None):
    kinds = dict.fromkeys(unit.kind for unit in plan.units if study in (None, unit.study))
    return [f"{plan.root}/tables/{name}.csv" for kind in kinds for name in TABLES[kind]]


def figure_files(plan, study=None):
    return [f"{plan.root}/figures/{p.file}" for p in panels(plan) if study in (None, p.study)]


def panel_of(wildcards):
    for panel in PANELS[wildcards.root]:
        if panel.name == wildcards.figure:
            return panel
    stop(f"This config has no figure {wildcards.figure}. docs/outputs.md lists the figures.")


PANELS = {root: panels(plan) for root, plan in PLANS.items()}


def analyses_of(wildcards, *kinds):
    plan = PLANS[wildcards.root]
    return plan.folders(plan.of_kind(*kinds))
