"""Greedy decoding of sums, where a policy may overrule each digit and its choice is fed back.

Many policies decode at once. The state depends only on the problem and the digits so far, so
policies that have agreed until now share one row of the batch and of the cache. Of a token with
several digits, a policy decides the last, which is where the carry arrives.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from torch import Tensor

from arithlens.addition.decoding.branching import follow
from arithlens.addition.task.prompting import SumFormat, by_shape, last_digits
from arithlens.arithmetic.columns import NON_DIGIT
from arithlens.models.cache import Prefix
from arithlens.models.memory import release_freed_memory
from arithlens.models.overruns import overruns
from arithlens.models.subject import Pass, Subject

T = TypeVar("T")


@dataclass(frozen=True)
class Step:
    """The state of decoding before one token, for every distinct answer so far."""

    operands: np.ndarray
    # As text: the digits so far, and the token that the model would write, if it is a number.
    written: np.ndarray
    token: np.ndarray
    normed: np.ndarray
    # Of the ten tokens that differ from the model's in their last digit alone.
    digit_logits: np.ndarray
    cache: Prefix
    # A policy adds the rows on which it spends a second pass.
    retried: list[int] = field(default_factory=list)
    _shared: dict[object, Any] = field(default_factory=dict)

    @cached_property
    def emitted(self) -> np.ndarray:
        """The digit that is to be decided, as the model itself would write it."""
        return last_digits(self.token)

    @cached_property
    def index(self) -> np.ndarray:
        """That digit's index in the answer."""
        return np.asarray(np.strings.str_len(self.written + self.token) - 1)

    def once(self, read: Callable[[np.ndarray], T]) -> T:
        """Return `read(normed)`, computed once however many policies ask."""
        if read not in self._shared:
            self._shared[read] = read(self.normed)
        return self._shared[read]

    def once_each(
        self,
        name: str,
        rows: np.ndarray,
        digits: np.ndarray,
        run: Callable[[np.ndarray, np.ndarray], Iterable[T]],
    ) -> list[T]:
        """Return `run(rows, digits)`, running only the (row, digit) pairs that are new."""
        known, keys = self._shared.setdefault(name, {}), (10 * rows + digits).tolist()
        if new := [key for key in keys if key not in known]:
            known.update(zip(new, run(*np.divmod(new, 10)), strict=True))
        return [known[key] for key in keys]


@dataclass(frozen=True)
class Branches:
    """The distinct answers so far, a row each, and the policies that are on them."""

    cache: Prefix
    # By row: the last token, which the cache lacks, the problem, and the digits so far.
    tokens: Tensor
    problem: np.ndarray
    written: np.ndarray
    # One entry for each policy's answer to each problem.
    policy: np.ndarray
    row: np.ndarray

    def __len__(self) -> int:
        return len(self.problem)

    def only(self, rows: np.ndarray) -> "Branches":
        """Return some of the rows, which must be in order."""
        at, is_on = self.tokens.new_tensor(rows.tolist()), np.isin(self.row, rows)
        return Branches(
            self.cache.select(at),
            self.tokens[at],
            self.problem[rows],
            self.written[rows],
            self.policy[is_on],
            np.searchsorted(rows, self.row[is_on]),
        )


# (step, the rows that this policy is on) -> a digit for each of them
Policy = Callable[[Step, np.ndarray], np.ndarray]


def plain(step: Step, rows: np.ndarray) -> np.ndarray:
    return step.emitted[rows]


def ending_in(token: str, digit: int) -> str:
    """Return a token with another last digit. A step of one carries on, as from 130 to 129."""
    step = (digit - int(token[-1]) + 1) % 10 - 1
    if abs(step) != 1:
        return token[:-1] + str(digit)
    return str((int(token) + step) % 10 ** len(token)).zfill(len(token))


def step_at(
    subject: Subject,
    form: SumFormat,
    result: Pass,
    operands: np.ndarray,
    written: np.ndarray,
    allowed: Tensor | None = None,
) -> Step:
    """Return the step after a pass. With `allowed`, the model's token is the best of those."""
    assert result.cache is not None
    normed = subject.norm(result.final[:, -1])
    best = subject.unembed(normed, allowed).argmax(-1)
    token = form.numbers(best if allowed is None else allowed[best])
    digits = subject.tensor(form.neighbours(token))
    state, logits = (x.float().cpu().numpy() for x in (normed, subject.unembed(normed, digits)))
    return Step(operands, written, token, state, logits, result.cache)


def choose(policy: Policy, step: Step, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a policy's digits, and whether each cost it a second pass."""
    step.retried.clear()
    return policy(step, rows), np.isin(rows, step.retried)


def by_digit(tokens: pd.DataFrame) -> pd.DataFrame:
    """Turn rows of `emitted` and `chosen` tokens, which begin at `index`, into rows of digits."""
    widths = tokens.chosen.str.len().to_numpy(int)
    rows = tokens.iloc[np.repeat(np.arange(len(tokens)), widths)].reset_index(drop=True)
    within = np.arange(len(rows)) - np.repeat(widths.cumsum() - widths, widths)
    digits = {name: np.array(list("".join(tokens[name])), int) for name in ("emitted", "chosen")}
    return rows.assign(index=rows["index"] + within, **digits)


def decode(
    subject: Subject,
    form: SumFormat,
    problems: Sequence[Sequence[int]],
    policies: Mapping[str, Policy],
) -> Iterator[pd.DataFrame]:
    """Yield batches of rows: policy, problem, index, the `emitted` digit and the `chosen` one.

    A language model's answer ends when its top token is no number, or once it is longer than any
    such sum. All of its rows have `runs_on` set if the number goes on from there, as 1.5 or 1,000
    do. The adder writes a fixed number of digits. `retried` marks a policy's second passes.
    """
    token_of, names = form.fixed_groups.tokens, np.array(list(policies))

    def work(batch: list[int], ids: Tensor) -> pd.DataFrame:
        release_freed_memory()
        operands = np.array([problems[i] for i in batch])
        limit = np.array([len(str(max(problems[i]))) + 2 - form.padded for i in batch])
        records, runs_on = [], np.zeros((len(names), len(batch)), dtype=bool)

        def advance(now: Branches) -> list[Branches]:
            """Decide one token in every row, and return the branches that go on from there."""
            problem, written, policy, row = now.problem, now.written, now.policy, now.row
            result = subject.run(now.tokens, now.cache, keep_cache=True)
            step = step_at(subject, form, result, operands[problem], written)
            has_ended = step.emitted == NON_DIGIT
            if written[0] and not form.padded:
                ended = {k: str(written[k]) for k in np.flatnonzero(has_ended).tolist()}
                at = np.isin(row, list(overruns(subject, result, ended)))
                runs_on[policy[at], problem[row[at]]] = True

            policy, row = policy[~has_ended[row]], row[~has_ended[row]]
            chosen, retried = np.empty_like(row), np.zeros(len(row), bool)
            for number in np.unique(policy):
                at = policy == number
                chosen[at], retried[at] = choose(policies[names[number]], step, row[at])
            branches, branch = np.unique(10 * row + chosen, return_inverse=True)
            parent, digit = np.divmod(branches, 10)
            texts = np.array(list(map(ending_in, step.token[parent], digit.tolist())), str)
            answers = {"policy": policy, "problem": problem[row], "retried": retried}
            answers |= {"emitted": step.token[row], "chosen": texts[branch]}
            records.append(pd.DataFrame(answers).assign(index=np.strings.str_len(written[row])))

            cache = step.cache.select(subject.tensor(parent.tolist()))
            tokens = subject.tensor([token_of[text] for text in texts])[:, None]
            following = Branches(
                cache, tokens, problem[parent], written[parent] + texts, policy, branch
            )
            return [following.only(np.flatnonzero((step.index + 1 < limit[problem])[parent]))]

        problem, unwritten = np.arange(len(batch)), np.full(len(batch), "")
        policy, row = np.indices((len(names), len(batch))).reshape(2, -1)
        follow(
            [Branches(subject.prefix(ids[:, :-1]), ids[:, -1:], problem, unwritten, policy, row)],
            advance,
            subject.batch_tokens,
        )
        table = by_digit(pd.concat(records))
        return table.assign(
            runs_on=runs_on[table.policy, table.problem],
            policy=names[table.policy],
            problem=np.array(batch)[table.problem],
        )

    return by_shape(subject, form, problems, work, same_answer_length=False)
