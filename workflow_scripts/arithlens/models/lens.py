"""The logit lens: a model's final norm and unembedding, applied to any state."""

import copy
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from arithlens.models.matmul import linear, takes_onednn

# MKL multiplies by this many rows of the unembedding at a time much faster than by all at once.
VOCABULARY_BLOCK = 256


class Lens:
    """Maps states to logits, in float32 or better whatever the model's precision."""

    def __init__(self, norm: nn.Module, head: Any, soft_cap: float | None, scale: float) -> None:
        self.device = head.weight.device
        self.dtype = torch.promote_types(head.weight.dtype, torch.float32)
        self.norm = copy.deepcopy(norm).to(self.dtype)
        self.unembedding, self._bias = head.weight.to(self.dtype), None
        if scale != 1:
            self.unembedding = scale * self.unembedding
        if getattr(head, "bias", None) is not None:
            self._bias = scale * head.bias.to(self.dtype)
        self._mean_row, self._soft_cap = self.unembedding.mean(0), soft_cap

    def project(self, normed: Tensor) -> Tensor:
        """Return the logits of normalised states [..., width], before any soft cap."""
        if self.device.type != "cpu" or takes_onednn(normed):
            return linear(normed, self.unembedding, self._bias)
        blocks = self.unembedding.split(VOCABULARY_BLOCK)
        return self._biased(torch.cat([normed @ block.T for block in blocks], dim=-1))

    def _biased(self, logits: Tensor, tokens: Tensor | slice = slice(None)) -> Tensor:
        return logits if self._bias is None else logits + self._bias[tokens]

    def cap(self, logits: Tensor) -> Tensor:
        """Apply the model's soft cap, if it has one. It keeps the logits' order."""
        return self._soft_cap * torch.tanh(logits / self._soft_cap) if self._soft_cap else logits

    def unembed(self, normed: Tensor, tokens: Tensor | None = None) -> Tensor:
        """Return the logits of normalised states [rows, ..., width]: all, or those of `tokens`.

        Those are [count], or [rows, count] if each row has its own.
        """
        if tokens is None:
            return self.cap(self.project(normed))
        if tokens.ndim == 1:
            return self.cap(self._biased(normed @ self.unembedding[tokens].T, tokens))
        logits = torch.einsum("r...w,rkw->...rk", normed, self.unembedding[tokens])
        return self.cap(self._biased(logits, tokens)).movedim(-2, 0)

    def logits(self, states: Tensor, tokens: Tensor | None = None) -> Tensor:
        return self.unembed(self.norm(states), tokens)

    def logit_difference(self, states: Tensor, tokens: Tensor) -> Tensor:
        """Return each state's logit of its second token minus its first; `tokens` is [rows, 2]."""
        logits = (self.norm(states)[:, None] * self.unembedding[tokens]).sum(-1)
        return self.cap(self._biased(logits, tokens)).diff()[:, 0]

    def centred_logit(self, normed: Tensor, token: Tensor) -> Tensor:
        """Return each state's mean-centred logit. `token` broadcasts against `normed[..., 0]`."""
        if self._soft_cap is None:
            logit = (normed * (self.unembedding[token] - self._mean_row)).sum(-1)
            return logit if self._bias is None else logit + self._bias[token] - self._bias.mean()
        logits = self.unembed(normed)
        index = token.expand(logits.shape[:-1])[..., None]
        return logits.gather(-1, index)[..., 0] - logits.mean(-1)

    @cached_property
    def origin(self) -> tuple[Tensor, Tensor]:
        """Return the final norm of a zero state, which is the norm's bias, and its logits."""
        bias = self.norm(torch.zeros_like(self._mean_row))
        return bias, self.project(bias)

    @cached_property
    def _centres(self) -> bool:
        """Test whether the norm subtracts the mean. Its class varies too much to tell by."""
        state = torch.linspace(-1, 1, len(self._mean_row), dtype=self.dtype, device=self.device)
        return torch.allclose(self.norm(state + 1), self.norm(state), atol=1e-3)

    def norm_scale(self, states: Tensor) -> Tensor:
        """Return what the final norm divides each state by: [..., 1]."""
        if self._centres:
            states = states - states.mean(-1, keepdim=True)
        names = ("variance_epsilon", "eps", "epsilon")
        eps = next(filter(None, (getattr(self.norm, name, None) for name in names)), 1e-5)
        return (states.square().mean(-1, keepdim=True) + eps).sqrt()
