"""The rows of a user's file as pairs to patch between: the corrupted prompt is the base."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from arithlens.errors import InputError
from arithlens.models.interventions.reading import checked_layers
from arithlens.models.interventions.subspaces import HELD_OUT, held_out_flags
from arithlens.models.interventions.sweeps import Contrast
from arithlens.models.subject import Subject
from arithlens.models.text import Tokens
from arithlens.repair.data.task_files import OTHER_TARGET
from arithlens.repair.data.text_tasks import as_model_input
from arithlens.repair.data.words import unmarked
from arithlens.settings.repair import PromptTask, Subspaces

SEVERAL = "an answer is not one token of its own"
UNEQUAL = "the prompts differ in length"
# The component that is patched, and the one that is attributed, at the last position alone.
PATCHED_AT_LAST, ATTRIBUTED_AT_LAST = "head", "neuron"


def _tokenized(
    subject: Subject, texts: pd.DataFrame, settings: PromptTask
) -> Iterator[tuple[Tokens, Tokens, Tokens] | None]:
    """Yield each row's clean prompt, corrupted prompt and target (empty if none), as tokens."""
    text, special = subject.text, not settings.chat
    texts = as_model_input(texts[["clean", "corrupted", "target"]].map(unmarked), text, settings)
    for row in texts.itertuples():
        clean, corrupted = text.encode([row.clean, row.corrupted], special)
        [split] = text.split([row.clean], [row.target], special) if row.target else [(clean, ())]
        if split is None or len(split[1]) > 1:
            yield None
        else:
            yield split[0], corrupted + split[0][len(clean) :], split[1]


def contrasts(
    subject: Subject, rows: pd.DataFrame, task: str, settings: PromptTask, equal_lengths: bool
) -> tuple[dict[int, Contrast], dict[int, str]]:
    """Return the pairs to patch, and why each other row is left out, both by line.

    The donor's answer is `target`, or else the clean run's top token. The base's is
    `corrupted_target`, or else the corrupted run's top token other than that.
    """
    if "clean" not in rows:
        raise InputError(
            f"Task {task} asks for patching, which needs the columns clean and corrupted."
        )
    with_target = _tokenized(subject, rows, settings)
    with_foil = _tokenized(subject, rows.assign(target=rows[OTHER_TARGET]), settings)
    usable, left_out = {}, {}
    for line, tokens, foil in zip(rows.line, with_target, with_foil, strict=True):
        # Both answers must be predicted at one place: after a bare space, or neither.
        if tokens is None or foil is None or (foil[2] and foil[0] != tokens[0]):
            left_out[line] = SEVERAL
        elif equal_lengths and len(tokens[0]) != len(tokens[1]):
            left_out[line] = UNEQUAL
        else:
            subject.require_room(max(map(len, tokens)), f"Task {task}, line {line},")
            usable[line] = (*tokens, foil[2])

    pairs = {}
    for line, (clean, corrupted, target, foil_token) in usable.items():
        [answer] = target or _best(subject, clean)[:1]
        [other] = foil_token or [t for t in _best(subject, corrupted) if t != answer][:1]
        pairs[line] = Contrast(corrupted, clean, (other, answer))
    return pairs, left_out


def usable_pairs(
    subject: Subject, rows: pd.DataFrame, task: str, settings: PromptTask, equal_lengths: bool
) -> tuple[dict[int, Contrast], dict[int, str]]:
    """Return the `contrasts`, log the lines that are left out, and refuse a task with no pair."""
    pairs, left_out = contrasts(subject, rows, task, settings, equal_lengths)
    if not pairs:
        reasons = ", or ".join(sorted(set(left_out.values())))
        raise InputError(f"No row of the task {task} can be patched: in each, {reasons}.")
    for reason in set(left_out.values()):
        lines = [line for line in left_out if left_out[line] == reason]
        print(f"Left out, since {reason} for {subject.name}: lines", *lines)
    return pairs, left_out


def pairs_to_learn_from(
    subject: Subject, rows: pd.DataFrame, task: str, settings: PromptTask, subspaces: Subspaces
) -> tuple[list[Contrast], np.ndarray]:
    """Return a task's pairs, and which of them are held out."""
    checked_layers(subject, sorted(subspaces.layers))
    pairs = list(usable_pairs(subject, rows, task, settings, equal_lengths=False)[0].values())
    if len({pair.base for pair in pairs}) < 2:
        raise InputError(f"Subspaces are scored on held-out rows, so the task {task} needs more.")
    return pairs, held_out_flags(pairs, HELD_OUT)


def _best(subject: Subject, prompt: Tokens) -> list[int]:
    final = subject.run(subject.tensor([prompt]), last=1).final[0, 0]
    return subject.logits(final).topk(2).indices.tolist()
