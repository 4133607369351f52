"""Hard problems with their right answers, as a regression set or as chat data to train on."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from arithlens.diagnosis.asking.respondent import CHAT_PROMPT, filled
from arithlens.diagnosis.conditions.new_problems import pool_size
from arithlens.diagnosis.reading.numerals import written
from arithlens.diagnosis.reading.problems import Problem, read_problem
from arithlens.errors import InputError
from arithlens.io.files import write_text
from arithlens.settings.prompt import Prompt


@dataclass(frozen=True)
class HardFiles:
    """The `count` hardest problems go to each of `paths`, in the form that its suffix names."""

    paths: Sequence[Path] = ()
    count: int = 200

    def check(self, may_replace: bool, others: Sequence[Path]) -> None:
        """Refuse to write over any of the `others`, or unless `may_replace`, over any file."""
        pool_size(self.count)
        for path in self.paths:
            if path.suffix.lower() not in (".csv", ".jsonl") or path.is_dir():
                raise InputError(
                    f"Hard problems cannot be saved as {path}. Give a name that ends in .csv for a "
                    "regression set, or in .jsonl for chat data."
                )
            if path.resolve() in [other.resolve() for other in others]:
                raise InputError(f"{path} is in use. Save the hard problems under another name.")
            if os.path.lexists(path) and not may_replace:
                raise InputError(f"{path} is already there. Name another file, or add --replace.")

    def write(self, texts: Sequence[str], prompt: Prompt = CHAT_PROMPT) -> None:
        problems = [problem for problem in map(read_problem, texts) if isinstance(problem, Problem)]
        answers = [written(problem.truth) for problem in problems]
        for path in self.paths:
            if path.suffix.lower() == ".csv":
                # A spreadsheet takes a cell that begins with a minus for a formula.
                shown = [f"({text})" if text.startswith("-") else text for text in texts]
                table = pd.DataFrame({"problem": shown, "expected": answers})
                write_text(path, table.to_csv(index=False))
            else:
                pairs = zip(texts, answers, strict=True)
                write_text(path, "".join(_chat(filled(prompt, t), answer) for t, answer in pairs))


def _chat(question: str, answer: str) -> str:
    turns = [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]
    return f"{json.dumps({'messages': turns})}\n"
