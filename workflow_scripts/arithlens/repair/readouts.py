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


def repair_difference(ld_a: Tensor, ld_b: Tensor, agrees: Tensor) -> Tensor:
    """How far the clean token's corrupted logit is from the harder of its two references.

    Positive only on over-correction: the token wins, and by a higher logit than in the clean run.
    """
    return torch.where(agrees, ld_a, torch.minimum(ld_a, -ld_b))


def _normalised(subject: Subject, states: Tensor, scale: Tensor | None) -> Tensor:
    """[examples, readouts, layers, width], from `Subject.residuals`.

    With a `scale`, a third readout is the residual under a norm that divides by it.
    """
    resid = subject.norm(states[:, 1:])
    readouts = [resid, subject.norm(states.diff(dim=1))]
    if scale is not None:
        bias = subject.norm(torch.zeros_like(states[0, 0]))
        readouts.append((resid - bias) * subject.norm_scale(states[:, 1:]) / scale + bias)
    return torch.stack(readouts, dim=1)


def _read(
    subject: Subject, clean: Tensor, corrupted: Tensor, top: Tensor, controls: bool
) -> dict[str, Tensor]:
    """Each column as [examples, readouts, layers]."""
    scale = subject.norm_scale(clean[:, -1:]) if controls else None
    before, after = _normalised(subject, clean, scale), _normalised(subject, corrupted, scale)
    token = top[:, None, None]
    logits = subject.unembed(after)
    own = logits.gather(-1, token.expand(logits.shape[:-1])[..., None])[..., 0]
    # Comparing values costs a fraction of an argmax, and a tie goes to the clean token.
    ld_b = logits.amax(-1) - own
    ld_a = subject.centred_logit(after, token) - subject.centred_logit(before, token)
    agrees = ld_b == 0
    columns = {
        "ld_a": ld_a,
        "ld_b": ld_b,
        "rd": repair_difference(ld_a, ld_b, agrees),
        "agrees": agrees,
    }
    if controls:
        log_p = logits[:, 0].log_softmax(-1)
        output = log_p[:, -1:].exp()
        cross = (log_p @ output.mT)[..., 0]
        columns["kl"] = torch.full_like(ld_a, torch.nan)
        columns["kl"][:, 0] = (cross[:, -1:] - cross).clamp(min=0)
    return columns


def readout_table(subject: Subject, comparison: Comparison, controls: bool = False) -> pd.DataFrame:
    """With `controls`, adds the readout `frozen` and, for `resid`, `kl`: KL(output || layer)."""
    names = ["resid", "output"] + ["frozen"] * controls
    size = max(1, LOGIT_BUDGET // (len(names) * subject.layers * len(subject.unembedding)))
    parts = [
        _read(subject, comparison.clean[run], corrupted, comparison.top[run], controls)
        for run, corrupted in zip(
            comparison.run.split(size), comparison.corrupted.split(size), strict=True
        )
    ]
    example, readout, layer = np.indices((len(comparison.run), len(names), subject.layers)).reshape(
        3, -1
    )
    return pd.DataFrame(
        {
            "example": comparison.examples[example],
            "layer": layer,
            "readout": np.array(names)[readout],
            **{
                name: torch.cat([part[name] for part in parts]).flatten().cpu().numpy()
                for name in parts[0]
            },
        }
    )


def repair_readouts(
    subject: Subject, clean: Sequence[str], corrupted: Sequence[str]
) -> pd.DataFrame:
    """One row per example, layer and readout, with `ld_a`, `ld_b`, `rd` and `agrees`.

    `resid` reads the residual after a block and `output` the block's own contribution. All are
    about the clean run's top token, at each prompt's last position.
    """
    pairs = pairs_from_text(subject, clean, corrupted)
    table = pd.concat(compare(subject, pairs, lambda batch: readout_table(subject, batch)))
    return table.sort_values(["example", "layer"], kind="stable", ignore_index=True)
