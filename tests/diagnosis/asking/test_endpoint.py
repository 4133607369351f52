import json
import socket
import subprocess
import sys
import time
import traceback

import pytest

from arithlens import InputError, ask, explain_errors
from arithlens.diagnosis.asking import endpoint
from arithlens.spec.catalogue import LIBRARY
from mock_endpoint import completion, error, serving

KEY = "sk-test-0123456789abcdef"
SOON = {"retry-after-ms": "1"}
PROBLEMS = [[n, 1000] for n in range(20)]
SUMS = [str(1000 + n) for n in range(20)]


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)


def test_replies_come_in_order_from_greedy_requests():
    with serving() as server:
        asked = [*PROBLEMS, [503, -178], "What is 12 plus 30?", PROBLEMS[0]]
        assert ask("m", asked, server.url + "/") == [*SUMS, "325", "42", "1000"]
    first = server.requests[0]
    assert (first["path"], first["model"], first["temperature"]) == ("/v1/chat/completions", "m", 0)
    assert first["headers"]["Authorization"] == f"Bearer {KEY}"
    assert server.answered[0] == "Calculate 0 + 1000. Only output a number. Don't output commas."
    assert "What is 12 plus 30?" in server.answered and len(server.requests) == 22


def test_a_prompt_without_chat_goes_to_plain_completions():
    with serving() as server:
        assert ask("m", [[1, 2]], server.url, prompt="Q: {expression}\nA:", chat=False) == ["3"]
    [request] = server.requests
    assert (request["path"], request["prompt"]) == ("/v1/completions", "Q: 1 + 2\nA:")


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_busy_server_is_asked_again_even_at_first(status):
    def busy(number, body):
        return error(status, "Slow down", SOON) if number < 5 or number % 3 else None

    with serving(intercept=busy) as server:
        assert ask("m", PROBLEMS, server.url, parallel=1) == SUMS
    assert len(server.answered) == len(PROBLEMS)


def test_a_request_that_times_out_is_sent_again():
    with serving(intercept=lambda number, body: time.sleep(2) if number == 2 else None) as server:
        assert ask("m", PROBLEMS[:3], server.url, timeout=0.5, parallel=1) == SUMS[:3]
    assert len(server.requests) >= 4


def test_a_reasoning_model_gets_the_options_that_it_takes(tmp_path):
    def reasoning(number, body):
        if "max_tokens" in body:
            said = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
            return error(400, said, param="max_tokens", code="unsupported_parameter")
        if "temperature" in body:
            return error(400, "Unsupported value", param="temperature", code="unsupported_value")

    with serving(intercept=reasoning) as server:
        replies = ask("m", PROBLEMS, server.url, max_tokens=77)
    assert replies == SUMS and all(reply.is_sampled for reply in replies)
    assert len(server.requests) == len(PROBLEMS) + 2
    assert server.requests[-1]["max_completion_tokens"] == 77


def test_what_is_not_an_answer_is_never_scored_as_wrong():
    responses = [
        completion("100", "length"),
        completion(None, "length"),
        completion(""),
        completion(None, refusal="No."),
        error(400, "Flagged", code="content_filter"),
        completion([{"type": "thinking", "text": "7"}, {"type": "text", "text": "1005"}]),
    ]
    with serving(intercept=lambda number, body: responses[number - 1]) as server:
        found = explain_errors(PROBLEMS[:6], ask("m", PROBLEMS[:6], server.url, parallel=1))
    assert found.answers.status.tolist() == ["no answer"] * 5 + ["right"]
    assert found.answers.detail[:5].tolist() == [*["cut off"] * 2, "empty", *["a refusal"] * 2]


def test_saved_replies_are_asked_again_only_if_they_may_differ(tmp_path):
    log = tmp_path / "replies.jsonl"

    def limited(number, body):
        is_cut = body["max_tokens"] < 10 and " 3 + " in body["messages"][0]["content"]
        return completion("10", "length") if is_cut else None

    with serving(intercept=limited) as server:

        def requests(model="m", **options):
            before = len(server.requests)
            ask(model, PROBLEMS, server.url, replies=log, **{"max_tokens": 5} | options)
            return len(server.requests) - before

        assert [requests(), requests(), requests(max_tokens=50), requests()] == [20, 0, 1, 0]
        assert [requests("other"), requests(prompt="{expression}?")] == [20, 20]


def test_a_line_that_a_kill_cut_short_is_dropped_and_other_files_are_left_alone(tmp_path):
    log = tmp_path / "replies.jsonl"
    with serving() as server:
        for cut, asked_again in ((1, 0), (9, 1)):
            ask("m", PROBLEMS, server.url, replies=log)
            log.write_bytes(log.read_bytes()[:-cut])
            before = len(server.requests)
            assert ask("m", PROBLEMS, server.url, replies=log) == SUMS
            assert len(server.requests) - before == asked_again
            assert len(list(map(json.loads, log.read_text().splitlines()))) == 20
        later = log.read_text().replace('"version": 1', '"version": 2')
        for content in ("my notes", '{"problem": "1 + 2", "answer": 3}\n', later):
            log.write_text(content)
            with pytest.raises(InputError, match=r"not a reply that arithlens saved|version 2"):
                ask("m", PROBLEMS, server.url, replies=log)
            assert log.read_text() == content


@pytest.mark.parametrize(
    ("response", "said"),
    [
        (error(401, f"Incorrect API key: {KEY[:12]}***"), "refused the key"),
        (error(404, f"No model for {KEY}"), "Check the model's name"),
        (error(429, f"{KEY} is out of credit", SOON, code="insufficient_quota"), "out of credit"),
        (error(500, f"Bearer {KEY}", SOON), "HTTP 500"),
        ((200, {"echo": KEY}), "no completion"),
        ((200, b"<html>", {"Content-Type": "text/html"}), "ends in /v1"),
        ((200, b"{" + KEY.encode()), "broken JSON"),
    ],
)
def test_a_failure_names_its_cause_keeps_the_replies_and_hides_the_key(tmp_path, response, said):
    log = tmp_path / "replies.jsonl"

    def failing(number, body):
        return response if number > 3 else completion(f"Hello {KEY}")

    with serving(intercept=failing) as server, pytest.raises(InputError, match=said) as raised:
        ask("m", PROBLEMS, server.url, replies=log, parallel=1)
    assert KEY[:12] not in "".join(traceback.format_exception(raised.value)) + log.read_text()
    assert len(log.read_text().splitlines()) == 3
    assert len(server.requests) <= 4 + endpoint.RETRIES


def test_nothing_goes_where_the_user_did_not_send_it(monkeypatch):
    with serving() as other:
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, other.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        moved = error(307, "Moved", {"Location": f"{other.url}/chat/completions"})
        with serving(intercept=lambda *_: moved) as server:
            with pytest.raises(InputError, match="No redirect is followed"):
                ask("m", PROBLEMS, server.url)
            for url in (
                "",
                "localhost:1",
                server.url + f"?key={KEY}",
                f"http://me:{KEY}@localhost",
            ):
                with pytest.raises(InputError, match="The URL") as raised:
                    ask("m", PROBLEMS, url)
                assert KEY not in str(raised.value)
    assert not other.requests and len(server.requests) == 1


def test_the_usual_key_is_not_sent_unencrypted_to_another_machine(monkeypatch):
    # Only the choice of key is looked at. Nothing is sent to these.
    assert endpoint._key("http://other.invalid/v1", None) == ""
    assert endpoint._key("http://other.invalid/v1", "OPENAI_API_KEY") == KEY
    assert endpoint._key("https://other.invalid/v1", None) == KEY
    with pytest.raises(InputError, match="is not set") as raised:
        endpoint._key("https://other.invalid/v1", KEY)
    assert KEY not in str(raised.value)
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\nx")
    with pytest.raises(InputError, match="Copy it again"):
        endpoint._key("https://other.invalid/v1", None)


def test_a_server_that_is_down_is_named():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="could not be reached"):
            ask("m", PROBLEMS, f"http://127.0.0.1:{closed.getsockname()[1]}/v1")


@pytest.mark.slow
def test_an_endpoint_can_be_asked_after_a_model_was_loaded():
    with serving() as server:
        code = f"import arithlens as al; al.Subject; print(*al.ask('m', [[1, 2]], {server.url!r}))"
        written = subprocess.check_output([sys.executable, "-c", code], cwd=LIBRARY.parent)
    assert written == b"3\n"
