"""The doctor's check that a model's tokenizer and context fit a user's task."""

from collections.abc import Mapping

from arithlens.models.subject import Subject
from arithlens.repair.analyses.prompts.preparation import user_prompts
from arithlens.repair.data.task_files import read_task
from arithlens.settings.study import Study


def measure_prompts(study: Study, subject: Subject, wildcards: Mapping[str, str]) -> None:
    task = study.prompts[wildcards["task"]]
    rows = read_task(task.file, task.encoding, {str(k): v for k, v in task.columns.items()})
    user_prompts(rows, wildcards["task"], subject, task, study.seed)
