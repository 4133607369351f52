"""The table of figures. It drives the plotting rule, both reports and the docs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from arithlens.settings.study import ADDERS, SEQUENCE
from arithlens.workflow.plan import Unit

Keep = Callable[[Unit], bool]


def main(unit: Unit) -> bool:
    return unit.main


def everything(unit: Unit) -> bool:
    return True


def trained(unit: Unit) -> bool:
    return unit.main and unit.model == SEQUENCE


def pretrained(unit: Unit) -> bool:
    return unit.main and unit.model != SEQUENCE


def adders(unit: Unit) -> bool:
    return unit.main and unit.model in ADDERS


def four_operands(unit: Unit) -> bool:
    return unit.task is not None and unit.task.operands == 4


@dataclass(frozen=True)
class Figure:
    """`draw` is `module:function` in this package. It reads the `kinds` that pass `keep`.

    With `each`, every model (or task of prompts) that has the first kind gets a panel.
    """

    name: str
    draw: str
    kinds: tuple[str, ...]
    caption: str
    keep: Keep = main
    each: Literal["model", "prompts"] | None = None
    suffix: str = ".png"


FIGURES = [
    Figure(
        "repair_fig01",
        "accuracy:sweep",
        ("repair", "baselines"),
        "The trained model's accuracy as more terms are corrupted, between a floor (the last term "
        "plus the commonest step) and a ceiling (a program that fits the family to the terms).",
        trained,
    ),
    Figure(
        "repair_fig02",
        "depth:example",
        ("repair",),
        "Repair Difference and Token Agreement by layer in the trained model, for one family and "
        "regime. Both can be low without any corruption, where a layer does not yet hold the "
        "answer.",
        trained,
    ),
    Figure(
        "repair_fig03",
        "linearity:middle_auc",
        ("repair",),
        "How well the linearity score separates right answers at one rate from wrong answers at "
        "another, in the layer before the last. The diagonal compares like with like.",
        trained,
    ),
    Figure(
        "repair_fig04",
        "linearity:middle_residuals",
        ("repair",),
        "The gap between a patch's predicted and actual effect in the layer before the last, by "
        "outcome and by rate.",
        trained,
    ),
    Figure(
        "repair_fig05",
        "language:cloze_constant",
        ("language",),
        "The linearity residual by step size and layer on factual cloze, with words replaced by a "
        "constant.",
        each="model",
    ),
    Figure(
        "repair_fig06",
        "finetuning:curves",
        ("finetuning",),
        "Accuracy before and after fine-tuning on sequences with zeros, in that regime and in "
        "those not tuned on. Dotted lines are the same number of steps on clean data.",
    ),
    Figure(
        "repair_fig07",
        "finetuning:tau50",
        ("finetuning",),
        "The rate at which accuracy falls to half, by the rate tuned on, beside the clean-data "
        "control.",
    ),
    Figure(
        "repair_fig08",
        "accuracy:sweep",
        ("repair", "baselines"),
        "Pretrained models' accuracy as more terms are corrupted, with the floor and the ceiling.",
        pretrained,
    ),
    Figure(
        "repair_fig09",
        "depth:repair_difference",
        ("repair",),
        "Repair Difference by layer for every family, regime and rate, read from the residual and "
        "from each block's own output. The dashed line is the fitted elbow.",
        each="model",
    ),
    Figure(
        "repair_fig10",
        "depth:token_agreement",
        ("repair",),
        "Token Agreement by layer: how often the corrupted run's lens already shows the clean "
        "run's answer.",
        each="model",
    ),
    Figure(
        "repair_fig11",
        "over_correction:by_layer",
        ("repair",),
        "The share of prompts on which the corrupted run favours the clean answer more than the "
        "clean run does.",
        each="model",
    ),
    Figure(
        "repair_fig12",
        "linearity:last_layer",
        ("repair",),
        "Pairwise AUC and residuals in the trained model's last layer, where only the final norm "
        "is left to bend the response.",
        trained,
    ),
    Figure(
        "repair_fig13",
        "linearity:first_layer",
        ("repair",),
        "Pairwise AUC and residuals in a pretrained model's first layer.",
        pretrained,
        "model",
    ),
    Figure(
        "repair_fig14",
        "language:all_tasks",
        ("language",),
        "The linearity residual by step size and layer for both language tasks and every "
        "corruption, with Pearson's R between predicted and actual changes.",
        each="model",
    ),
    Figure(
        "repair_fig15",
        "finetuning:mean_accuracy",
        ("finetuning",),
        "Mean accuracy over the sweep by the rate tuned on, and what tuning costs on clean "
        "sequences.",
    ),
    Figure(
        "repair_controls",
        "controls:controls",
        ("repair",),
        "The controls: accuracy by surviving terms and by step, the linearity score against the "
        "rate alone, the elbow with a frozen norm and random weights, and how far each layer's "
        "lens is from the output.",
        everything,
        "model",
    ),
    Figure(
        "repair_training",
        "training:sequence",
        ("sequence_training",),
        "When repair appears: clean accuracy and the rate at which accuracy halves, over the "
        "sequence model's training.",
    ),
    Figure(
        "prompts",
        "prompts:overview",
        ("prompts",),
        "Your task: accuracy, Repair Difference with its elbow, Token Agreement, the linearity "
        "residual and how well it predicts success.",
        each="prompts",
    ),
    Figure(
        "paired",
        "prompts:paired",
        ("paired",),
        "Each model minus the task's first, on the same prompts. Repair Difference and Token "
        "Agreement are the last layer's.",
        each="prompts",
    ),
    Figure(
        "addition_fig01",
        "schematics:worked_example",
        (),
        "The quantities that the study probes for, worked out column by column for one sum.",
    ),
    Figure(
        "addition_fig02",
        "manifold:basins",
        ("geometry",),
        "UMAP of the final state at the studied position, by emitted digit, with the digits' "
        "unembeddings as anchors; and one basin by incoming carry.",
        each="model",
    ),
    Figure(
        "addition_fig03",
        "manifold:trajectories",
        ("geometry",),
        "Rows of one raw sum pass through neighbouring basins as the carry grows: in the UMAP, "
        "and as arithmetic predicts.",
        each="model",
    ),
    Figure(
        "addition_fig04",
        "manifold:unfolding",
        ("geometry",),
        "One trajectory in the UMAP, coloured by carry potential.",
        each="model",
    ),
    Figure(
        "addition_fig05",
        "bathtubs:interior",
        ("errors",),
        "How often each carry potential occurs, and the rate of off-by-one errors there, with the "
        "fitted noisy-quantization curve.",
        each="model",
    ),
    Figure(
        "addition_fig06",
        "native:steering",
        ("steering", "geometry"),
        "One trajectory in the native space, and what pushing states along it does to the model's "
        "own logits. Grey is the range of random directions of equal length.",
        each="model",
    ),
    Figure(
        "addition_fig07",
        "manifold:other_projections",
        ("geometry",),
        "The same states under PCA and t-SNE, with each method's trustworthiness.",
        each="model",
    ),
    Figure(
        "addition_fig08",
        "native:distances",
        ("geometry",),
        "Carry potential against cosine distance from each trajectory's middle node, before any "
        "projection.",
        each="model",
    ),
    Figure(
        "addition_fig09",
        "native:dimensions",
        ("geometry",),
        "Three estimates of intrinsic dimension, for each trajectory and for all together.",
        each="model",
    ),
    Figure(
        "addition_fig10",
        "native:dimensions_by_layer",
        ("layer_geometry",),
        "Intrinsic dimension by layer, for one trajectory and for all together.",
        each="model",
    ),
    Figure(
        "addition_fig11",
        "manifold:error_kinds",
        ("probes", "geometry"),
        "Wrong test digits whose raw sum a probe still reads (carry errors), against those where "
        "it does not.",
        each="model",
    ),
    Figure(
        "addition_fig12",
        "bathtubs:by_operands",
        ("errors",),
        "The bathtub at each operand count.",
        everything,
        "model",
    ),
    Figure(
        "addition_fig13",
        "bathtubs:boundaries",
        ("errors",),
        "The leading digit, the tens and the units, drawn without a fit: at the tens the "
        "potential lies on a grid, and at the units it is always 0.",
        each="model",
    ),
    Figure(
        "addition_fig14",
        "manifold:models",
        ("geometry",),
        "The manifold in each model, by emitted digit, with errors marked.",
    ),
    Figure("addition_fig15", "bathtubs:models", ("errors",), "The bathtub in each model."),
    Figure(
        "addition_fig16",
        "manifold:convergence",
        ("geometry", "errors"),
        "The adder before and after convergence. It has an attention bias over place values, a "
        "help that language models lack.",
        adders,
    ),
    Figure(
        "addition_fig17",
        "manifold:four_operands",
        ("geometry",),
        "Four operands: the manifold in two and three dimensions, and the three trajectories that "
        "join each pair of basins.",
        four_operands,
        "model",
    ),
    Figure(
        "addition_fig18",
        "correction:tolerance",
        ("correction",),
        "Accuracy in free decoding by the dual-stream check's tolerance, and each method's paired "
        "gain over the plain model.",
        each="model",
    ),
    Figure(
        "addition_fig19",
        "probes:by_layer",
        ("layer_probes",),
        "MLP probes for six targets at every layer, over all positions, with their controls.",
        each="model",
    ),
    Figure(
        "addition_fig20",
        "probes:components",
        ("layer_probes",),
        "The incoming carry read from each layer's attention output and MLP output.",
        each="model",
    ),
    Figure(
        "addition_fig21",
        "layers:aligned",
        ("layer_geometry",),
        "Aligned UMAP across layers, coloured by the previous digit and by the emitted one, with "
        "the clustering measured in the native space.",
        each="model",
    ),
    Figure(
        "addition_layers",
        "layers:animation",
        ("layer_geometry",),
        "The aligned UMAP as an animation through the layers.",
        each="model",
        suffix=".gif",
    ),
    Figure(
        "addition_fig22",
        "probes:against_lens",
        ("lens",),
        "Linear probes against the logit lens, for the true digit and the emitted one.",
        everything,
        "model",
    ),
    Figure(
        "addition_noise",
        "bathtubs:noise",
        ("errors",),
        "The noise level by task and by position, and the bathtub's lead over rival accounts on "
        "held-out problems.",
        everything,
    ),
    Figure(
        "addition_training",
        "training:adder",
        ("adder_training",),
        "When the bathtub appears: accuracy, the noise level and the curve's fit over the adder's "
        "training.",
    ),
    Figure(
        "addition_custom_probes",
        "probes:custom",
        ("custom_probes",),
        "Linear probes for your own targets, by layer.",
        each="model",
    ),
]
