"""Replies, each saved as it arrives, so that nothing is asked twice."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock
from typing import Any

from arithlens.diagnosis.asking.respondent import Completion, Respondent
from arithlens.errors import InputError
from arithlens.io.files import unwritable

VERSION = 1
# Every line begins so, even one that a kill has cut short.
LINE_START = b'{"version": '
FIELDS = {"version", "model", "sent", "response", "finish_reason", "max_tokens", "sampled"}


class ReplyLog:
    """Asks a `respondent` for whatever the JSON Lines file at `path` does not hold yet.

    Without a path, replies are kept in memory. `on_reply` is called for each that is asked for.
    """

    def __init__(self, respondent: Respondent, path: Path | None = None) -> None:
        self.respondent, self.path = respondent, path
        self.on_reply: Callable[[], object] = lambda: None
        self.requests, self._lock = 0, Lock()
        # By the text that was sent: the reply and its line.
        self._known: dict[str, tuple[Completion, int]] = {}
        self._lines = self._read(path) if path else 0
        self.saved_before = len(self._known)

    def _read(self, path: Path) -> int:
        """Take in the replies of this model, and return the number of whole lines."""
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a+b") as file:
                file.seek(0)
                *lines, rest = file.read().split(b"\n")
                if rest and (is_whole := _record(rest) is not None):
                    lines.append(rest)
                elif not LINE_START.startswith(rest[: len(LINE_START)]):
                    raise _foreign(path, len(lines) + 1)
                for number, line in enumerate(lines, start=1):
                    if line.strip():
                        self._take(_record(line), path, number)
                if rest and is_whole:
                    file.write(b"\n")
                elif rest:
                    file.truncate(file.tell() - len(rest))
        except OSError as error:
            raise unwritable(path, error) from None
        return len(lines)

    def _take(self, record: dict[str, Any] | None, path: Path, line: int) -> None:
        if record and record.get("version", VERSION) != VERSION:
            raise InputError(
                f"{path} has version {record['version']}, and this release reads version {VERSION}."
            )
        if not record or not record.keys() >= FIELDS:
            raise _foreign(path, line)
        # A reply that was cut off is asked for again once the limit is higher.
        was_cut = record["finish_reason"] == "length"
        may_go_on = was_cut and record["max_tokens"] < self.respondent.max_tokens
        if record["model"] == self.respondent.identity and not may_go_on:
            reply = Completion(record["response"], record["finish_reason"], record["sampled"])
            self._known[record["sent"]] = reply, line

    def ask(self, problems: Sequence[str]) -> list[Completion]:
        texts = list(map(self.respondent.text_for, problems))
        new = {
            t: problem for t, problem in zip(texts, problems, strict=True) if t not in self._known
        }
        sent = list(new)

        def keep(index: int, reply: Completion) -> None:
            with self._lock:
                self._append(new[sent[index]], sent[index], reply)
                self.requests, self._lines = self.requests + 1, self._lines + 1
                self._known[sent[index]] = reply, self._lines
                self.on_reply()

        if sent:
            self.respondent.answer(sent, keep)
        return [self._known[text][0] for text in texts]

    def line_of(self, problem: str) -> int:
        return self._known[self.respondent.text_for(problem)][1]

    def _append(self, problem: str, sent: str, reply: Completion) -> None:
        if not self.path:
            return
        record = {
            "version": VERSION,
            "model": self.respondent.identity,
            "problem": problem,
            "sent": sent,
            "response": reply,
            "finish_reason": reply.finish_reason,
            "max_tokens": self.respondent.max_tokens,
            "sampled": reply.is_sampled,
        }
        try:
            with self.path.open("ab") as file:
                file.write(f"{json.dumps(record)}\n".encode())
        except OSError as error:
            raise unwritable(self.path, error) from None


def _record(line: bytes) -> dict[str, Any] | None:
    try:
        record = json.loads(line)
    except ValueError:
        return None
    return record if isinstance(record, dict) else None


def _foreign(path: Path, line: int) -> InputError:
    return InputError(
        f"{path}, line {line}, is not a reply that arithlens saved, so nothing was written there. "
        "Remove that line, or save the replies to another file."
    )
