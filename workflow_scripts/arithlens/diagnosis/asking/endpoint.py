"""A model at an OpenAI-compatible URL."""

import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import Any
from urllib.parse import urlsplit

import openai

from arithlens.diagnosis.asking.respondent import Completion, filled
from arithlens.errors import InputError
from arithlens.settings.endpoints import USUAL_KEY, Connection, checked_url, is_loopback
from arithlens.settings.prompt import Prompt

# A reasoning model's thoughts count against the limit.
MAX_TOKENS = 4096
# The client waits as long as Retry-After says, or else about 80 seconds over so many retries.
RETRIES = 12
# A key that is shorter than this is a placeholder, and could be a part of any reply.
SHORTEST_SECRET = 8
# The codes with which OpenAI and Azure refuse one prompt, and not the whole run.
FILTERED = ("content_filter", "content_policy_violation", "invalid_prompt")
SAVED = "Any replies that were saved are kept, and the same command goes on from them."


def _key(url: str, variable: str | None) -> str:
    """Return the key from the environment. The usual one goes unencrypted only to this machine."""
    key = os.environ.get(variable or USUAL_KEY, "").strip()
    if variable and not key:
        raise InputError("The environment variable that was named for the key is not set.")
    if not re.fullmatch(r"[!-~]*", key):
        raise InputError("The key has a space or a sign that no key has. Copy it again.")
    return key if variable or urlsplit(url).scheme == "https" or is_loopback(url) else ""


class Endpoint:
    """Sends chat completions or, for a prompt without chat, plain ones. It follows no redirect."""

    def __init__(self, model: str, url: str, prompt: Prompt, connection: Connection) -> None:
        self._url, self._key = checked_url(url), _key(url, connection.key_variable)
        self._model, self._parallel = model, connection.parallel
        self.identity, self.prompt = f"{model} at {self._url}", prompt
        if not prompt.chat:
            self.identity += ", without chat"
        self.max_tokens = connection.max_tokens or MAX_TOKENS
        # More servers know this name for the limit, and those that refuse it say so.
        self._options: dict[str, Any] = {"temperature": 0, "max_tokens": self.max_tokens}
        self._has_answered = False
        self._client = openai.OpenAI(
            base_url=self._url,
            api_key=self._key or "none",
            timeout=openai.Timeout(connection.timeout, connect=min(10, connection.timeout)),
            max_retries=RETRIES,
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=not is_loopback(url)
            ),
        )

    def text_for(self, problem: str) -> str:
        return filled(self.prompt, problem)

    def answer(self, texts: Sequence[str], keep: Callable[[int, Completion], None]) -> None:
        has_failed = Event()

        def ask(index: int) -> None:
            if has_failed.is_set():
                return
            try:
                keep(index, self._complete(texts[index]))
            except BaseException:
                has_failed.set()
                raise

        # The first request goes alone, and finds out which options the model takes.
        alone = int(bool(texts) and not self._has_answered)
        if alone:
            ask(0)
        with ThreadPoolExecutor(self._parallel) as pool:
            try:
                list(pool.map(ask, range(alone, len(texts))))
            finally:
                has_failed.set()

    def _complete(self, text: str) -> Completion:
        options = self._options
        try:
            response = self._request(text, options)
        except openai.APIError as error:
            if error.code in FILTERED:
                return Completion("", "content_filter")
            if (accepted := _without_refused(options, error)) != options:
                self._options = accepted
                return self._complete(text)
            failure = self._explained(error)
        except ValueError:
            failure = f"{self._url} replied with broken JSON. {SAVED}"
        else:
            self._has_answered = True
            return self._read(response, is_sampled="temperature" not in options)
        # Raised out here, it carries no exception that holds the request and its key.
        raise InputError(failure)

    def _request(self, text: str, options: dict[str, Any]) -> Any:
        def send(client: openai.OpenAI) -> Any:
            if not self.prompt.chat:
                return client.completions.create(model=self._model, prompt=text, **options)
            messages: Any = [{"role": "user", "content": text}]
            return client.chat.completions.create(model=self._model, messages=messages, **options)

        if not self._has_answered:
            # A wrong address should fail at once, and not after a minute of retries.
            try:
                return send(self._client.with_options(max_retries=1))
            except (openai.RateLimitError, openai.InternalServerError) as error:
                if error.code == "insufficient_quota":
                    raise
        return send(self._client)

    def _read(self, response: Any, is_sampled: bool) -> Completion:
        if not (choices := getattr(response, "choices", None)) or not isinstance(choices, list):
            raise InputError(
                f"{self._url} replied with no completion: {self._quoted(response)}. Check that it "
                f"is an OpenAI-compatible API, whose URL usually ends in /v1. {SAVED}"
            )
        message, reason = getattr(choices[0], "message", None), choices[0].finish_reason
        text = getattr(message, "content", None) or getattr(choices[0], "text", None)
        if isinstance(text, list):
            text = "".join(part.get("text") or "" for part in text if part.get("type") == "text")
        if refusal := getattr(message, "refusal", None):
            text, reason = refusal, "refusal"
        return Completion(
            self._without_key(text or ""), self._without_key(reason or ""), is_sampled
        )

    def _without_key(self, text: object) -> str:
        is_secret = len(self._key) >= SHORTEST_SECRET
        return str(text).replace(self._key, "[key]") if is_secret else str(text)

    def _quoted(self, text: object) -> str:
        return repr(self._without_key(text)[:300])

    def _explained(self, error: openai.APIError) -> str:
        if isinstance(error, openai.APITimeoutError):
            return f"{self._url} did not reply in time. Check it, or raise the timeout. {SAVED}"
        if not isinstance(error, openai.APIStatusError):
            cause = self._quoted(error.__cause__ or error)
            return f"{self._url} could not be reached: {cause}. Check that it is up. {SAVED}"
        status = error.status_code
        if status in (401, 403):
            # The server's own words may quote a part of the key.
            what = "the key" if self._key else "a request without a key"
            return (
                f"{self._url} refused {what} (HTTP {status}). Put one that may use {self._model} "
                f"in {USUAL_KEY}. Over plain http to another machine, a key is sent only if you "
                "name its variable."
            )
        advice = {
            404: "Check the model's name, and the URL, which usually ends in /v1.",
            429: "Check your quota, or make fewer requests in parallel.",
            **dict.fromkeys(range(300, 400), "No redirect is followed; give the final URL."),
        }
        said = error.body.get("message") if isinstance(error.body, dict) else None
        reply = f"{self._url} replied with HTTP {status}: {self._quoted(said or error.message)}."
        return " ".join(filter(None, [reply, advice.get(status), SAVED]))


def _without_refused(options: dict[str, Any], error: openai.APIError) -> dict[str, Any]:
    """Return the options without one that the server refuses, as reasoning models do."""
    if not isinstance(error, openai.BadRequestError | openai.UnprocessableEntityError):
        return options
    kept, said = dict(options), f"{error.param} {error.message}".lower()
    if "max_tokens" in kept and "max_completion_tokens" in said:
        kept["max_completion_tokens"] = kept.pop("max_tokens")
    elif "temperature" in said:
        kept.pop("temperature", None)
    return kept
