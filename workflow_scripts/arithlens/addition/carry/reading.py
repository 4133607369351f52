"""Reading a model's digits at one place of each sum."""

import numpy as np
import pandas as pd

from arithlens.addition.task.prompting import SumFormat
from arithlens.models.batching import by_length
from arithlens.models.memory import release_freed_memory
from arithlens.models.subject import Subject


def digit_logits(
    subject: Subject, form: SumFormat, problems: np.ndarray, places: np.ndarray
) -> np.ndarray:
    """Return the digits' logits [problems, 10], once the true answer is written up to a place.

    Each place must end a token. The ten tokens have the true digits before it.
    """
    sums, at = problems.tolist(), places.tolist()
    prompts = form.encode(list(map(form.before, sums, at)))
    digits = subject.tensor(form.endings(map(form.lead, sums, at)))

    def work(batch: list[int]) -> pd.DataFrame:
        release_freed_memory()
        final = subject.run(subject.tensor([prompts[i] for i in batch]), last=1).final[:, 0]
        logits = subject.logits(final, digits[batch]).cpu().numpy()
        return pd.DataFrame(logits, columns=list("0123456789"), dtype=float).assign(problem=batch)

    lengths, kept = [len(prompt) for prompt in prompts], subject.parts.by_batch(prompts, work)
    found = pd.concat(by_length(lengths, subject.batch_tokens, kept))
    return np.asarray(found.set_index("problem").sort_index())
