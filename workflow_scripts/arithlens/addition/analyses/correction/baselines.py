"""Correctors that use no geometry, to show what the geometry adds."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from arithlens.addition.decoding.lookahead import ColumnProbe
from arithlens.addition.decoding.loop import Policy, Step
from arithlens.addition.decoding.policies import Stream, true_place
from arithlens.addition.task.prompting import SumFormat

# The operands-only probe sees the column being written and this many to its right.
COLUMNS_SEEN = 3


def fit_bias(digit_logits: np.ndarray, digits: np.ndarray) -> np.ndarray:
    """Return the ten numbers which, added to the logits, make the true digits likeliest."""
    counts = np.bincount(digits, minlength=10)

    def loss(bias: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(digit_logits + bias, axis=1)
        # A unit normal prior keeps the bias of a digit that never occurs finite.
        value = bias @ bias / 2 - logs[np.arange(len(digits)), digits].sum()
        return value, bias + np.exp(logs).sum(0) - counts

    return np.asarray(minimize(loss, np.zeros(10), jac=True, method="L-BFGS-B").x)


def bias_policy(bias: np.ndarray) -> Policy:
    return lambda step, rows: (step.digit_logits[rows] + bias).argmax(1)


def margin_policy(digit: Stream, margin: float) -> Policy:
    """Return a policy that takes the probe's digit where the model's margin is under `margin`."""

    def policy(step: Step, rows: np.ndarray) -> np.ndarray:
        second, best = np.sort(step.digit_logits[rows])[:, -2:].T
        return np.where(best - second < margin, digit(step)[rows], step.emitted[rows])

    return policy


def operand_digits(operands: np.ndarray, place: np.ndarray) -> np.ndarray:
    """Return the operands' digits at and right of each row's place, one-hot and side by side."""
    places = (place[:, None] - np.arange(1 + COLUMNS_SEEN))[..., None]
    digits = np.where(places < 0, 0, abs(operands)[:, None] // 10 ** places.clip(0) % 10)
    return np.asarray(np.eye(10, dtype=np.float32)[digits].reshape(len(operands), -1))


def operands_policy(form: SumFormat, column: ColumnProbe) -> Policy:
    """Return the policy of a probe that sees no state, and is told which column is written."""
    return lambda step, rows: column.digit(
        operand_digits(step.operands[rows], true_place(form, step)[rows])
    ).argmax(1)
