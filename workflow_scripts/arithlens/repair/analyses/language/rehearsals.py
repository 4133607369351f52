"""The doctor's check that a model's tokenizer and context fit a language task."""

from collections.abc import Mapping
from pathlib import Path

from arithlens.io.storage import load_table
from arithlens.models.subject import Subject
from arithlens.repair.analyses.language.items import language_prompts
from arithlens.repair.data.task_files import read_task
from arithlens.settings.study import Study

# The library that a workflow runs lies beside its examples.
EXAMPLES = Path(__file__).parents[5] / "examples"


def measure_language(study: Study, subject: Subject, wildcards: Mapping[str, str]) -> None:
    """Check a task's prompts against the model. A corpus that is not yet fetched is skipped."""
    task, language = wildcards["task"], study.language
    name = task.removesuffix("-choice")
    corpus = Path(study.results, "datasets", "corpora", f"{name}.parquet")
    if language.corpora and not corpus.is_file():
        return
    items = load_table(corpus) if language.corpora else read_task(EXAMPLES / f"{name}.csv")
    prompts, _ = language_prompts(items, task, subject.text, language, study.seed)
    longest = max(map(len, subject.text.encode(prompts.clean.tolist())))
    subject.require_room(longest, f"A prompt of the task {task}")
