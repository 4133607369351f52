"""What a report's opening says, given any verdicts."""

import pandas as pd
import pytest

from arithlens.report.figure_numbers import figure_numbers
from arithlens.report.findings import absent_models, findings
from arithlens.spec.catalogue import included_by
from workspaces import HOME

CLAIMS = included_by(HOME / "Snakefile").claims
YES, NO = "most wrong digits are off by one", "most wrong digits are off by more than one"


def verdicts(name, *given):
    rows = {"id": name, "model": list("abcd")[: len(given)], "verdict": given}
    return pd.DataFrame(rows | {"paper": CLAIMS[name].paper})


@pytest.mark.parametrize(
    ("given", "sentence", "refuted_by"),
    [
        (["holds", "not run", "withdrawn"], f"In a, {YES}.", "below 0.5"),
        (["holds"] * 3, f"In all 3 models tested, {YES}.", "below 0.5"),
        (["holds"] * 3 + ["differs"], f"In 3 of 4 models tested, {YES}. Not so in d.", "below 0.5"),
        (["depends", "differs"], f"In b (1 of 2 models tested), {NO}.", "between 0.5 and 1"),
        (["uninformative"], f"This run does not decide whether {YES}.", "below 0.5"),
    ],
)
def test_the_sentence_follows_the_verdicts(given, sentence, refuted_by):
    [found] = findings(list(CLAIMS.values()), verdicts("A07", *given))
    assert (found.sentence, found.refuted_by) == (sentence, f"an interval wholly {refuted_by}")


def test_findings_are_chosen_by_rank_and_not_by_how_they_came_out():
    ranked = sorted((c.finding.rank, name) for name, c in CLAIMS.items() if c.finding)
    names = [name for _, name in ranked]
    first = [verdicts(names[0], "not testable"), verdicts(names[1], "inconclusive")]
    table = pd.concat([*first, *(verdicts(name, "holds") for name in names[2:])])
    assert [found.claim.id for found in findings(list(CLAIMS.values()), table)] == names[1:9]
    assert {other for name in names for other in CLAIMS[name].finding.related} <= CLAIMS.keys()


def test_a_papers_model_that_was_run_is_not_called_absent():
    absent = absent_models(list(CLAIMS.values()), verdicts("A07", "holds"), ["Qwen/Qwen3-4B 3x10"])
    assert absent == {"addition": ["Qwen3-8B", "gemma-3-4b-it"]}


def test_stacked_tables_are_shown_apart_and_each_interval_stays_with_its_estimate():
    scores = pd.DataFrame({"name": ["a", "b"], "lead": [1, 2], "ci_low": 0, "ci_high": 3})
    bins = pd.DataFrame({"bin": [1, 2], "rate": [0.5, 0.25], "ci_low": 0.1, "ci_high": 0.9})
    shown = figure_numbers(pd.concat([scores.assign(extra=[None, 7]), bins]), ["lead", "rate"])
    assert [table.cells.to_dict("list") for table in shown] == [
        {"Name": ["a", "b"], "Lead": ["1 (0 to 3)", "2 (0 to 3)"], "Extra": ["", "7"]},
        {"Bin": ["1", "2"], "Rate": ["0.5 (0.1 to 0.9)", "0.25 (0.1 to 0.9)"]},
    ]
