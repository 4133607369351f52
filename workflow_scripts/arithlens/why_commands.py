"""The options of `arithlens explain` and `arithlens ask`, which say why answers are wrong."""

import argparse
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arithlens.errors import InputError
from arithlens.workflow.host import SPARE_CACHE, use_writable_caches
from arithlens.workflow.startup import collect_rarely, do_without_a_compiler

if TYPE_CHECKING:
    from arithlens.diagnosis.page.parts import Report

OPERATIONS = ["add", "subtract", "multiply"]


def explain(column: list[str], as_json: bool, fail_over: float | None, **given: Any) -> None:
    from arithlens.diagnosis.command import explain_file
    from arithlens.diagnosis.hard_files import HardFiles
    from arithlens.diagnosis.reading.answer_files import FileOptions

    if wrong := [pair for pair in column if "=" not in pair]:
        raise InputError(f"--column {wrong[0]} names no column. Write it as in answer=response.")
    file, output, replace, against = map(given.pop, ("file", "output", "replace", "against"))
    hard = HardFiles(given.pop("save_hard"), given.pop("hard"))
    options = FileOptions(dict(pair.split("=", 1) for pair in column), **given)
    page = output or Path(f"{file.stem}-explained.html")
    collect_rarely()
    report = explain_file(file, page, options, replace, against, hard)
    _finish(report, page, hard.paths, as_json, fail_over)


def ask(model: str, url: str | None, problems: Path | None, **given: Any) -> None:
    from arithlens.addition.asking import checked_connection, open_respondent
    from arithlens.diagnosis.asking import command
    from arithlens.diagnosis.asking.respondent import Respondent
    from arithlens.diagnosis.asking.space import Space
    from arithlens.diagnosis.hard_files import HardFiles

    def named(*options: str) -> dict[str, Any]:
        return {option: given[option] for option in options if given[option] is not None}

    space, loading = named("digits", "operands", "operation", "formats"), named("precision")
    for options, is_used, reason in (
        (space, not problems, "The problems of a file are asked as they are"),
        (loading, url is None, "An endpoint runs its model as it sees fit"),
        (named("key_variable", "parallel", "timeout"), url is not None, "There is no --url"),
    ):
        if options and not is_used:
            raise InputError(f"{reason}, so leave out --{min(options).replace('_', '-')}.")
    connection = checked_connection(**named("key_variable", "max_tokens", "parallel", "timeout"))
    hard = HardFiles(given["save_hard"], given["hard"])
    files = command.Files.of(model, given["output"], given["replies"], hard, given["replace"])

    def open_model() -> Respondent:
        if url is None:
            do_without_a_compiler()
            use_writable_caches(SPARE_CACHE)
        return open_respondent(model, url, given["prompt"], given["chat"], connection, **loading)

    name, budget = command.short_name(model), given["budget"]
    try:
        if problems:
            report = command.ask_listed(name, open_model, files, problems, budget)
        else:
            shapes = Space(**space)
            report = command.ask_adaptively(name, open_model, files, shapes, budget, given["seed"])
    except KeyboardInterrupt:
        print(f"Stopped. The same command goes on from {files.replies}.", file=sys.stderr)
        sys.exit(130)
    _finish(report, files.page, hard.paths, given["as_json"], given["fail_over"])


def _finish(
    report: "Report", page: Path, hard: Any, as_json: bool, fail_over: float | None
) -> None:
    print(report.as_json() if as_json else report)
    said = f"\nWrote {', '.join(map(str, [page, *hard]))}"
    if hard and not report.parts[0].found.has_errors:
        said = f"\nWrote {page}. No answer is wrong, so there are no hard problems to save."
    elif any(path.suffix.lower() == ".jsonl" for path in hard):
        said += ". Tuning on hard problems alone can make a model worse: see docs/asking.md."
    print(said, file=sys.stderr if as_json else sys.stdout)
    if fail_over is not None and (failure := report.failure_over(fail_over)):
        sys.exit(failure)


def _rate(text: str) -> float:
    rate = float(text.rstrip("% ")) / (100 if text.endswith("%") else 1)
    if not 0 <= rate <= 1:
        raise argparse.ArgumentTypeError(f"{text} is no rate. Write it as in 0.05 or 5%")
    return rate


def _lengths(text: str) -> range:
    if not (found := re.fullmatch(r" *([0-9]{1,9})(?: *- *([0-9]{1,9}))? *", text)):
        raise argparse.ArgumentTypeError(f"{text} is no length. Write it as in 5 or 2-16")
    return range(int(found[1]), int(found[2] or found[1]) + 1)


def _formats(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.strip().lower() for name in text.split(",")))


def _add_shared(why: argparse.ArgumentParser) -> None:
    why.add_argument("-o", "--output", type=Path, help="by default, <name>-explained.html here")
    why.add_argument("--replace", action="store_true", help="write over any file of that name")
    why.add_argument(
        "--save-hard",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="save new problems that should fail: .csv for a regression set, .jsonl for chat data",
    )
    why.add_argument("--hard", type=int, default=200, metavar="N", help="how many to save (200)")
    why.add_argument("--json", dest="as_json", action="store_true", help="print JSON")
    why.add_argument(
        "--fail-over",
        type=_rate,
        metavar="RATE",
        help="exit with 1 if more than this share of the problems has a wrong answer or none",
    )


def add_explain(why: argparse.ArgumentParser) -> None:
    why.add_argument("file", type=Path, help="CSV, JSON, or the log of an evaluation")
    why.add_argument("--encoding", default="utf-8", help="the file's, as in cp1252 (utf-8)")
    why.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help="the file's own name or path for problem, answer, a, b, operator or finish_reason",
    )
    why.add_argument("--rows", metavar="PATH", help="where nested JSON has its list of rows")
    why.add_argument("--requests", type=Path, metavar="FILE", help="an OpenAI batch's input file")
    why.add_argument("--operation", choices=OPERATIONS, help="for operands with no operator")
    why.add_argument("--by", metavar="COLUMN", help="explain each of up to 50 values apart")
    why.add_argument("--against", type=Path, metavar="OTHER", help="an earlier model's answers")
    _add_shared(why)
    why.set_defaults(command=explain)


def add_ask(why: argparse.ArgumentParser) -> None:
    why.allow_abbrev = False
    why.add_argument("model", help="a hub id or a folder, or with --url, the model's name there")
    why.add_argument("--url", help="an OpenAI-compatible API, as in http://localhost:8000/v1")
    why.add_argument("--budget", type=int, metavar="N", help="requests, 100 to 50,000 (1000)")
    why.add_argument("--replies", type=Path, metavar="FILE", help="by default, beside the page")
    _add_shared(why)

    what = why.add_argument_group("what is asked")
    what.add_argument("--digits", type=_lengths, help="the lengths to try, up to 100 (2-16)")
    what.add_argument("--operands", type=int, help="how many a problem has, up to 20 (2)")
    what.add_argument("--operation", choices=OPERATIONS)
    what.add_argument("--formats", type=_formats, help="any of plain,separators,no-spaces (all)")
    what.add_argument("--seed", type=int, default=0)
    what.add_argument("--problems", type=Path, metavar="FILE", help="ask these, and no others")

    how = why.add_argument_group("how it is asked")
    how.add_argument("--prompt", help="the user's turn, with {expression} for the problem")
    how.add_argument("--no-chat", dest="chat", action="store_false", help="send the prompt bare")
    how.add_argument("--max-tokens", type=int, metavar="N", help="4096 with --url, or else 256")
    how.add_argument("--key-variable", metavar="NAME", help="in place of OPENAI_API_KEY")
    how.add_argument("--parallel", type=int, metavar="N", help="requests at a time (4)")
    how.add_argument("--timeout", type=float, metavar="SECONDS", help="for each request (300)")
    how.add_argument("--precision", help="a local model's, as in float32 (auto)")
    why.set_defaults(command=ask)
