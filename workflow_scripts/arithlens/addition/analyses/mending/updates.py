"""Low-rank updates to a few of a model's weights, tuned on stored passes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from tqdm import tqdm

from arithlens.addition.carry.passes import Passes, batches_of
from arithlens.models.subject import Subject
from arithlens.settings.carry import Tuner
from arithlens.stats.seeds import stream


@dataclass(frozen=True)
class Update:
    """Adds `up @ down` to some `rows` and `columns` of a linear layer's weight."""

    linear: nn.Linear
    rows: Tensor
    columns: Tensor
    up: Tensor
    down: Tensor

    def add_to_output(self, _: nn.Module, given: tuple[Tensor, ...], output: Tensor) -> Tensor:
        change = given[0][..., self.columns].to(self.down) @ self.down.T @ self.up.T
        return output.index_add(-1, self.rows, change.to(output))

    def merge(self) -> None:
        weight, at = self.linear.weight.data, (self.rows[:, None], self.columns)
        weight[at] = (weight[at] + self.up.detach() @ self.down.detach()).to(weight)


def attention_updates(
    subject: Subject, layer: int, heads: Sequence[int], rank: int, seed: int
) -> list[Update]:
    """Return updates, 0 at first, to where some heads look and to what they write.

    Keys and values are left alone, since other heads may share them.
    """
    queries, output = subject.attention_projections(layer)
    own = subject.tensor(heads)[:, None] * subject.head_width
    own = (own + subject.tensor(range(subject.head_width))).flatten()
    every, rng, updates = subject.tensor(range(subject.width)), stream("updates", seed), []
    for linear, rows, columns in ((queries, own, every), (output, every, own)):
        down = rng.normal(size=(rank, len(columns))) / len(columns) ** 0.5
        up, down = map(subject.unembedding.new_tensor, (np.zeros((len(rows), rank)), down))
        updates.append(Update(linear, rows, columns, up.requires_grad_(), down.requires_grad_()))
    return updates


def weights_of(updates: Sequence[Update]) -> list[Tensor]:
    return [weight for update in updates for weight in (update.up, update.down)]


@contextmanager
def applied(updates: Sequence[Update]) -> Iterator[None]:
    handles = [update.linear.register_forward_hook(update.add_to_output) for update in updates]
    try:
        yield
    finally:
        for handle in handles:
            handle.remove()


def _sums(rows: pd.DataFrame, size: int) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Yield batches of like sums: the row of each one's first digit, and all of their rows."""
    firsts, by_problem = rows.drop_duplicates("problem"), rows.set_index("problem", drop=False)
    for batch in batches_of(list(zip(firsts.token, firsts.place, strict=True)), size):
        yield firsts.iloc[batch], by_problem.loc[firsts.problem.iloc[batch]]


def tune(
    passes: Passes, rows: pd.DataFrame, updates: Sequence[Update], settings: Tuner, seed: int
) -> None:
    """Tune the updates on the answers' digits.

    The prompts' tokens keep their stored keys and values, which makes a step ten times cheaper.
    What the updates do to those tokens shows in `wrong_digits`.
    """
    batches, rng = list(_sums(rows, settings.batch)), stream("mending", seed)
    order = np.concatenate([rng.permutation(len(batches)) for _ in range(settings.epochs)])
    optimiser = torch.optim.Adam(weights_of(updates))
    for step, number in enumerate(tqdm(order.tolist(), "tuning", unit="step")):
        firsts, digits = batches[number]
        optimiser.param_groups[0]["lr"] = settings.learning_rate * (1 - step / len(order))
        optimiser.zero_grad()
        inputs = passes.inputs(firsts, int(firsts.token.iloc[0]), len(digits) // len(firsts))
        with torch.enable_grad(), applied(updates):
            logits = passes.digit_logits(passes.final(inputs)).flatten(0, 1)
            truth = passes.subject.tensor(digits.digit.tolist())
            nn.functional.cross_entropy(logits, truth).backward()
        optimiser.step()


def wrong_digits(passes: Passes, rows: pd.DataFrame, updates: Sequence[Update]) -> np.ndarray:
    """Return whether each row's top token is wrong, with the updates acting on every token."""
    subject, shared, wrong = passes.subject, passes.shared, []
    size = max(1, subject.batch_tokens // int(rows.token.max()))
    with torch.no_grad(), applied(updates):
        cache = subject.prefix(passes.shared_ids)
        for firsts, digits in _sums(rows.assign(order=range(len(rows))), size):
            tokens = int(digits.token.max()) + 1 - shared
            inputs = replace(passes.inputs(firsts, shared, tokens, past=False), cache=cache)
            final = passes.final(inputs)[:, -(len(digits) // len(firsts)) :].flatten(0, 1)
            emitted = passes.form.as_digits(subject.logits(final).argmax(-1))
            wrong.append(pd.Series(emitted != digits.digit.to_numpy(), digits.order))
    return pd.concat(wrong).sort_index().to_numpy()
