"""How often a whole run of `ask` says something untrue of a simulated model. See asking.md."""

import argparse
from collections import Counter
from functools import partial

from arithlens.diagnosis.asking.interview import Interview
from arithlens.diagnosis.asking.outcome import Outcome
from arithlens.diagnosis.asking.reply_log import ReplyLog
from arithlens.diagnosis.asking.space import Space
from arithlens.diagnosis.causes.names import CARRY, DESCRIPTIONS
from arithlens.stats.seeds import stream
from defects import Simulated, from_length, noisy_potential, reply_to, sometimes
from faults import FAULTS, NO_CAUSE, Fault

# Each model's cause, if it has one.
MODELS: dict[str, tuple[str | None, Fault]] = {
    "a noisy potential": (CARRY, noisy_potential(0.04)),
    "a carry lost at 6 and 7 digits": (CARRY, from_length(FAULTS["a carry lost"][1], 6)),
    "any one digit wrong, at random": (None, sometimes(NO_CAUSE["any one digit"], 0.3)),
    "a power of ten off, at random": (None, sometimes(NO_CAUSE["off by a power of ten"], 0.3)),
}


def faults_of_a_run(cause: str | None, defect: Fault, seed: int, budget: int) -> list[str]:
    reply = partial(reply_to, defect=defect, seed=seed)
    interview = Interview(ReplyLog(Simulated(reply)), Space(), budget, seed)
    found, test = interview.run()
    outcome = Outcome.of(interview, found, test)
    said = [f"self-test {test.verdict}"]
    if {*found.answers.cause.dropna()} - {*DESCRIPTIONS, cause}:
        said.append("a false cause")
    for row in outcome.rates.query("by == 'digits'").to_dict("records"):
        drawn = Space().draw([int(row["value"])], 2000, stream("truth", seed))
        rate = sum(int(reply(item.text)) != item.problem.truth for item in drawn) / len(drawn)
        is_covered = row["error_rate_low"] <= rate <= row["error_rate_high"]
        said.append("rates covered" if is_covered else "rates missed")
    return said


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--budget", type=int, default=500)
    given = parser.parse_args()
    for name, (cause, defect) in MODELS.items():
        runs = (
            faults_of_a_run(cause, defect, 1000 + run, given.budget) for run in range(given.runs)
        )
        print(f"{name}: {dict(sorted(sum(map(Counter, runs), Counter()).items()))}", flush=True)


if __name__ == "__main__":
    main()
