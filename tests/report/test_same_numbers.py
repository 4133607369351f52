"""A number is the same in a claim, its table and its figure."""

import numpy as np
import pandas as pd

from arithlens.io.storage import load_table
from arithlens.report.readable import number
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


def test_each_published_difference_is_that_of_two_numbers_in_its_table():
    folder, checked = HOME / "results/reference", 0
    cells = load_table(folder / "claim_cells.csv").query("reading == 'main'").dropna(subset="value")
    tables = {path.stem: load_table(path) for path in folder.glob("tables/*.csv")}
    for (name, model), rows in cells.groupby(["id", "model"]):
        if (minus := (test := CATALOGUE.claims[name].test).minus) and not minus.source:
            table = tables[test.table]
            table = table[table.model.str.fullmatch(rf"{model}(-seed-\d+)?")]
            if "layer" in table:
                table = table.assign(depth=(table.layer + 1) / (table.layer.max() + 1))
            first, second = (
                table.query(term.rows or test.rows or "model == model")[
                    term.statistic or test.statistic
                ]
                for term in (test, minus)
            )
            differences = np.subtract.outer(first.to_numpy(), second.to_numpy()).ravel()
            # Each term is rounded to six digits.
            error = 1e-5 * max(first.abs().max(), second.abs().max())
            assert all((abs(differences - value) <= error).any() for value in rows.value), name
            checked += 1
    assert checked > 50


def test_a_figure_that_shows_a_claims_statistic_has_the_claims_numbers(results):
    checked = 0
    for claim, model, rows in main_conditions(results):
        figure = CATALOGUE.figures.get(claim.figure)
        if not figure or claim.test.table not in figure.reads:
            continue
        paths = (results / f"figures/{claim.figure}{end}.csv" for end in (f"_{model}", ""))
        shown = load_table(next(path for path in paths if path.exists()))
        name, statistic = claim.test.table, claim.test.statistic
        table = load_table(results / f"tables/{name}.csv").query("model == @model")
        assert among(rows.value, table[statistic]), (claim.id, model)
        keys = [key for key in CATALOGUE.tables[name].key_columns if key in shown and key in table]
        if "model" in keys and statistic in shown:
            drawn, table = (
                each.assign(**{k: each[k].map(number) for k in keys}) for each in (shown, table)
            )
            by_key = dict(list(table.groupby(keys)[statistic]))
            for key, values in drawn.dropna(subset=statistic).groupby(keys)[statistic]:
                if key in by_key:
                    assert among(values, by_key[key]), (claim.id, key)
                    checked += 1
    assert checked > 100
