"""A file of answers and an endpoint, as models of the study."""

import hashlib

import pandas as pd
import pytest

from answering import POTENTIAL, answer_all, draw_problems, perceiver
from arithlens.addition.answer_rows import read_selected, save_answers
from arithlens.addition.scored_rows import load_rows
from arithlens.diagnosis.reading.responses import read_responses
from arithlens.diagnosis.scoring import accuracy_row
from arithlens.errors import InputError
from arithlens.report.private_paths import scrubbed
from arithlens.settings.models import Answers
from defects import noisy_potential
from mock_endpoint import serving
from workspaces import Workspace, fork_server, study

KEY = "sk-test-0123456789abcdef"
# Nothing is sent here: the configs that name it are only checked.
URL = "http://127.0.0.1:9/v1"


def answers_file(path):
    problems = draw_problems(1500, 2, 5)
    rows = [
        (f"{a} + {b}", answer, f"noise {sigma}")
        for sigma in (0.1, 0.01)
        for (a, b), answer in zip(
            problems, answer_all(problems, perceiver(POTENTIAL, sigma)), strict=True
        )
    ]
    table = pd.DataFrame(rows, columns=["problem", "response", "Setting"])
    table.assign(odds="").to_csv(path, index=False)
    return path


@pytest.mark.slow
def test_both_get_the_analyses_and_claims_that_need_no_activations(tmp_path):
    workspace, path = Workspace.checkout(tmp_path), answers_file(tmp_path / "logged.csv")
    (tmp_path / "copies").mkdir()
    digest = hashlib.sha256(path.rename(tmp_path / "copies/logged.csv").read_bytes()).hexdigest()
    published = {"file": f"{URL}/logged.csv", "sha256": digest, "where": {"setting": "noise 0.1"}}
    with serving(noisy_potential(0.05)) as server, fork_server() as preloaded:
        config = {
            "repair": {"models": [], "untrained": []},
            "language": {"models": []},
            "models": {
                "served": {"source": "m", "url": server.url},
                "logged": {"answers": published},
            },
            "addition": {
                "models": ["served", "logged"],
                "tasks": {"served": [{"operands": 2, "digits": 5, "problems": 800}]},
                "local_copies": "copies",
            },
            "hard_problems": {"served": {"digits": 5, "problems": 500, "tested": 80, "fresh": 100}},
            "carry": {"logged": {"log_probabilities": "odds"}},
            "figures": {"dpi": 40, "models": ["served"]},
        }
        options, env = ["--configfile", workspace.overlay(config)], {"OPENAI_API_KEY": KEY}
        targets = ["results/default/claims.csv", "results/default/audit/logged/report.html"]
        output = workspace.run(*targets, *options, env=env | preloaded).stdout
        assert f"up to 800 to {server.url}" in " ".join(output.split())
        assert len(server.requests) == 800 + 760
        workspace.run(targets[0], *options, "--forcerun", "ask_endpoint", env=env | preloaded)
        assert len(server.requests) == 800 + 760

    results = tmp_path / "results/default"
    claims = pd.read_csv(results / "claims.csv").set_index(["model", "id"])
    for model, sigma in (("served", 0.05), ("logged", 0.1)):
        assert claims.verdict[model, "A09"] == "holds"
        [fit] = map(pd.read_csv, results.glob(f"analyses/*/{model}/*/addition_bathtub.csv"))
        assert fit.sigma.item() == pytest.approx(sigma, rel=0.25)
        assert claims.verdict[model, "A01"] == "not run" and "weights" in claims.note[model, "A01"]
    # Its column of log probabilities is empty.
    assert claims.verdict["logged", "A101"] == "not run"
    assert claims.verdict["served", "A90"] == "holds"
    assert "only the answers are known" in (results / "audit/logged/report.html").read_text()
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert not [path for path in files if KEY.encode() in path.read_bytes()]


def test_repeated_answers_all_count_but_narrow_no_interval(tmp_path):
    problems = draw_problems(50, 2, 3)
    answers = [sum(problem) + 10 * (index % 5 == 0) for index, problem in enumerate(problems)]
    scores = []
    for asked in (problems, problems + [problem[::-1] for problem in problems] * 3):
        responses = read_responses(asked, answers * (len(asked) // 50), None, None)
        save_answers(tmp_path / "rows.parquet", responses)
        scores.append(accuracy_row(load_rows(tmp_path / "rows.parquet")))
    once, repeated = scores
    assert (repeated["problems"], repeated["n"], once["whole_sums"]) == (50, 4 * once["n"], 0.8)
    assert repeated["whole_sums_low"] == pytest.approx(once["whole_sums_low"])


def test_a_selection_that_cannot_be_made_is_refused(tmp_path):
    path = answers_file(tmp_path / "logged.csv")
    for where, said in (({"kind": "a"}, "It has setting"), ({"Setting": "b"}, "no row")):
        with pytest.raises(InputError, match=said):
            read_selected(path, Answers(file=str(path), where=where))


@pytest.mark.parametrize(
    ("entry", "config", "said"),
    [
        ({"url": URL}, {"repair": {"models": ["mine"]}}, "mine is an endpoint"),
        ({"url": URL}, {"hard_problems": {"mine": {"digits": 5, "tuning": {}}}}, "cannot be tuned"),
        ({"url": URL, "precision": "float32"}, {}, "precision means nothing for an endpoint"),
        ({"url": f"{URL}?key={KEY}"}, {}, "password or a query"),
        ({"parallel": 2}, {}, "parallel means nothing for weights"),
        ({"answers": "absent.csv"}, {}, "does not exist"),
        ({"answers": f"{URL}/a.csv"}, {}, "needs a sha256"),
        ({"answers": __file__}, {"hard_problems": {"mine": {"digits": 5}}}, "a file of answers"),
    ],
)
def test_a_config_that_asks_the_impossible_is_refused(entry, config, said):
    with pytest.raises(InputError, match=said) as raised:
        study({"models": {"mine": {"source": "m"} | entry}}, config)
    assert KEY not in str(raised.value)


def test_an_endpoints_address_is_not_published():
    config = study({"models": {"mine": {"source": "m", "url": URL}}}).model_dump(mode="json")
    assert URL not in str(scrubbed(config)) and study(scrubbed(config)).models["mine"].url


@pytest.mark.parametrize("off", [None, {"pythia-14m": None}])
def test_a_presets_hard_problems_can_be_switched_off(off):
    assert study("smoke").hard_problems and not study("smoke", {"hard_problems": off}).hard_problems
