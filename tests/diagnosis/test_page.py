import json
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from answering import answer_all, draw_problems, dropper
from arithlens import cli
from arithlens.diagnosis.command import explain_file
from arithlens.diagnosis.reading.answer_files import FileOptions
from arithlens.errors import InputError
from workspaces import HOME

PLAIN = FileOptions()


def test_a_page_stands_alone_and_keeps_the_users_text_as_text(tmp_path):
    path, page = tmp_path / "<i>cost_$5_vs_$10^.csv", tmp_path / "new" / "page.html"
    problems = draw_problems(200, 2, 5)
    pairs = zip(problems, answer_all(problems, dropper(0.3)), strict=True)
    rows = [f"{a} + {b};{answer};<u>$_$" for (a, b), answer in pairs]
    rows += ["12 + 34;<script>alert('x')</script>;<u>$_$"] * 60
    path.write_text("\n".join(["task;reply;kind", *rows]))
    for by in (None, "kind"):
        explain_file(path, page, FileOptions({"problem": "task"}, by=by))
        text = page.read_text()
        assert not re.search("<script|<i>|<u>", text) and text.count("&lt;script&gt;") == 60
        assert re.findall(r'(?:src|href)="(\w+)', text) == ["data"]


def test_a_page_replaces_only_an_unedited_page_unless_asked(tmp_path):
    path, page = tmp_path / "sums.csv", tmp_path / "page.html"
    for answer in (3, 4):
        path.write_text(f"problem,answer\n1 + 2,{answer}\n")
        explain_file(path, page, PLAIN)
    for mine in (page.read_text().replace("<h1>", "<h1>My notes: "), "<p>My own page"):
        page.write_text(mine)
        with pytest.raises(InputError, match="add --replace"):
            explain_file(path, page, PLAIN)
        assert page.read_text() == mine
    explain_file(path, page, PLAIN, may_replace=True)
    assert "sums.csv" in page.read_text()


def test_no_page_is_written_over_the_answers_or_about_none(tmp_path):
    path = tmp_path / "sums.csv"
    path.write_text("problem,answer\n1 + 2,three\n")
    with pytest.raises(InputError, match=r"ends in \.html"):
        explain_file(path, path, PLAIN)
    with pytest.raises(InputError, match="the first is 'three'"):
        explain_file(path, tmp_path / "page.html", PLAIN)
    assert list(tmp_path.iterdir()) == [path]


def test_answers_that_a_spreadsheet_has_shortened_are_named_as_such(tmp_path):
    (path := tmp_path / "sums.csv").write_text("a,b,answer\n123456789000,12,1.23457E+11\n")
    said = str(explain_file(path, tmp_path / "page.html", PLAIN))
    assert "digits lost" in said and "a spreadsheet" in said and "100 %" not in said


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    page = tmp_path_factory.mktemp("example") / "why.html"
    code = "import sys; from arithlens.cli import main; main(); assert 'torch' not in sys.modules"
    command = [sys.executable, "-c", code, "explain", HOME / "examples/sums.csv", "-o", page]
    return page, subprocess.check_output(command, cwd=HOME / "workflow_scripts", text=True)


@pytest.mark.slow
def test_the_command_explains_the_example_without_torch(example):
    page, output = example
    table = pd.read_csv(HOME / "examples/sums.csv", dtype=str)
    written = table.answer.str.extract(r"^(?:\d+ \+ \d+ = )?(\d+)\.?$")[0].dropna()
    totals = table.problem.map(lambda text: sum(map(int, text.split("+"))))[written.index]
    counted = f"{(written.astype(int) != totals).sum()} of {len(written)} sums wrong"
    assert counted in output and counted in page.read_text()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_the_page_marks_the_wrong_digits_and_fits_a_phone_in_the_dark(example):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 360, "height": 700}, color_scheme="dark")
        tab.goto(example[0].as_uri())
        tab.click("summary")
        assert tab.evaluate("document.documentElement.scrollWidth") == 360
        assert tab.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(22, 24, 27)"
        assert tab.locator(".headline p").count() == 3
        shown = tab.locator(".examples pre").all()
        assert len(shown) > 8
        for block in shown:
            *terms, truth, answer = (
                line.rsplit(" ", 1) for line in block.text_content().split("\n")
            )
            assert sum(int(term[-1]) for term in terms) == int(truth[0])
            differing = [
                ours for ours, true in zip(answer[0], truth[0], strict=True) if ours != true
            ]
            assert block.locator("mark").all_text_contents() == differing


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run `arithlens explain` beside two files, in which model a negates 10 and 2 answers."""
    monkeypatch.chdir(tmp_path)
    problems = draw_problems(20, 2, 5)
    for name, negated in (("old.csv", 10), ("new.csv", 2)):
        rows = [
            (model, a, b, -(a + b) if model == "a" and index < negated else a + b)
            for model in "ab"
            for index, (a, b) in enumerate(problems)
        ]
        pd.DataFrame(rows, columns=["Model", "a", "b", "answer"]).to_csv(name, index=False)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["arithlens", "explain", *arguments])
        cli.main()
        return capsys.readouterr().out

    return run


def test_json_has_each_group_with_what_it_fixed(command):
    data = json.loads(command("new.csv", "--json", "--by", "model", "--against", "old.csv"))
    first, second = data["groups"]
    assert [first["failure_rate"], second["failure_rate"]] == [0.1, 0]
    assert first["causes"][0]["cause"] == "sign" and second["explained"] is None
    assert [(row["cause"], row["fixed"]) for row in first["changes"]] == [("all", 8), ("sign", 8)]
    assert "8 were fixed and 0 broken" in command("new.csv", "--against", "old.csv")


def test_a_rate_of_failures_over_the_limit_fails_the_job(command, tmp_path):
    assert json.loads(command("old.csv", "--fail-over", "25%", "--json"))["failure_rate"] == 0.25
    with pytest.raises(SystemExit, match="25 % of its problems, which is over 20 %"):
        command("old.csv", "--fail-over", "0.2")
    with pytest.raises(SystemExit, match='model = "a"'):
        command("old.csv", "--fail-over", "0.25", "--by", "model")
    (tmp_path / "down.csv").write_text("problem,answer\n1 + 2,Error code: 500\n3 + 4,7\n")
    with pytest.raises(SystemExit, match="50 % of its problems"):
        command("down.csv", "--fail-over", "0.1")
