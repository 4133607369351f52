"""What `arithlens explain` does with a file: explain it, compare it, and report that."""

from pathlib import Path

from arithlens.diagnosis.changes import compare_answers
from arithlens.diagnosis.explanation import explain
from arithlens.diagnosis.hard_files import HardFiles
from arithlens.diagnosis.page.parts import Part, Report
from arithlens.diagnosis.page.writing import check_page, write_page
from arithlens.diagnosis.reading.answer_files import FileOptions, read_answers
from arithlens.diagnosis.reading.logs import path_name
from arithlens.diagnosis.reading.problems import Problem
from arithlens.diagnosis.reading.replies import EMPTY, UNCLEAR
from arithlens.diagnosis.reading.responses import Responses
from arithlens.diagnosis.wording import label
from arithlens.errors import InputError

MOST_PARTS = 50


def explain_file(
    path: Path,
    page: Path,
    options: FileOptions,
    may_replace: bool = False,
    against: Path | None = None,
    hard: HardFiles | None = None,
) -> Report:
    """Explain the answers in `path`, perhaps beside those in `against`, and write the `page`."""
    check_page(page, may_replace)
    hard = hard or HardFiles()
    hard.check(may_replace, others=[*filter(None, (path, against, options.requests))])
    if hard.paths and options.by:
        raise InputError("Hard problems follow from one explanation. Leave out --by to save them.")
    parts, earlier = _read_parts(path, options), _read_parts(against, options) if against else {}
    shared = [n for n in parts.keys() & earlier.keys() if _asked(parts[n]) & _asked(earlier[n])]
    if against and not shared:
        within = f" within a value of {options.by}" if options.by else ""
        raise InputError(f"{path} and {against} have no problem in common{within}.")
    report = Report(path.name, against.name if against else None, [])
    for name, responses in parts.items():
        found = explain(responses)
        changes = compare_answers(explain(earlier[name]), found) if name in shared else None
        report.parts.append(Part(name, found, changes))
    write_page(report, page)
    if hard.paths and found.has_errors:
        hard.write(found.hard_problems(hard.count))
    return report


def _asked(responses: Responses) -> set[str]:
    return {problem.text for problem in responses.problems if isinstance(problem, Problem)}


def _read_parts(path: Path, options: FileOptions) -> dict[str, Responses]:
    """Return a file's answers for each value of the column `by`, or else all under no name."""
    responses = read_answers(path, options)
    responses.require_a_problem(
        f"If {path} has its problems in another column, name it with --column problem=NAME."
    )
    if all(
        reply.value is None and reply.reason in ("", EMPTY, UNCLEAR) for reply in responses.replies
    ):
        raise InputError(
            f"{path} has no reply that gives a number; the first is {responses.texts[0][:80]!r}. "
            "If the replies are in another column, name it with --column answer=NAME."
        )
    if not options.by:
        return {"": responses}
    column = responses.groups[path_name(options.by)].fillna("")
    if (count := column.nunique()) > MOST_PARTS:
        raise InputError(f"{options.by} has {count:,} values, and --by takes up to {MOST_PARTS}.")
    return {
        f'{label(column.name)} = "{value}"': responses.take(rows.index.tolist())
        for value, rows in column.groupby(column, sort=False)
    }
