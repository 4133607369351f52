"""A key/value cache that a forward pass cannot change."""

import torch
from torch import Tensor
from transformers.cache_utils import Cache

KeysAndValues = dict[int, tuple[Tensor, Tensor]]


class Prefix(Cache):
    """The keys and values of `length` tokens, each [batch, heads, length, head width].

    An ordinary cache grows with every pass, and cropping it back goes wrong once blocks have been
    skipped. This one hands back prefix plus new tokens and stays as it was, so any number of
    continuations can share it. It keeps every token: sliding windows are left to the mask.
    """

    def __init__(
        self, past: KeysAndValues | None = None, length: int = 0, rows: Tensor | None = None
    ) -> None:
        super().__init__(layers=[])
        self.past, self.length, self.rows = past or {}, length, rows
        # Set to a dict to collect what a pass produces.
        self.extended: KeysAndValues | None = None

    @property
    def token_bytes(self) -> int:
        """The size of one token's keys and values in one row, over all layers."""
        return sum(part[0, :, :1].nbytes for pair in self.past.values() for part in pair)

    def select(self, rows: Tensor) -> "Prefix":
        """Return a view for a batch whose i-th row continues this cache's row `rows[i]`."""
        return Prefix(self.past, self.length, rows if self.rows is None else self.rows[rows])

    def before(self, position: int) -> "Prefix":
        """Return a view of the first `position` tokens."""
        past = {i: (k[:, :, :position], v[:, :, :position]) for i, (k, v) in self.past.items()}
        return Prefix(past, position, self.rows)

    def packed_inputs(self, tokens: Tensor, dtype: torch.dtype) -> dict[str, Tensor]:
        """Return the mask and positions that treat each of `tokens` as the next one.

        `tokens` is [batch, count, ...]. Each attends to the cache and itself, and to no other.
        """
        count = tokens.shape[1]
        mask = tokens.new_zeros(count, self.length + count, dtype=dtype)
        mask[:, self.length :].fill_(-torch.inf).fill_diagonal_(0)
        positions = tokens.new_full((1, count), self.length, dtype=torch.long)
        return {"attention_mask": mask[None, None], "position_ids": positions}

    def update(
        self, key_states: Tensor, value_states: Tensor, layer_idx: int, *_: object, **__: object
    ) -> tuple[Tensor, Tensor]:
        if self.length:
            keys, values = self.past[layer_idx]
            key_states = self._join(keys, key_states)
            value_states = self._join(values, value_states)
        if self.extended is not None:
            # A slice of a fused projection would keep the queries alive too.
            self.extended[layer_idx] = (key_states.contiguous(), value_states.contiguous())
        return key_states, value_states

    def _join(self, past: Tensor, new: Tensor) -> Tensor:
        past = past.to(new.dtype)
        if len(past) == 1 or self.rows is None:
            return torch.cat([past.expand(len(new), -1, -1, -1), new], dim=2)
        # Gathering from a padded copy of the few prefixes writes the many rows once, not twice.
        joined = torch.nn.functional.pad(past, (0, 0, 0, new.shape[2])).index_select(0, self.rows)
        joined[:, :, self.length :] = new
        return joined

    def get_seq_length(self, layer_idx: int = 0) -> int:
        return self.length

    def get_mask_sizes(self, query_length: int, layer_idx: int) -> tuple[int, int]:
        return self.length + query_length, 0
