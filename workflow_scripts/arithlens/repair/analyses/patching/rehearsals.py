"""The doctor's check that a task's rows can be patched, from a model's config and tokenizer."""

from collections.abc import Mapping

import pandas as pd

from arithlens.models.subject import Subject
from arithlens.repair.analyses.patching.pairs import (
    ATTRIBUTED_AT_LAST,
    PATCHED_AT_LAST,
    pairs_to_learn_from,
    usable_pairs,
)
from arithlens.repair.data.task_files import read_task
from arithlens.settings.study import Study


def _rows(study: Study, name: str) -> pd.DataFrame:
    task = study.prompts[name]
    return read_task(task.file, task.encoding, {str(k): v for k, v in task.columns.items()})


def patch_prompts(study: Study, subject: Subject, wildcards: Mapping[str, str]) -> None:
    name, is_everywhere = wildcards["task"], wildcards["component"] != PATCHED_AT_LAST
    usable_pairs(subject, _rows(study, name), name, study.prompts[name], is_everywhere)


def attribute_prompts(study: Study, subject: Subject, wildcards: Mapping[str, str]) -> None:
    name, is_everywhere = wildcards["task"], wildcards["component"] != ATTRIBUTED_AT_LAST
    usable_pairs(subject, _rows(study, name), name, study.prompts[name], is_everywhere)


def learn_prompt_subspaces(study: Study, subject: Subject, wildcards: Mapping[str, str]) -> None:
    name = wildcards["task"]
    if subspaces := study.prompts[name].subspaces:
        pairs_to_learn_from(subject, _rows(study, name), name, study.prompts[name], subspaces)
