"""A number is the same in a claim, its table and its figure."""

import numpy as np
import pandas as pd

from arithlens.io.storage import load_table
from arithlens.spec.catalogue import included_by
from workspaces import HOME

CATALOGUE = included_by(HOME / "Snakefile")


def among(values, others):
    """Files hold six significant digits."""
    values, others = (np.asarray(pd.Series(each).dropna(), float) for each in (values, others))
    return np.isclose(values[:, None], others, rtol=2e-5, atol=1e-9).any(1).all()


def main_conditions(folder):
    """Yield each claim that reads its statistic as it stands, with one model's values of it."""
    cells = load_table(folder / "claim_cells.csv").query("reading == 'main'")
    for (name, model), rows in cells.dropna(subset="value").groupby(["id", "model"]):
        if not (claim := CATALOGUE.claims[name]).test.minus:
            yield claim, model, rows


def test_each_published_claim_has_the_numbers_of_its_table():
    folder, checked = HOME / "results/reference", 0
    verdicts = load_table(folder / "claims.csv").set_index(["id", "model"])
    tables = {path.stem: load_table(path) for path in folder.glob("tables/*.csv")}
    for claim, model, rows in main_conditions(folder):
        table = tables[claim.test.table]
        of_model = table[table.model.str.fullmatch(rf"{model}(-seed-\d+)?")]
        assert among(rows.value, of_model[claim.test.statistic]), (claim.id, model)
        if len(rows := rows[rows.verdict != "not testable"]):
            mean = rows.groupby("seed", dropna=False).value.mean().mean()
            verdict = verdicts.loc[claim.id, model]
            assert claim.test.every or np.isclose(verdict.value, mean, 1e-4, 1e-5), claim.id
            checked += 1
    assert checked > 200


def test_a_figure_that_shows_a_claims_statistic_has_the_claims_numbers(results):
    checked = 0
    for claim, model, rows in main_conditions(results):
        figure = CATALOGUE.figures.get(claim.figure)
        if not figure or claim.test.table not in figure.reads:
            continue
        paths = (results / f"figures/{claim.figure}{end}.csv" for end in (f"_{model}", ""))
        shown = load_table(next(path for path in paths if path.exists()))
        if {"model", claim.test.statistic} <= {*shown}:
            drawn = shown[claim.test.statistic][shown.model == model]
            tables = [load_table(results / f"tables/{name}.csv") for name in figure.reads]
            assert among(drawn, pd.concat(tables)[claim.test.statistic]), claim.id
            assert among(rows.value, drawn) or among(drawn, rows.value), (claim.id, model)
            checked += 1
    assert checked > 10
