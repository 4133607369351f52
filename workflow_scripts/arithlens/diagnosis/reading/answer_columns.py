"""Finding the replies, the right answers and the conditions among a file's columns."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from arithlens.diagnosis.reading.numerals import Number, magnitude, read_number
from arithlens.diagnosis.reading.problem_columns import SAMPLE, sample, words_of
from arithlens.diagnosis.reading.problems import Problem, Unsupported, numeral_of
from arithlens.diagnosis.reading.replies import read_reply
from arithlens.errors import InputError
from arithlens.io.user_files import Record

# Words in the names of columns: the model's reply, the right answer, and what is known only after
# the reply, which would predict errors without explaining them.
REPLY = {"response", "output", "prediction", "pred", "predicted", "completion", "reply"}
REPLY |= {"generation", "generated", "assistant"}
GOLD = {"expected", "gold", "target", "truth", "true", "correct", "reference", "solution"}
FINISH = ("finish_reason", "stop_reason", "done_reason")
AFTERWARDS = REPLY | GOLD | {"answer", "result", "score", "scores", "acc", "accuracy", "match"}
AFTERWARDS |= {"error", "wrong", "right", "pass", "passed", "success", "reward", "grade", "usage"}
AFTERWARDS |= {"logprob", "logprobs", "latency", "duration", "cost", "total", "reasoning"}
# Yet these say how the model was asked.
SETTING = {"format", "style", "max", "effort", "type", "mode", "template"}
# A column may hold answers if over this share of its cells are within a quarter of the truth.
NEAR_SHARE = 0.4


def answer_candidates(names: list[str], named: Mapping[str, str]) -> list[str]:
    if "answer" in named:
        return [name for name in names if name == named["answer"]]

    def may_be_reply(name: str) -> bool:
        words = [word for word in words_of(name) if word not in ("text", "content", "message")]
        words = words[:-1] if words[-1:] == ["choices"] else words
        return bool(words) and words[-1] in (*REPLY, "answer") and not GOLD & {*words}

    return [name for name in names if name not in named.values() and may_be_reply(name)]


def answer_column(
    names: list[str],
    records: Sequence[Record],
    named: Mapping[str, str],
    problems: Sequence[Problem | Unsupported],
    path: Path,
) -> str:
    """Return the column of the model's replies. Ask the user if it could be another."""
    if "answer" in named:
        return named["answer"]
    rows = [
        (p, row) for p, (_, row) in zip(problems, records, strict=True) if isinstance(p, Problem)
    ]

    def values(name: str, step: int = 1) -> list[Number | None]:
        return [read_reply(row.get(name), problem).value for problem, row in rows[::step]]

    def is_always_right(name: str) -> bool:
        return all(read_reply(row.get(name), p).value == p.truth for p, row in rows)

    def looks_like_answers(name: str, step: int = 1 + len(rows) // SAMPLE) -> bool:
        near = [
            value is not None
            and (value == problem.truth or value not in problem.operands)
            and 4 * magnitude(value - problem.truth) <= magnitude(problem.truth)
            for value, (problem, _) in zip(values(name, step), rows[::step], strict=True)
        ]
        return sum(near) > NEAR_SHARE * len(near)

    candidates = answer_candidates(names, named)
    fullest = max(candidates, key=lambda n: sum(len(str(c or "")) for c in sample(records, n)))
    if len(candidates) > 1:
        # A reply and the answer that was extracted from it agree. `answer` is often the gold one.
        agree = all(len({*row} - {None}) < 2 for row in zip(*map(values, candidates), strict=True))
        if agree and not any(name.rpartition(".")[2] == "answer" for name in candidates):
            return fullest
    elif rows and is_always_right(fullest):
        others = [name for name in names if name != fullest and not GOLD & {*words_of(name)}]
        candidates += [n for n in others if looks_like_answers(n) and not is_always_right(n)]
    if len(candidates) > 1:
        raise InputError(
            f"{path}: the model's answer could be in {' or '.join(candidates)}. Say which, as in  "
            f"--column answer={candidates[-1]}"
        )
    return fullest


def gold_values(names: list[str], records: Sequence[Record], answer: str) -> list[Number | None]:
    """Return the file's own right answers, where it has them."""
    for name in names:
        if name != answer and GOLD & {*words_of(name)} and {*words_of(name)} <= GOLD | AFTERWARDS:
            golds = [read_number(numeral_of(row.get(name))) for _, row in records]
            if {*golds} - {None, 0, 1} and not {"score", "logprob"} & {*words_of(name)}:
                return golds
    return [None] * len(records)


def is_condition(name: str) -> bool:
    words = {*words_of(name)}
    return not words & AFTERWARDS or bool(words & SETTING)
