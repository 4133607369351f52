"""Adders whose carry is known, because it was written in by hand."""

import numpy as np
import torch
import transformers as hf
from torch import nn

from arithlens.addition.carry.passes import store_passes
from arithlens.addition.task.adder_training import SYMBOLS, adder_tokenizer
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic.columns import carry, carry_potential, raw_sum
from arithlens.arithmetic.problems import natural_problems
from arithlens.models.loading.architectures import ARCHITECTURES
from arithlens.models.loading.modules import Loaded
from arithlens.models.subject import Subject
from arithlens.models.text import Text
from arithlens.models.training.networks import EQUALS, Adder
from arithlens.settings.prompt import PAPER_PROMPT

WIDTH, HEADS = 48, 4
# The residual has the raw sum as a point on a circle, the carried value, and the turned point.
RAW, VALUE, TURNED = slice(0, 2), 2, slice(3, 5)
CARRYING_HEAD, ROUNDING_NEURONS = 2, slice(7, 9)


def potential(operands, place):
    return carry_potential(operands, place) + 1e-3


def chain(operands, place):
    return carry(operands, place) + 0.5


def lopsided(operands, place):
    """A potential in which the next column's first digit counts for 1.4, and its second for 0.6."""
    digits = operands // 10 ** np.maximum(place - 1, 0)[..., None] % 10
    return potential(operands, place) + 0.04 * (digits[..., 0] - digits[..., 1]) * (place > 0)


def circle(digits):
    return torch.stack([(digits * torch.pi / 5).cos(), (digits * torch.pi / 5).sin()], -1)


class Rounding(nn.Module):
    """Turns the raw sum's point by the value less a half, so the nearest digit has its floor."""

    def forward(self, x):
        turned = torch.view_as_complex(x[..., RAW].contiguous())
        turned = turned * torch.view_as_complex(circle(x[..., VALUE] - 0.5))
        idle = ROUNDING_NEURONS.start, 4 * WIDTH - ROUNDING_NEURONS.stop
        return nn.functional.pad(torch.view_as_real(turned), idle)


class HandBuilt(Adder):
    """One head of layer 0 writes `value(operands, place)`, and layer 1's MLP rounds with it."""

    def __init__(self, value):
        super().__init__(len(SYMBOLS), 2, WIDTH, HEADS)
        self.value = value
        self.requires_grad_(False)
        for block in self.blocks:
            for layer in (block.attention.out, block.mlp[2]):
                layer.weight.zero_(), layer.bias.zero_()
        writer, unit = self.blocks[0].attention.out, CARRYING_HEAD * WIDTH // HEADS
        writer.weight[VALUE, unit] = 1
        self.blocks[0].attention.register_forward_pre_hook(self._take_value)
        writer.register_forward_pre_hook(self._put_value)
        self.blocks[1].mlp_norm = nn.Identity()
        self.blocks[1].mlp[0], self.blocks[1].mlp[1] = Rounding(), nn.Identity()
        self.blocks[1].mlp[2].weight[TURNED, ROUNDING_NEURONS] = 50 * torch.eye(2)
        self.lm_head.weight.zero_()[:10, TURNED] = 5 * circle(torch.arange(10))

    def _columns(self, context):
        """Return the operands [sums, 1, 2], and the place that each token from `=` on predicts."""
        end = int((context[0] == EQUALS).int().argmax())
        texts = ("".join(SYMBOLS[token] for token in row[:end]) for row in context.tolist())
        operands = np.array([list(map(int, text.split("+"))) for text in texts])[:, None]
        return operands, end // 2 - np.arange(context.shape[1] - end)

    def _context(self, ids, cache):
        tokens = ids[:, None, :, None]
        return ids if cache is None else cache.update(tokens, tokens, 2)[0][:, 0, :, 0]

    def _take_value(self, _, given):
        x, _, cache = given
        context = self._context(self.ids.expand(len(x), -1), cache)
        self.written = torch.zeros(context.shape)
        if EQUALS in context[0]:
            values = torch.tensor(self.value(*self._columns(context)))
            self.written[:, -values.shape[-1] :] = values

    def _put_value(self, _, given):
        heads = 0.01 * given[0]
        heads[..., CARRYING_HEAD * WIDTH // HEADS] = self.written[:, -heads.shape[1] :]
        return heads

    def forward(self, input_ids, past_key_values=None):
        self.ids, context = input_ids, self._context(input_ids, past_key_values)
        self.state = torch.zeros(*context.shape, WIDTH)
        if EQUALS in context[0]:
            sums = torch.tensor(raw_sum(*self._columns(context)))
            self.state[:, -sums.shape[1] :, RAW] = circle(sums)
        return super().forward(input_ids, past_key_values)

    def _logits(self, x, *rest):
        return super()._logits(self.state[:, -x.shape[1] :], *rest)


def hand_built(value):
    """Return the adder with that value as a subject, and how it reads a sum."""
    torch.manual_seed(0)
    text = Text(hf.PreTrainedTokenizerFast(tokenizer_object=adder_tokenizer()), "hand-built")
    loaded = Loaded(HandBuilt(value).eval(), "arithlens_adder", HEADS, None)
    subject = Subject(loaded, text, ARCHITECTURES["arithlens_adder"], 4096)
    return subject, SumFormat.of(subject, PAPER_PROMPT)


def stored(subject, form, folder, count=300, layer=0, digits=5):
    """Store passes of random sums, of which two in three are for training."""
    passes = store_passes(subject, form, natural_problems(2, digits, count, 0), layer, folder)
    passes.rows = passes.rows.assign(is_training=passes.rows.problem % 3 > 0)
    return passes
