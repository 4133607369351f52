"""What tuning on corrupted sequences gains and costs."""

from arithlens.repair import table_kinds as kinds
from arithlens.settings.names import SEQUENCE, ModelId
from arithlens.settings.study import Study
from arithlens.spec.declarations import Analysis, Figure, TableJob
from arithlens.spec.units import Unit


def _the_tuned_model(study: Study) -> list[Unit]:
    seeds = study.seeds if SEQUENCE in study.repair.models and study.finetune.rates else []
    return [
        Unit(str(ModelId(SEQUENCE, seed)) if seed else "", SEQUENCE, seed=seed) for seed in seeds
    ]


ANALYSIS = Analysis(
    study="repair",
    title="Can repair be taught?",
    opening="Copies of the trained model are tuned on corrupted sequences with clean targets.",
    jobs=[
        TableJob(
            "summarise_finetuning",
            _the_tuned_model,
            [
                kinds.accuracy("finetune_accuracy", "model data tuned_rate family regime rate"),
                kinds.robustness(
                    "finetune_robustness",
                    "data tuned_rate seeds steps seed_deviation",
                    "gain gain_over_control lead clean_cost",
                    keys=f"{kinds.CONDITION} data tuned_rate",
                ),
            ],
        )
    ],
    figures=[
        Figure(
            "repair_fig06",
            "figures:curves",
            ["finetune_accuracy", "finetune_robustness"],
            "Accuracy before and after fine-tuning on sequences with zeros, in that regime and "
            "in those not tuned on. Dotted lines are the same number of steps on clean data.",
        ),
        Figure(
            "repair_fig07",
            "figures:tau50",
            ["finetune_robustness"],
            "The rate at which accuracy falls to half, by the rate tuned on, beside the "
            "clean-data control.",
        ),
        Figure(
            "repair_fig15",
            "figures:mean_accuracy",
            ["finetune_robustness"],
            "Mean accuracy over the sweep by the rate tuned on, and what tuning costs on clean "
            "sequences.",
        ),
    ],
)
