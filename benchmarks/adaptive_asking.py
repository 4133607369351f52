"""How many requests `ask` needs to name a planted cause, beside random problems. See asking.md."""

import argparse
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from statistics import median

from arithlens.diagnosis.asking.interview import SEARCH, Interview
from arithlens.diagnosis.asking.reply_log import ReplyLog
from arithlens.diagnosis.asking.space import Item, Space
from arithlens.diagnosis.causes.assignment import diagnose
from arithlens.diagnosis.causes.matches import Mistake
from arithlens.diagnosis.causes.names import DESCRIPTIONS
from arithlens.stats.seeds import stream
from defects import DEFECTS, Simulated, reply_to
from faults import Fault

# The causes are looked for after so many requests: every fifth more.
CHECKS = sorted({round(4 * 1.2**step) for step in range(40)})


def requests_needed(items: Sequence[Item], defect: Fault, cause: str, seed: int) -> float:
    """Return after how many of the problems the cause is first the commonest one that is named."""
    values = [int(reply_to(item.text, defect, seed)) for item in items]
    for count in (count for count in CHECKS if count <= len(items)):
        pairs = zip(items[:count], values, strict=False)
        wrong = [Mistake.of(i.problem, value) for i, value in pairs if value != i.problem.truth]
        named = Counter(found.cause for found in diagnose(wrong) if found.cause not in DESCRIPTIONS)
        if [name for name, _ in named.most_common(1)] == [cause]:
            return count
    return math.inf


def adaptive_problems(defect: Fault, seed: int, budget: int = 1000) -> Iterator[list[Item]]:
    """Yield a run's problems in the order asked: those of its first stage, and then all."""
    model = Simulated(partial(reply_to, defect=defect, seed=seed))
    interview = Interview(ReplyLog(model), Space(), budget, seed)
    interview.look_for_faults(SEARCH)
    yield [asked.item for asked in interview.asked]
    whole = Interview(interview.log, Space(), budget, seed)
    whole.run()
    yield [asked.item for asked in whole.asked]


def adaptive_requests(defect: Fault, cause: str, seed: int) -> float:
    needs = (requests_needed(run, defect, cause, seed) for run in adaptive_problems(defect, seed))
    return next(filter(math.isfinite, needs), math.inf)


def random_problems(seed: int, count: int = 3000) -> list[Item]:
    return Space().draw(Space().digits, count, stream("random", seed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=21)
    parser.add_argument("--first-seed", type=int, default=1000)
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.runs)
    for name, (cause, defect) in DEFECTS.items():
        ours = median(adaptive_requests(defect, cause, seed) for seed in seeds)
        drawn = median(requests_needed(random_problems(s), defect, cause, s) for s in seeds)
        print(f"{name}: {ours:g} against {drawn:g} at random ({ours / drawn:.2f})", flush=True)


if __name__ == "__main__":
    main()
