"""Every verdict, from made-up tables."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from arithlens.errors import InputError
from arithlens.spec.catalogue import included_by
from arithlens.spec.claims import Claim, Identity, check_claim, identities, read_claims
from arithlens.spec.declarations import Table, with_intervals
from arithlens.stats.draws import draw_columns
from arithlens.stats.intervals import summary, unit_means
from arithlens.verdicts.evidence import Evidence
from arithlens.verdicts.judging import claim_tables
from arithlens.verdicts.published_seeds import PUBLISHED_SEEDS, read_left_open
from arithlens.verdicts.summary import answer_counts, tally, with_answers
from workspaces import HOME, study

CATALOGUE = included_by(HOME / "Snakefile")
MODELS = [
    Identity(model="base", study="pretrained", source="org/base", full_scale=False),
    Identity(model="other", study="pretrained", source="org/other", full_scale=True),
]
INSIDE, OUTSIDE, ASTRIDE = (1.5, 1.4, 1.6), (3, 2.9, 3.1), (2, 1, 3)


def table_of(data):
    return pd.DataFrame(data, columns=["model", "family", "x", "x_low", "x_high"])


def both(table, test=None, models=MODELS, more=None, declared=None, judging=None, **fields):
    """The two tables for a claim that `x` is within [1, 2]."""
    tables = {"t": table if isinstance(table, pd.DataFrame) else table_of(table), **(more or {})}
    plain = {
        name: " ".join(c for c in frame if not c.endswith(("_low", "_high", "_draws")) and c != "x")
        for name, frame in tables.items()
    }
    kinds = {name: Table(name, plain[name], "x", **(declared or {})) for name in tables}
    test = {"table": "t", "statistic": "x", "within": (1, 2), **(test or {})}
    usual = {"paper": "repair", "of": ["org/base"], "models": models[0].study, "section": "1"}
    claim = Claim(id="X", claim="c", test=test, **usual | fields)
    return claim_tables([claim], Evidence(tables.get, kinds, models), **(judging or {}))


def judged(*arguments, **options):
    return both(*arguments, **options)[0].set_index("model")


def first(*arguments, **options):
    return judged(*arguments, **options).iloc[0]


def network(*seeds):
    return [Identity(model="sequence", study="trained", source="s", full_scale=True, seeds=seeds)]


def by_seed(*estimates, family="a"):
    return [
        (f"sequence-seed-{k}" if k else "sequence", family, *e) for k, e in enumerate(estimates)
    ]


@pytest.mark.parametrize(
    ("estimate", "verdict"),
    [
        (INSIDE, "holds"),
        (OUTSIDE, "differs"),
        (ASTRIDE, "inconclusive"),
        ((np.inf, np.inf, np.inf), "differs"),
        ((np.nan, np.nan, np.nan), "inconclusive"),
        ((1.5, np.nan, np.nan), "holds"),
    ],
)
def test_an_interval_against_its_range(estimate, verdict):
    rows = judged([("base", "a", *estimate)])
    assert rows.verdict.to_dict() == {"base": verdict, "other": "not run"}
    assert rows.basis.to_dict() == {"base": "smaller scale", "other": "stand-in"}


def selected(*rows):
    return pd.DataFrame(rows, columns=["model", "selection", "family", "x", "x_low", "x_high"])


def test_the_interior_positions_are_the_main_variant_and_the_papers_selection_another():
    table = selected(
        ("base", "interior positions", "a", *INSIDE),
        ("base", "interior positions", "b", 0, 0, 0),
        ("base", "paper", "a", *INSIDE),
        ("base", "paper", "b", 1, 1, 1),
        ("other", None, "a", *INSIDE),
        ("other", None, "b", 0.25, 0.25, 0.25),
    )
    rows = judged(table, {"rows": "family == 'a'", "minus": {"rows": "family == 'b'"}})
    assert rows.value.tolist() == [1.5, 1.25]
    assert rows.verdict.tolist() == ["depends", "holds"]
    assert rows.readings["base"] == "The paper's selection: fails (0.5)."
    assert "interior positions" in rows.note["base"]
    assert rows.loc["other", ["note", "readings"]].isna().all()


def test_seeds_are_never_averaged_over_two_selections():
    table = selected(
        ("sequence", "interior positions", "a", *OUTSIDE),
        ("sequence", "paper", "a", *INSIDE),
        ("sequence-seed-1", None, "a", *INSIDE),
    )
    row = first(table, models=network(0, 1))
    assert (row.value, row.seeds, row.verdict) == (1.5, 2, "holds")


def test_another_models_number_is_not_testable_in_a_stand_in():
    data = [(model, "a", *INSIDE) for model in ("base", "other")]
    rows = judged(data, number=True, of=["org/base", "org/absent"])
    assert rows.verdict.tolist() == ["holds", "not testable", "not run"]
    assert "within the paper's range" in rows.note["other"]
    assert judged(data).verdict["other"] == "holds"


def test_no_effect_at_all_does_not_show_a_sign():
    assert first([("base", "a", 0, 0, 0)], {"within": (0, 1)}).verdict == "inconclusive"
    assert first([("base", "a", 0, 0, 0)], {"within": (0, 0.1)}).verdict == "holds"


@pytest.mark.parametrize(
    ("estimates", "plain", "every"),
    [
        ([INSIDE, (1.9, 1.7, 2.1)], "holds", "inconclusive"),
        ([INSIDE, (2.2, 2.1, 2.3)], "depends", "differs"),
        ([(0.5, 0.4, 0.6), (2.5, 2.4, 2.6)], "depends", "differs"),
        ([OUTSIDE, (2.1, 1.9, 2.3)], "differs", "differs"),
    ],
)
def test_a_mean_never_stands_for_conditions_that_disagree(estimates, plain, every):
    data = [("base", family, *e) for family, e in zip("ab", estimates, strict=True)]
    assert [first(data, {"every": e}).verdict for e in (False, True)] == [plain, every]


def test_the_note_counts_and_names_the_conditions():
    data = [("base", "a", *INSIDE), ("base", "b", *ASTRIDE), ("base", "c", *OUTSIDE)]
    expected = "Depends on the condition: of 3, it passes in 1 (a) and fails in 1 (c)."
    assert first(data).note.startswith(expected)


def test_what_a_seed_measured_does_not_name_its_conditions():
    """A word that happens to tell the rows apart differs from seed to seed."""
    rows = [
        (model, size, found, *INSIDE)
        for model, words in (("sequence", "ab"), ("sequence-seed-1", "ba"))
        for size, found in enumerate(words)
    ]
    table = pd.DataFrame(rows, columns=["model", "size", "found", "x", "x_low", "x_high"])
    _, each = both(table, models=network(0, 1))
    assert each.groupby("seed").cell.agg(list).tolist() == [["size 0", "size 1"]] * 2


def test_conditions_are_named_by_the_declared_keys_and_rows_alike_in_them_are_refused():
    table = table_of([("base", "a", *INSIDE), ("base", "b", *OUTSIDE)])
    table.insert(1, "slope", [0.3, 0.4])
    _, each = both(table, declared={"keys": "model family"})
    assert each.cell.tolist() == ["a", "b"]
    with pytest.raises(InputError, match=r"rows of t that are alike in all its keys \(model\)"):
        both(table.rename(columns={"slope": "n"}))


def test_a_difference_pairs_like_conditions_and_adds_their_intervals_in_quadrature():
    data = [("base", "a", 2, 1.7, 2.3), ("base", "b", 9, 8.7, 9.3)]
    data += [("other", "b", 7.5, 7.1, 7.9), ("other", "a", 0.5, 0.1, 0.9)]
    rows, each = both(data, {"minus": {"source": "org/other"}})
    assert rows.loc[0, ["value", "ci_low", "ci_high"]].tolist() == pytest.approx([1.5, 1, 2])
    assert each.query("model == 'base'").set_index("cell").value.to_dict() == {"a": 1.5, "b": 1.5}


def test_one_row_is_set_against_each_of_several():
    data = [("base", "all", 5, 5, 5), ("base", "a", 3.5, 3.5, 3.5), ("base", "b", 5, 5, 5)]
    row = first(data, {"rows": "family == 'all'", "minus": {"rows": "family != 'all'"}})
    assert (row.verdict, row.value) == ("depends", 0.75)


def test_with_several_seeds_the_seed_is_the_unit():
    values = [1.2, 1.4, 1.5, 1.6, 1.8]
    rows, each = both(
        by_seed(*((v, v - 0.01, v + 0.01) for v in values)), models=network(*range(5))
    )
    expected = stats.t.interval(0.95, 4, np.mean(values), stats.sem(values))
    assert [rows.ci_low[0], rows.ci_high[0]] == pytest.approx(expected)
    assert (rows.verdict[0], rows.seeds[0], pd.isna(rows.note[0])) == ("holds", 5, True)
    assert each.seed.tolist() == [0, 1, 2, 3, 4]


def test_seeds_that_agree_do_not_narrow_the_interval_of_their_shared_prompts():
    row = first(by_seed(ASTRIDE, ASTRIDE, ASTRIDE), models=network(0, 1, 2))
    assert (row.verdict, row.ci_low, row.ci_high) == ("inconclusive", 1, 3)


@pytest.mark.parametrize(
    ("values", "within", "limits", "verdict"),
    [
        ([0.998, 0.96, 0.99], (0.5, 1), (0, 1), "holds"),
        ([0.998, 0.96, 0.99], (0.88, 0.98), (0, 1), "depends"),
        ([-0.998, -0.96, -0.99], (-1, -0.9), (-1, 1), "holds"),
        ([0.002, 0.04, 0.01], (0, 0.1), (0, 1), "holds"),
        ([0.002, 0.04, 0.01], (0.1, 0.3), (0, np.inf), "differs"),
    ],
)
def test_the_seeds_interval_ends_where_the_statistic_does(values, within, limits, verdict):
    table, models = by_seed(*((v, v - 0.001, v + 0.001) for v in values)), network(0, 1, 2)
    row = first(table, {"within": within, "limits": limits}, models=models)
    student = stats.t.interval(0.95, 2, np.mean(values), stats.sem(values))
    assert row.verdict == verdict and tuple(np.clip(student, *limits)) != student
    assert [row.ci_low, row.ci_high] == pytest.approx(np.clip(student, *limits))


def resampled(values):
    """A row for each column of `values`, whose rows are items."""
    draws = [unit_means(range(len(values)), column) for column in values.T]
    return pd.DataFrame(
        {"model": "base", "family": f"f{k}"} | summary("x", row) | draw_columns({"x": row}, "x")
        for k, row in enumerate(draws)
    )


@pytest.mark.parametrize("shared", [0, 0.5, 1])
def test_the_mean_over_conditions_is_itself_resampled(rng, shared):
    """`shared` is the correlation of an item's values in two conditions."""
    noise = shared**0.5 * rng.normal(size=(400, 1)) + (1 - shared) ** 0.5 * rng.normal(
        size=(400, 9)
    )
    table = resampled(1.5 + noise)
    row, width = first(table), 2 * 1.96 * np.sqrt((shared + (1 - shared) / 9) / 400)
    assert row.ci_high - row.ci_low == pytest.approx(width, rel=0.15) and pd.isna(row.note)
    without = first(table.drop(columns="x_draws"))
    assert without.ci_high - without.ci_low == pytest.approx(2 * 1.96 / 20, rel=0.15)
    assert "wider than one of 95 %" in without.note


@pytest.mark.parametrize("correlation", [-0.8, 0, 0.8])
def test_a_difference_of_rows_with_draws_is_paired(rng, correlation):
    values = rng.multivariate_normal([2, 0.5], [[1, correlation], [correlation, 1]], 400)
    row = first(resampled(values), {"rows": "family == 'f0'", "minus": {"rows": "family == 'f1'"}})
    width = 2 * 1.96 * np.sqrt((2 - 2 * correlation) / 400)
    assert row.ci_high - row.ci_low == pytest.approx(width, rel=0.2)


def test_a_claim_depends_on_the_seed_if_one_holds_and_another_differs():
    row = first(by_seed(INSIDE, INSIDE, OUTSIDE), models=network(0, 1, 2))
    assert row.verdict == "depends"
    assert row.note.startswith(
        "Depends on the seed: of 3, it passes in 2 (seed 0; seed 1) and fail"
    )


def test_a_verdict_from_one_seed_says_so_and_a_pretrained_model_has_none():
    lone = first(by_seed(INSIDE, (np.nan,) * 3), models=network(0, 1))
    assert (lone.verdict, lone.seeds, lone.note) == ("holds", 1, "From one seed.")
    assert pd.isna(first([("base", "a", *INSIDE)])[["seeds", "note"]]).all()


def test_a_claim_depends_on_the_variant_if_one_holds_and_another_differs():
    data = [("base", "a", *INSIDE), ("base", "b", *OUTSIDE), ("base-other-step", "a", *ASTRIDE)]
    rows, each = both(data, {"rows": "family == 'a'"}, readings={"final": "family == 'b'"})
    assert (rows.verdict[0], rows.value[0]) == ("depends", 1.5)
    assert "the variant: of 3, it passes in 1 (main) and fails in 1 (final)" in rows.note[0]
    assert rows.readings[0] == "Final: fails (3). Other step: undecided (2)."
    assert each.reading.tolist() == ["main", "final", "other step"]
    assert first(data, {"rows": "family == 'a'"}).verdict == "holds"


@pytest.mark.parametrize(
    ("real", "null", "verdict"),
    [
        (INSIDE, INSIDE, "uninformative"),
        (INSIDE, OUTSIDE, "holds"),
        (INSIDE, ASTRIDE, "inconclusive"),
        # It would pass, were it known better.
        (INSIDE, (1.05, 0.95, 1.15), "inconclusive"),
        (INSIDE, (0.9, 0.7, 1.1), "holds"),
        (INSIDE, (0.9, 0.5, 1.3), "inconclusive"),
        (OUTSIDE, INSIDE, "differs"),
    ],
)
def test_a_claim_holds_only_if_its_null_is_shown_to_fail(real, null, verdict):
    on_null = {"name": "shuffled labels", "table": "null_t"}
    more = {"null_t": table_of([("base", "a", *null)])}
    rows, each = both([("base", "a", *real)], more=more, on_null=on_null)
    assert rows.verdict[0] == verdict
    assert rows.null_test[0].startswith("Shuffled labels: ") and f"({null[0]})" in rows.null_test[0]
    assert each.set_index("reading").value.to_dict() == {"main": real[0], "on the null": null[0]}


def test_a_model_borrows_a_random_weight_control_or_says_that_its_null_was_not_run():
    on_null, data = {"name": "random weights", "untrained": True}, [("base", "a", *INSIDE)]
    lone = first(data, on_null=on_null)
    assert (lone.verdict, lone.null_test) == ("inconclusive", "Random weights: not run.")
    adder = Identity(model="adder", study="addition", source="a", full_scale=False, task="2x2")
    models = [MODELS[0], adder, MODELS[1]]
    row = first([*data, ("other-untrained", "a", *INSIDE)], models=models, on_null=on_null)
    assert (row.verdict, row.null_test) == (
        "uninformative",
        "Random weights, in other: passes (1.5).",
    )


def test_a_pretrained_model_borrows_the_control_of_its_own_kind_first():
    data = [("base", "a", *INSIDE), ("sequence-untrained", "a", *INSIDE)]
    data += [("other-untrained", "a", *OUTSIDE)]
    models = [MODELS[0], *network(0), MODELS[1]]
    row = first(data, models=models, on_null={"name": "random weights", "untrained": True})
    assert (row.verdict, row.null_test) == ("holds", "Random weights, in other: fails (3).")


@pytest.mark.parametrize(("n", "verdict"), [(19, "inconclusive"), (20, "differs")])
def test_too_little_data_is_never_a_refutation(n, verdict):
    assert first(table_of([("base", "a", *OUTSIDE)]).assign(n=n)).verdict == verdict


@pytest.mark.parametrize(
    ("clean", "keeps_floor", "verdict"),
    [
        ([0.9, 0.9], False, "depends"),
        ([0.9, 0.19], False, "holds"),
        ([0.1, 0.0], False, "not testable"),
        ([0.1, 0.0], True, "depends"),
    ],
)
def test_a_task_that_the_model_cannot_do_tests_nothing(clean, keeps_floor, verdict):
    floors = pd.DataFrame({"model": "base", "family": ["a", "b"], "rate": 0, "accuracy": clean})
    more = {"repair_accuracy": pd.concat([floors, floors.assign(rate=50, accuracy=0)])}
    row = first(
        [("base", "a", *INSIDE), ("base", "b", *OUTSIDE)], more=more, keeps_floor=keeps_floor
    )
    assert row.verdict == verdict
    assert ("1 of 2 conditions are left out" in row.note) == (verdict == "holds")


@pytest.mark.parametrize(("untrained", "expected"), [(1.5, ["Random weights too."]), (9, [])])
def test_a_control_that_explains_the_effect_is_said(untrained, expected):
    data = [("base", "a", *INSIDE), ("base-untrained", "a", *[untrained] * 3)]
    control = {"says": "Random weights too.", "when": "holds", "untrained": True}
    assert judged(data, controls=[control]).control.dropna().tolist() == expected


def test_a_statistic_never_borrows_anothers_interval():
    row = first(table_of([("base", "a", *OUTSIDE)]).assign(y=1.5), {"statistic": "y"})
    assert row.verdict == "holds" and np.isnan(row.ci_low)


@pytest.mark.parametrize(("note", "verdict"), [(None, "differs"), ("flat", "inconclusive")])
def test_a_sigma_without_a_curve_settles_nothing(note, verdict):
    table = pd.DataFrame(
        {"model": "base", "k": [4, 5], "x": [0.1, 0.001], "r2": 0, "note": [None, note]}
    )
    rises = {"rows": "k == 5", "minus": {"rows": "k == 4"}, "within": (0, 1)}
    fits = {"statistic": "r2", "rows": "k == 5"}
    found = [first(table, test, declared={"void_if_noted": "x"}).verdict for test in (rises, fits)]
    assert found == [verdict, "differs"]


@pytest.mark.parametrize(
    ("tasks", "shape", "value"),
    [
        (["2x5", "2x5-subtract", "file-base"], "2x5", 1),
        (["2x5", "2x5-subtract", "file-base"], "2x5-subtract", 2),
        (["2x5", "2x5-subtract", "file-base"], "file-base", 6),
        (["2x5-subtract", "file-base", None], "2x5", 6),
    ],
)
def test_tasks_of_one_size_are_judged_apart(tasks, shape, value):
    table = pd.DataFrame({"model": "m", "operands": 2, "digits": 5, "task": tasks, "x": [1, 2, 6]})
    model = Identity(model="m", study="addition", source="m", full_scale=False, task=shape)
    assert first(table, models=[model]).value == value


def test_a_tally_has_three_answers_and_keeps_stand_ins_apart():
    verdicts = ["holds", "holds", "differs", "depends", "uninformative", "not testable", "not run"]
    bases = ["smaller scale", *["stand-in"] * 5, "as in the paper"]
    rows = pd.DataFrame({"paper": "repair", "section": "1", "verdict": verdicts, "basis": bases})
    assert answer_counts(with_answers(rows)) == {"supported": 2, "contradicted": 1, "undecided": 3}
    assert tally(rows).T.to_dict("list") == {
        "The repair paper's claims, in its own models": [1, 0, 0],
        "The repair paper's claims, in stand-ins": [1, 1, 3],
    }


def test_the_projects_claims_are_whole_and_the_paper_preset_runs_their_models():
    present = identities(study("paper"))
    claims = read_claims(HOME.glob("workflow_scripts/arithlens/*/analyses/*/claims.yaml"))
    assert len({claim.id for claim in claims}) == len(claims)
    assert sum(claim.is_the_papers for claim in claims) == 85
    assert [claim.id for claim in claims if not claim.measures] == []
    assert [claim.paper for claim in claims if claim.main] == ["repair"] * 6 + ["addition"] * 6
    assert [claim.id for claim in claims if not claim.on_null] == ["A85"]
    assert {model for claim in claims for model in claim.paper_models} <= {
        model.source for model in present
    }
    assert all(model.full_scale for model in present)


def test_a_users_own_claim_is_not_about_the_papers_models():
    rows = judged([("other", "a", *INSIDE)], paper="mine", number=True, of=["org/absent"])
    assert rows.verdict.to_dict() == {"base": "not run", "other": "holds"}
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
        {"on_null": {"name": "", "statistic": "accuracyy"}},
    ],
)
def test_a_misspelt_column_is_refused_wherever_a_claim_names_it(fields):
    test = {"table": "t", "statistic": "accuracy", "within": (0, 1), **fields.get("test", {})}
    claim = Claim(id="X", paper="repair", claim="c", models="repair", **fields | {"test": test})
    with pytest.raises(
        InputError, match=r"column accuracyy, which t lacks\. Did you mean accuracy"
    ):
        check_claim(claim, lambda name: Table(name, "model rate", "accuracy"))


def test_a_verdict_gives_the_smallest_sample_and_training_set_that_it_rests_on():
    table = pd.DataFrame({"model": "base", "k": [1, 2, 3], "x": [3, 1, 1.5], "n": [200, 22, 90]})
    table, test = table.assign(n_wrong=7, n_train=[600, 60, 270]), {"rows": "k != 2"}
    less = test | {"minus": {"rows": "k == 2"}}
    assert [first(table, t)[["n", "n_train"]].tolist() for t in (test, less)] == [
        [90, 270],
        [22, 60],
    ]
    assert first(table, test, declared={"sizes": {"x": "n_wrong"}}).n == 7


@pytest.mark.parametrize(
    ("table", "statistic", "counts", "n"),
    [
        ("addition_steering", "flip_gap", {"n": 47, "n_errors": 3}, 3),
        ("addition_steering", "flip_gap", {"n": 47, "n_errors": 40}, 7),
        ("addition_steering", "over_random", {"n": 47, "n_errors": 3}, 47),
        (
            "addition_accuracy",
            "off_by_one",
            {"n": 900, "leakage": 1, "hallucination": 2, "other": 4, "non_digit": 8},
            15,
        ),
        # The plain model has 99 % right.
        (
            "addition_table6",
            "errors_removed",
            {"true_digits": 1000, "token_accuracy": 0.997, "token_gain": 0.007},
            10,
        ),
        ("repair_auc", "within", {"n": 300, "n_correct": 295}, 5),
        ("language_rivals", "lead_within", {"n": 300, "n_correct": 30}, 30),
        ("repair_scaling", "failure_ratio", {"n": 300, "n_correct": 4}, 4),
        # Stored tables can lack the count.
        ("repair_scaling", "failure_ratio", {"n": 300}, 300),
    ],
)
def test_a_statistic_of_a_few_errors_is_not_judged_on_all_the_rows(table, statistic, counts, n):
    declared = CATALOGUE.tables[table]
    values = dict(zip(with_intervals([statistic]), INSIDE, strict=True))
    rows = pd.DataFrame([{"model": "base", **counts, **values}])
    test = {"table": table, "statistic": statistic, "within": (1, 2)}
    claim = Claim(id="X", claim="c", test=test, paper="repair", models="pretrained", section="1")
    verdict = claim_tables([claim], Evidence({table: rows}.get, {table: declared}, MODELS))[0].iloc[
        0
    ]
    assert (verdict.n, verdict.verdict) == (n, "inconclusive" if n < 20 else "holds")


@pytest.mark.parametrize(
    ("x", "sizes", "verdict"),
    [
        (0.5, {"n": 1999}, "inconclusive"),
        (0.5, {"n": 2000}, "differs"),
        (0.5, {"n": 5000, "n_train": 300}, "inconclusive"),
        (0.5, {"n": 700, "n_train": 2100}, "differs"),
        (1.5, {"n": 300}, "holds"),
        (2.5, {"n": 300}, "differs"),
    ],
)
def test_a_small_sample_cannot_refute_by_falling_short_if_the_value_rises(x, sizes, verdict):
    table = table_of([("base", "a", x, x - 0.1, x + 0.1)]).assign(**sizes, chance=0.1)
    row = first(table, {"rises": True}, on_null={"name": "chance", "statistic": "chance"})
    assert (row.verdict, row.null_test) == (verdict, "Chance: fails (0.1).")
    assert ("rises with the sample" in str(row.note)) == (verdict == "inconclusive")
    assert first(table).verdict == ("holds" if x == 1.5 else "differs")


def test_a_verdict_quotes_the_column_that_its_claim_sets_beside_it():
    table = pd.DataFrame({"model": "base", "family": ["a", "b"], "x": 1.5, "clean": [0.25, 0.75]})
    assert first(table, beside="clean").note.endswith("Clean: a 0.25, b 0.75.")


def test_a_claim_that_the_study_adds_is_not_counted_as_the_papers():
    rows = both([("base", "a", *INSIDE)], section="ours")[0]
    assert rows.model.tolist() == ["base", "other"]
    assert set(rows.basis) == {"our own claim"}
    assert tally(rows).supported.to_dict() == {"Our own claims on repair": 1}


@pytest.mark.parametrize(
    ("null", "verdict"),
    [
        ((0.01, -0.04, 0.06), "holds"),
        ((-0.01, -0.06, 0.04), "holds"),
        ((0.1, -0.1, 0.3), "inconclusive"),
    ],
)
def test_the_null_of_a_sign_lies_either_side_of_zero_and_must_be_small(null, verdict):
    more, on_null = {"null_t": table_of([("base", "a", *null)])}, {"name": "n", "table": "null_t"}
    row = first([("base", "a", 0.4, 0.3, 0.5)], {"within": (0, 1)}, more=more, on_null=on_null)
    assert row.verdict == verdict


@pytest.mark.parametrize("estimate", [INSIDE, OUTSIDE])
def test_one_seed_does_not_decide_what_the_published_seeds_leave_open(estimate):
    judging = {"left_open": {("X", "sequence"): "The published seeds disagree."}}
    rows = both(by_seed(estimate), models=network(0), judging=judging)[0]
    assert rows.verdict[0] == "inconclusive" and rows.note[0].endswith("seeds disagree.")
    assert tally(rows).undecided.sum() == 1
    several = first(by_seed(*[estimate] * 3), models=network(0, 1, 2), judging=judging)
    assert several.verdict == ("holds" if estimate == INSIDE else "differs")


def test_the_package_lists_claims_on_which_the_published_seeds_disagree():
    listed = read_left_open(PUBLISHED_SEEDS)
    assert {("A16", "adder-early"), ("A43", "adder-early"), ("R39", "sequence")} <= {*listed}
    assert ("R01", "sequence") not in listed


def test_a_withdrawn_verdict_gives_its_reason_and_no_number():
    rows, each = both([("base", "a", *INSIDE)], judging={"withdrawn": {("X", "base"): "A fault."}})
    assert (rows.verdict[0], rows.note[0]) == ("withdrawn", "A fault.")
    assert pd.isna(rows.value[0]) and each.empty
    assert answer_counts(with_answers(rows)) == {"undecided": 1}


def test_a_variant_may_take_another_statistic():
    table = table_of([("base", "a", *INSIDE)]).assign(y=5)
    row = first(table, readings={"sparse": {"statistic": "y"}})
    assert (row.verdict, row.readings) == ("depends", "Sparse: fails (5).")


@pytest.mark.parametrize(
    ("test", "files", "reason"),
    [
        (
            {"rows": "operands == 3"},
            [],
            "where operands == 3, and there are none for m on its first",
        ),
        ({"rows": "operands == 4", "any_task": True}, [], "none for m, whose tasks are 2x5, 3x4."),
        ({"minus": {"source": "big"}}, [], "comparison with big, which is not in this run"),
        ({"table": "u"}, ["job/m/3x4/u.csv"], "does not run the analysis behind u for m"),
        ({"table": "u"}, ["job/m/2x5/u.csv"], "too few rows or errors for u of m"),
    ],
)
def test_a_claim_that_was_not_run_says_what_it_lacked(test, files, reason):
    rows = pd.DataFrame(
        {"model": "m", "operands": [2, 3], "digits": [5, 4], "task": ["2x5", "3x4"]}
    )
    tables = {"t": rows.assign(x=1.5), "u": pd.DataFrame()}
    declared = {name: Table(name, "model operands digits", "x") for name in tables}
    model = Identity(model="m", study="addition", source="m", full_scale=False, task="2x5")
    test = {"table": "t", "statistic": "x", "within": (1, 2)} | test
    evidence = Evidence(tables.get, declared, [model], {"u": list(map(Path, files))})
    row = claim_tables([Claim(id="X", paper="mine", claim="c", test=test)], evidence)[0].iloc[0]
    assert row.verdict == "not run" and reason in row.note


@pytest.mark.parametrize(("over_chance", "verdict"), [(0.02, "not testable"), (0.3, "holds")])
def test_digits_that_are_right_by_chance_do_not_count_as_doing_the_task(over_chance, verdict):
    model = Identity(model="base", study="addition", source="m", full_scale=False)
    accuracy = pd.DataFrame([{"model": "base", "digit_accuracy": 0.4, "over_chance": over_chance}])
    row = first([("base", "a", *INSIDE)], models=[model], more={"addition_accuracy": accuracy})
    assert row.verdict == verdict
