"""Asking any model for its replies: one that runs here, or one at a URL."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError
from tqdm import tqdm

from arithlens.diagnosis.asking.reply_log import ReplyLog
from arithlens.diagnosis.asking.respondent import Completion, Respondent, prompt_from
from arithlens.diagnosis.reading.problems import Problem, read_problem
from arithlens.diagnosis.reading.responses import MAX_ANSWERS, as_list
from arithlens.errors import InputError
from arithlens.settings.endpoints import Connection
from arithlens.settings.faults import explain
from arithlens.settings.models import Model
from arithlens.settings.prompt import Prompt

if TYPE_CHECKING:
    from arithlens.addition.task.local_model import LocalModel
    from arithlens.models.subject import Subject


def ask(
    model: "Subject | str | Path",
    problems: Iterable[Any],
    url: str | None = None,
    *,
    prompt: str | None = None,
    chat: bool = True,
    max_tokens: int | None = None,
    replies: str | Path | None = None,
    key_variable: str | None = None,
    parallel: int = 4,
    timeout: float = 300,
) -> list[Completion]:
    """Return a model's reply to each of `problems`, as text, at a temperature of 0.

    `model` is a `Subject` or what `load_subject` takes or, with a `url`, a name at that
    OpenAI-compatible endpoint. A problem is operands to add, or text such as "12 x 34". `prompt` is
    the user's turn, with {expression} for the problem; without `chat`, it is all the model reads.

    Each reply is appended to the file `replies` as it arrives, and one that is there is not asked
    for again. An endpoint's key is read from OPENAI_API_KEY, or the variable `key_variable`.
    It gets so many requests in `parallel`, each with a `timeout` in seconds. A reply has up to
    `max_tokens`: by default 4,096 at an endpoint, and otherwise 256.
    """
    listed = as_list(problems, "problems")
    if len(listed) > MAX_ANSWERS:
        raise InputError(f"There are {len(listed):,} problems. Pass up to {MAX_ANSWERS:,}.")
    texts = list(map(_as_text, listed))
    connection = checked_connection(
        key_variable=key_variable, max_tokens=max_tokens, parallel=parallel, timeout=timeout
    )
    respondent = open_respondent(model, url, prompt, chat, connection)
    return ReplyLog(respondent, None if replies is None else Path(replies)).ask(texts)


def _as_text(problem: object) -> str:
    if isinstance(problem, str):
        return problem
    if not isinstance(read := read_problem(problem), Problem):
        raise InputError(f"The problem {read.text:.80} cannot be asked: {read.reason}.")
    return read.text


def checked_connection(**given: object) -> Connection:
    try:
        return Connection.model_validate({k: v for k, v in given.items() if v is not None})
    except ValidationError as error:
        raise InputError(" ".join(explain(fault, Connection) for fault in error.errors())) from None


def open_respondent(
    model: "Subject | str | Path",
    url: str | None,
    prompt: str | None,
    chat: bool,
    connection: Connection,
    **loading: Any,
) -> Respondent:
    """Return the model at `url`, or else load it. An endpoint needs no torch."""
    asked = prompt_from(prompt, chat)
    if url is not None:
        from arithlens.diagnosis.asking.endpoint import Endpoint

        if not isinstance(model, str):
            raise InputError("With a url, pass the model's name there, as text.")
        return Endpoint(model, url, asked, connection)

    from arithlens.addition.task.local_model import LocalModel
    from arithlens.models.subject import Subject, load_subject

    subject = model if isinstance(model, Subject) else load_subject(model, **loading)
    if not subject.text.can_chat:
        asked = prompt_from(prompt, chat=False)
    return LocalModel(subject, asked, connection.max_tokens)


def open_endpoint(entry: Model, prompt: Prompt) -> Respondent:
    """Return a model of the config that has a `url`."""
    from arithlens.diagnosis.asking.endpoint import Endpoint

    return Endpoint(entry.source, str(entry.url), prompt, entry)


def open_local(subject: "Subject", prompt: Prompt, max_tokens: int | None = None) -> "LocalModel":
    """Return a loaded model that is asked with a prompt of the config."""
    from arithlens.addition.task.local_model import LocalModel
    from arithlens.addition.task.prompting import EXAMPLE, SumFormat

    form = SumFormat.of(subject, prompt)
    # This refuses a prompt under which the model would never see the sum.
    form.render(EXAMPLE)
    return LocalModel(subject, prompt.model_copy(update={"chat": form.chats}), max_tokens)


def ask_with_progress(log: ReplyLog, problems: Sequence[str]) -> list[Completion]:
    with tqdm(desc="asking", total=len(problems), unit="reply") as bar:
        log.on_reply = bar.update
        return log.ask(problems)
