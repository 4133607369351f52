"""How often `explain_errors` finds the truth about simulated models. See docs/why-wrong.md."""

import argparse
from itertools import cycle, product

import pandas as pd

from answering import (
    ONE_COLUMN,
    POTENTIAL,
    Carrier,
    answer_all,
    careless,
    chain,
    draw_problems,
    dropper,
    perceiver,
    sometimes,
)
from arithlens import explain_errors

SIGMA, DIGITS = 0.1, 5
# Runs take turns at these operand counts and biases.
SETTINGS = list(product([2, 3, 4], [0.0, 0.08]))


def models(bias: float) -> dict[str, tuple[Carrier, float]]:
    """Return a simulated model for each true error model, with its second column's weight."""
    return {
        "bathtub": (perceiver(POTENTIAL, SIGMA, bias), 0.1),
        "one-column reader": (perceiver(ONE_COLUMN, SIGMA, bias), 0.0),
        "flat rate": (careless(0.05), float("nan")),
        "dropped carries": (dropper(1 / 3), float("nan")),
        "carry chain": (chain(10 * SIGMA, 10 * bias), float("nan")),
        "noisy chain": (chain(1.8, 1.0), float("nan")),
        "partial bathtub": (sometimes(0.2, perceiver(POTENTIAL, SIGMA, bias)), 0.1),
    }


def simulate(truth: str, answers: int, runs: int) -> dict[str, object]:
    rows = []
    for seed, (operands, bias) in zip(range(runs), cycle(SETTINGS)):
        carrier, weight = models(bias)[truth]
        problems = draw_problems(answers, operands, DIGITS, seed)
        found = explain_errors(problems, answer_all(problems, carrier, seed))
        second = found.weights.iloc[0]
        rows.append(
            {
                "named": truth.split()[-1] in found.verdict,
                "undecided": found.verdict == "undecided",
                "covered": second.ci_low <= weight <= second.ci_high,
                "miss": abs(second.weight - weight),
            }
        )
    table = pd.DataFrame(rows)
    counts = table[["named", "undecided", "covered"]].sum()
    wrong = runs - counts.named - counts.undecided
    return {
        "truth": truth,
        "runs": runs,
        **counts,
        "wrong": wrong,
        "largest_miss": table.miss.max(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("truths", nargs="*", help=f"by default, all of {list(models(0))}")
    parser.add_argument("--answers", type=int, default=4000)
    parser.add_argument("--runs", type=int, default=100)
    asked = parser.parse_args()
    rows = [simulate(truth, asked.answers, asked.runs) for truth in asked.truths or models(0)]
    print(pd.DataFrame(rows).round(4).to_string(index=False))


if __name__ == "__main__":
    main()
