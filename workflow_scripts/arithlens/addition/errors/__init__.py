"""Where a model errs: accuracy, the bathtub and its rivals."""

from arithlens.addition.table_kinds import FIT_COLUMNS, SCORE_COLUMNS, SCORE_ESTIMATES
from arithlens.settings.study import ADDERS
from arithlens.workflow.declarations import Analysis, Figure, Table, TableJob
from arithlens.workflow.units import Unit, each_task, is_any

TASK = "model operands digits"


def _is_adder(unit: Unit) -> bool:
    return unit.main and unit.model in ADDERS


ANALYSIS = Analysis(
    study="addition",
    title="Why sums are off by one",
    opening="If the model reads the potential with some noise, errors should gather where the "
    "potential is near an integer. Our own adder, where it is shown, has an attention bias over "
    "place values, a help that language models lack.",
    jobs=[
        TableJob(
            "fit_errors",
            each_task(),
            [
                Table("addition_accuracy", f"{TASK} {SCORE_COLUMNS}", SCORE_ESTIMATES),
                Table("addition_bathtub", f"{TASK} {FIT_COLUMNS}", "sigma", void_if_noted="sigma"),
                Table(
                    "addition_bathtub_bins",
                    f"{TASK} digits_at potential n fitted fitted_ls",
                    "error_rate",
                    main="error_rate",
                ),
                Table(
                    "addition_bathtub_positions",
                    f"{TASK} position {FIT_COLUMNS}",
                    "sigma",
                    void_if_noted="sigma",
                ),
                Table(
                    "addition_rivals",
                    f"{TASK} account n log_likelihood",
                    "bathtub_lead",
                    main="bathtub_lead",
                ),
            ],
        ),
        TableJob(
            "follow_adder_training",
            lambda study: [Unit("", model) for model in study.addition.models if model in ADDERS],
            [
                Table(
                    "addition_training",
                    f"model step teacher_forced_accuracy {SCORE_COLUMNS} {FIT_COLUMNS}",
                    f"{SCORE_ESTIMATES} sigma",
                    void_if_noted="sigma",
                )
            ],
        ),
    ],
    figures=[
        Figure(
            "addition_fig05",
            "figures:interior",
            ["addition_bathtub", "addition_bathtub_bins"],
            "How often each carry potential occurs, and the rate of off-by-one errors there, "
            "with the fitted noisy-quantization curve.",
            each="model",
        ),
        Figure(
            "addition_fig12",
            "figures:by_operands",
            ["addition_bathtub", "addition_bathtub_bins"],
            "The bathtub at each operand count.",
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
            "The bathtub in each model.",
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
            "The noise level by task and by position, and the bathtub's lead over rival accounts "
            "on held-out problems.",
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
