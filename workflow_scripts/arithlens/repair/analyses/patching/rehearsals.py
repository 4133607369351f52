"""The doctor's check that a task's rows can be patched, from a model's config and tokenizer."""

from collections.abc import Mapping

from arithlens.errors import InputError
from arithlens.models.subject import Subject
from arithlens.repair.analyses.patching.pairs import contrasts
from arithlens.repair.data.task_files import read_task
from arithlens.settings.study import Study


def patch_prompts(study: Study, subject: Subject, wildcards: Mapping[str, str]) -> None:
    name, task = wildcards["task"], study.prompts[wildcards["task"]]
    rows = read_task(task.file, task.encoding, {str(k): v for k, v in task.columns.items()})
    pairs, left_out = contrasts(subject, rows, name, task, wildcards["component"] != "head")
    if not pairs:
        reasons = ", or ".join(sorted(set(left_out.values())))
        raise InputError(f"No row of the task {name} can be patched: in each, {reasons}.")
