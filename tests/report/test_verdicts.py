import numpy as np
import pandas as pd
import pytest

from arithlens.errors import InputError
from arithlens.report import claim_list
from arithlens.report.claim_list import Claim, Identity, check_claim, identities, read_claims
from arithlens.report.summary import outcome, tally
from arithlens.report.verdicts import Judge, claim_table
from arithlens.workflow.declarations import Table
from workspaces import HOME, study

MODELS = [
    Identity(model="own", study="pretrained", source="org/own", full_scale=False),
    Identity(model="other", study="pretrained", source="org/other", full_scale=True),
]


def judge_of(table, **declared):
    return Judge(lambda name: table, {"t": Table("t", " ".join(table), **declared)}, MODELS)


def judged(cells, test=None, **fields):
    """The rows for a claim that `x` is within [1, 2], given (model, cell, x, low, high) rows."""
    table = pd.DataFrame(cells, columns=["model", "cell", "x", "x_low", "x_high"])
    test = {"table": "t", "statistic": "x", "within": (1, 2), **(test or {})}
    claim = Claim(
        id="X",
        section="1",
        claim="c",
        paper_value="1.5",
        models="pretrained",
        test=test,
        **{"paper": "repair", "of": ["org/own"], **fields},
    )
    return claim_table([claim], judge_of(table)).set_index("model")


@pytest.mark.parametrize(
    ("estimate", "verdict"),
    [
        ((1.5, 1.2, 1.8), "holds"),
        ((2.5, 2.1, 3.0), "differs"),
        ((1.9, 1.5, 2.3), "inconclusive"),
        ((np.inf, np.inf, np.inf), "differs"),
        ((np.nan, np.nan, np.nan), "inconclusive"),
        ((1.5, np.nan, np.nan), "holds"),
    ],
)
def test_each_kind_of_verdict(estimate, verdict):
    rows = judged([("own", "a", *estimate)])
    assert rows.verdict.to_dict() == {"own": verdict, "other": "not run"}
    assert rows.basis.to_dict() == {"own": "smaller scale", "other": "stand-in"}


def test_a_stand_in_never_replicates_another_models_number():
    cells = [(model, "a", 1.5, 1.4, 1.6) for model in ("own", "other")]
    rows = judged(cells, number=True, of=["org/own", "org/absent"])
    assert rows.verdict.to_dict() == {
        "own": "holds",
        "other": "inconclusive",
        "org/absent": "not run",
    }
    assert judged(cells).verdict["other"] == "holds"


def test_no_effect_at_all_does_not_show_a_sign():
    assert judged([("own", "a", 0, 0, 0)], {"within": (0, 1)}).verdict["own"] == "inconclusive"
    assert judged([("own", "a", 0, 0, 0)], {"within": (0, 0.1)}).verdict["own"] == "holds"


def test_cells_are_averaged_or_must_each_hold():
    cells = [("own", "a", 0.5, 0.4, 0.6), ("own", "b", 2.5, 2.4, 2.6)]
    assert [judged(cells, {"every": every}).verdict["own"] for every in (False, True)] == [
        "holds",
        "differs",
    ]


def test_differences_add_their_intervals_in_quadrature():
    row = judged(
        [("own", "a", 2, 1.7, 2.3), ("other", "a", 0.5, 0.1, 0.9)],
        {"minus": {"source": "org/other"}},
    ).loc["own"]
    assert [row.value, row.ci_low, row.ci_high] == pytest.approx([1.5, 1, 2])


@pytest.mark.parametrize(("untrained", "said"), [(1.5, "Random weights too."), (9, "")])
def test_a_control_that_explains_the_effect_is_said(untrained, said):
    cells = [("own", "a", 1.5, 1.4, 1.6), ("own-untrained", "a", untrained, untrained, untrained)]
    control = {"says": "Random weights too.", "when": "holds", "untrained": True}
    assert judged(cells, controls=[control]).control["own"] == said


def test_a_statistic_never_borrows_anothers_interval():
    table = pd.DataFrame([["own", 5, 4, 6, 1.5]], columns=["model", "x", "x_low", "x_high", "y"])
    judge = judge_of(table)
    x, y = (
        judge.decide(claim_list.Test(table="t", statistic=s, within=(1, 2)), MODELS[0])
        for s in "xy"
    )
    assert (x[0].low, x[1], y[1]) == (4, "differs", "holds")
    assert np.isnan(y[0].low)


@pytest.mark.parametrize(("note", "verdict"), [(None, "differs"), ("flat", "inconclusive")])
def test_a_sigma_without_a_curve_settles_nothing(note, verdict):
    table = pd.DataFrame(
        {"model": "own", "k": [4, 5], "sigma": [0.1, 0.001], "r2": 0, "note": [None, note]}
    )
    judge = judge_of(table, void_if_noted="sigma")
    rises = claim_list.Test(
        table="t", statistic="sigma", rows="k == 5", minus={"rows": "k == 4"}, within=(0, 1)
    )
    fits = claim_list.Test(table="t", statistic="r2", rows="k == 5", within=(0.65, 1))
    assert [judge.decide(test, MODELS[0])[1] for test in (rises, fits)] == [verdict, "differs"]


@pytest.mark.parametrize(
    ("tasks", "shape", "value"),
    [
        (["2x5", "2x5-subtract", "file-own"], "2x5", 1),
        (["2x5", "2x5-subtract", "file-own"], "2x5-subtract", 2),
        (["2x5", "2x5-subtract", "file-own"], "file-own", 6),
        (["2x5-subtract", "file-own", None], "2x5", 6),
    ],
)
def test_tasks_of_one_size_are_judged_apart(tasks, shape, value):
    table = pd.DataFrame({"model": "m", "operands": 2, "digits": 5, "task": tasks, "x": [1, 2, 6]})
    who = Identity(model="m", study="addition", source="m", full_scale=False, task=shape)
    test = claim_list.Test(table="t", statistic="x", within=(0, 9))
    assert judge_of(table).decide(test, who)[0].value == value


def test_outcomes_over_models():
    cases = [["holds", "not run"], ["holds", "differs"], ["differs", "inconclusive"], ["not run"]]
    assert [outcome(pd.Series(case)) for case in cases] == ["holds", "mixed", "differs", "not run"]


def test_the_paper_preset_runs_every_model_that_a_claim_is_about():
    present = identities(study("paper"))
    claims = read_claims(HOME.glob("workflow_scripts/arithlens/*/*/claims.yaml"))
    assert len({claim.id for claim in claims}) == len(claims)
    assert sum(claim.is_the_papers for claim in claims) == 84
    assert {model for claim in claims for model in claim.paper_models} <= {
        who.source for who in present
    }
    assert all(who.full_scale for who in present)


def test_a_users_own_claim_is_not_about_the_papers_models():
    rows = judged([("other", "a", 1.5, 1.4, 1.6)], paper="mine", number=True, of=["org/absent"])
    assert rows.verdict.to_dict() == {"own": "not run", "other": "holds"}
    assert set(rows.basis) == {"your own claim"}


@pytest.mark.parametrize(
    "fields",
    [
        {"test": {"statistic": "accuracyy"}},
        {"test": {"rows": "rate > 0 and accuracyy < 1"}},
        {"test": {"minus": {"statistic": "accuracyy"}}},
        {"test": {"minus": {"rows": "abs(accuracyy) < 1"}}},
        {"controls": [{"says": "", "when": "holds", "statistic": "accuracyy"}]},
        {"controls": [{"says": "", "when": "holds", "minus": {"rows": "accuracyy > 0"}}]},
    ],
)
def test_a_misspelt_column_is_refused_wherever_a_claim_names_it(fields):
    test = {"table": "t", "statistic": "accuracy", "within": (0, 1), **fields.get("test", {})}
    claim = Claim(id="X", paper="repair", claim="c", models="repair", **fields | {"test": test})
    with pytest.raises(
        InputError, match=r"column accuracyy, which t lacks\. Did you mean accuracy"
    ):
        check_claim(claim, Table("t", "model rate", "accuracy"))


def test_a_verdict_gives_the_smallest_sample_that_it_rests_on():
    table = pd.DataFrame(
        {"model": "own", "k": [1, 2, 3], "x": [3, 1, 1.5], "n": [200, 22, 90], "wrong": 7}
    )
    test = claim_list.Test(table="t", statistic="x", rows="k != 2", within=(1, 2))
    less = test.model_copy(update={"minus": claim_list.Term(rows="k == 2")})
    assert [judge_of(table).decide(own, MODELS[0])[0].n for own in (test, less)] == [90, 22]
    assert judge_of(table, sizes={"x": "wrong"}).decide(test, MODELS[0])[0].n == 7


def test_a_verdict_names_what_the_other_readings_give():
    cells = [
        ("own", "a", 1.5, 1.4, 1.6),
        ("own", "b", 3, 2.9, 3.1),
        ("own-other-step", "a", 2, 1, 3),
    ]
    row = judged(cells, {"rows": "cell == 'a'"}, readings={"cell b": "cell == 'b'"}).loc["own"]
    assert row.verdict == "holds"
    assert row.readings == "Cell b: differs (3). Other step: inconclusive (2)."


def test_a_verdict_quotes_the_column_that_its_claim_sets_beside_it():
    table = pd.DataFrame({"model": "own", "family": ["a", "b"], "x": 1.5, "clean": [0.25, 0.75]})
    test = {"table": "t", "statistic": "x", "within": (1, 2)}
    claim = Claim(id="X", paper="p", claim="c", models="pretrained", test=test, beside="clean")
    assert claim_table([claim], judge_of(table)).note[0].endswith("Clean: a 0.25, b 0.75.")


def test_a_claim_that_the_study_adds_is_not_counted_as_the_papers():
    table = pd.DataFrame({"model": ["own"], "x": 1.5})
    test = {"table": "t", "statistic": "x", "within": (1, 2)}
    claim = Claim(id="X", paper="repair", section="ours", claim="c", models="pretrained", test=test)
    rows = claim_table([claim], judge_of(table))
    assert rows.model.tolist() == ["own", "other"]
    assert set(rows.basis) == {"our own claim"}
    assert tally(rows).holds.to_dict() == {"repair (ours)": 1}
