import sys

import pandas as pd
import pytest

from arithlens.cli import main
from arithlens.publishing.comparison import compare_verdicts
from workspaces import HOME


def saved(folder, verdicts, model="a", basis="stand-in"):
    folder.mkdir()
    claims = pd.DataFrame({"id": list(verdicts), "verdict": list(verdicts.values())})
    claims = claims.assign(model=model, basis=basis, value=0.5, ci_low=0.25, ci_high=0.75)
    claims.to_csv(folder / "claims.csv", index=False)
    return folder


def ended(monkeypatch, *folders):
    monkeypatch.setattr(sys, "argv", ["arithlens", "compare", *map(str, folders)])
    with pytest.raises(SystemExit) as end:
        main()
    return end.value.code


def test_only_a_pass_against_a_failure_is_a_reversal(tmp_path, monkeypatch, capsys):
    cases = {
        "X1": ("holds", "holds", "same"),
        "X2": ("holds", "differs", "reversed"),
        "X3": ("differs", "uninformative", "reversed"),
        "X4": ("holds", "uninformative", "changed"),
        "X5": ("inconclusive", "differs", "changed"),
        "X6": ("holds", "depends", "changed"),
        "X7": ("not testable", "holds", None),
    }
    run = saved(tmp_path / "run", {name: case[0] for name, case in cases.items()} | {"X8": "holds"})
    other = saved(tmp_path / "other", {name: cases[name][1] for name in reversed(cases)})
    compared = compare_verdicts(run, other).set_index("id")
    assert compared.outcome.to_dict() == {name: case[2] for name, case in cases.items() if case[2]}
    assert compared.reference["X2"] == "differs: 0.5 (0.25 to 0.75)"
    assert ended(monkeypatch, run, other) == 1
    assert "1 the same, 3 changed, 2 reversed" in capsys.readouterr().out


@pytest.mark.parametrize(("basis", "is_said"), [("stand-in", False), ("smaller scale", True)])
def test_a_stand_in_against_the_papers_model_is_pointed_out(
    tmp_path, monkeypatch, capsys, basis, is_said
):
    run = saved(tmp_path / "run", {"X1": "holds"})
    other = saved(tmp_path / "other", {"X1": "differs"}, basis=basis)
    assert ended(monkeypatch, run, other) == 1
    assert ("a is the paper's model in one run" in capsys.readouterr().out) == is_said


def test_the_reference_agrees_with_itself(monkeypatch, capsys):
    assert ended(monkeypatch, HOME / "results/reference") == 0
    assert capsys.readouterr().out.endswith("the same, 0 changed, 0 reversed.\n")


def test_a_folder_with_nothing_to_compare_is_refused(tmp_path, monkeypatch):
    assert "has no claims.csv" in ended(monkeypatch, tmp_path)
    assert "tests no claim" in ended(monkeypatch, saved(tmp_path / "run", {"A11": "holds"}, "mine"))
