"""The two networks trained here: an attention-only sequence model and an adder.

Both are called as Hugging Face causal models are, so that `Subject` treats all models alike.
"""

from collections.abc import Sequence
from typing import Any, Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional

# The adder's vocabulary is the ten digits, then these.
PLUS, EQUALS = 10, 11
# Differences in place value beyond this share one bias.
REACH = 11
# Adam moves each weight by about the learning rate, which is too slow for an attention logit.
BIAS_SCALE = 8.0


class KeyValueCache(Protocol):
    def update(self, keys: Tensor, values: Tensor, layer_idx: int, /) -> tuple[Tensor, Tensor]: ...

    def get_seq_length(self) -> int: ...


class Attention(nn.Module):
    def __init__(self, width: int, heads: int, index: int) -> None:
        super().__init__()
        self.heads, self.index = heads, index
        self.qkv = nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)

    def forward(self, x: Tensor, mask: Tensor, cache: KeyValueCache | None) -> Tensor:
        """x: [batch, tokens, width]; mask: added to the [batch, heads, tokens, context] scores."""
        q, k, v = self.qkv(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        if cache is not None:
            k, v = cache.update(k, v, self.index)
        mixed = functional.scaled_dot_product_attention(q, k, v, attn_mask=mask)
        return self.out(mixed.transpose(1, 2).flatten(2))

    def weights(self, x: Tensor, mask: Tensor) -> Tensor:
        """Return the attention weights [batch, heads, tokens, tokens], which `forward` skips."""
        q, k, _ = self.qkv(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        return (q @ k.mT / q.shape[-1] ** 0.5 + mask).softmax(-1)


def causal_mask(x: Tensor, past: int) -> Tensor:
    """Return the mask [tokens, past + tokens]: 0 where a token may attend, else minus infinity."""
    tokens = x.shape[1]
    return x.new_full((tokens, past + tokens), -torch.inf).triu(past + 1)


class AttentionBlock(nn.Module):
    def __init__(self, width: int, heads: int, index: int) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(width)
        self.attention = Attention(width, heads, index)

    def forward(self, x: Tensor, mask: Tensor, cache: KeyValueCache | None) -> Tensor:
        return x + self.attention(self.attention_norm(x), mask, cache)


class Network(nn.Module):
    lm_head: nn.Linear

    def get_output_embeddings(self) -> nn.Linear:
        return self.lm_head


class SequenceModel(Network):
    """Attention-only transformer with learned positions and untied embeddings."""

    def __init__(self, vocabulary: int, context: int, layers: int, width: int, heads: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(vocabulary, width)
        self.position = nn.Embedding(context, width)
        self.blocks = nn.ModuleList(AttentionBlock(width, heads, i) for i in range(layers))
        self.norm = nn.LayerNorm(width)
        self.lm_head = nn.Linear(width, vocabulary, bias=False)
        nn.init.normal_(self.embed.weight, std=0.1)
        nn.init.normal_(self.position.weight, std=0.1)

    def forward(self, input_ids: Tensor, **context: Any) -> Tensor:
        return self.lm_head(self.normed_states(input_ids, **context))

    def normed_states(
        self,
        input_ids: Tensor,
        past_key_values: KeyValueCache | None = None,
        attention_mask: Tensor | None = None,
        position_ids: Tensor | None = None,
    ) -> Tensor:
        past = 0 if past_key_values is None else past_key_values.get_seq_length()
        if position_ids is None:
            position_ids = past + torch.arange(input_ids.shape[1], device=input_ids.device)
        x = self.embed(input_ids) + self.position(position_ids)
        mask = causal_mask(x, past) if attention_mask is None else attention_mask
        for block in self.blocks:
            x = block(x, mask, past_key_values)
        return self.norm(x)


def place_buckets(ids: Tensor, queries: int) -> Tensor:
    """Return the bias bucket of the last `queries` tokens for each key: [batch, queries, tokens].

    Bucket 0 is for queries inside the operands, which predict nothing; 1 and 2 are the keys `+`
    and `=`. The rest number a digit's place minus the place being predicted: first for operand
    digits, then for answer digits. Operands share one width and the answer is one digit longer.
    """
    signs = ids.clamp(min=PLUS - 1)
    if (signs == signs[:1]).all():
        signs = signs[:1]
    index = torch.arange(ids.shape[1], device=ids.device)
    is_sign = signs >= PLUS
    width = is_sign.int().argmax(1, keepdim=True)
    since_sign = index - (index * is_sign).cummax(1).values + (index < width).int()
    answering = (signs == EQUALS).cumsum(1) > 0
    place = width - since_sign + answering.int()
    predicted = (width - since_sign)[:, -queries:, None]
    offset = (place[:, None] - predicted).clamp(-REACH, REACH) + REACH
    digit_bucket = 3 + offset + answering[:, None] * (2 * REACH + 1)
    bucket = torch.where(is_sign[:, None], (signs - PLUS + 1)[:, None], digit_bucket)
    return bucket * answering[:, -queries:, None]


class AdderBlock(nn.Module):
    def __init__(self, width: int, heads: int, index: int, hidden: Sequence[int] = ()) -> None:
        super().__init__()
        self.hidden_buckets = [3 + offset + REACH for offset in hidden]
        self.place_bias = nn.Parameter(torch.zeros(3 + 2 * (2 * REACH + 1), heads))
        self.attention_norm = nn.RMSNorm(width, eps=1e-6)
        self.attention = Attention(width, heads, index)
        self.mlp_norm = nn.RMSNorm(width, eps=1e-6)
        self.mlp = nn.Sequential(
            nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(
        self, x: Tensor, mask: Tensor, buckets: Tensor, cache: KeyValueCache | None
    ) -> Tensor:
        table: Tensor = self.place_bias
        if self.hidden_buckets:
            table = table.index_fill(0, buckets.new_tensor(self.hidden_buckets), -torch.inf)
        bias = BIAS_SCALE * functional.embedding(buckets, table).permute(0, 3, 1, 2)
        x = x + self.attention(self.attention_norm(x), mask + bias, cache)
        return x + self.mlp(self.mlp_norm(x))


class Adder(Network):
    """Transformer whose only sense of position is an attention bias over place values.

    A token inside the operands attends to itself alone: with no position, it could only gather
    noise from the others. `=` and the answer's digits attend to everything before them.

    `hidden` lists, for each layer, the operand columns that it may not attend to, as their place
    minus the place being predicted: -1 is the next column on the right, and `REACH` the furthest.
    """

    def __init__(
        self,
        vocabulary: int,
        layers: int,
        width: int,
        heads: int,
        hidden: Sequence[Sequence[int]] = (),
    ) -> None:
        super().__init__()
        self.embed = nn.Embedding(vocabulary, width)
        self.blocks = nn.ModuleList(
            AdderBlock(width, heads, i, hidden[i] if hidden else ()) for i in range(layers)
        )
        self.norm = nn.RMSNorm(width, eps=1e-6)
        self.lm_head = nn.Linear(width, vocabulary, bias=False)

    def forward(self, input_ids: Tensor, past_key_values: KeyValueCache | None = None) -> Tensor:
        context = input_ids
        if past_key_values is not None:
            # Places depend on the whole prompt, so the cache keeps its tokens as one more layer.
            tokens = input_ids[:, None, :, None]
            context = past_key_values.update(tokens, tokens, len(self.blocks))[0][:, 0, :, 0]
        x = self.embed(input_ids)
        past = context.shape[1] - input_ids.shape[1]
        buckets = place_buckets(context, input_ids.shape[1])
        earlier = torch.ones_like(buckets, dtype=torch.bool).tril(past - 1)
        mask = torch.where(earlier & (buckets == 0), -torch.inf, causal_mask(x, past))
        return self._logits(x, mask[:, None], buckets, past_key_values)

    def answer_logits(self, ids: Tensor, present: Tensor) -> Tensor:
        """Return the logits of `forward` from `=` on, for training, at a quarter of the cost.

        An operand token's keys and values depend on its id alone, so each id is run once. Rows
        share one layout, and `present` [batch, tokens] hides the operands that a row lacks.
        """
        past = int((ids[0] == EQUALS).int().argmax())
        table = _Lookup(ids[:, :past])
        alone = self.embed.weight[:, None]
        self._logits(alone, causal_mask(alone, 0), ids.new_zeros(1, 1, 1), table)
        x = self.embed(ids[:, past:])
        mask = torch.where(present[:, None, None], causal_mask(x, past), -torch.inf)
        return self._logits(x, mask, place_buckets(ids, x.shape[1]), table)

    def _logits(
        self, x: Tensor, mask: Tensor, buckets: Tensor, cache: KeyValueCache | None
    ) -> Tensor:
        for block in self.blocks:
            x = block(x, mask, buckets, cache)
        return self.lm_head(self.norm(x))


class _Lookup:
    """A cache that takes each layer's first update as a table by id, then serves `ids` from it."""

    def __init__(self, ids: Tensor) -> None:
        self.ids = ids
        self.tables: dict[int, tuple[Tensor, Tensor]] = {}

    def update(self, keys: Tensor, values: Tensor, layer_idx: int, /) -> tuple[Tensor, Tensor]:
        if layer_idx not in self.tables:
            return self.tables.setdefault(layer_idx, (keys, values))
        key_table, value_table = self.tables[layer_idx]
        return self._join(key_table, keys), self._join(value_table, values)

    def _join(self, table: Tensor, new: Tensor) -> Tensor:
        one_hot = functional.one_hot(self.ids, len(table)).to(table.dtype)
        return torch.cat([torch.einsum("btv,vhd->bhtd", one_hot, table[:, :, 0]), new], 2)

    def get_seq_length(self) -> int:
        return self.ids.shape[1]
