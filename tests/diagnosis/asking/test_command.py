"""`arithlens ask` as a user runs it."""

import json
import os
import signal
import subprocess
import sys
from collections import Counter
from threading import Event

import pandas as pd
import pytest

from arithlens import cli
from defects import noisy_potential, reply_to
from mock_endpoint import error, serving
from workspaces import HOME

KEY = "sk-test-0123456789abcdef"
DEFECT = noisy_potential(0.05)
SMALL = ["--budget", "200", "--digits", "4-6"]


@pytest.fixture
def arithlens(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["arithlens", *arguments])
        capsys.readouterr()
        cli.main()
        return capsys.readouterr()

    return command


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_run_that_is_stopped_goes_on_and_ends_as_an_unbroken_one(arithlens, tmp_path, how):
    is_halfway, may_go_on = Event(), Event()

    def limit(number, body):
        if number == 120:
            is_halfway.set()
            may_go_on.wait()
        return error(429, "Slow down", {"retry-after-ms": "1"}) if number % 7 == 0 else None

    with serving(DEFECT, limit) as server:
        arguments = ["ask", "org/<b>m", "--url", server.url, "--json", *SMALL]
        with subprocess.Popen(
            [sys.executable, "-m", "arithlens.cli", *arguments, "--parallel", "1"],
            env=os.environ | {"PYTHONPATH": str(HOME / "workflow_scripts")},
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        ) as first:
            assert is_halfway.wait(120)
            first.send_signal(how)
            may_go_on.set()
            said = first.communicate()[1]
        resumed = arithlens(*arguments)
        asked = Counter(server.answered)
        unbroken = arithlens(*arguments, "-o", "unbroken.html")

    assert "up to 200 problems" in said and "Traceback" not in said and "already" in resumed.err
    # Only the request that was under way can have been lost.
    assert len(asked) <= 200 and asked.total() - len(asked) <= (how == signal.SIGKILL)
    assert resumed.out == unbroken.out and json.loads(resumed.out)["causes"][0]["cause"] == "carry"
    page = (tmp_path / "b-m-explained.html").read_text()
    assert "The self-test" in page and "&lt;b&gt;m" in page and "<b>m" not in page
    written = [path.read_text() for path in tmp_path.iterdir()]
    assert KEY not in "".join([said, *resumed, *written])


def test_hard_problems_are_saved_and_serve_as_a_regression_set(arithlens, tmp_path):
    saving = ["--save-hard", "hard.csv", "--save-hard", "hard.jsonl", "--hard", "40"]
    with serving(DEFECT) as server:
        arithlens("ask", "m", "--url", server.url, "--budget", "400", "--digits", "5", *saving)
        table = pd.read_csv("hard.csv")
        assert table.expected.tolist() == [eval(text.replace(",", "")) for text in table.problem]
        chats = [json.loads(line)["messages"] for line in (tmp_path / "hard.jsonl").open()]
        assert [turn["role"] for turn in chats[0]] == ["user", "assistant"] and len(chats) == 40
        assert [int(chat[1]["content"]) for chat in chats] == table.expected.tolist()
        wrong = sum(reply_to(user["content"], DEFECT) != ours["content"] for user, ours in chats)

        listed = ["ask", "m", "--url", server.url, "--problems", "hard.csv", "--json"]
        assert json.loads(arithlens(*listed).out)["counts"]["wrong"] == wrong >= 20
        assert set(server.answered[-40:]) == {chat[0]["content"] for chat in chats}
        with pytest.raises(SystemExit, match="over 10 %"):
            arithlens(*listed, "--fail-over", "0.1")
        saved = json.loads(arithlens("explain", "m-replies.jsonl", "--json", "-o", "all.html").out)
        assert sum(saved["counts"].values()) == len(server.answered)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--budget", "5"], "Give 100 to 50,000"),
        (["--digits", "9-3"], "Give digits from 1 to 100"),
        (["--operation", "subtract", "--operands", "3"], "2 to subtract"),
        (["--formats", "roman"], "no format 'roman'"),
        (["--prompt", "Add {a} and {b}"], "unknown placeholder"),
        (["--parallel", "0"], "parallel"),
        (["--precision", "float32"], "leave out --precision"),
        (["--save-hard", "mine.csv"], "add --replace"),
        (["--save-hard", "m-replies.jsonl", "--replace"], "is in use"),
        (["--save-hard", "hard.txt"], r"ends in \.csv"),
        (["--problems", "mine.csv", "--budget", "1"], "the budget is 1"),
        (["--problems", "mine.csv", "--digits", "3"], "leave out --digits"),
        (["--replies", "mine.csv"], "nothing was written there"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_asked(arithlens, tmp_path, arguments, said):
    (mine := tmp_path / "mine.csv").write_text("problem\n1 + 2\n3 + 4\n")
    with serving() as server, pytest.raises(SystemExit, match=said):
        arithlens("ask", "m", "--url", server.url, *arguments)
    assert not server.requests and mine.read_text() == "problem\n1 + 2\n3 + 4\n"
