"""The networks trained here, and how a model's seed, control and variant are named."""

import re
from dataclasses import dataclass, replace
from typing import Self

SEQUENCE = "sequence"
ADDERS = ("adder-early", "adder-converged")
NETWORKS = (SEQUENCE, *ADDERS)
# The adders of the section `emergence`, which count as one model in tables and verdicts.
MASKED_ADDERS = "masked-adders"
# What follows the name of a network that was trained from another seed than 0.
SEED_SUFFIX = r"-seed-[1-9]\d*"
_UNTRAINED, _OTHER_STEP = "-untrained", "-other-step"


@dataclass(frozen=True)
class ModelId:
    """A model as it is run. As text, it is the name of its folders and the `model` of its rows.

    `name` is the one that the config uses. Only the networks trained here have a `seed`.
    `untrained` marks the random-weight control, and `other_step` the variant that reads sequences
    with `repair.pretrained`'s second step.
    """

    name: str
    seed: int = 0
    untrained: bool = False
    other_step: bool = False

    @classmethod
    def parse(cls, text: str) -> Self:
        """Return the model that `text` names, such as `sequence-seed-2` or `gpt2-untrained`."""
        trained = text.removesuffix(_UNTRAINED)
        name, seed = trained.removesuffix(_OTHER_STEP), "0"
        other_step = name != trained
        if re.fullmatch(f"({'|'.join(NETWORKS)}){SEED_SUFFIX}", name):
            name, _, seed = name.rpartition("-seed-")
        return cls(name, int(seed), trained != text, other_step)

    @property
    def seed_suffix(self) -> str:
        return f"-seed-{self.seed}" if self.seed else ""

    @property
    def control(self) -> "ModelId":
        """The same architecture with random weights. One such control serves all seeds."""
        return ModelId(self.name, untrained=True)

    @property
    def trained(self) -> "ModelId":
        """The model that this is the control of, or else itself."""
        return replace(self, untrained=False)

    def __str__(self) -> str:
        step = _OTHER_STEP if self.other_step else ""
        return self.name + self.seed_suffix + step + (_UNTRAINED if self.untrained else "")
