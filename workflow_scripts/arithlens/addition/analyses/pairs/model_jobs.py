"""Minimal pairs at the studied position, and patching between them."""

from pathlib import Path

import pandas as pd

from arithlens.addition.analyses.pairs.drawing import like_problems, minimal_pairs
from arithlens.addition.analyses.pairs.gaps import measure_gaps, pairs_table
from arithlens.addition.analyses.pairs.path import StudiedDigit, carry_path
from arithlens.addition.analyses.pairs.summary import carry_summary
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic.problems import operands_of
from arithlens.io.storage import load_table
from arithlens.jobs.job import Job, Loading
from arithlens.settings.analyses import Pairs
from arithlens.settings.prompt import Prompt


def follow_carry(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    problems: Path,
    prompt: Prompt,
    pairs: Pairs,
    position: int,
    seed: int,
) -> None:
    subject = job.open_subject(checkpoint, loading)
    form, drawn = SumFormat.of(subject, prompt), operands_of(load_table(problems).expression)
    operands, place = like_problems(drawn, position, form.fixed_groups)
    kinds = minimal_pairs(operands, place, pairs.problems, seed)
    if not kinds:
        job.save_tables(dict.fromkeys(job.tables, pd.DataFrame()))
        return
    digit = StudiedDigit(subject, form, place)
    measured = measure_gaps(kinds, place, digit.logits)
    table, path = pairs_table(measured, place), pd.DataFrame()
    for gaps in measured:
        if (gaps.pairs.kind, gaps.pairs.column) == ("decides", 1):
            path = carry_path(digit, gaps, pairs.patched)
    tables = {
        "addition_pairs": table,
        "addition_carry_path": path,
        "addition_carry_summary": carry_summary(table, path, subject.layers),
    }
    job.save_tables(tables, position=len(str(operands[0].sum())) - 1 - place)
