"""How accuracy falls as a sequence is corrupted, between a floor and a ceiling."""

from arithlens.repair import table_kinds as kinds
from arithlens.repair.variants import each_variant
from arithlens.settings.names import SEQUENCE
from arithlens.settings.study import Study
from arithlens.spec.declarations import Analysis, Figure, TableJob
from arithlens.spec.units import Unit, is_pretrained, is_trained, model_group

ROBUSTNESS = kinds.robustness("repair_robustness")
TRAINING = kinds.robustness(
    "repair_training", "step validation_accuracy", keys=f"{kinds.CONDITION} step"
)


def _each_model_group(study: Study) -> list[Unit]:
    return [Unit(model_group(unit.key), unit.model, unit.main) for unit in each_variant(study)]


def _reads_both_steps(unit: Unit) -> bool:
    return is_pretrained(unit) or unit.model_id.other_step


def _the_sequence_model(study: Study) -> list[Unit]:
    return [Unit("", SEQUENCE)] if SEQUENCE in study.repair.models and 0 in study.seeds else []


ANALYSIS = Analysis(
    study="repair",
    title="How much corruption can a model take?",
    opening="A model continues a sequence such as 12, 14, 16 after some of its terms have been "
    "replaced. The floor and the ceiling show how much of the task needs no repair, and "
    "how much could be repaired.",
    jobs=[
        TableJob(
            "summarise_repair",
            each_variant,
            [
                kinds.accuracy("repair_accuracy"),
                ROBUSTNESS,
                ROBUSTNESS.null,
                kinds.accuracy("repair_by_step", "model family regime step"),
                kinds.accuracy("repair_survivors", "model family regime survivors"),
            ],
        ),
        TableJob(
            "score_baselines",
            _each_model_group,
            [kinds.accuracy("repair_baselines", "audience baseline family regime rate")],
        ),
        TableJob("follow_sequence_training", _the_sequence_model, [TRAINING]),
    ],
    figures=[
        Figure(
            "repair_fig01",
            "figures:sweep",
            ["repair_accuracy", "repair_baselines"],
            "The trained model's accuracy as more terms are corrupted, between a floor (the last "
            "term plus the commonest step) and a ceiling (a program that fits the family to the "
            "terms).",
            keep=is_trained,
        ),
        Figure(
            "repair_fig08",
            "figures:sweep",
            ["repair_accuracy", "repair_baselines"],
            "Pretrained models' accuracy as more terms are corrupted, with the floor and the "
            "ceiling. If every sequence has the same step, the two meet: adding it to the last "
            "term is always right.",
            keep=is_pretrained,
        ),
        Figure(
            "repair_steps",
            "figures:steps",
            ["repair_accuracy"],
            "Pretrained models' accuracy under both readings of the step, which the paper does "
            "not give.",
            keep=_reads_both_steps,
        ),
        Figure(
            "repair_training",
            "figures:training",
            ["repair_training"],
            "When repair appears: clean accuracy and the rate at which accuracy halves, over the "
            "sequence model's training.",
        ),
    ],
)
