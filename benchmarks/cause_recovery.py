"""How often `explain_errors` names a planted cause, or one that is not there. See why-wrong.md."""

import argparse
import random
from collections.abc import Sequence
from itertools import combinations

from answering import draw_problems
from arithlens import Explanation, explain_errors
from faults import FAULTS, NO_CAUSE, Fault, plant

ANSWERS = 1000
# Runs take turns at these numbers of operands and digits, and at whether one is subtracted.
SHAPES = [(2, 4, False), (2, 6, False), (3, 5, False), (2, 9, False), (2, 6, True)]


def explained(faults: Sequence[Fault], seed: int) -> Explanation:
    operands, digits, subtracts = SHAPES[seed % len(SHAPES)]
    problems = draw_problems(ANSWERS, operands, digits, seed, subtracts)
    return explain_errors(problems, plant(problems, faults, seed=seed))


def named(found: Explanation) -> set[str]:
    """Return the causes that are claimed. A wrong digit is one only if it counts as explained."""
    causes = found.causes[~found.causes.cause.isin(["unexplained", "wrong digit"])]
    claims_a_place = round(found.explained * found.causes["count"].sum()) > causes["count"].sum()
    return {*causes.cause, *(["wrong digit"] if claims_a_place else [])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    runs = range(parser.parse_args().runs)
    for name, (cause, fault) in FAULTS.items():
        found = [explained([fault], seed) for seed in runs]
        first = sum(each.causes.cause[0] == cause and cause in named(each) for each in found)
        other = sum(bool(named(each) - {cause}) for each in found)
        print(f"{name}: named first in {first} of {len(runs)}, another cause too in {other}")

    pairs = [pair for pair in combinations(FAULTS.values(), 2) if pair[0][0] != pair[1][0]]
    drawn = [random.Random(seed).choice(pairs) for seed in runs]
    both = sum(
        {cause for cause, _ in pair} <= named(explained([fault for _, fault in pair], seed))
        for seed, pair in enumerate(drawn)
    )
    print(f"two random causes: both named in {both} of {len(runs)}")
    for name, fault in NO_CAUSE.items():
        false = sum(bool(named(explained([fault], seed))) for seed in runs)
        print(f"{name}: a cause falsely named in {false} of {len(runs)}")


if __name__ == "__main__":
    main()
