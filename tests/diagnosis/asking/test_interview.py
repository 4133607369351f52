import re
from functools import partial

import numpy as np
import pandas as pd
import pytest

from adaptive_asking import adaptive_requests, random_problems, requests_needed
from arithlens.diagnosis.asking.interview import SAMPLE, SEPARATING, TEST, Interview
from arithlens.diagnosis.asking.lengths import Onset
from arithlens.diagnosis.asking.outcome import Outcome
from arithlens.diagnosis.asking.reply_log import ReplyLog
from arithlens.diagnosis.asking.self_test import SelfTest, predicted_and_observed
from arithlens.diagnosis.asking.space import Space
from arithlens.diagnosis.page.parts import Part, Report
from arithlens.diagnosis.page.writing import write_page
from arithlens.diagnosis.reading.problems import read_problem
from arithlens.errors import InputError
from arithlens.stats.proportions import wilson
from defects import DEFECTS, Simulated, noisy_potential, reply_to, short_reach, sometimes
from faults import FAULTS, NO_CAUSE

SWAPS = FAULTS["digits swapped"][1]


def run(reply, budget=300, seed=0, **space):
    interview = Interview(ReplyLog(Simulated(reply)), Space(**space), budget, seed)
    found, test = interview.run()
    return interview, Part("", found, None, Outcome.of(interview, found, test))


def planted(defect):
    return partial(reply_to, defect=defect)


@pytest.mark.parametrize("operation", ["add", "subtract", "multiply"])
def test_what_is_sent_reads_back_as_the_problem_that_is_scored(operation, rng):
    for item in Space(operation=operation).draw(range(1, 13), 600, rng, steered=True):
        assert read_problem(item.text) == item.problem
        assert item.problem.truth == eval(item.text.replace(",", "")) >= 0
        assert max(len(str(abs(n))) for n in item.problem.operands) <= item.digits


def test_the_sample_has_the_distribution_that_is_stated(rng):
    items = Space().draw([5, 6], 6000, rng)
    pairs = np.array([item.problem.operands for item in items])
    lengths = np.char.str_len(pairs.astype(str))
    assert (lengths.max(1) == [item.digits for item in items]).all()
    assert np.mean(lengths[:, 0] != lengths[:, 1]) == pytest.approx(1 / 4, abs=0.02)
    assert np.mean((pairs % 10).sum(1) == 9) == pytest.approx(1 / 10, abs=0.015)
    assert np.mean(["," in item.text for item in items]) == pytest.approx(1 / 3, abs=0.02)


@pytest.mark.parametrize("start", [2, 7, 16])
def test_the_focus_is_where_failures_start(start):
    asked = list(range(2, 17)) * 8
    focus = Onset.fit(range(2, 17), asked, [length >= start for length in asked]).focus
    assert list(focus) == {2: [2, 3, 4], 7: [6, 7, 8], 16: [14, 15, 16]}[start]


def test_a_run_finds_the_length_names_the_cause_and_keeps_to_its_budget():
    interview, part = run(planted(DEFECTS["swaps digits at 5 and 6 digits, then nonsense"][1]))
    assert 5 in interview.focus and "digits swapped" in set(part.found.causes.cause)
    assert interview.log.requests <= len(interview.asked) <= 300


def test_rates_are_those_of_random_problems_though_hard_ones_were_sought():
    interview, part = run(planted(short_reach), 1000)
    drawn = Space().draw(interview.focus, 20_000, np.random.default_rng(1))
    truth = np.mean([short_reach(list(i.problem.operands), None) != i.problem.truth for i in drawn])
    low, high = wilson(part.failure_rate, 450)
    chosen = (part.found.answers.status[part.found.is_chosen] == "wrong").mean()
    assert sum(part.counts.values()) == len(interview.of_stage(SAMPLE)) == 450
    assert low < truth < high < chosen / 2
    assert part.found.causes["count"].sum() == part.counts["wrong"]


def test_a_right_explanation_holds_on_new_problems():
    interview, part = run(planted(noisy_potential(0.05)), 600, digits=range(5, 6))
    hard, easy = part.outcome.self_test.table.itertuples()
    assert part.outcome.self_test.verdict == "held" and easy.observed < 0.1 < 0.4 < hard.observed
    tested, fitted = interview.of_stage(TEST), interview.asked[: -hard.n - easy.n]
    assert not {a.item.problem.text for a in tested} & {a.item.problem.text for a in fitted}
    shapes = [[len(str(n)) for n in a.item.problem.operands] for a in tested]
    assert shapes[: hard.n] == shapes[hard.n :]
    assert len(interview.of_stage(SEPARATING)) == 90


def test_an_explanation_that_stops_being_true_is_the_first_thing_said():
    calls, first, then = iter(range(10**6)), noisy_potential(0.05), sometimes(SWAPS, 0.3)
    _, part = run(
        lambda text: reply_to(text, first if next(calls) < 480 else then), 600, digits=range(5, 6)
    )
    assert part.opening[0][1].startswith("The explanation did not hold")


@pytest.mark.parametrize("name", ["any one digit", "off by a power of ten"])
def test_random_errors_get_no_cause_and_no_prediction(name):
    _, part = run(planted(sometimes(NO_CAUSE[name], 0.3)), 500, digits=range(6, 7))
    assert not part.outcome.chosen_causes and part.outcome.self_test.verdict == "undecided"


def test_a_format_that_fails_is_found_and_another_is_advised():
    def reply(text):
        return reply_to(text, sometimes(SWAPS, 0.02 if "," in text else 0.7))

    _, part = run(reply, 600, digits=range(7, 9))
    rates = part.outcome.rates.set_index("value").error_rate
    assert rates["separators"] < 0.1 < 0.45 < min(rates["plain"], rates["no-spaces"])
    assert "with separators" in part.found.headline[2] and part.outcome.self_test.verdict == "held"


def test_a_model_that_never_fails_is_asked_the_longest_problems():
    interview, part = run(planted(lambda operands, rng: sum(operands)), 100)
    assert interview.focus == range(14, 17) and "longer operands" in part.opening[3][1]


def test_replies_that_are_cut_off_from_some_length_on_draw_no_requests_beyond_it(tmp_path):
    def reply(text):
        operands = list(map(int, re.findall("[0-9]+", text)))
        return "<think>" if max(operands) >= 10**7 else str(sum(operands))

    interview, part = run(reply, formats=("plain",))
    assert 8 in interview.focus and "raise the token limit" in part.found.headline[2]
    write_page(Report("m", None, [part], is_a_model=True), tmp_path / "page.html")
    assert "cut off" in (tmp_path / "page.html").read_text()


def test_one_digit_has_too_few_problems_to_repeat_none():
    interview, _ = run(planted(sometimes(lambda ns, _: 0, 0.3)), 200, digits=range(1, 2))
    assert interview.log.requests <= 2 * 81


def test_a_model_that_gives_no_answers_costs_few_requests():
    sent = []
    with pytest.raises(InputError, match=r"first 8 replies.*Try to raise the token limit"):
        run(lambda text: sent.append(text) or "<think>Let me see")
    assert len(sent) == 8


@pytest.mark.slow
def test_a_rare_defect_is_named_with_half_the_requests():
    cause, defect = DEFECTS["loses a carry that runs through two nines"]
    seeds = range(5)
    ours = [adaptive_requests(defect, cause, seed) for seed in seeds]
    drawn = [requests_needed(random_problems(seed, 1000), defect, cause, seed) for seed in seeds]
    assert np.median(ours) <= np.median(drawn) / 2


@pytest.mark.parametrize(
    ("predicted", "wrong", "verdict"),
    [
        ((0.9, 0.1), (85, 12), "held"),
        ((0.6, 0.3), (100, 0), "held"),
        ((0.9, 0.1), (50, 50), "did not hold"),
        ((0.9, 0.1), (55, 0), "did not hold"),
        ((0.3, 0.3), (90, 90), "did not hold"),
        ((0.3, 0.3), (30, 30), "undecided"),
        ((0.4, 0.25), (35, 30), "undecided"),
    ],
)
def test_the_verdict_of_a_self_test(predicted, wrong, verdict):
    rows = []
    for kind, risk, count in zip(("hard", "easy"), predicted, wrong, strict=True):
        statuses = ["wrong"] * count + ["right"] * (100 - count)
        rows.append(predicted_and_observed(kind, np.full(101, risk), [*statuses, "no answer"]))
    assert SelfTest(pd.DataFrame(rows)).verdict == verdict
    assert [row["observed"] for row in rows] == [count / 100 for count in wrong]
