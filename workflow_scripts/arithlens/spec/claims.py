"""The schema of `claims.yaml`, and how the configured models relate to the papers' models."""

import ast
from collections.abc import Callable, Iterable
from math import inf
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BeforeValidator, TypeAdapter, ValidationError

from arithlens.errors import InputError, did_you_mean
from arithlens.settings.base import Section
from arithlens.settings.names import MASKED_ADDERS, NETWORKS, SEQUENCE
from arithlens.settings.study import Study
from arithlens.spec.declarations import Table

# The papers by their key in `claims.yaml`. Claims under any other key are a user's.
PAPERS = {
    "repair": "Error Dynamics of Symbolic Context in Small Transformers",
    "addition": "The Shape of Addition",
}
# The `section` of a claim that this study makes, and the paper does not.
OURS = "ours"
StudyKind = Literal[
    "trained", "pretrained", "language", "addition", "hard_problems", "carry", "emergence"
]
_FILE = TypeAdapter(dict[str, list[dict[str, Any]]])
PAPER_SEQUENCE_MODEL = "the 1.74M-parameter sequence model"
PAPER_PRETRAINED = ["distilbert/distilgpt2", "EleutherAI/pythia-14m", "EleutherAI/pythia-70m"]
# The models that a claim is about, unless it names others under `of`.
PAPER_MODELS = {
    "trained": [PAPER_SEQUENCE_MODEL],
    "pretrained": PAPER_PRETRAINED,
    "repair": [PAPER_SEQUENCE_MODEL, *PAPER_PRETRAINED],
    "addition": ["Qwen/Qwen3-4B 3x10"],
}


class Term(Section):
    """The term that a test subtracts. Unset fields are the test's; `source` names another model."""

    statistic: str | None = None
    rows: str | None = None
    source: str | None = None


class Test(Section):
    """A `statistic` in some `rows` of a `table`, and the range that it must lie `within`."""

    table: str
    statistic: str
    rows: str | None = None
    minus: Term | None = None
    within: tuple[float, float]
    # The least and the greatest value that the statistic can take.
    limits: tuple[float, float] = (-inf, inf)
    # Every condition (row) must pass, and not just their mean.
    every: bool = False
    # The statistic rises with its sample, as a probe's accuracy does.
    rises: bool = False
    # Read the rows of all the model's addition tasks, and not just those of its first.
    any_task: bool = False

    def changed(self, **changes: object) -> "Test":
        """Return a copy with `changes`. If the statistic changes, its limits are dropped."""
        if changes.keys() & {"statistic", "minus"}:
            changes["limits"] = (-inf, inf)
        return self.model_copy(update=changes)


class Variant(Section):
    """The changes to a claim's test under another interpretation of the paper."""

    statistic: str | None = None
    rows: str | None = None


def _expand_rows(variant: object) -> object:
    return {"rows": variant} if isinstance(variant, str) else variant


class Control(Section):
    """The claim's test with some fields changed.

    The sentence `says` is added to the verdict `when` that test holds, or when it fails.
    """

    says: str
    when: Literal["holds", "fails"]
    untrained: bool = False
    statistic: str | None = None
    rows: str | None = None
    minus: Term | None = None
    within: tuple[float, float] | None = None


class Null(Section):
    """The claim's test on data without the claimed effect. `minus: null` drops the subtraction."""

    name: str
    untrained: bool = False
    table: str | None = None
    statistic: str | None = None
    rows: str | None = None
    minus: Term | None = None

    def of(self, test: Test) -> Test:
        """Return `test` as it is run on the null, where a larger sample would find no effect."""
        changed = self.model_fields_set - {"name", "untrained"}
        changes = {name: getattr(self, name) for name in changed}
        return test.changed(**changes, rises=False)


# A model cannot do a task if its accuracy on uncorrupted prompts is below this.
MIN_ACCURACY = 0.2
_PASSING = (MIN_ACCURACY, 1)
_CLEAN = Test(table="repair_accuracy", statistic="accuracy", rows="rate == 0", within=_PASSING)
# Where that accuracy is found, in each study.
ACCURACY_CHECKS = {
    "trained": _CLEAN,
    "pretrained": _CLEAN,
    "language": _CLEAN.model_copy(update={"table": "language_accuracy"}),
    "addition": Test(table="addition_accuracy", statistic="digit_accuracy", within=_PASSING),
}


class Finding(Section):
    """How a report opens with a claim. The verdicts choose a clause, and give the numbers."""

    # Findings of a lower rank come first, and are kept if there are too many.
    rank: int
    question: str
    # What a newcomer needs to understand the test. It states no result.
    background: str
    # Clauses that can follow "In this model,".
    supported: str
    contradicted: str
    # The claims that qualify it.
    related: list[str] = []


class Claim(Section):
    """One entry of `claims.yaml`: what is claimed, in which models, and how it is tested."""

    id: str
    paper: str
    claim: str
    section: str = ""
    paper_value: str = ""
    models: StudyKind | Literal["repair", "named"] = "addition"
    of: list[str] = []
    # The claim is a number measured in the paper's model, which no other model can test.
    number: bool = False
    test: Test
    controls: list[Control] = []
    # Variants of the test, by name. A string is short for {rows: <that string>}.
    readings: dict[str, Annotated[Variant, BeforeValidator(_expand_rows)]] = {}
    # A column of the test's table that every verdict quotes, family by family.
    beside: str | None = None
    on_null: Null | None = None
    # Keep tasks that the model cannot do: the claim needs no right answers, or is about accuracy.
    keeps_floor: bool = False
    main: bool = False
    # The statistic in words, and the figure that shows it.
    measures: str = ""
    figure: str | None = None
    finding: Finding | None = None

    @property
    def tables(self) -> list[str]:
        return [self.test.table, *([self.on_null.of(self.test).table] if self.on_null else [])]

    @property
    def is_the_papers(self) -> bool:
        return self.paper in PAPERS and self.section != OURS

    @property
    def paper_models(self) -> list[str]:
        return (self.of or PAPER_MODELS.get(self.models, [])) if self.is_the_papers else []


class Identity(Section):
    """A configured model in one study: its source, and whether it ran at the paper's scale."""

    model: str
    study: StudyKind
    source: str
    full_scale: bool
    task: str | None = None
    # The training seeds of a network trained here. A pretrained model has none.
    seeds: list[int] = []
    # False for an endpoint or a file of answers.
    has_weights: bool = True

    @property
    def run_seeds(self) -> list[int]:
        """The seeds under which its rows are stored: a pretrained model's are under seed 0."""
        return self.seeds or [0]


def read_claims(paths: Iterable[Path]) -> list[Claim]:
    """Read claims files. Return the papers' claims in the order of their ids, then any others."""
    claims = []
    for path in paths:
        try:
            papers = _FILE.validate_python(yaml.load(path.read_bytes(), yaml.CSafeLoader) or {})
            claims += [
                Claim(**{**entry, "paper": paper}) for paper in papers for entry in papers[paper]
            ]
        except (yaml.YAMLError, ValidationError) as error:
            raise InputError(f"{path} cannot be used: {error}") from None
    order = list(dict.fromkeys([*PAPERS, *(claim.paper for claim in claims)]))
    return sorted(
        claims,
        key=lambda claim: (
            order.index(claim.paper),
            claim.section == OURS,
            len(claim.id),
            claim.id,
        ),
    )


def check_claim(claim: Claim, tables: Callable[[str], Table]) -> None:
    """Refuse a claim that names a column which its table lacks."""
    beside = [Variant(statistic=name) for name in (claim.beside, "family") if claim.beside]
    variants = claim.readings.values()
    _check_terms(claim, tables(claim.test.table), [claim.test, *claim.controls, *variants, *beside])
    if claim.on_null:
        null = claim.on_null.of(claim.test)
        _check_terms(claim, tables(null.table), [null])


def _check_terms(claim: Claim, table: Table, terms: list[Test | Control | Variant]) -> None:
    known = table.all_columns + (["depth"] if "layer" in table.all_columns else [])
    named = ["model", *table.keys.split()]
    if claim.models == "addition" and not claim.test.any_task:
        named += ["operands", "digits"]
    for term in filter(None, [*terms, *(getattr(term, "minus", None) for term in terms)]):
        named += filter(None, [term.statistic])
        try:
            named += _columns_in(term.rows) if term.rows else []
        except SyntaxError:
            raise InputError(
                f"The claim {claim.id} has rows that are no query: {term.rows}"
            ) from None
    for name in named:
        if name not in known:
            remedy = did_you_mean(name, known, f"It has {', '.join(known)}.")
            raise InputError(
                f"The claim {claim.id} needs the column {name}, which {table.name} lacks. {remedy}"
            )


def _columns_in(query: str) -> list[str]:
    nodes = list(ast.walk(ast.parse(query.strip(), mode="eval")))
    functions = [node.func for node in nodes if isinstance(node, ast.Call)]
    return [node.id for node in nodes if isinstance(node, ast.Name) and node not in functions]


def identities(study: Study, only: str | None = None) -> list[Identity]:
    """Return the identity of every configured model in each of its studies, or of `only` one."""

    found = []

    def source(model: str) -> str:
        return study.models[model].source if model in study.models else model

    def add(model: str, kind: StudyKind, name: str, full: bool, task: str | None = None) -> None:
        seeds = study.seeds if model in NETWORKS else []
        identity = Identity(model=model, study=kind, source=name, full_scale=full, task=task)
        has_weights = model not in study.models or study.models[model].has_weights
        found.append(identity.model_copy(update={"seeds": seeds, "has_weights": has_weights}))

    for model in study.repair.models:
        if model == SEQUENCE:
            trained, shape = study.repair.trained, study.sequence.shape
            as_in_paper = (trained.cap, shape.layers, shape.width) == (13_000, 4, 64)
            name = PAPER_SEQUENCE_MODEL if as_in_paper else SEQUENCE
            add(model, "trained", name, trained.sequences * len(trained.families) >= 16_000)
        else:
            add(model, "pretrained", source(model), study.repair.pretrained.sequences >= 150)
    for model in study.language.models:
        full_scale = study.language.corpora and study.language.examples >= 1000
        add(model, "language", source(model), full_scale)
    for model in study.addition.models:
        task = study.addition.tasks_of(model)[0]
        full_scale = task.problems >= 10_000
        add(model, "addition", f"{source(model)} {task.shape}", full_scale, task.shape)
    for model, test in study.hard_problems.items():
        add(model, "hard_problems", f"{source(model)} {test.shape}", False, test.shape)
    for model, carry in study.carry.items():
        add(model, "carry", f"{source(model)} {carry.shape}", False, carry.shape)
    if study.emergence:
        add(MASKED_ADDERS, "emergence", MASKED_ADDERS, False)
    return [identity for identity in found if only in (None, identity.model)]
