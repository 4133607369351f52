"""The claims file's schema, and how the configured models relate to the papers' own."""

from pathlib import Path
from typing import Literal

import yaml

from arithlens.settings.base import Section
from arithlens.settings.study import ADDERS, SEQUENCE
from arithlens.workflow.plan import Plan

PAPER_SEQUENCE_MODEL = "the 1.74M-parameter sequence model"
PAPER_PRETRAINED = ["distilbert/distilgpt2", "EleutherAI/pythia-14m", "EleutherAI/pythia-70m"]
# The models that a claim is about, unless it names its own.
PAPER_MODELS = {
    "trained": [PAPER_SEQUENCE_MODEL],
    "pretrained": PAPER_PRETRAINED,
    "repair": [PAPER_SEQUENCE_MODEL, *PAPER_PRETRAINED],
    "addition": ["Qwen/Qwen3-4B 3x10"],
}


class Term(Section):
    """What is subtracted. Fields left out are the test's own; `source` names another model."""

    statistic: str | None = None
    rows: str | None = None
    source: str | None = None


class Test(Section):
    table: str
    statistic: str
    rows: str | None = None
    minus: Term | None = None
    within: tuple[float, float]
    every: bool = False
    any_task: bool = False


class Control(Section):
    """The claim's test with some fields changed. It `says` something if that holds, or fails."""

    says: str
    when: Literal["holds", "fails"]
    untrained: bool = False
    statistic: str | None = None
    rows: str | None = None
    minus: Term | None = None
    within: tuple[float, float] | None = None


class Claim(Section):
    id: str
    section: str
    claim: str
    paper_value: str
    models: Literal["trained", "pretrained", "repair", "language", "addition", "named"] = "addition"
    of: list[str] = []
    number: bool = False
    test: Test
    controls: list[Control] = []

    @property
    def paper_models(self) -> list[str]:
        return self.of or PAPER_MODELS[self.models]


class Identity(Section):
    """A configured model in one study: what it is, and whether it ran at the paper's scale."""

    model: str
    study: Literal["trained", "pretrained", "language", "addition"]
    source: str
    full_scale: bool
    task: tuple[int, int] | None = None


def read_claims(path: Path) -> dict[str, list[Claim]]:
    papers = yaml.safe_load(path.read_text(encoding="utf-8"))
    return {paper: [Claim(**claim) for claim in claims] for paper, claims in papers.items()}


def identities(plan: Plan) -> list[Identity]:
    study, found = plan.study, []
    for unit in plan.of_kind("repair", "language", "errors"):
        if not unit.main:
            continue
        source = (
            unit.model if unit.model in (SEQUENCE, *ADDERS) else study.models[unit.model].source
        )
        if unit.task is not None:
            task = unit.task
            found.append(
                Identity(
                    model=unit.model,
                    study="addition",
                    source=f"{source} {task.shape}",
                    full_scale=task.problems >= 10_000,
                    task=(task.operands, task.digits),
                )
            )
        elif unit.kind == "language":
            found.append(
                Identity(
                    model=unit.model,
                    study="language",
                    source=source,
                    full_scale=study.language.corpora and study.language.examples >= 1000,
                )
            )
        elif unit.model == SEQUENCE:
            trained, shape = study.repair.trained, study.sequence.shape
            as_in_paper = (trained.cap, shape.layers, shape.width) == (13_000, 4, 64)
            full_scale = trained.sequences * len(trained.families) >= 16_000
            found.append(
                Identity(
                    model=SEQUENCE,
                    study="trained",
                    source=PAPER_SEQUENCE_MODEL if as_in_paper else SEQUENCE,
                    full_scale=full_scale,
                )
            )
        else:
            found.append(
                Identity(
                    model=unit.model,
                    study="pretrained",
                    source=source,
                    full_scale=study.repair.pretrained.sequences >= 150,
                )
            )
    return found
