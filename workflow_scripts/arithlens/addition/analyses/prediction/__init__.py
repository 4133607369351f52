"""Whether an explanation of a model's errors predicts new ones, and leads to a fix."""

from arithlens.settings.study import Study
from arithlens.spec.declarations import Analysis, Figure, Table, TableJob, with_nulls
from arithlens.spec.units import Unit

TASK = "model operands digits"
PREDICTIONS = Table(
    "addition_predictions", f"{TASK} problems n no_answer predicted", "observed", main="observed"
)
ADAPTERS = Table("addition_adapters", f"{TASK} trained_on seed n", "accuracy", main="accuracy")
GAINS = Table("addition_adapter_gains", f"{TASK} trained_on against n seeds", "gain", main="gain")


def _tested(study: Study) -> list[Unit]:
    return [Unit(f"{model}/{test.shape}", model) for model, test in study.hard_problems.items()]


def _tuned(study: Study) -> list[Unit]:
    return [unit for unit in _tested(study) if study.hard_problems[unit.model].tuning]


ANALYSIS = Analysis(
    study="addition",
    section="hard_problems",
    title="Does the explanation predict, and does it help?",
    opening="An explanation is fitted to a model's answers and frozen. It then writes new sums of "
    "the same shape on which the model should fail, and others on which it should not. A LoRA is "
    "tuned on the hard ones, beside one that is tuned on as many random sums.",
    jobs=[
        TableJob("predict_failures", _tested, with_nulls([PREDICTIONS], PREDICTIONS.name)),
        TableJob("compare_adapters", _tuned, with_nulls([ADAPTERS, GAINS], GAINS.name)),
    ],
    figures=[
        Figure(
            "addition_predictions",
            "figures:predictions",
            [PREDICTIONS.name],
            "How often the model is wrong on new sums that the explanation calls hard or easy, and "
            "on random ones, beside what the explanation predicted before they were asked.",
            each="model",
        ),
        Figure(
            "addition_adapters",
            "figures:adapters",
            [ADAPTERS.name, GAINS.name],
            "Whole sums right among fresh random ones, before and after tuning a LoRA on hard or "
            "on random sums. The intervals of the differences cover both seeds and problems.",
            each="model",
        ),
    ],
)
