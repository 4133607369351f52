"""Why does a transformer get sums wrong, and how does it repair a corrupted prompt?

    import arithlens as al

    subject = al.load_subject("distilbert/distilgpt2")
    al.repair_readouts(subject, ["12, 14, 16, 18,"], ["12, 0, 16, 18,"])

Models               load_subject, Subject
Corrupted prompts    repair_readouts, linearity_test
Where it happens     patch, attribute, learn_subspace, Subspace, read_activations, read_attention
Sums                 ask, explain_errors, Explanation, compare_answers, trace_addition, Trace,
                     fit_bathtub, Bathtub
Figures              plot_readouts, plot_linearity, plot_patching, plot_bathtub, plot_sum
A finished run       load_states, load_corrector, Corrector
Your own analysis    Analysis, TableJob, Table, Figure, Unit, each_task, Job, Loading, Tables,
                     mean_summary, SNAKEFILE

Layers and heads count from 0. Bad input raises InputError, a ValueError. Each name is imported on
first use, so what needs no model loads no torch.
"""

import ast
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

# Python does not run these. Type checkers, the hash of a job's code and `_HOMES` read them.
if TYPE_CHECKING:
    from arithlens.addition.activations import load_states as load_states
    from arithlens.addition.asking import ask as ask
    from arithlens.addition.bathtub import fit_bathtub as fit_bathtub
    from arithlens.addition.corrector import Corrector as Corrector
    from arithlens.addition.corrector import load_corrector as load_corrector
    from arithlens.addition.extraction import Trace as Trace
    from arithlens.addition.extraction import trace_addition as trace_addition
    from arithlens.cli import SNAKEFILE as SNAKEFILE
    from arithlens.diagnosis.changes import compare_answers as compare_answers
    from arithlens.diagnosis.error_models.bathtub import Bathtub as Bathtub
    from arithlens.diagnosis.explanation import Explanation as Explanation
    from arithlens.diagnosis.explanation import explain_errors as explain_errors
    from arithlens.errors import InputError as InputError
    from arithlens.jobs.job import Job as Job
    from arithlens.jobs.job import Loading as Loading
    from arithlens.models.interventions.attribution import attribute as attribute
    from arithlens.models.interventions.patching import patch as patch
    from arithlens.models.interventions.reading import read_activations as read_activations
    from arithlens.models.interventions.reading import read_attention as read_attention
    from arithlens.models.interventions.subspaces import Subspace as Subspace
    from arithlens.models.interventions.subspaces import learn_subspace as learn_subspace
    from arithlens.models.subject import Subject as Subject
    from arithlens.models.subject import load_subject as load_subject
    from arithlens.notebook import plot_bathtub as plot_bathtub
    from arithlens.notebook import plot_linearity as plot_linearity
    from arithlens.notebook import plot_patching as plot_patching
    from arithlens.notebook import plot_readouts as plot_readouts
    from arithlens.plotting.canvas import Tables as Tables
    from arithlens.repair.linearity import linearity_test as linearity_test
    from arithlens.repair.readouts import repair_readouts as repair_readouts
    from arithlens.spec.declarations import Analysis as Analysis
    from arithlens.spec.declarations import Figure as Figure
    from arithlens.spec.declarations import Table as Table
    from arithlens.spec.declarations import TableJob as TableJob
    from arithlens.spec.units import Unit as Unit
    from arithlens.spec.units import each_task as each_task
    from arithlens.stats.intervals import mean_summary as mean_summary
    from arithlens.sum_plot import plot_sum as plot_sum

_HOMES = {
    alias.name: node.module
    for node in ast.walk(ast.parse(Path(__file__).read_bytes()))
    if isinstance(node, ast.ImportFrom) and node.module and node.module.startswith("arithlens.")
    for alias in node.names
}
__all__ = sorted(_HOMES)


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'arithlens' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
