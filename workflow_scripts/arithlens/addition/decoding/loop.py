"""Greedy decoding of sums, where a policy may overrule each digit and its choice is fed back.

Many policies decode at once. The state depends only on the problem and the digits so far, so
policies that have agreed until now share one row of the batch and of the cache.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from torch import Tensor

from arithlens.addition.task.prompting import SumFormat, by_shape
from arithlens.arithmetic.columns import NON_DIGIT
from arithlens.models.cache import Prefix
from arithlens.models.memory import release_freed_memory
from arithlens.models.overruns import overruns
from arithlens.models.subject import Subject

T = TypeVar("T")


@dataclass(frozen=True)
class Step:
    """The state of decoding before digit number `index`, for every distinct answer so far."""

    index: int
    operands: np.ndarray
    written: np.ndarray
    normed: np.ndarray
    digit_logits: np.ndarray
    # The digit that the model itself would write.
    emitted: np.ndarray
    cache: Prefix
    _shared: dict[object, Any] = field(default_factory=dict)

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


# (step, the rows that this policy is on) -> a digit for each of them
Policy = Callable[[Step, np.ndarray], np.ndarray]


def plain(step: Step, rows: np.ndarray) -> np.ndarray:
    return step.emitted[rows]


def decode(
    subject: Subject,
    form: SumFormat,
    problems: Sequence[Sequence[int]],
    policies: Mapping[str, Policy],
) -> Iterator[pd.DataFrame]:
    """Yield batches of rows: policy, problem, index, the `emitted` digit and the `chosen` one.

    A language model's answer ends when its top token is not a digit, or one digit past the
    longest that any such sum has. All of its rows have `runs_on` set if the number goes on from
    there, as 1.5 or 1,000 do. The adder writes a fixed number of digits.
    """
    digits, names = subject.tensor(form.digit_tokens), np.array(list(policies))

    def work(batch: list[int], ids: Tensor) -> pd.DataFrame:
        release_freed_memory()
        operands = np.array([problems[i] for i in batch])
        limit = np.array([len(str(max(problems[i]))) + 2 - form.padded for i in batch])
        cache, tokens = subject.prefix(ids[:, :-1]), ids[:, -1:]
        # Each row of the batch has a problem and its digits; each answer has a policy and a row.
        problem, written = np.arange(len(batch)), np.empty((len(batch), 0), dtype=int)
        policy, row = np.indices((len(names), len(batch))).reshape(2, -1)
        records, runs_on = [], np.zeros((len(names), len(batch)), dtype=bool)
        while len(row):
            result = subject.run(tokens, cache, keep_cache=True)
            assert result.cache is not None
            normed = subject.norm(result.final[:, 0])
            logits = subject.unembed(normed)
            emitted = form.as_digits(logits.argmax(-1))
            state, digit_logits = (x.float().cpu().numpy() for x in (normed, logits[:, digits]))
            index, cache = written.shape[1], result.cache
            step = Step(index, operands[problem], written, state, digit_logits, emitted, cache)

            if index and not form.padded:
                stopped = np.flatnonzero(emitted == NON_DIGIT).tolist()
                ended = {k: "".join(map(str, written[k])) for k in stopped}
                at = np.isin(row, list(overruns(subject, result, ended)))
                runs_on[policy[at], problem[row[at]]] = True

            policy, row = policy[emitted[row] != NON_DIGIT], row[emitted[row] != NON_DIGIT]
            chosen = np.empty_like(row)
            for number in np.unique(policy):
                chosen[policy == number] = policies[names[number]](step, row[policy == number])
            fields = policy, problem[row], np.full(len(row), index), emitted[row], chosen
            records.append(np.column_stack(fields))

            goes_on = index + 1 < limit[problem[row]]
            branches, row = np.unique((10 * row + chosen)[goes_on], return_inverse=True)
            policy, (parent, digit) = policy[goes_on], np.divmod(branches, 10)
            problem, written = problem[parent], np.column_stack([written[parent], digit])
            cache = cache.select(subject.tensor(parent.tolist()))
            tokens = digits[subject.tensor(digit.tolist())][:, None]
        columns = ["policy", "problem", "index", "emitted", "chosen"]
        table = pd.DataFrame(np.vstack(records), columns=columns)
        return table.assign(
            runs_on=runs_on[table.policy, table.problem],
            policy=names[table.policy],
            problem=np.array(batch)[table.problem],
        )

    return by_shape(subject, form, problems, work, same_answer_length=False)
