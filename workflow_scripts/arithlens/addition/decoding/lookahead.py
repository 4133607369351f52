"""The best corrector found here: a digit's carry is read one token after the digit.

A model sees the next column only dimly while it writes a digit, and clearly once it is about to
write that column. So a draft of the digit is fed in, and the carry is read from that state.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from arithlens.addition.decoding.loop import Policy, Step
from arithlens.addition.probing.probe import Probe
from arithlens.addition.task.prompting import SumFormat
from arithlens.models.subject import Subject

# A class is `raw sum * CARRIES + carry`. Nine operands carry from -9 to 8.
CARRIES = 20
NEXT_COLUMN = (
    "The next token's state is then not that of the next column, so it cannot be read ahead."
)


def column_classes(rows: pd.DataFrame) -> pd.Series:
    """Return one label for a column's whole raw sum and the carry that it receives."""
    return rows.raw_sum * CARRIES + rows.carry


@dataclass(frozen=True)
class ColumnProbe:
    """A probe for `column_classes`, and what follows from them. Each belief is [rows, 10]."""

    probe: Probe

    def _belief(
        self, states: np.ndarray, quantity: Callable[[np.ndarray, np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """Sum the chances of the classes that agree, modulo 10, in `quantity(raw_sum, carry)`."""
        raw_sum, carry = np.divmod(self.probe.classes + CARRIES // 2, CARRIES)
        values = quantity(raw_sum, carry - CARRIES // 2) % 10
        return np.asarray(softmax(self.probe.scores(states), axis=1) @ np.eye(10)[values])

    def digit(self, states: np.ndarray) -> np.ndarray:
        return self._belief(states, lambda raw_sum, carry: raw_sum + carry)

    def raw_sum(self, states: np.ndarray) -> np.ndarray:
        return self._belief(states, lambda raw_sum, carry: raw_sum)

    def carry_out(self, states: np.ndarray) -> np.ndarray:
        """Return the belief about the carry that the column passes to its left, modulo 10."""
        return self._belief(states, lambda raw_sum, carry: (raw_sum + carry) // 10)


def likeliest_digit(raw_sum: np.ndarray, carry: np.ndarray) -> np.ndarray:
    """Return the likeliest digit, given [rows, 10] beliefs about raw sum and carry modulo 10."""
    belief = sum(carry[:, [c]] * np.roll(raw_sum, c, axis=1) for c in range(10))
    return np.asarray(np.argmax(belief, axis=1))


def column_policy(subject: Subject, form: SumFormat, column: ColumnProbe, ahead: bool) -> Policy:
    """Return a policy that writes the probe's digit, with `ahead` revised by the next state."""
    digits = subject.tensor(form.digit_tokens(NEXT_COLUMN) if ahead else [])

    def following(step: Step, rows: np.ndarray, draft: np.ndarray) -> Iterator[tuple[Any, Any]]:
        """Return the state after each draft, and whether the answer goes on from there."""
        cache = step.cache.select(subject.tensor(rows.tolist()))
        final = subject.run(digits[subject.tensor(draft.tolist())][:, None], cache).final[:, 0]
        after = subject.norm(final)
        if form.padded:
            goes_on = step.index[rows] < np.char.str_len(step.operands[rows].max(1).astype(str))
        else:
            goes_on = form.numbers(subject.unembed(after).argmax(-1)) != ""
        return zip(after.float().cpu().numpy(), goes_on, strict=True)

    def policy(step: Step, rows: np.ndarray) -> np.ndarray:
        draft = step.once(column.digit)[rows].argmax(1)
        if not ahead:
            return np.asarray(draft)
        found = step.once_each("ahead", rows, draft, partial(following, step))
        after, goes_on = map(np.array, zip(*found, strict=True))
        carry = column.carry_out(after)
        return np.where(goes_on, likeliest_digit(step.once(column.raw_sum)[rows], carry), draft)

    return policy
