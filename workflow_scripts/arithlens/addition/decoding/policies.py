"""The rules that correct a digit: the dual-stream check, its baselines and a weighed variant."""

from collections.abc import Callable

import numpy as np
from scipy.special import log_softmax, ndtr

from arithlens.addition.decoding.loop import Policy, Step
from arithlens.addition.probing.probe import Probe
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic import columns
from arithlens.models.subject import Subject

# A stream reads one quantity for every row of a step.
Stream = Callable[[Step], np.ndarray]


def dual_stream(
    emitted: np.ndarray, raw_sum: np.ndarray, potential: np.ndarray, delta: float, carries: range
) -> np.ndarray:
    """Keep a digit that some carry within `delta` of the potential explains; else recompute it.

    It is one of the possible `carries`, or a potential of -0.01 would spoil a units digit.
    """
    low, likeliest, high = (
        np.floor(potential + d).clip(carries[0], carries[-1]).astype(int)
        for d in (-delta, 0, delta)
    )
    implied = carries[0] + (emitted - raw_sum - carries[0]) % 10
    return np.where((low <= implied) & (implied <= high), emitted, (raw_sum + likeliest) % 10)


def weighed(
    digit_logits: np.ndarray,
    raw_sums: np.ndarray,
    potential: np.ndarray,
    spread: float,
    trust: float,
    carries: range,
) -> np.ndarray:
    """Return the likeliest digit when the probes' belief is multiplied by the model's.

    `raw_sums` are [rows, 10] probabilities; the potential is uncertain by `spread`; the model's
    probabilities are raised to the power `trust`.
    """
    edges = np.r_[-np.inf, carries[1:], np.inf]
    chances = np.diff(ndtr((edges - potential[:, None]) / spread))
    belief = sum(chances[:, [i]] * np.roll(raw_sums, c, axis=1) for i, c in enumerate(carries))
    return np.asarray(
        (np.log(belief + 1e-12) + trust * log_softmax(digit_logits, axis=1)).argmax(1)
    )


def _carries(step: Step) -> range:
    """Return the possible carries, which the problems of one task share, as they do their signs."""
    least, greatest = columns.carry_bounds(step.operands[0])
    return range(least, greatest + 1)


def probed(probe: Probe) -> Stream:
    return lambda step: step.once(probe.predict)


def true_place(form: SumFormat, step: Step) -> np.ndarray:
    """Return the place of the column being written, from the true answer's length."""
    length = np.array([len(form.answer(problem)) for problem in step.operands.tolist()])
    return np.asarray((length - 1 - step.index).clip(0))


def oracle(form: SumFormat, quantity: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Stream:
    """Return the stream of a column's true `quantity`, such as `raw_sum` or `carry_potential`."""
    return lambda step: quantity(step.operands, true_place(form, step))


def dual_stream_policy(raw_sum: Stream, potential: Stream, delta: float) -> Policy:
    return lambda step, rows: dual_stream(
        step.emitted[rows], raw_sum(step)[rows], potential(step)[rows], delta, _carries(step)
    )


def weighed_policy(raw_sum: Probe, potential: Stream, spread: float, trust: float) -> Policy:
    return lambda step, rows: weighed(
        step.digit_logits[rows],
        raw_sum.probabilities(step.normed[rows], 10),
        potential(step)[rows],
        spread,
        trust,
        _carries(step),
    )


def replacement_policy(digit: Stream) -> Policy:
    return lambda step, rows: digit(step)[rows]


def steering_policy(subject: Subject, form: SumFormat, linear: Probe, strength: float) -> Policy:
    """Add the linear probe's row for the digit that it reads to the state, and read the model."""

    def policy(step: Step, rows: np.ndarray) -> np.ndarray:
        states = step.normed[rows]
        steered = states + strength * linear.layers[0][0][linear.scores(states).argmax(1)]
        digits = subject.tensor(form.neighbours(step.token[rows]))
        logits = subject.unembed(subject.unembedding.new_tensor(steered), digits)
        return logits.argmax(-1).cpu().numpy()

    return policy
