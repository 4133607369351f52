"""What the addition study's jobs ask of a model's config and tokenizer. The doctor calls these."""

from collections.abc import Mapping, Sequence

from arithlens.addition.carry.passes import EVERY_PLACE
from arithlens.addition.extraction import stored_states
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic.problems import natural_problems
from arithlens.diagnosis.reading.sum_files import read_sums
from arithlens.models.interventions.reading import checked_layers
from arithlens.models.subject import Subject
from arithlens.settings.addition import Operation, Task, distinct_problems
from arithlens.settings.carry import Carry
from arithlens.settings.names import ModelId
from arithlens.settings.study import Study

# Problems of one shape differ little in length, so a few stand for all.
SAMPLE = 50


def _format(
    study: Study, subject: Subject, model: str, task: Task | Carry | None = None
) -> SumFormat:
    return SumFormat.of(subject, study.prompt_for(model, study.addition.prompt_of(task)))


def _sample_problems(operands: int, digits: int, operation: Operation) -> list[list[int]]:
    count = min(SAMPLE, distinct_problems(operands, digits))
    return natural_problems(operands, digits, count, 0, operation).tolist()


def _check_context(subject: Subject, form: SumFormat, problems: Sequence[Sequence[int]]) -> None:
    whole = form.encode([form.render(problem) + form.answer(problem) for problem in problems])
    subject.require_room(max(map(len, whole)) - 1, "A sum with its prompt")


def extract_states(study: Study, subject: Subject, wildcards: Mapping[str, str]) -> None:
    task = study.addition.task(wildcards["model"], wildcards["shape"])
    form, storage = _format(study, subject, wildcards["model"], task), study.addition.storage
    if task.file:
        listed = read_sums(task.file, encoding=task.encoding, columns=task.columns)
        taken = list(dict.fromkeys(map(tuple, listed)))[: task.problems]
        by_length = sorted(taken, key=lambda problem: len(str(problem)))
        _check_context(subject, form, [min(taken, key=min), *by_length[-SAMPLE:]])
    else:
        _check_context(subject, form, _sample_problems(task.operands, task.digits, task.operation))
    counts = task.counts(untrained=False)
    if "stratified" in counts or any(by_layer for _, by_layer in counts.values()):
        _ = form.fixed_groups
    stored_states(subject, None if storage.layers == "all" else storage.layers, storage.components)


def read_digits(study: Study, subject: Subject, wildcards: Mapping[str, str]) -> None:
    task = study.addition.task(wildcards["model"], wildcards["shape"])
    _ = _format(study, subject, wildcards["model"], task).fixed_groups


def read_forced_sums(subject: Subject, form: SumFormat, operands: int, digits: int) -> None:
    form.digit_tokens(EVERY_PLACE)
    _check_context(subject, form, _sample_problems(operands, digits, "add"))


def read_carries(study: Study, subject: Subject, wildcards: Mapping[str, str]) -> None:
    test = study.carry[ModelId.parse(wildcards["model"]).name]
    form = _format(study, subject, wildcards["model"], test)
    _ = form.fixed_groups
    _check_context(subject, form, _sample_problems(test.operands, test.digits, "add"))
    if test.direction:
        form.digit_tokens(EVERY_PLACE)
        if test.direction.layer is not None:
            checked_layers(subject, [test.direction.layer])


def score_checkpoint(study: Study, subject: Subject, wildcards: Mapping[str, str]) -> None:
    if sums := study.checkpoints[wildcards["series"]].sums:
        problems = _sample_problems(sums.operands, sums.digits, sums.operation)
        _check_context(subject, _format(study, subject, wildcards["model"]), problems)


def run_pilot(study: Study, subject: Subject, wildcards: Mapping[str, str]) -> None:
    pilot, form = study.addition.pilot, _format(study, subject, wildcards["model"])
    _check_context(subject, form, _sample_problems(*max(pilot.shapes), pilot.operation))
