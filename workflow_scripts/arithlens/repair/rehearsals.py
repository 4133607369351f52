"""The doctor's checks that a model's tokenizer and context fit the sequences."""

from collections.abc import Mapping

from arithlens.errors import InputError
from arithlens.models.subject import Subject
from arithlens.repair.data.sequence_prompts import render
from arithlens.repair.data.sequences import evaluation_sequences
from arithlens.settings.repair import Sequences
from arithlens.settings.study import Study


def _continue(subject: Subject, sequences: Sequences, seed: int) -> None:
    drawn = evaluation_sequences(sequences, seed)
    prompts = [render(terms.tolist()) for terms in drawn.clean]
    subject.require_room(max(map(len, subject.text.encode(prompts))), "The longest sequence")
    if not all(subject.text.split(prompts, [f" {target}" for target in drawn.target])):
        raise InputError(f"For {subject.name}, one token spans a comma and the number after it.")


def measure_repair(study: Study, subject: Subject, wildcards: Mapping[str, str]) -> None:
    _continue(subject, study.repair.pretrained, study.seed)


def measure_other_step(study: Study, subject: Subject, wildcards: Mapping[str, str]) -> None:
    _continue(subject, study.repair.with_other_step or study.repair.pretrained, study.seed)
