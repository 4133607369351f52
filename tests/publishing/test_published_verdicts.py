"""What the published tables must give, whatever else a new run changes."""

from dataclasses import replace

import pandas as pd
import pytest

from arithlens.publishing.reference import Reference, Withdrawal
from arithlens.spec.catalogue import included_by
from arithlens.verdicts.published_seeds import PUBLISHED_SEEDS, left_open
from workspaces import HOME

FOLDER, CATALOGUE = HOME / "results/reference", included_by(HOME / "Snakefile")


@pytest.fixture(scope="module")
def claims():
    return pd.read_csv(FOLDER / "claims.csv").set_index(["id", "model"])


def test_the_packages_list_of_open_claims_follows_from_the_verdicts(claims):
    listed = left_open(claims.reset_index()).reset_index(drop=True)
    pd.testing.assert_frame_equal(pd.read_csv(PUBLISHED_SEEDS), listed)


def test_no_interval_passes_the_ends_of_its_statistic(claims):
    for (name, _), row in claims.dropna(subset="ci_low").iterrows():
        least, most = CATALOGUE.claims[name].test.limits
        assert least <= row.ci_low <= row.ci_high <= most, name
    assert claims.ci_high["A08"].max() == 1


def test_no_share_has_an_interval_without_a_width():
    shares = ["accuracy", "digit_accuracy", "off_by_one", "error_rate", "auc", "pooled", "repeated"]
    for name, declared in CATALOGUE.tables.items():
        if (path := FOLDER / f"tables/{name}.csv").exists():
            table = pd.read_csv(path, low_memory=False)
            for share in {*shares} & {*declared.estimates.split()} & {*table}:
                stem = "ci" if share == declared.main else share
                assert not (table[f"{stem}_low"] == table[f"{stem}_high"]).any(), (name, share)


def test_random_weights_fail_the_test_of_a_bend(claims):
    assert claims.null_test["R19"].dropna().str.contains(": fails").all()


def test_the_control_of_the_bathtub_reads_the_comparison_of_error_models(claims):
    table = pd.read_csv(FOLDER / "tables/addition_accounts.csv")
    scores = table.drop_duplicates(["model", "account"]).set_index(["model", "account"])
    for model in ("smollm2", "smollm2-360m", "smollm2-1.7b"):
        likelihood = scores.log_likelihood[model]
        assert likelihood["one-column reader"] > likelihood["bathtub"]
        assert claims.value["A09", model] == pytest.approx(
            likelihood["bathtub"] - likelihood["flat rate"], abs=1e-5
        )
        assert "one column ahead" in claims.control["A09", model]


def test_a_claim_that_needs_no_right_answer_has_a_value_where_the_model_cannot_do_the_task(claims):
    scaling = pd.read_csv(FOLDER / "tables/language_scaling.csv")
    papers = scaling.query("family in ['agreement', 'cloze']")
    assert papers.clean_accuracy.max() < 0.2
    for model, pearson in papers.groupby("model").pearson.mean().items():
        assert claims.value["R33", model] == pytest.approx(pearson, abs=1e-5)
    assert "cannot do the task" in claims.note["R25", "pythia-14m"]


def test_a_withdrawal_ends_with_the_last_row_of_its_runs(tmp_path):
    reference = Reference.read(FOLDER, CATALOGUE)
    reference.parts = {"addition_bathtub": (parts := reference.parts["addition_bathtub"])}
    models = ["adder-early", "smollm2"]
    reference.withdrawals = [
        Withdrawal(claims=["A10"], models=models, runs=list(reference.runs), reason="Why.")
    ]
    reference.runs["new"] = {}
    for key in ("adder-early/3x10", "smollm2/2x3"):
        parts[key] = replace(parts[key], run="new", rows=parts[key].rows.assign(sigma_draws="aB"))
    reference.write(tmp_path, CATALOGUE)
    again = Reference.read(tmp_path, CATALOGUE)
    assert again.withdrawn(CATALOGUE) == {("A10", "adder-early"): "Why."}
    assert again.parts["addition_bathtub"]["smollm2/2x3"].rows.sigma_draws.tolist() == ["aB"]
    assert "draws" not in (tmp_path / "tables/addition_bathtub.csv").read_text()
