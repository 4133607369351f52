"""Logit differences, Repair Difference and Token Agreement, through the logit lens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from arithlens.errors import InputError
from arithlens.models.subject import Subject
from arithlens.repair.measuring.comparison import Comparison, compare, pairs_from_text
from arithlens.repair.measuring.fitted_lens import FittedLens

# The most logits of one readout held at once. From 32 MB on, glibc would map each tensor anew.
LOGIT_BUDGET = 2**22
REFERENCES = ("layer", "final")


def repair_difference(ld_a: Tensor, ld_b: Tensor, agrees: Tensor) -> Tensor:
    """Return how far the clean token's corrupted logit is from the harder of its two references.

    Positive only on over-correction: the token wins, and by a higher logit than in the clean run.
    """
    return torch.where(agrees, ld_a, torch.minimum(ld_a, -ld_b))


def divergence_from_output(logits: Tensor) -> Tensor:
    """Return KL(last layer || layer), from logits [examples, layers, vocabulary]."""
    log_p = logits.log_softmax(-1)
    cross = (log_p @ log_p[:, -1:].exp().mT)[..., 0]
    return (cross[:, -1:] - cross).clamp(min=0)


@dataclass(frozen=True)
class Reader:
    """Reads `resid` and `output`; with a `lens`, `fitted`; with `controls`, `frozen` and `kl`."""

    subject: Subject
    references: Sequence[str]
    controls: bool = False
    lens: FittedLens | None = None

    @property
    def readouts(self) -> list[str]:
        optional = {"fitted": self.lens, "frozen": self.controls}
        return ["resid", "output", *(name for name, wanted in optional.items() if wanted)]

    def _views(self, states: Tensor, clean: Tensor) -> Iterator[tuple[str, Tensor, Tensor]]:
        """Yield each readout, its normalised states and their logits: [examples, layers, ...]."""
        subject, resid = self.subject, states[:, 1:]
        read = {"output": states.diff(dim=1)}
        if self.lens:
            read["fitted"] = self.lens.forecast(resid)
        for name, state in (read | {"resid": resid}).items():
            normed = subject.norm(state)
            yield name, normed, (projected := subject.project(normed))
        if self.controls:
            # Dividing by the clean run's final scale stretches a normalised state about the norm's
            # bias, and so its logits about the bias's.
            stretch = subject.norm_scale(resid) / subject.norm_scale(clean[:, -1:])
            bias, its_logits = subject.origin
            yield "frozen", bias.lerp(normed, stretch), its_logits.lerp(projected, stretch)

    def _stacked(self, found: dict[str, tuple[Tensor, ...]]) -> list[Tensor]:
        """Stack each kind of tensor over the readouts, as [examples, readouts, layers, ...]."""
        by_kind = zip(*(found[name] for name in self.readouts), strict=True)
        return [torch.stack(tensors, dim=1) for tensors in by_kind]

    def _clean(self, states: Tensor) -> list[Tensor]:
        """Return the normalised states of clean runs, and the top token of each."""
        views = self._views(states, states)
        return self._stacked({name: (normed, logits.argmax(-1)) for name, normed, logits in views})

    def _columns(
        self, corrupted: Tensor, clean: Tensor, before: Tensor, tokens: Tensor
    ) -> dict[str, Tensor]:
        """Return each measure as [examples, references, readouts, layers], as `tokens` are."""
        subject, found = self.subject, dict[str, tuple[Tensor, ...]]()
        for name, normed, projected in self._views(corrupted, clean):
            reference = projected.gather(-1, tokens[:, :, self.readouts.index(name)].mT)
            # Comparing values costs a fraction of an argmax, and a tie goes to the clean token.
            deficit = subject.cap(projected.amax(-1, keepdim=True)) - subject.cap(reference)
            kl = torch.full_like(deficit, torch.nan)
            if self.controls and name in ("resid", "fitted"):
                kl[..., 0] = divergence_from_output(subject.cap(projected))
            found[name] = normed, deficit, kl
        after, *by_reference = self._stacked(found)
        ld_b, kl = (values.movedim(-1, 1) for values in by_reference)
        changes = [
            subject.centred_logit(after, token) - subject.centred_logit(before, token)
            for token in tokens.unbind(1)
        ]
        # Rounding differs between batches, and must not pass for an effect of no corruption.
        unchanged = (corrupted == clean).flatten(1).all(1)
        ld_a = torch.stack(changes, dim=1).masked_fill(unchanged[:, None, None, None], 0)
        if "layer" in self.references:
            ld_b[unchanged, self.references.index("layer")] = 0
        agrees = ld_b == 0
        rd = repair_difference(ld_a, ld_b, agrees)
        columns = {"ld_a": ld_a, "ld_b": ld_b, "rd": rd, "agrees": agrees}
        return columns | {"kl": kl} if self.controls else columns

    def table(self, comparison: Comparison) -> pd.DataFrame:
        """Return the readouts. Those of any later reference have names such as `resid-final`."""
        logits = self.subject.layers * len(self.subject.unembedding)
        size, clean = max(1, LOGIT_BUDGET // logits), comparison.clean
        before, tops = map(torch.cat, zip(*map(self._clean, clean.split(size)), strict=True))
        choices = {"layer": tops, "final": comparison.top[:, None, None].expand_as(tops)}
        tokens = torch.stack([choices[name] for name in self.references], dim=1)
        batches = zip(comparison.run.split(size), comparison.corrupted.split(size), strict=True)
        parts = [self._columns(rows, clean[run], before[run], tokens[run]) for run, rows in batches]
        columns = {
            name: torch.cat([part[name] for part in parts]).flatten(1, 2).cpu().numpy()
            for name in parts[0]
        }
        endings = ["", *(f"-{name}" for name in self.references[1:])]
        names = np.array([name + ending for ending in endings for name in self.readouts])
        example, readout, layer = np.indices(columns["rd"].shape).reshape(3, -1)
        return pd.DataFrame(
            {
                "example": comparison.examples[example],
                "layer": layer,
                "readout": names[readout],
                **{name: column.flatten() for name, column in columns.items()},
            }
        )


def repair_readouts(
    subject: Subject, clean: Sequence[str], corrupted: Sequence[str], reference: str = "layer"
) -> pd.DataFrame:
    """Compare each of the `corrupted` prompts with its `clean` one, through the logit lens.

    Both are lists of strings. Gives a row per example, layer and readout: `resid` reads the
    residual after a block, and `output` the block's own contribution. All columns are about one
    token of the clean run, at each prompt's last position:

    ld_a      its corrupted logit minus its clean one
    ld_b      how far the corrupted run's own top token leads it
    agrees    whether it is that top token
    rd        Repair Difference: ld_a if it agrees, else min(ld_a, -ld_b)

    With `reference` "layer", as in the study, that token is the clean run's top one at the same
    layer and readout, so no corruption gives rd 0 and agreement. With "final" it is the clean run's
    output, which early layers do not show even without corruption.
    """
    if reference not in REFERENCES:
        raise InputError(f"reference is {reference!r}. Use 'layer' or 'final'.")
    pairs = pairs_from_text(subject, clean, corrupted)
    table = pd.concat(compare(subject, pairs, Reader(subject, [reference]).table))
    return table.sort_values(["example", "layer"], kind="stable", ignore_index=True)
