"""What a model does before and after mending, on sums of any kind and on ordinary text."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from torch import Tensor, nn

from arithlens.addition.task.prompting import SumFormat
from arithlens.models.batching import by_length
from arithlens.models.memory import release_freed_memory
from arithlens.models.subject import Subject


def digits_wrong(subject: Subject, form: SumFormat, problems: np.ndarray) -> pd.DataFrame:
    """Return a row for each digit of each `problem`: whether it is `wrong`, after the true ones."""
    sums = problems.tolist()
    answers = [form.answer(problem) for problem in sums]
    prompts = form.encode([form.render(p) + a[:-1] for p, a in zip(sums, answers, strict=True)])

    def work(batch: list[int]) -> pd.DataFrame:
        release_freed_memory()
        truth = np.array([list(map(int, answers[index])) for index in batch])
        final = subject.run(subject.tensor([prompts[i] for i in batch]), last=truth.shape[1]).final
        wrong = form.as_digits(subject.logits(final).argmax(-1)) != truth
        return pd.DataFrame({"problem": np.repeat(batch, truth.shape[1]), "wrong": wrong.ravel()})

    lengths, kinds = list(map(len, prompts)), list(map(len, answers))
    table = pd.concat(by_length(lengths, subject.batch_tokens, work, kinds))
    return table.sort_values("problem", kind="stable", ignore_index=True)


def text_losses(subject: Subject, paragraphs: Sequence[str]) -> np.ndarray:
    """Return each paragraph's mean loss, in nats a token. One of a single token has none."""
    losses = []
    for tokens in subject.text.encode(paragraphs, special=True):
        if len(tokens) > 1:
            ids = subject.tensor([tokens])
            logits = subject.logits(subject.run(ids[:, :-1]).final[0])
            losses.append(float(nn.functional.cross_entropy(logits, ids[0, 1:])))
    return np.array(losses)


def losses_without_attention(subject: Subject, layer: int, paragraphs: Sequence[str]) -> np.ndarray:
    """Return the losses with one layer's attention switched off, to show what harm looks like."""

    def silence(module: nn.Module, given: object, output: Tensor) -> Tensor:
        return 0 * output

    with subject.attention_projections(layer)[1].register_forward_hook(silence):
        return text_losses(subject, paragraphs)
