"""Tables for readers: in the report, and as LaTeX."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from arithlens.io.storage import load_table
from arithlens.report.latex import as_latex
from arithlens.report.readable import readable
from arithlens.spec.catalogue import included_by
from workspaces import HOME

TABLE = pd.DataFrame(
    {
        "model": "m",
        "layer": [0, 1, 2],
        "n": [12000, 40, 7],
        "rd": [-0.12345, 250.4, np.inf],
        "ci_low": [-0.2, 240.0, np.nan],
        "ci_high": [0.0, 260.0, np.nan],
        "note": np.nan,
    }
)


def test_an_interval_stands_beside_its_value_and_what_all_rows_share_is_said_once():
    shown = readable(TABLE)
    assert shown.cells.to_dict("list") == {
        "Layer": ["0", "1", "2"],
        "n": ["12,000", "40", "7"],
        "Repair Difference": ["-0.123 (-0.2 to 0)", "250 (240 to 260)", "inf"],
    }
    assert (shown.constants, shown.cut) == ([("Model", "m")], "")


def test_what_is_cut_is_counted():
    assert readable(TABLE, "layer rd", 2).cut == "the first 2 of 3 rows and 2 of 3 columns"
    wide = TABLE.assign(**{f"c{k}": [k, 1, 2] for k in range(9)})[
        [*(f"c{k}" for k in range(9)), *TABLE]
    ]
    assert readable(wide).cut == "8 of 12 columns"
    assert "Repair Difference" in readable(wide).cells


def test_a_wide_table_keeps_the_columns_that_tell_its_rows_apart():
    counts = {f"count_{k}": [1, 1, 2] for k in range(9)}
    wide = pd.DataFrame({**counts, "predictor": ["a", "b", "a"]}).join(TABLE.iloc[:, 3:])
    assert readable(wide).cells["Predictor"].tolist() == ["a", "b", "a"]


def test_latex_shows_the_names_given_and_keeps_text_as_text():
    text = as_latex(TABLE, "my_table", "Table 9: 50 % off", "model layer", {"m": r"[a]_&\input{x}"})
    assert r"{[}a]\_\&\textbackslash{}input\{x\} & 0 \\" in text
    assert r"\caption{50 \% off." in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on the PATH")
def test_the_references_tables_compile_and_fit_a_column(tmp_path):
    names, parts = {"smollm2": "#1 $^~ 135M_%"}, [as_latex(pd.DataFrame(), "none", "None", "", {})]
    for table in included_by(HOME / "Snakefile").tables.values():
        if table.title and (path := HOME / f"results/reference/tables/{table.name}.csv").exists():
            parts.append(as_latex(load_table(path), table.name, table.title, table.shown, names))
    assert len(parts) > 10
    preamble = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text(preamble + "\\clearpage\n".join(parts) + r"\end{document}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-2000:]
    assert "Overfull" not in result.stdout
