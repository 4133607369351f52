"""What mending asks of a model's config and tokenizer. The doctor calls these."""

from collections.abc import Mapping

from arithlens.addition.analyses.mending.trials import kinds_of_sum, read_paragraphs
from arithlens.addition.rehearsals import read_forced_sums
from arithlens.addition.task.prompting import SumFormat
from arithlens.models.loading.architectures import queries_path
from arithlens.models.subject import Subject
from arithlens.settings.names import ModelId
from arithlens.settings.study import Study


def mend_head(study: Study, subject: Subject, wildcards: Mapping[str, str]) -> None:
    queries_path(subject.model_type, subject.name)


def try_mended(study: Study, subject: Subject, wildcards: Mapping[str, str]) -> None:
    model = wildcards["model"]
    test = study.carry[ModelId.parse(model).name]
    assert test.mending
    kinds = kinds_of_sum(test.digits, study.addition.prompt_of(test), test.mending)
    for digits, prompt in kinds.values():
        form = SumFormat.of(subject, study.prompt_for(model, prompt))
        read_forced_sums(subject, form, test.operands, digits)
    if test.mending.text and not form.padded:
        read_paragraphs(subject, test.mending.text)
