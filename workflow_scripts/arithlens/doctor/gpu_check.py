"""Comparing a device's numbers with the CPU's."""

import numpy as np
import pandas as pd
import torch

from arithlens.addition.extraction import trace_addition
from arithlens.addition.task.adder_training import AdderCurriculum, adder_blueprint
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic.problems import natural_problems
from arithlens.models.devices import forbid_tf32, pick_device
from arithlens.models.interventions.patching import patch
from arithlens.models.subject import load_subject
from arithlens.models.training.loop import Curriculum
from arithlens.repair.data.sequence_prompts import render
from arithlens.repair.linearity import linearity_test
from arithlens.repair.readouts import repair_readouts
from arithlens.repair.sequence_training import Corpus, Pretraining
from arithlens.settings.prompt import PAPER_PROMPT
from arithlens.settings.study import Study

# The largest difference allowed, as a share of the quantity's largest magnitude.
TOLERANCE = 1e-3


def _gradients(study: Study, device: str) -> dict[str, np.ndarray]:
    """Return the gradients of the first training step, since later steps amplify rounding."""

    def gradient(network: torch.nn.Module, curriculum: Curriculum) -> np.ndarray:
        history = [{"step": 0.0, "accuracy": 0.0, "short_accuracy": 0.0}]
        curriculum.loss(network.to(pick_device(device)), 0, history).backward()
        parts = [
            weight.grad.flatten() for weight in network.parameters() if weight.grad is not None
        ]
        return torch.cat(parts).cpu().numpy()

    adder = adder_blueprint(study.adder).build()
    found = {"adder_gradient": gradient(adder, AdderCurriculum(study.adder, 0))}
    for name, sampled in (("sequence_gradient", None), ("sampled_gradient", 64)):
        network = study.sequence.model_copy(update={"sampled_tokens": sampled, "sequences": 300})
        corpus = Corpus(network, study.repair.trained, 0)
        found[name] = gradient(corpus.blueprint().build(), Pretraining(corpus))
    return found


def _measure(model: str, revision: str | None, device: str) -> dict[str, np.ndarray]:
    subject = load_subject(model, revision=revision, device=device, precision="float32")
    sequences = [
        list(range(start, start + 3 * length, 3)) for start, length in ((5, 12), (40, 20), (7, 20))
    ]
    clean = [render(terms) for terms in sequences]
    corrupted = [
        render(0 if i % 3 == 1 else term for i, term in enumerate(terms[:-1])) + f" {terms[-1]},"
        for terms in sequences
    ]
    readouts = repair_readouts(subject, clean, corrupted)
    linearity = linearity_test(subject, clean, corrupted)
    heads = patch(subject, ["12+35="], ["42+35="], [("4", "7")], component="head")
    found = {
        "logit_diff": heads.logit_diff.to_numpy(),
        **{name: readouts[name].to_numpy() for name in ("ld_a", "ld_b")},
        **{name: linearity[name].to_numpy() for name in ("predicted", "actual")},
    }
    if SumFormat.of(subject, PAPER_PROMPT).groups is not None:
        # All rows, so that a near tie between two digits cannot change the arrays' shapes.
        trace = trace_addition(subject, natural_problems(2, 3, 16, 0).tolist(), all_rows=True)
        found |= {name: trace.states[name] for name in ("final", "digit_logits")}
    return found


def compare_with_cpu(
    model: str, device: str, study: Study, revision: str | None = None
) -> pd.DataFrame:
    """Compare patching, readouts, linearity, extraction and training with the CPU's, in float32.

    Extraction is left out if the tokenizer can cut a number in several ways, since its rows are
    then the tokens that the model writes.
    """
    forbid_tf32()
    theirs, ours = (
        _measure(model, revision, place) | _gradients(study, place) for place in (device, "cpu")
    )
    differences = {
        name: np.abs(theirs[name] - ours[name]).max() / np.abs(ours[name]).max() for name in ours
    }
    table = pd.Series(differences).rename_axis("quantity").reset_index(name="relative_difference")
    return table.assign(agrees=table.relative_difference <= TOLERANCE)
