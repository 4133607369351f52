"""The rules that correct a digit: the dual-stream check, its baselines and a weighed variant."""

from collections.abc import Callable

import numpy as np
from scipy.special import log_softmax, ndtr

from arithlens.addition import columns
from arithlens.addition.correction.decoding import Policy, Step
from arithlens.addition.probe import Probe
from arithlens.addition.problems import expression
from arithlens.addition.prompting import SumFormat
from arithlens.models.batching import by_length
from arithlens.models.subject import Subject

REPROMPT = "That step looks incorrect. Let's re-do just this step: {expression} = {written}"
# A stream reads one quantity for every row of a step.
Stream = Callable[[Step], np.ndarray]


def dual_stream(
    own: np.ndarray, raw_sum: np.ndarray, potential: np.ndarray, delta: float, operands: int
) -> np.ndarray:
    """Keep a digit that some carry within `delta` of the potential explains; else recompute it.

    Carries are clipped to the possible ones, or a potential of -0.01 would spoil a units digit.
    """
    low, likeliest, high = (
        np.floor(potential + d).clip(0, operands - 1).astype(int) for d in (-delta, 0, delta)
    )
    implied = (own - raw_sum) % 10
    return np.where((low <= implied) & (implied <= high), own, (raw_sum + likeliest) % 10)


def weighed(
    digit_logits: np.ndarray,
    raw_sums: np.ndarray,
    potential: np.ndarray,
    spread: float,
    trust: float,
    operands: int,
) -> np.ndarray:
    """The digit that is likeliest when the probes' belief is multiplied by the model's own.

    `raw_sums` are [rows, 10] probabilities; the potential is uncertain by `spread`; the model's
    probabilities are raised to the power `trust`.
    """
    edges = np.r_[-np.inf, np.arange(1, operands), np.inf]
    carries = np.diff(ndtr((edges - potential[:, None]) / spread))
    belief = sum(carries[:, [c]] * np.roll(raw_sums, c, axis=1) for c in range(operands))
    return np.asarray(
        (np.log(belief + 1e-12) + trust * log_softmax(digit_logits, axis=1)).argmax(1)
    )


def probed(probe: Probe) -> Stream:
    return lambda step: step.once(probe.predict)


def oracle(form: SumFormat, quantity: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Stream:
    """The true value at the column being written, counting from the left."""

    def stream(step: Step) -> np.ndarray:
        length = np.array([len(form.answer(problem)) for problem in step.operands.tolist()])
        return quantity(step.operands, (length - 1 - step.index).clip(0))

    return stream


def true_raw_sum(form: SumFormat) -> Stream:
    return oracle(form, columns.raw_sum)


def true_potential(form: SumFormat) -> Stream:
    return oracle(form, columns.carry_potential)


def dual_stream_policy(raw_sum: Stream, potential: Stream, delta: float) -> Policy:
    return lambda step, rows: dual_stream(
        step.own[rows], raw_sum(step)[rows], potential(step)[rows], delta, step.operands.shape[1]
    )


def weighed_policy(raw_sum: Probe, potential: Stream, spread: float, trust: float) -> Policy:
    return lambda step, rows: weighed(
        step.digit_logits[rows],
        raw_sum.probabilities(step.normed[rows], 10),
        potential(step)[rows],
        spread,
        trust,
        step.operands.shape[1],
    )


def replacement_policy(digit: Stream) -> Policy:
    return lambda step, rows: digit(step)[rows]


def steering_policy(subject: Subject, form: SumFormat, linear: Probe, strength: float) -> Policy:
    """Add the linear probe's row for the digit that it reads to the state, and read the model."""
    digits = subject.tensor(form.digit_tokens)

    def policy(step: Step, rows: np.ndarray) -> np.ndarray:
        states = step.normed[rows]
        steered = states + strength * linear.layers[0][0][linear.scores(states).argmax(1)]
        return (
            subject.unembed(subject.unembedding.new_tensor(steered), digits)
            .argmax(-1)
            .cpu()
            .numpy()
        )

    return policy


def reprompting_policy(subject: Subject, form: SumFormat, digit: Stream) -> Policy:
    """Where the probe disagrees, tell the model so and take its second try, if that is a digit."""

    def policy(step: Step, rows: np.ndarray) -> np.ndarray:
        chosen = step.own[rows]
        doubted = np.flatnonzero(chosen != digit(step)[rows])
        notes = [
            f"{step.own[row]}\n"
            + REPROMPT.format(
                expression=expression(step.operands[row]),
                written="".join(map(str, step.written[row])),
            )
            for row in rows[doubted]
        ]
        tokens = form.text.encode(notes, special=False)

        def retry(batch: list[int]) -> None:
            cache = step.cache.select(subject.tensor(rows[doubted[batch]].tolist()))
            ids = subject.tensor([tokens[i] for i in batch])
            final = subject.run(ids, cache, last=1).final[:, 0]
            second = form.as_digits(subject.logits(final).argmax(-1))
            chosen[doubted[batch]] = np.where(
                second == columns.NON_DIGIT, chosen[doubted[batch]], second
            )

        list(by_length([len(note) for note in tokens], subject.batch_tokens, retry))
        return chosen

    return policy
