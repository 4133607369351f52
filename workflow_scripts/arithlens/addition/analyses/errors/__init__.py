"""Where a model errs: accuracy, the bathtub and the other error models."""

from arithlens.diagnosis.error_models.names import CHAIN, ERROR_MODELS, column_of
from arithlens.diagnosis.table_kinds import (
    FIT_COLUMNS,
    FIT_ESTIMATES,
    SCORE_COLUMNS,
    SCORE_ESTIMATES,
)
from arithlens.settings.names import ADDERS
from arithlens.settings.study import Study
from arithlens.spec.declarations import Analysis, Figure, Table, TableJob, with_nulls
from arithlens.spec.units import Unit, each_task, is_any

TASK = "model operands digits"
JUDGED = (
    "addition_accuracy addition_bathtub addition_rivals addition_accounts addition_weights "
    "addition_open_carries"
)
FITS = [
    Table(
        "addition_accuracy",
        f"{TASK} {SCORE_COLUMNS}",
        SCORE_ESTIMATES,
        sizes={"off_by_one": "leakage + hallucination + other + non_digit"},
    ),
    Table("addition_bathtub", f"{TASK} {FIT_COLUMNS}", FIT_ESTIMATES, void_if_noted="sigma"),
    Table(
        "addition_bathtub_bins",
        f"{TASK} digits_at potential n fitted fitted_ls",
        "error_rate",
        main="error_rate",
    ),
    Table(
        "addition_bathtub_positions",
        f"{TASK} position {FIT_COLUMNS}",
        FIT_ESTIMATES,
        void_if_noted="sigma",
    ),
    Table(
        "addition_rivals", f"{TASK} account n log_likelihood", "bathtub_lead", main="bathtub_lead"
    ),
    Table("addition_explanation", f"{TASK} problems n errors verdict left columns_read sentences"),
    Table(
        "addition_accounts",
        f"{TASK} account n log_likelihood sigma bias lapse misfit noisy_share",
        "lead potential_lead",
        main="lead",
        optional="misfit noisy_share",
    ),
    Table("addition_weights", f"{TASK} column n", "weight", main="weight"),
    Table(
        "addition_open_carries", f"{TASK} column n", "if_none if_one difference", main="difference"
    ),
    Table(
        "addition_signed_bins",
        f"{TASK} potential error n {' '.join(map(column_of, ERROR_MODELS))}",
        "rate",
        main="rate",
        optional=column_of(CHAIN),
    ),
]


def _is_adder(unit: Unit) -> bool:
    return unit.main and unit.model in ADDERS


def _the_first_adders(study: Study) -> list[Unit]:
    return [Unit("", m) for m in study.addition.models if m in ADDERS and 0 in study.seeds]


ANALYSIS = Analysis(
    study="addition",
    title="Why sums are off by one",
    opening="If the model reads the potential with some noise, errors should gather where the "
    "potential is near an integer. But so they do if it reads only the next column, and several "
    "error models compete here. Our own adder, where it is shown, has an attention bias over "
    "place values, a help that language models lack.",
    jobs=[
        TableJob("fit_errors", each_task(), with_nulls(FITS, JUDGED)),
        TableJob(
            "follow_adder_training",
            _the_first_adders,
            [
                Table(
                    "addition_training",
                    f"model step teacher_forced_accuracy {SCORE_COLUMNS} {FIT_COLUMNS}",
                    f"{SCORE_ESTIMATES} {FIT_ESTIMATES}",
                    void_if_noted="sigma",
                )
            ],
        ),
    ],
    figures=[
        Figure(
            "addition_accounts",
            "figures:error_models",
            [
                "addition_explanation",
                "addition_accounts",
                "addition_weights",
                "addition_open_carries",
                "addition_signed_bins",
            ],
            "Which error model fits. Above: how often an interior digit is one too low "
            "or too high, with each one's fit. Below: their scores on held-out problems, the "
            "weights of later columns, and the carries that only a later column decides.",
            each="model",
        ),
        Figure(
            "addition_fig05",
            "figures:interior",
            ["addition_bathtub", "addition_bathtub_bins"],
            "How often each carry potential occurs, and the rate of off-by-one errors there, "
            "with the paper's curve by least squares, whose R² A11 tests, and the likelihood fit "
            "that gives the noise σ.",
            each="model",
        ),
        Figure(
            "addition_fig12",
            "figures:by_operands",
            ["addition_bathtub", "addition_bathtub_bins"],
            "The bathtub in each task with operands as long as the first task's.",
            keep=is_any,
            each="model",
        ),
        Figure(
            "addition_fig13",
            "figures:boundaries",
            ["addition_bathtub_bins"],
            "The leading digit, the tens and the units, drawn without a fit: at the tens the "
            "potential lies on a grid, and at the units it is always 0.",
            each="model",
        ),
        Figure(
            "addition_fig15",
            "figures:models",
            ["addition_bathtub", "addition_bathtub_bins"],
            "The bathtub in each model. R² is that of the paper's curve, as in A11.",
        ),
        Figure(
            "addition_fig16",
            "figures:convergence",
            ["addition_points", "addition_bathtub", "addition_bathtub_bins"],
            "The adder before and after convergence. It has an attention bias over place values, "
            "a help that language models lack.",
            keep=_is_adder,
        ),
        Figure(
            "addition_noise",
            "figures:noise",
            ["addition_bathtub", "addition_bathtub_positions", "addition_rivals"],
            "The noise level by task and by position, and the bathtub's gain over other error "
            "models on held-out problems.",
            keep=is_any,
        ),
        Figure(
            "addition_training",
            "figures:training",
            ["addition_training"],
            "When the bathtub appears: accuracy, the noise level and the curve's fit over the "
            "adder's training.",
        ),
    ],
)
