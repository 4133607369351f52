from io import BytesIO

import numpy as np
import pandas as pd
import pytest

from answering import POTENTIAL, answer_all, draw_problems, perceiver
from arithlens.addition.analyses.errors import ANALYSIS, figures
from arithlens.addition.analyses.errors.jobs import fit_errors
from arithlens.addition.scored_rows import save_rows
from arithlens.arithmetic.problems import problem_table
from arithlens.diagnosis.carry_errors import answer_rows
from arithlens.jobs.job import Job
from arithlens.plotting.canvas import Tables

DECLARED = ANALYSIS.jobs[0].tables


def fitted(folder, count, digits):
    """The job's tables for a model that subtracts with a noisy potential."""
    problems = draw_problems(count, 2, digits, subtract=True)
    answers = map(int, answer_all(problems, perceiver(POTENTIAL, 0.15)))
    rows = answer_rows(np.array(problems), list(answers))
    save_rows(path := folder / "natural.parquet", rows, problem_table(problems, [0.6, 0.2, 0.2], 0))
    outputs = {table.name: folder / f"{table.name}.csv" for table in DECLARED}
    columns = {table.name: (table.required_columns, table.all_columns) for table in DECLARED}
    wildcards = {"model": "m", "shape": f"2x{digits}-subtract"}
    fit_errors(Job(wildcards, outputs, columns, "cpu", 1, folder, ""), path)
    return {name: [path] for name, path in outputs.items()}


def drawn(files, name):
    [figure] = [figure for figure in ANALYSIS.figures if figure.name == name]
    draw = getattr(figures, figure.draw.partition(":")[2])
    return draw(Tables({table: files[table] for table in figure.reads}))[0]


def test_a_subtraction_keeps_its_own_bounds_in_tables_and_figures(tmp_path):
    files = fitted(tmp_path, 2000, 6)
    tables = {name: pd.read_csv(path) for name, [path] in files.items()}
    assert tables["addition_explanation"].verdict[0] == "biased bathtub"
    gains = tables["addition_rivals"].set_index("account")
    assert gains.bathtub_lead_high["biased bathtub"] < 0

    # Nothing lies below a borrow, or above none.
    bins = tables["addition_signed_bins"].query("n > 100")
    impossible = (bins.error == "leakage") == (bins.potential < 0)
    assert bins.rate[impossible].max() < 0.02 and bins.rate[~impossible].max() > 0.3
    assert bins.biased_bathtub.to_numpy() == pytest.approx(bins.rate, abs=0.07)

    ax = drawn(files, "addition_fig05").axes[1]
    assert ax.get_xlim() == (-1.05, 1)
    assert f"R² = {tables['addition_bathtub'].r2_ls[0]:.2f}" in ax.get_title()
    assert tables["addition_bathtub"].sigma[0] == pytest.approx(0.15, abs=0.015)


def test_a_task_without_interior_digits_is_undecided_and_drawn(tmp_path):
    files = fitted(tmp_path, 30, 2)
    figure = drawn(files, "addition_accounts")
    figure.savefig(BytesIO(), dpi=20)
    assert "undecided\n(n = 0 interior digits" in figure.get_suptitle()
