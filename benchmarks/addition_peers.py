"""Extraction and decoding as they are written with `generate`."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import StoppingCriteriaList


@torch.no_grad()
def generated_states(
    model: Any, prompts: Tensor, answers: list[list[int]], batch: int, at_first: bool = False
) -> np.ndarray:
    """Return the final state at each digit up to the first error, where generation stops.

    With `at_first`, all are generated, and each problem's first is given.
    """
    rows = []
    for first in range(0, len(prompts), batch):
        ids, wanted = prompts[first : first + batch], answers[first : first + batch]

        def done(tokens: Tensor, _: object, wanted: list[list[int]] = wanted) -> Tensor:
            written = tokens[:, prompts.shape[1] :].tolist()
            return torch.tensor(
                [w != a[: len(w)] or w == a for w, a in zip(written, wanted, strict=True)]
            )

        result = model.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            do_sample=False,
            max_new_tokens=max(map(len, wanted)),
            stopping_criteria=StoppingCriteriaList([done]),
            output_hidden_states=True,
            return_dict_in_generate=True,
        )
        for row, answer in enumerate(wanted):
            for step, token in enumerate(answer):
                rows.append(result.hidden_states[step][-1][row, -1].clone())
                if at_first or result.sequences[row, ids.shape[1] + step] != token:
                    break
    return torch.stack(rows).float().numpy()


@torch.no_grad()
def bare_pass(
    model: Any, prompts: Tensor, answers: list[list[int]], batch: int, share_prefix: bool
) -> None:
    """Run the same tokens through the blocks, with no logits and nothing kept."""
    shared = int((prompts == prompts[0]).all(0).cumprod(0).sum()) if share_prefix else 0
    for length in sorted(set(map(len, answers))):
        rows = [i for i, answer in enumerate(answers) if len(answer) == length]
        ids = torch.hstack([prompts[rows], torch.tensor([answers[i][:-1] for i in rows])])
        for part in ids.split(batch):
            cache = None
            if shared:
                cache = model.model(part[:1, :shared]).past_key_values
                cache.batch_repeat_interleave(len(part))
            model.model(part[:, shared:], past_key_values=cache, use_cache=bool(shared))


@torch.no_grad()
def greedy_digits(
    model: Any, prompts: Tensor, digits: list[int], longest: int, batch: int
) -> np.ndarray:
    """Return every answer's digits, one answer after another."""
    written = []
    for ids in prompts.split(batch):
        output = model.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            do_sample=False,
            max_new_tokens=longest,
            stopping_criteria=StoppingCriteriaList(
                [lambda tokens, _: ~torch.isin(tokens[:, -1], torch.tensor(digits))]
            ),
        )
        written += [
            digits.index(t) for t in output[:, ids.shape[1] :].flatten().tolist() if t in digits
        ]
    return np.array(written)
