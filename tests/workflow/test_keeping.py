"""No command deletes or replaces a file that it did not write, and what only reports moves none."""

import re

import pytest

from arithlens import cli
from arithlens.errors import InputError
from arithlens.publishing import rebuild as rebuilding
from arithlens.publishing.reference import Reference
from arithlens.spec.catalogue import included_by
from arithlens.spec.plan import Plan
from workspaces import HOME, Workspace, replaced, study

pytestmark = pytest.mark.slow
CATALOGUE = included_by(HOME / "Snakefile")
FILES = {
    "Snakefile": f"""
include: "{HOME}/Snakefile"
MINE = analysis("mine")
use rule analysis_job as double with:
    output: **MINE.tables("double")
    pathvars: job="double/{{model}}"
    params: job=MINE.job("double", lambda w: dict(number=STUDY.seed + 21))
onstart:
    print("My own hook ran.")
""",
    "mine/__init__.py": """
import arithlens as al
TABLE = al.Table("doubles", "model twice")
ANALYSIS = al.Analysis(
    "repair", "Twice", "", [al.TableJob("double", lambda study: [al.Unit("a", "gpt2")], [TABLE])]
)
""",
    "mine/jobs.py": """
import pandas as pd
def double(job, number: int):
    job.save_tables({"doubles": pd.DataFrame({"twice": [2 * number]})})
""",
}
TABLE = "results/default/tables/doubles.csv"
ARGUMENTS = [TABLE, "--workflow-profile", str(HOME / "profiles/default")]
RIGHT = "model,twice\na,42\n"


def contents(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


@pytest.fixture
def workspace(tmp_path):
    workspace = Workspace(tmp_path)
    for name, text in FILES.items():
        workspace.overlay(text, name)
    return workspace


def test_an_edited_digit_is_reported_by_what_only_reads_and_is_undone_by_a_run(workspace):
    output = workspace.run(*ARGUMENTS).stdout
    assert "My own hook ran." in output and "will replace" not in output
    results = workspace.folder / "results/default"
    replaced(workspace.folder / TABLE, b"model,twice\na,43\n", "cp -p", older_by=0)
    before = contents(results)
    for option in ("doctor", "--dry-run"):
        output = " ".join(workspace.run(option, *ARGUMENTS).stdout.split())
        assert f"{TABLE} has changed since its job wrote it" in output
        assert "No problem was found" not in output
    for option in ("--summary", "--dag", "--list-rules"):
        workspace.run(*ARGUMENTS, option)
    assert contents(results) == before

    workspace.run(*ARGUMENTS)
    assert (workspace.folder / TABLE).read_text() == RIGHT
    (workspace.folder / TABLE).write_text("second")
    workspace.run(*ARGUMENTS)
    assert set(contents(results / "damaged").values()) == {b"model,twice\na,43\n", b"second"}


@pytest.mark.parametrize("options", [[], ["--no-hooks"], ["--delete-all-output"]])
def test_a_users_file_at_an_outputs_path_is_kept(workspace, options):
    workspace.overlay("Mine.", TABLE)
    workspace.overlay("Also mine.", "results/default/provenance.json")
    workspace.run(*ARGUMENTS, "--forceall", *options)
    found = contents(workspace.folder / "results/default")
    assert found["kept/tables/doubles.csv"] == b"Mine."
    assert b"Also mine." in found.values()


def test_a_second_config_of_one_name_says_what_it_replaces_before_it_starts(workspace):
    workspace.run(*ARGUMENTS)
    for options in (["--dry-run"], ["--verbose"]):
        output = workspace.run(*ARGUMENTS, *options, "--config", "seed=1").stdout
        before = " ".join(re.split(r"\n(?:local)?rule double:", output)[0].split())
        assert "will replace these finished results in results/default" in before
        assert "differs in seed." in before and "tables/: doubles.csv" in before
    assert (workspace.folder / TABLE).read_text() == "model,twice\na,44\n"


def test_rebuilding_replaces_only_what_it_wrote(tmp_path, monkeypatch):
    def rebuild(*figures):
        def build(reference, study, catalogue, folder):
            (folder / "figures").mkdir()
            for name in figures:
                (folder / "figures" / name).write_text(f"one of {len(figures)}")

        monkeypatch.setattr(rebuilding, "_build", build)
        rebuilding.rebuild(Reference(), study(), CATALOGUE, tmp_path)

    rebuild("again", "edited", "dropped", "edited-and-dropped")
    for name in ("edited", "edited-and-dropped", "notes", "taken"):
        (tmp_path / "figures" / name).write_text("mine")
    rebuild("again", "edited", "taken")
    found = contents(tmp_path)
    del found[rebuilding.WRITTEN]
    ours = [f"figures/{name}" for name in ("again", "edited", "taken")]
    mine = ["figures/notes", "figures/edited-and-dropped"]
    mine += ["kept/figures/edited", "kept/figures/taken"]
    assert found == dict.fromkeys(ours, b"one of 3") | dict.fromkeys(mine, b"mine")


def test_init_writes_nothing_over_a_file_or_through_a_link(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.yaml").symlink_to("elsewhere.yaml")
    with pytest.raises(InputError, match=r"config\.yaml is already here"):
        cli.init()
    assert [path.name for path in tmp_path.iterdir()] == ["config.yaml"]


def restyled(figures):
    """The figures whose style these settings change."""
    before, after = (Plan(study(overlay), CATALOGUE) for overlay in ({}, {"figures": figures}))
    return {
        panel.name
        for panel in after.panels
        if panel.style(after.study.figures) != panel.style(before.study.figures)
    }


def test_a_title_or_a_name_is_a_setting_of_only_the_figures_that_can_show_it():
    assert restyled({"titles": {"addition_fig05": "Mine"}}) == {"addition_fig05"}
    panels = Plan(study(), CATALOGUE).panels
    reading = {panel.name for panel in panels if any("/gpt2/" in part for part in panel.parts)}
    assert restyled({"names": {"gpt2": "GPT-2"}}) == reading != set()
