"""The rows of a user's file as pairs to patch between: the corrupted prompt is the base."""

from collections.abc import Iterator

import pandas as pd

from arithlens.errors import InputError
from arithlens.models.interventions.patch_passes import Contrast
from arithlens.models.subject import Subject
from arithlens.models.text import Tokens
from arithlens.repair.data.task_files import OTHER_TARGET
from arithlens.repair.data.text_tasks import space_with_target
from arithlens.repair.data.words import unmarked
from arithlens.settings.repair import PromptTask

SEVERAL = "an answer is not one token of its own"
UNEQUAL = "the prompts differ in length"


def _tokenized(
    subject: Subject, texts: pd.DataFrame, settings: PromptTask
) -> Iterator[tuple[Tokens, Tokens, Tokens] | None]:
    """Each row's clean prompt, corrupted prompt and target, which is empty if none is given."""
    text, special = subject.text, not settings.chat
    texts = texts[["clean", "corrupted", "target"]].map(unmarked)
    if settings.chat:
        texts = texts.assign(
            clean=texts.clean.map(text.chat), corrupted=texts.corrupted.map(text.chat)
        )
    else:
        texts = space_with_target(texts, settings.add_space)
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
    """By line: the pairs to patch, and why each other row is left out.

    The donor's answer is `target`, or else the clean run's top token. The base's is
    `corrupted_target`, or else the corrupted run's top token other than that.
    """
    if "clean" not in rows:
        raise InputError(
            f"Task {task} asks for patching, which needs the columns clean and corrupted."
        )
    own = _tokenized(subject, rows, settings)
    rivals = _tokenized(subject, rows.assign(target=rows[OTHER_TARGET]), settings)
    usable, left_out = {}, {}
    for line, tokens, rival in zip(rows.line, own, rivals, strict=True):
        # Both answers must be predicted at one place: after a bare space, or neither.
        if tokens is None or rival is None or (rival[2] and rival[0] != tokens[0]):
            left_out[line] = SEVERAL
        elif equal_lengths and len(tokens[0]) != len(tokens[1]):
            left_out[line] = UNEQUAL
        else:
            subject.require_room(max(map(len, tokens)), f"Task {task}, line {line},")
            usable[line] = (*tokens, rival[2])

    pairs = {}
    for line, (clean, corrupted, target, rival_token) in usable.items():
        [answer] = target or _best(subject, clean)[:1]
        [other] = rival_token or [t for t in _best(subject, corrupted) if t != answer][:1]
        pairs[line] = Contrast(corrupted, clean, (other, answer))
    return pairs, left_out


def _best(subject: Subject, prompt: Tokens) -> list[int]:
    final = subject.run(subject.tensor([prompt]), last=1).final[0, 0]
    return subject.logits(final).topk(2).indices.tolist()
