"""Minimal pairs: which columns move a digit, and by what path the carry reaches it."""

from collections.abc import Iterator

from arithlens.settings.names import ADDERS
from arithlens.settings.study import Study
from arithlens.spec.declarations import Analysis, Figure, Table, TableJob
from arithlens.spec.units import Unit, each_task

AT = "model operands digits position"


def _with_an_untrained_adder(study: Study) -> Iterator[Unit]:
    """Yield each task, and the adder's random-weight control, which is the claims' null.

    A language model's control would cost as much as the model.
    """
    for unit in each_task("pairs")(study):
        yield unit
        has_control = unit.model in ADDERS and unit.seed == study.control_seed(unit.model)
        if unit.task and unit.main and has_control:
            yield Unit(f"{unit.model_id.control}/{unit.task.shape}", unit.model, False, unit.task)


ANALYSIS = Analysis(
    study="addition",
    title="How far ahead does it look, and by what path?",
    opening="One column to the right of a digit is changed and the model's logits are read. Then "
    "activations are patched between problems that differ in their carry.",
    jobs=[
        TableJob(
            "follow_carry",
            _with_an_untrained_adder,
            [
                Table(
                    "addition_pairs",
                    f"{AT} kind column n",
                    "slope weight absolute_change change share flipped both_right",
                    optional="slope weight change share flipped both_right",
                    title="Minimal pairs: what each column does to the logit gap",
                    shown="model kind column slope weight flipped n",
                ),
                Table(
                    "addition_carry_path",
                    f"{AT} component role offset layer head n",
                    "recovered",
                    main="recovered",
                ),
                Table(
                    "addition_carry_summary",
                    f"{AT} n columns_tested columns_moving columns_flipping patched layers "
                    "arrives_from arrives_half arrives_by top_source top_heads top_mlp",
                    "second_share top_head",
                    sizes={"top_head": "patched"},
                    title="How many columns move the digit, and where the carry arrives",
                    shown="model columns_tested columns_flipping arrives_half top_heads top_head",
                ),
            ],
        )
    ],
    figures=[
        Figure(
            "addition_pairs",
            "figures:columns",
            ["addition_pairs"],
            "What changing one column does to the logit gap between the digit with and without one "
            "more carry. In the null, the next column's digits change and its sum does not.",
            each="model",
        ),
        Figure(
            "addition_carry_path",
            "figures:path",
            ["addition_carry_path"],
            "Patching from a problem with one more carry into its partner: the residual by token, "
            "and the heads and MLPs at the token before the digit.",
            each="model",
        ),
    ],
)
