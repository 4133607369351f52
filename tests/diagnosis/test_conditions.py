import random

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from answering import draw_problems
from arithlens import InputError, compare_answers, explain_errors
from faults import FAULTS, NO_CAUSE, plant


def like_a_tokenizer(count, seed):
    """Without separators, the fourth digit of a sum that outgrows its operands is mostly wrong."""
    rng, rows = random.Random(seed), []
    for _ in range(count):
        a, b = (rng.randrange(10 ** rng.choice([7, 8, 9])) for _ in "ab")
        total = str(a + b)
        for form in ("{}+{}=", "{:,}+{:,}="):
            is_hard = "," not in form and len(total) > len(str(max(a, b)))
            answer = total
            if rng.random() < (0.92 if is_hard else 0.005):
                answer = f"{total[:3]}{(int(total[3]) + rng.randrange(1, 10)) % 10}{total[4:]}"
            rows.append((form.format(a, b), answer, answer != total))
    return pd.DataFrame(rows, columns=["problem", "answer", "wrong"])


def test_a_failure_of_one_format_is_found_predicted_and_given_its_remedy():
    seen, new = like_a_tokenizer(1200, 0), like_a_tokenizer(500, 1)
    found = explain_errors(seen.problem, seen.answer)
    top = found.conditions.iloc[0]
    assert "outgrows its operands" in top.condition and "no separators" in top.condition
    assert top.ci_low < 0.92 < top.ci_high and top.otherwise < 0.02
    assert found.explained > 0.95 and "fourth digit from the left" in found.headline[0]
    assert found.headline[2].startswith("Write the operands with separators")
    risk = found.risk(new.problem)
    assert roc_auc_score(new.wrong, risk) > 0.93
    assert risk.mean() == pytest.approx(new.wrong.mean(), abs=0.02)
    assert found.prediction.auc[0] > 0.93


def by_style(seed=0, count=600):
    problems, rng = draw_problems(count, 2, 5, seed), random.Random(seed)
    styles = [rng.choice(["terse", "polite", "worked"]) for _ in problems]
    rates = {"terse": 0.5, "polite": 0.15, "worked": 0.0}
    wrong = [rng.random() < rates[style] for style in styles]
    answers = [-sum(p) if is_wrong else sum(p) for p, is_wrong in zip(problems, wrong, strict=True)]
    return problems, answers, pd.DataFrame({"style": styles, "correct": np.invert(wrong)})


def test_the_users_columns_are_conditions_but_a_score_is_not():
    problems, answers, groups = by_style()
    found = explain_errors(problems, answers, groups.set_axis(range(600, 0, -1)))
    assert found.conditions.condition[0] == 'style is "terse"'
    assert found.headline[2].startswith('Use "worked" for style')

    new = draw_problems(200, 2, 5, 1)
    terse, worked = (found.risk(new, {"style": [s] * 200}).mean() for s in ("terse", "worked"))
    assert terse == pytest.approx(0.5, abs=0.08) and worked < 0.05
    assert found.risk(new).mean() == pytest.approx(0.65 / 3, abs=0.05)
    assert np.isnan(found.risk(["1 + 2", "6 / 3"])).tolist() == [False, True]


def test_errors_at_random_have_no_condition_however_often_they_are_repeated():
    reported = 0
    for seed in range(10):
        problems = draw_problems(60, 2, 5, seed)
        answers = plant(problems, [NO_CAUSE["off by up to 1,000"]], seed=seed)
        reported += len(explain_errors(problems * 20, answers * 20).conditions)
    assert reported <= 1


def test_a_model_with_no_error_has_a_small_risk_and_a_bound():
    problems = draw_problems(100, 2, 3)
    found = explain_errors(problems, list(map(sum, problems)))
    assert found.causes.empty and found.conditions.empty and found.verdict == "no carry errors"
    # Wilson's bound for 0 of 100 is 3.7 %.
    assert "up to 4 %" in found.headline[1] and 0 < found.risk([[1, 2]])[0] < 0.01


def test_a_comparison_counts_what_was_fixed_and_broken_by_cause():
    problems = draw_problems(300, 2, 5)
    old = [-sum(p) if i < 100 else sum(p) for i, p in enumerate(problems)]
    new = [p[0] if 90 <= i < 120 else None if i >= 295 else sum(p) for i, p in enumerate(problems)]
    before = explain_errors(problems, old)
    changes = compare_answers(before, explain_errors(problems[::-1], new[::-1])).set_index("cause")
    assert changes[["old", "new", "fixed", "broken"]].T.to_dict("list") == {
        "all": [100, 35, 90, 25],
        "sign": [100, 0, 90, 0],
        "operand copied": [0, 30, 0, 20],
        "no answer": [0, 5, 0, 5],
    }
    differences = np.repeat([-1, 1, 0], [90, 25, 185])
    half = 1.96 * differences.std() / np.sqrt(300)
    expected = differences.mean() + np.array([0, -half, half])
    assert changes.loc["all", ["change", "ci_low", "ci_high"]].tolist() == pytest.approx(
        expected, abs=0.002
    )
    with pytest.raises(InputError, match="no problem in common"):
        compare_answers(before, explain_errors([[1, 2]], [3]))


def test_repeats_do_not_narrow_a_comparison():
    problems = draw_problems(40, 2, 5)
    old, new = (plant(problems, [FAULTS["negated"][1]], seed=seed) for seed in (0, 1))
    once, often = (
        compare_answers(
            explain_errors(problems * n, old * n), explain_errors(problems * n, new * n)
        )
        for n in (1, 10)
    )
    assert often.ci_high.tolist() == pytest.approx(once.ci_high.tolist())
