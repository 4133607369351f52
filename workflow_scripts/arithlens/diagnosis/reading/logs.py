"""The rows of nested JSON, and of the logs of lm-evaluation-harness, Inspect and OpenAI's batches.

A known log gives rows with the columns problem, response, finish_reason and target, and its
metadata. Any other JSON gives a column for each path, such as `doc.question`.
"""

import json
import re
import sys
import zipfile
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from arithlens.diagnosis.reading.problems import Problem, read_problem
from arithlens.diagnosis.reading.replies import NOT_LOGGED, Reply
from arithlens.errors import InputError
from arithlens.io.user_files import FileKind, Record, check_size, column_name, json_objects

Json = dict[str, Any]
Objects = Iterable[tuple[int, Json]]
LOG_COLUMNS = {"problem": "problem", "answer": "response"}
# Inspect keeps each sample's whole transcript, so its logs unpack to far more than their answers.
MOST_UNPACKED_BYTES = 2 * 10**9


def log_rows(
    path: Path,
    encoding: str,
    kind: FileKind,
    paths: Collection[str],
    rows_at: str | None,
    requests: Path | None,
) -> tuple[Iterable[Record], bool]:
    """Return the rows of a JSON file or an Inspect archive, and whether it is a known log.

    `paths` are those that the user has named, and `rows_at` leads to the list of rows.
    """
    if path.suffix.lower() == ".eval":
        return _inspect(_archived_samples(path, kind)), True
    objects = json_objects(path, encoding, kind)
    head = [found for _, found in zip(range(2), objects, strict=False)]
    objects, first = chain(head, objects), head[0][1] if head else {}
    if {"custom_id", "response"} <= first.keys() and not isinstance(first["response"], str):
        if requests is None:
            raise InputError(
                f"{path} is the output of a batch, which does not hold the problems. Name the "
                "batch's input file with --requests."
            )
        return _batch(objects, json_objects(requests, encoding, kind), requests), True
    if not paths and not rows_at:
        if {"doc_id", "doc", "resps"} <= first.keys():
            return _harness(objects, path), True
        if "eval" in first and "status" in first:
            return _inspect(enumerate(first.get("samples") or [], start=1)), True
    if rows_at or (len(head) == 1 and not kind.is_header(list(flatten(first)), str(path))):
        rows_at = rows_at or _longest_list(first, path)
    if rows_at:
        objects = enumerate(_listed_rows(objects, rows_at, path), start=1)
    return ((line, _cells(row, paths, rows_at)) for line, row in objects), False


def path_name(path: str) -> str:
    """Return the column's name for a path such as `choices[0].text` or `results[].question`."""
    return ".".join(
        step if re.fullmatch(r"-[0-9]+", step) else column_name(step)
        for step in re.sub(r"\[\*?\]", "", path).replace("[", ".").replace("]", "").split(".")
    )


def at(value: Any, path: str) -> Any:
    """Return what a dotted path leads to, or None if it leads nowhere."""
    for step in path.split("."):
        if isinstance(value, dict):
            value = next((item for key, item in value.items() if column_name(key) == step), None)
        elif isinstance(value, list) and re.fullmatch(r"-?[0-9]+", step):
            value = value[int(step)] if -len(value) <= int(step) < len(value) else None
        else:
            return None
    return value


def flatten(value: Any, name: str = "") -> dict[str, object]:
    """Return each value within objects and lists of one by its path. A chat has a path per role."""
    if _is_chat(value):
        value = {message["role"]: _text_of(message.get("content")) for message in value}
    if isinstance(value, list) and len(value) == 1:
        value = {"0": value[0]}
    if not isinstance(value, dict):
        return {name: value}
    cells: dict[str, object] = {}
    for key, item in value.items():
        path = sys.intern(f"{name}.{column_name(key)}".lstrip("."))
        cells |= flatten(item, path) if isinstance(item, dict | list) else {path: item}
    return cells


def _cells(row: Json, paths: Collection[str], rows_at: str | None) -> dict[str, object]:
    cells = flatten(row)
    for path in set(paths) - cells.keys():
        found = at(row, path.removeprefix(f"{path_name(rows_at)}.") if rows_at else path)
        while isinstance(found, list) and len(found) == 1:
            found = found[0]
        if found is not None:
            cells[path] = found
    return cells


def _is_chat(value: Any) -> bool:
    return isinstance(value, list) and all(
        isinstance(item, dict) and isinstance(item.get("role"), str) for item in value or [0]
    )


def _text_of(content: Any) -> str:
    """Return the text of a message's content, or of a chat's last message from the user."""
    if _is_chat(content):
        return str(flatten(content).get("user", ""))
    if isinstance(content, list):
        parts = (part for part in content if isinstance(part, dict))
        return "\n".join(p["text"] for p in parts if "text" in str(p.get("type")) and "text" in p)
    return content if isinstance(content, str) else ""


def _longest_list(document: Json, path: Path) -> str | None:
    sizes = {
        name: len(cell)
        for name, cell in flatten(document).items()
        if isinstance(cell, list) and cell and isinstance(cell[0], dict)
    }
    longest = [name for name, size in sizes.items() if size == max(sizes.values())]
    if len(longest) > 1:
        raise InputError(
            f"{path}: the rows could be in {' or '.join(longest)}. Say which, as in  "
            f"--rows {longest[0]}"
        )
    return next(iter(longest), None)


def _listed_rows(objects: Objects, rows_at: str, path: Path) -> Iterator[Json]:
    for line, document in objects:
        rows = at(document, path_name(rows_at))
        rows = list(rows.values()) if isinstance(rows, dict) else rows
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise InputError(
                f"{path}, line {line} has no list of objects at {rows_at}. Its keys are "
                f"{', '.join(document):.300}."
            )
        yield from rows


def _harness(samples: Objects, path: Path) -> Iterator[Record]:
    """Yield the replies of a file that lm-evaluation-harness wrote with --log_samples."""
    first_filter = None
    for line, sample in samples:
        # Each of a task's filters repeats every sample.
        first_filter = first_filter or sample.get("filter")
        if sample.get("filter") != first_filter:
            continue
        if not isinstance(requests := sample.get("resps"), list) or len(requests) != 1:
            raise InputError(
                f"{path}, line {line} has not one reply but scores of several choices. Use a task "
                "whose output_type is generate_until."
            )
        prompt = at(sample, "arguments.gen_args_0.arg_0") or at(sample, "arguments.0.0")
        fields = flatten(sample.get("doc"), "doc")
        texts = [text for text in (prompt, *fields.values()) if isinstance(text, str)]
        problem = next((t for t in texts if isinstance(read_problem(t), Problem)), prompt)
        target = sample.get("target")
        for reply in requests[0]:
            # A likelihood comes with whether the target is what greedy decoding would write.
            if isinstance(reply, list):
                reply = target if str(reply[-1]) == "True" else Reply(None, NOT_LOGGED)
            yield line, fields | {"problem": problem, "response": reply, "target": target}


def _archived_samples(path: Path, kind: FileKind) -> Iterator[tuple[int, Json]]:
    if sys.version_info < (3, 14):
        import zipfile_zstd  # noqa: F401  (teaches zipfile the compression that Inspect uses)

    check_size(path, kind)
    try:
        with zipfile.ZipFile(path) as archive:
            # Of a sample that was logged twice, the later entry counts.
            sizes = {e.filename: e.file_size for e in archive.infolist()}
            names = [name for name in sizes if re.fullmatch(r"samples/.*\.json", name, re.S)]
            if sum(sizes[name] for name in names) > MOST_UNPACKED_BYTES:
                limit = f"{MOST_UNPACKED_BYTES // 10**9} GB"
                raise InputError(
                    f"{path} unpacks to over the limit of {limit}. {kind.if_too_large}"
                )
            for number, name in enumerate(names, start=1):
                yield number, json.loads(archive.read(name), parse_int=str, parse_float=str)
    except (zipfile.BadZipFile, json.JSONDecodeError) as error:
        raise InputError(f"{path} is not a whole log of Inspect: {error}.") from None


def _inspect(samples: Objects) -> Iterator[Record]:
    for number, sample in samples:
        target = sample.get("target")
        shared = flatten(sample.get("metadata") or {}) | {
            "problem": _text_of(sample.get("input")),
            "target": target[0] if isinstance(target, list) and target else target,
        }
        failure = "error" if sample.get("error") else "length" if sample.get("limit") else None
        for choice in at(sample, "output.choices") or [{}]:
            reply, finish = _text_of(at(choice, "message.content")), choice.get("stop_reason")
            yield number, shared | {"response": reply, "finish_reason": failure or finish}


def _batch(outputs: Objects, requests: Objects, path: Path) -> Iterator[Record]:
    """Yield the replies of an OpenAI batch, which come in any order, in that of its requests."""
    bodies = {}
    for line, request in requests:
        if "body" not in request or request.get("custom_id") in bodies:
            raise InputError(f"{path}, line {line} is not a request with a custom_id of its own.")
        bodies[request.get("custom_id")] = request["body"]
    results = {}
    for line, output in outputs:
        if (name := output.get("custom_id")) not in bodies:
            raise InputError(f"{path} has no request {name!r:.80}. Name the input of this batch.")
        results[name] = line, output
    for name, body in bodies.items():
        prompt = _text_of(at(body, "messages") or at(body, "input") or at(body, "prompt"))
        # A request that failed is in the batch's file of errors, and not in its output.
        line, output = results.get(name, (0, {}))
        for reply, finish in _batch_replies(output):
            cells = {"problem": prompt, "response": reply, "finish_reason": finish}
            yield line, cells | {"model": at(body, "model")}


def _batch_replies(output: Json) -> Iterator[tuple[str, str | None]]:
    body = at(output, "response.body")
    if at(output, "response.status_code") != "200" or output.get("error"):
        yield str(at(output, "error.message") or at(body, "error.message") or ""), "error"
    elif choices := at(body, "choices"):
        for choice in choices:
            refusal = at(choice, "message.refusal")
            reply = refusal or _text_of(at(choice, "message.content") or choice.get("text"))
            yield reply, "refusal" if refusal else choice.get("finish_reason")
    else:
        messages = [item for item in at(body, "output") or [] if item.get("type") == "message"]
        reply = _text_of(messages[-1].get("content")) if messages else ""
        yield reply, at(body, "incomplete_details.reason") or at(body, "status")
