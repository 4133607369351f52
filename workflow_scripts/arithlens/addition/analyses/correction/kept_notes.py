"""Re-prompting as the paper's authors ran it, with a note that stays in the context.

Their decoder also writes only digits, and is told the answer's length. Notes make the contexts of
one batch differ in length, so it splits as it goes.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from torch import Tensor

from arithlens.addition.decoding.branching import follow
from arithlens.addition.decoding.loop import Policy, by_digit, step_at
from arithlens.addition.task.prompting import SumFormat, by_shape
from arithlens.arithmetic.problems import expression
from arithlens.models.cache import Prefix
from arithlens.models.memory import release_freed_memory
from arithlens.models.subject import Subject
from arithlens.models.text import Tokens

NOTE = "{token} is incorrect. Let me recalculate: {expression} = {written}"


@dataclass(frozen=True)
class Context:
    """An answer so far that some `policies` share. `unread` follows row `row` of a cache."""

    problem: int
    policies: list[str]
    written: str
    row: int
    unread: Tokens
    # The token that a note has just rejected. The one that follows is taken, whatever it is.
    rejected: str = ""


@dataclass(frozen=True)
class Batch:
    """Contexts that continue one cache, each by as many unread tokens."""

    cache: Prefix
    contexts: list[Context]

    def __len__(self) -> int:
        return len(self.contexts)

    def only(self, rows: np.ndarray) -> "Batch":
        return Batch(self.cache, [self.contexts[row] for row in rows])


def decode_with_notes(
    subject: Subject,
    form: SumFormat,
    problems: Sequence[Sequence[int]],
    policies: Mapping[str, Policy],
) -> Iterator[pd.DataFrame]:
    """Yield rows as `decode` does. Where a policy would change a digit, a note follows."""
    groups, records = form.fixed_groups, list[tuple[str, int, int, str, str, bool]]()

    def advance(now: Batch) -> list[Batch]:
        """Decide one token in each context, and return those that follow from them."""
        cache, contexts = now.cache, now.contexts
        length, index = len(form.answer(problems[contexts[0].problem])), len(contexts[0].written)
        width = len(groups.span(length, index))
        allowed = [token for text, token in groups.tokens.items() if len(text) == width]
        rows = subject.tensor([context.row for context in contexts])
        ids = subject.tensor([context.unread for context in contexts])
        result = subject.run(ids, cache.select(rows), last=1, keep_cache=True)
        operands = np.array([problems[context.problem] for context in contexts])
        written = np.array([context.written for context in contexts])
        step = step_at(subject, form, result, operands, written, subject.tensor(allowed))
        every, following = np.arange(len(contexts)), []
        agrees = {name: policy(step, every) == step.emitted for name, policy in policies.items()}
        for row, (context, token) in enumerate(zip(contexts, step.token.tolist(), strict=True)):
            problem, rejected = context.problem, context.rejected
            taking = [name for name in context.policies if rejected or agrees[name][row]]
            records.extend(
                (name, problem, index, rejected or token, token, bool(rejected)) for name in taking
            )
            if taking and index + width < length:
                unread: Tokens = (groups.tokens[token],)
                following.append(Context(problem, taking, context.written + token, row, unread))
            if doubting := [name for name in context.policies if name not in taking]:
                sum_text = expression(problems[problem])
                note = NOTE.format(token=token, expression=sum_text, written=context.written)
                [unread] = form.text.encode([note], special=False)
                following.append(Context(problem, doubting, context.written, row, unread, token))
        by_unread = defaultdict(list)
        for context in following:
            by_unread[len(context.unread)].append(context)
        # The few with a note are followed first, or they would keep every earlier cache alive.
        return [Batch(step.cache, by_unread[count]) for count in sorted(by_unread)]

    def work(batch: list[int], ids: Tensor) -> pd.DataFrame:
        release_freed_memory()
        records.clear()
        last = ids[:, -1].tolist()
        first = [Context(i, list(policies), "", row, (last[row],)) for row, i in enumerate(batch)]
        follow([Batch(subject.prefix(ids[:, :-1]), first)], advance, subject.batch_tokens)
        columns = ["policy", "problem", "index", "emitted", "chosen", "retried"]
        return by_digit(pd.DataFrame(records, columns=columns)).assign(runs_on=False)

    return by_shape(subject, form, problems, work, same_answer_length=True)
