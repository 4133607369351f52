"""Simulated models with a planted defect, to be asked adaptively.

They share no code with `ask`. Each is deterministic, as a model at temperature 0 is.
"""

import random
import re
from collections.abc import Callable, Sequence

from answering import POTENTIAL, answer_all, perceiver
from arithlens.diagnosis.asking.respondent import CHAT_PROMPT, Completion, filled
from faults import FAULTS, NO_CAUSE, Fault, column_by_column

Trigger = Callable[[list[int]], bool]
NONSENSE = NO_CAUSE["any number of that length"]


def digits_of(operands: list[int]) -> int:
    return max(len(str(abs(operand))) for operand in operands)


def sometimes(fault: Fault, share: float, trigger: Trigger = lambda operands: True) -> Fault:
    return lambda ns, rng: fault(ns, rng) if trigger(ns) and rng.random() < share else sum(ns)


def from_length(fault: Fault, onset: int) -> Fault:
    """Right below `onset`, then faulty half of the time, and nonsense two digits later."""

    def defect(operands: list[int], rng: random.Random) -> int:
        beyond = digits_of(operands) - onset
        return (NONSENSE if beyond >= 2 else sometimes(fault, 0.5 * (beyond >= 0)))(operands, rng)

    return defect


def short_reach(operands: list[int], rng: random.Random) -> int:
    """Lose a carry that would have to run through two nines."""

    def carry_into(place: int, due: int) -> int:
        sums = [sum(n // 10**p % 10 for n in operands) for p in range(max(0, place - 2), place)]
        return 0 if sums == [9, 9] else due

    return column_by_column(operands, carry_into)


def left_aligned(operands: list[int], rng: random.Random) -> int:
    return sum(n * 10 ** (digits_of(operands) - len(str(n))) for n in operands)


def noisy_potential(sigma: float) -> Fault:
    carrier = perceiver(POTENTIAL, sigma)
    return lambda ns, rng: int(answer_all([ns], carrier, rng.randrange(10**9))[0])


def _at_length(name: str, onset: int) -> tuple[str, Fault]:
    return FAULTS[name][0], from_length(FAULTS[name][1], onset)


def _when(name: str, share: float, trigger: Trigger = lambda ns: True) -> tuple[str, Fault]:
    return FAULTS[name][0], sometimes(FAULTS[name][1], share, trigger)


DEFECTS: dict[str, tuple[str, Fault]] = {
    "loses a carry at 6 and 7 digits, then nonsense": _at_length("a carry lost", 6),
    "reads 7 as 1 at 9 and 10 digits, then nonsense": _at_length("7 read as 1", 9),
    "swaps digits at 5 and 6 digits, then nonsense": _at_length("digits swapped", 5),
    "drops a digit at 11 and 12 digits, then nonsense": _at_length("a digit dropped", 11),
    "repeats a digit in a fifth of sums from 14 digits on": _when(
        "a digit repeated", 0.2, lambda ns: digits_of(ns) >= 14
    ),
    "loses a carry that runs through two nines": ("carry", short_reach),
    "rounds a potential with a noise of 0.01": ("carry", noisy_potential(0.01)),
    "aligns a fifth of unequal operands at the left": (
        "operands misaligned",
        sometimes(left_aligned, 0.2),
    ),
    "swaps digits in a twentieth of all sums": _when("digits swapped", 0.05),
    "loses a carry in a third of all sums": _when("a carry lost", 1 / 3),
}


def reply_to(text: str, defect: Fault, seed: int = 0) -> str:
    """Answer the sum or difference in a prompt."""
    terms = re.findall(r"(-?) ?([0-9][0-9,]*)", text)
    operands = [int(sign + digits.replace(",", "")) for sign, digits in terms]
    return str(defect(operands, random.Random(f"{seed} {operands}")))


class Simulated:
    """A respondent whose replies come from a function of the text that is sent."""

    identity, prompt, max_tokens = "simulated", CHAT_PROMPT, 100

    def __init__(self, reply: Callable[[str], str]) -> None:
        self.reply = reply

    def text_for(self, problem: str) -> str:
        return filled(self.prompt, problem)

    def answer(self, texts: Sequence[str], keep: Callable[[int, Completion], None]) -> None:
        for index, text in enumerate(texts):
            keep(index, Completion(self.reply(text), "stop"))
