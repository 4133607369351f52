"""Logit differences, Repair Difference and Token Agreement, through the logit lens."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from arithlens.models.subject import Subject
from arithlens.repair.comparison import Comparison, compare, pairs_from_text

# The most logits held at once.
LOGIT_BUDGET = 2**23
READOUTS = np.array(["resid", "output", "frozen"])


def repair_difference(ld_a: Tensor, ld_b: Tensor, agrees: Tensor) -> Tensor:
    """How far the clean token's corrupted logit is from the harder of its two references.

    Positive only on over-correction: the token wins, and by a higher logit than in the clean run.
    """
    return torch.where(agrees, ld_a, torch.minimum(ld_a, -ld_b))


def _lens_inputs(subject: Subject, states: Tensor) -> Tensor:
    """[examples, (resid, output), layers, width], normalised, from `Subject.residuals`."""
    return subject.norm(torch.stack([states[:, 1:], states.diff(dim=1)], dim=1))


def _columns(
    subject: Subject, clean: Tensor, corrupted: Tensor, projected: Tensor, top: Tensor
) -> dict[str, Tensor]:
    """Each [examples, readouts, layers], from normalised states and the corrupted ones' logits."""
    token = top[:, None, None]
    own = projected.gather(-1, token.expand(projected.shape[:-1])[..., None])[..., 0]
    # Comparing values costs a fraction of an argmax, and a tie goes to the clean token.
    ld_b = subject.cap(projected.amax(-1)) - subject.cap(own)
    ld_a = subject.centred_logit(corrupted, token) - subject.centred_logit(clean, token)
    agrees = ld_b == 0
    rd = repair_difference(ld_a, ld_b, agrees)
    return {"ld_a": ld_a, "ld_b": ld_b, "rd": rd, "agrees": agrees}


def divergence_from_output(logits: Tensor) -> Tensor:
    """KL(last layer || layer), from [examples, layers, vocabulary]."""
    log_p = logits.log_softmax(-1)
    cross = (log_p @ log_p[:, -1:].exp().mT)[..., 0]
    return (cross[:, -1:] - cross).clamp(min=0)


def _read(
    subject: Subject, clean: Tensor, corrupted: Tensor, top: Tensor, controls: bool
) -> dict[str, Tensor]:
    before, after = _lens_inputs(subject, clean), _lens_inputs(subject, corrupted)
    projected = subject.project(after)
    columns = _columns(subject, before, after, projected, top)
    if not controls:
        return columns

    def freeze(values: Tensor, states: Tensor, origin: Tensor) -> Tensor:
        """`resid` as if the norm had divided by the clean run's final scale.

        That stretches a normalised state about the norm's bias, and so its logits about the bias's.
        """
        stretch = subject.norm_scale(states[:, 1:]) / subject.norm_scale(clean[:, -1:])
        return torch.lerp(origin, values[:, :1], stretch[:, None])

    bias, bias_logits = subject.origin
    frozen = _columns(
        subject,
        freeze(before, clean, bias),
        freeze(after, corrupted, bias),
        freeze(projected, corrupted, bias_logits),
        top,
    )
    columns = {name: torch.cat([columns[name], frozen[name]], dim=1) for name in columns}
    columns["kl"] = torch.full_like(columns["rd"], torch.nan)
    columns["kl"][:, 0] = divergence_from_output(subject.cap(projected[:, 0]))
    return columns


def readout_table(subject: Subject, comparison: Comparison, controls: bool = False) -> pd.DataFrame:
    """With `controls`, adds the readout `frozen` and, for `resid`, `kl`: KL(output || layer)."""
    size = max(1, LOGIT_BUDGET // (2 * subject.layers * len(subject.unembedding)))
    batches = zip(comparison.run.split(size), comparison.corrupted.split(size), strict=True)
    parts = [
        _read(subject, comparison.clean[run], corrupted, comparison.top[run], controls)
        for run, corrupted in batches
    ]
    columns = {name: torch.cat([part[name] for part in parts]).cpu().numpy() for name in parts[0]}
    example, readout, layer = np.indices(columns["rd"].shape).reshape(3, -1)
    return pd.DataFrame(
        {
            "example": comparison.examples[example],
            "layer": layer,
            "readout": READOUTS[readout],
            **{name: column.flatten() for name, column in columns.items()},
        }
    )


def repair_readouts(
    subject: Subject, clean: Sequence[str], corrupted: Sequence[str]
) -> pd.DataFrame:
    """Compare each of the `corrupted` prompts with its `clean` one, through the logit lens.

    Both are lists of strings. Gives a row per example, layer and readout: `resid` reads the
    residual after a block, and `output` the block's own contribution. All columns are about the
    clean run's top token, at each prompt's last position:

    ld_a      its corrupted logit minus its clean one
    ld_b      how far the corrupted run's own top token leads it
    agrees    whether it is that top token
    rd        Repair Difference: ld_a if it agrees, else min(ld_a, -ld_b)
    """
    pairs = pairs_from_text(subject, clean, corrupted)
    table = pd.concat(compare(subject, pairs, lambda batch: readout_table(subject, batch)))
    return table.sort_values(["example", "layer"], kind="stable", ignore_index=True)
