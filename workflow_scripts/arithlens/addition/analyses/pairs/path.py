"""Reading a model at the studied digit, and patching between pairs that differ in their carry."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from arithlens.addition.analyses.pairs.gaps import Gaps
from arithlens.addition.analyses.pairs.summary import LAST
from arithlens.addition.carry.reading import digit_logits
from arithlens.addition.task.prompting import SumFormat
from arithlens.models.interventions.patch_passes import sweep_patches
from arithlens.models.interventions.sweeps import Contrast, Sweep
from arithlens.models.subject import Subject
from arithlens.models.text import Tokens
from arithlens.stats.patch_effects import LEAST_GAP, pooled_effects, with_gaps

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
# A patch costs a pass over all later tokens, so those before the last get this many layers only.
SAMPLED_LAYERS = 8


@dataclass(frozen=True)
class StudiedDigit:
    """A model that has written the true answer as far as the digit at `place`."""

    subject: Subject
    form: SumFormat
    place: int

    def prompts(self, problems: np.ndarray) -> list[Tokens]:
        return self.form.encode([self.form.before(row, self.place) for row in problems.tolist()])

    def logits(self, problems: np.ndarray) -> np.ndarray:
        """Return the [problems, 10] logits of the digits."""
        return digit_logits(self.subject, self.form, problems, np.full(len(problems), self.place))

    def roles(self, pair: Contrast, operands: list[int]) -> dict[int, str]:
        """Name the positions worth patching: each changed digit, and all after the last.

        A prompt may state the sum more than once, and each statement has its own digits.
        """
        reaching = [i for i, n in enumerate(operands) if abs(n) >= 10 ** (self.place - 1)]
        changed = np.flatnonzero(np.not_equal(pair.base, pair.donor)).tolist()
        statements, roles = max(1, len(changed) // len(reaching)), {}
        names = [f" in statement {number + 1}" for number in range(statements + 1)]
        if statements == 1:
            names[0] = ""
        elif statements == 2 and self.form.prompt.reply.count("{expression}") == 1:
            names[:2] = " in the question", " in the reply"
        for index, position in enumerate(changed):
            statement, operand = divmod(index, len(reaching))
            owner = f"{ORDINALS[reaching[operand]]} operand's"
            roles[position] = f"{owner} next column{names[statement]}"
        answer = len(self.form.encode([self.form.render(operands)])[0])
        groups, digits = self.form.fixed_groups, len(str(abs(operands[reaching[-1]])))
        later = len(groups.widths(digits - groups.span(digits, digits - self.place).stop))
        in_operand, in_answer = ("column", "digit") if groups.size == 1 else ("token", "token")
        for position in range(changed[-1] + 1, len(pair.base)):
            if (distance := position - changed[-1]) <= later:
                roles[position] = f"{owner} {in_operand} {distance + 1}{names[statement]}"
            elif position < answer:
                roles[position] = f"token {self.subject.text.decode([pair.base[position]])!r}"
            else:
                roles[position] = f"answer's {in_answer} {position - answer}"
        return roles | {len(pair.base) - 1: LAST}


def clearest(gaps: Gaps, place: int, count: int) -> np.ndarray:
    """Return the pairs in which every digit of the next column differs and the gap moves furthest.

    Rounding adds the same noise to any pair, so it matters least in these.
    """
    base, donor = gaps.pairs.base, gaps.pairs.donor
    all_differ = ((base != donor) | (abs(base) < 10 ** (place - 1))).all(1)
    order = np.argsort(-gaps.change, kind="stable")
    return order[(all_differ & (gaps.change > LEAST_GAP))[order]][:count]


def carry_path(digit: StudiedDigit, gaps: Gaps, count: int) -> pd.DataFrame:
    """Patch the residual by layer and role, and each head and MLP at the last token."""
    subject, form = digit.subject, digit.form
    chosen = clearest(gaps, digit.place, count)
    if not len(chosen):
        return pd.DataFrame()
    bases, donors = (digit.prompts(side[chosen]) for side in (gaps.pairs.base, gaps.pairs.donor))
    endings = form.endings(form.lead(row, digit.place) for row in gaps.pairs.base[chosen].tolist())
    answers = np.take_along_axis(np.array(endings), gaps.digits[chosen], 1).tolist()
    pairs = list(map(Contrast, bases, donors, map(tuple, answers)))
    roles, last = digit.roles(pairs[0], gaps.pairs.base[chosen[0]].tolist()), len(bases[0]) - 1
    layers = range(subject.layers)
    # After the last block, no token but the last can matter.
    sampled = np.linspace(0, max(0, subject.layers - 2), SAMPLED_LAYERS).round().astype(int)
    sites = [(i, at) for at in roles for i in (layers if at == last else np.unique(sampled))]
    listed = pd.DataFrame(sites, columns=["layer", "position"])
    listed = listed.assign(component="resid", head=0, neuron=0)
    sweeps = [Sweep(["resid"], None, layers, listed=listed), Sweep(["head"], [-1], layers)]
    if "mlp" in subject.components:
        sweeps.append(Sweep(["mlp"], [-1], layers))

    tables = []
    for sweep in sweeps:
        found = with_gaps(pd.concat(sweep_patches(subject, pairs, sweep)))
        effects = pooled_effects(found, ["position", "layer", "head"])
        position = effects.pop("position")
        effects.insert(0, "offset", position - last)
        effects.insert(0, "role", position.map(roles))
        effects.insert(0, "component", sweep.components[0])
        tables.append(effects if "head" in sweep.components else effects.assign(head=np.nan))
    return pd.concat(tables, ignore_index=True)
