"""An analysis in a folder outside the checkout: what it reruns, and how its faults are met."""

import pandas as pd
import pytest

from workspaces import HOME, Workspace

pytestmark = pytest.mark.slow
FILES = {
    "Snakefile": f'include: "{HOME}/Snakefile"\ninclude: "mine/squares.smk"\n',
    "mine/squares.smk": """
SQUARES = analysis("squares")
use rule analysis_job as square with:
    output: **SQUARES.tables("square")
    pathvars: job="square/{model}"
    params: job=SQUARES.job("square", lambda w: dict(side=3))
""",
    "mine/squares/__init__.py": """
import arithlens as al
from .shared.powers import squared
tables = [al.Table("areas", "model area"), al.Table("sides", "model side")]
ANALYSIS = al.Analysis(
    "repair", "Squares", "",
    [al.TableJob("square", lambda study: [al.Unit("gpt2", "gpt2")], tables)],
    [al.Figure("areas", "figures:bars", ["areas"], "Areas.")],
)
""",
    "mine/squares/shared/powers.py": "def squared(x):\n    return x**2\n",
    "mine/squares/lengths.py": "def length(x):\n    return x + 0\n",
    "mine/squares/jobs.py": """
import pandas as pd
from squares import squared
from .lengths import length
def square(job, side: int):
    tables = {"areas": pd.DataFrame({"area": [squared(side)]})}
    tables["sides"] = pd.DataFrame({"side": [length(side)]})
    job.save_tables(tables)
""",
    "mine/squares/figures.py": """
from matplotlib.figure import Figure
def bars(tables):
    table, figure = tables["areas"], Figure()
    figure.subplots().bar(table.model, table.area)
    return figure, table
""",
    "mine/squares/claims.yaml": """
mine:
  - {id: M1, claim: Nine, models: language, test: {table: areas, statistic: area, within: [8, 10]}}
""",
}
TARGETS = ["results/default/tables/areas.csv", "results/default/figures/areas.png"]
PROFILE = ["--workflow-profile", str(HOME / "profiles/default")]


@pytest.fixture
def workspace(tmp_path):
    own = Workspace(tmp_path)
    for name, text in FILES.items():
        own.overlay(text, name)
    return own


def test_it_runs_and_reruns_with_the_code_behind_any_import(workspace):
    workspace.run(*TARGETS, *PROFILE)
    assert pd.read_csv(workspace.folder / TARGETS[0]).to_numpy().tolist() == [["gpt2", 9]]
    assert workspace.planned(*TARGETS, *PROFILE) == []
    for file, old, new in (("shared/powers", "x**2", "x * x"), ("lengths", "x + 0", "x")):
        with workspace.edited(f"mine/squares/{file}.py", old, new):
            assert "square/gpt2" in workspace.planned(*TARGETS, *PROFILE)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("squares/claims.yaml", "table: areas", "table: area", "Did you mean areas?"),
        ("squares/claims.yaml", "statistic: area", "statistic: aera", "column aera, which areas"),
        ("squares/claims.yaml", "M1", "A01", "The claim A01 is declared twice"),
        ("squares/__init__.py", '["areas"]', '["arias"]', "The figure areas names the table arias"),
        ("squares/__init__.py", "figures:bars", "figures:bar", "no such module:function"),
        (
            "squares/__init__.py",
            '"model area"',
            '"model area", sizes={"area": ["area", "area - eror"]}',
            "has eror under sizes, and no such column",
        ),
        ("squares.smk", 'job("square"', 'job("sqare"', "sqare, which is not a function"),
        ("squares.smk", "side=3", "sied=3", "the setting sied, which it does not take"),
        ("squares.smk", '"squares"', '"sqares"', "There is no analysis sqares"),
    ],
)
def test_a_wrong_name_stops_the_run_before_any_job(workspace, file, old, new, message):
    with workspace.edited(f"mine/{file}", old, new):
        result = workspace.run(*TARGETS, *PROFILE, check=False)
    assert result.returncode == 1
    assert message in result.stdout
    assert "Traceback" not in result.stdout
    assert not (workspace.folder / "results/default/analyses").exists()


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("jobs", 'tables["sides"] =', "_ =", "the tables lack sides"),
        ("jobs", '{"area":', '{"aera":', "lack area and have the undeclared aera"),
        ("figures", 'tables["areas"]', 'tables.optional("sides")', "reads only areas"),
        ("figures", "table.area", "table.aera", "no attribute 'aera'"),
    ],
)
def test_a_job_that_strays_from_its_declaration_fails(workspace, file, old, new, message):
    with workspace.edited(f"mine/squares/{file}.py", old, new):
        result = workspace.run(*TARGETS, *PROFILE, check=False)
    assert result.returncode == 1
    assert message in result.stdout
    assert not (workspace.folder / TARGETS[1]).exists()
