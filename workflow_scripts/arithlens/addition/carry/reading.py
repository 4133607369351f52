"""Reading a model's digits at one place of each sum."""

import numpy as np

from arithlens.addition.task.prompting import SumFormat
from arithlens.models.batching import by_length
from arithlens.models.memory import release_freed_memory
from arithlens.models.subject import Subject


def digit_logits(
    subject: Subject, form: SumFormat, problems: np.ndarray, places: np.ndarray
) -> np.ndarray:
    """Return the digits' logits [problems, 10], once the true answer is written up to a place."""
    prompts = form.encode(list(map(form.before, problems.tolist(), places.tolist())))
    digits, found = subject.tensor(form.digit_tokens), np.empty((len(prompts), 10))

    def work(batch: list[int]) -> None:
        release_freed_memory()
        final = subject.run(subject.tensor([prompts[i] for i in batch]), last=1).final[:, 0]
        found[batch] = subject.logits(final, digits).cpu().numpy()

    list(by_length([len(prompt) for prompt in prompts], subject.batch_tokens, work))
    return found
