"""A learned subspace beside pyvene's, and attribution beside our own exact patching."""

from functools import partial
from typing import Any

import numpy as np
import torch

from arithlens.models.interventions.attribution import attribute
from arithlens.models.interventions.interchange import Training
from arithlens.models.interventions.patching import patch
from arithlens.models.interventions.subspaces import learn_subspace
from arithlens.models.subject import Subject
from inputs import SMOLLM, load, stock
from patching_pairs import Pairs, of_one_length, sum_pairs
from timing import costs

# In this layer the carry reaches the last token (addition_carry_summary).
LAYER, TRAINING = 20, Training(steps=60, batch=16)
TRAINED, HELD_OUT = 96, 96
EXAMPLES = "412 + 153 = 565\n287 + 346 = 633\n138 + 527 = 665\n"


def carry_interchanges(count: int, prefix: str = EXAMPLES) -> Pairs:
    """Return sums asked for their tens, which should be the base's with the donor's carry."""
    rng, rows = np.random.default_rng(0), []
    for carry in np.arange(count) % 2:
        tens = rng.integers(0, 5, (2, 2))
        units = [rng.integers(6, 10, 2) if c else rng.integers(0, 4, 2) for c in (carry, 1 - carry)]
        operands = [200, 300] + 10 * tens + np.array(units)
        base, donor = (f"{prefix}{a} + {b} = 5" for a, b in operands)
        rows.append((base, donor, (str(tens[0].sum() + carry), str(tens[0].sum() + 1 - carry))))
    bases, donors, answers = map(list, zip(*rows, strict=True))
    return bases, donors, answers


def with_pyvene(model: Any, subject: Subject, pairs: Pairs) -> float:
    """Train as pyvene's tutorials do, with our steps and optimiser. Logits are the last token's."""
    import pyvene

    base, donor = (subject.tensor(list(map(subject.text.prompt, texts))) for texts in pairs[:2])
    targets = subject.tensor([subject.text.prompt(wanted)[-1] for _, wanted in pairs[2]])
    model.forward = partial(type(model).forward, model, logits_to_keep=1)
    torch.manual_seed(0)
    site = {"layer": LAYER, "component": "block_output", "low_rank_dimension": TRAINING.rank}
    config = pyvene.IntervenableConfig(site, pyvene.LowRankRotatedSpaceIntervention)
    intervened = pyvene.IntervenableModel(config, model)
    intervened.disable_model_gradients()

    def logits(rows: Any) -> torch.Tensor:
        given = {"input_ids": base[rows]}, [{"input_ids": donor[rows]}]
        return intervened(*given, {"sources->base": base.shape[1] - 1})[1].logits[:, -1]

    optimiser, rng = (
        torch.optim.Adam(intervened.get_trainable_parameters()),
        np.random.default_rng(0),
    )
    order = np.concatenate([rng.permutation(TRAINED) for _ in range(TRAINING.steps)])
    for step, rows in enumerate(order.reshape(-1, TRAINING.batch)[: TRAINING.steps]):
        optimiser.param_groups[0]["lr"] = TRAINING.learning_rate * (1 - step / TRAINING.steps)
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(logits(rows), targets[rows]).backward()
        optimiser.step()
    with torch.no_grad():
        batches = torch.arange(TRAINED, len(base)).split(TRAINING.batch)
        return float(
            torch.cat([logits(b).argmax(-1) == targets[b] for b in batches]).float().mean()
        )


def learned(subject: Subject, pairs: Pairs) -> float:
    count = len(pairs[0])
    held_out = np.arange(count) >= count * TRAINED // (TRAINED + HELD_OUT)
    return learn_subspace(subject, *pairs, LAYER, held_out=held_out, **TRAINING._asdict()).accuracy


def subspaces() -> None:
    subject, pairs = load(SMOLLM), carry_interchanges(TRAINED + HELD_OUT)
    peer = partial(with_pyvene, stock(SMOLLM), subject, pairs)
    ours, theirs = costs([partial(learned, subject, pairs), peer])
    print(
        f"| A subspace, SmolLM2, {TRAINING.steps} steps | pyvene "
        f"| {ours.seconds:.1f} s against {theirs.seconds:.1f} s "
        f"| {theirs.seconds / ours.seconds:.1f} times "
        f"| {ours.megabytes:.0f} against {theirs.megabytes:.0f} MB "
        f"| accuracy {ours.result:.3f} against {theirs.result:.3f} |"
    )


def attribution() -> None:
    subject, drawn = sum_pairs(20)
    given = subject, *of_one_length(subject, drawn, 1)
    ours, exact = costs([partial(method, *given, "head", "all") for method in (attribute, patch)])
    print(
        f"| Every head at every position, SmolLM2, 1 pair | exact patching | {ours.seconds:.2f} s "
        f"against {exact.seconds:.0f} s | {exact.seconds / ours.seconds:.0f} times | "
        f"{ours.megabytes:.0f} against {exact.megabytes:.0f} MB | correlation "
        f"{ours.result.recovered.corr(exact.result.recovered):.3f} |"
    )
