"""Whether there is repair at all, or only a reader of the last few terms; and its heads."""

from arithlens.settings.study import Study
from arithlens.spec.declarations import Analysis, Figure, Table, TableJob
from arithlens.spec.units import Unit, each_repair_model

COPY = "model tuned_rate"


def _each_model(study: Study) -> list[Unit]:
    return [unit for unit in each_repair_model(study) if unit.model in study.repair.trials.models]


ANALYSIS = Analysis(
    study="repair",
    title="Repair, or luck?",
    opening="A model that reads only the last few terms, and is right when they happen to survive, "
    "also degrades smoothly. So we corrupt chosen terms, and set each beside a control whose "
    "intact terms follow another rule. Repair means that the intact terms decide the answer.",
    jobs=[
        TableJob(
            "run_trials",
            _each_model,
            [
                Table("repair_trials", f"{COPY} family regime test size n", "accuracy twin rescue"),
                Table(
                    "repair_rescue",
                    f"{COPY} family regime verdict reach n note",
                    "rescue clean_accuracy",
                    void_if_noted="rescue",
                    title="Repair, or luck?",
                    shown="model tuned_rate family regime verdict rescue clean_accuracy n",
                ),
                Table("repair_readers", "model terms rate survival"),
                Table(
                    "repair_heads",
                    f"{COPY} regime rate donor layer head n gap",
                    "recovered",
                    main="recovered",
                ),
                Table(
                    "repair_attention",
                    f"{COPY} regime rate layer head n",
                    "to_surviving to_corrupted avoidance",
                ),
            ],
        )
    ],
    figures=[
        Figure(
            "repair_trials",
            "figures:trials",
            ["repair_trials", "repair_readers", "repair_accuracy"],
            "Accuracy beside that of readers of the last few terms, and with chosen terms "
            "corrupted. Dashed lines are controls whose intact terms follow another rule. The gap "
            "to them is repair.",
            each="model",
        ),
        Figure(
            "repair_heads",
            "figures:heads",
            ["repair_heads", "repair_attention"],
            "What each head restores from the clean run, what it brings from the intact terms, and "
            "its attention to surviving and corrupted terms; before and after any fine-tuning.",
            each="model",
        ),
    ],
)
