"""The schema of claims files, and how the configured models relate to the papers' own."""

import ast
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from math import inf
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BeforeValidator, TypeAdapter, ValidationError

from arithlens.errors import InputError
from arithlens.settings.base import Section
from arithlens.settings.names import NETWORKS, SEQUENCE
from arithlens.settings.study import Study
from arithlens.spec.declarations import Table

# Claims filed under any other key are a user's own.
PAPERS = {
    "repair": "Error Dynamics of Symbolic Context in Small Transformers",
    "addition": "The Shape of Addition",
}
# The section of a claim that the study adds to a paper's.
OURS = "ours"
_FILE = TypeAdapter(dict[str, list[dict[str, Any]]])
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
    # The least and the greatest value that the statistic can take.
    limits: tuple[float, float] = (-inf, inf)
    every: bool = False
    # The statistic rises with its sample, as a probe's accuracy does.
    rises: bool = False
    any_task: bool = False

    def changed(self, **changes: object) -> "Test":
        """Return it with other fields. Its limits are not those of another statistic."""
        if changes.keys() & {"statistic", "minus"}:
            changes["limits"] = (-inf, inf)
        return self.model_copy(update=changes)


class Reading(Section):
    """What another way to read the paper changes of a test."""

    statistic: str | None = None
    rows: str | None = None


def _spelt_out(reading: object) -> object:
    return {"rows": reading} if isinstance(reading, str) else reading


class Control(Section):
    """The claim's test with some fields changed. It `says` something if that holds, or fails."""

    says: str
    when: Literal["holds", "fails"]
    untrained: bool = False
    statistic: str | None = None
    rows: str | None = None
    minus: Term | None = None
    within: tuple[float, float] | None = None


class Null(Section):
    """The claim's test where what it claims is absent. `minus: null` drops the subtraction."""

    name: str
    untrained: bool = False
    table: str | None = None
    statistic: str | None = None
    rows: str | None = None
    minus: Term | None = None

    def of(self, test: Test) -> Test:
        """Where there is no effect, a larger sample would find none either."""
        changed = self.model_fields_set - {"name", "untrained"}
        changes = {name: getattr(self, name) for name in changed}
        return test.changed(**changes, rises=False)


# A model is at the floor of a task if it gets less than this share right when nothing is amiss.
FLOOR = 0.2
_CLEAN = Test(table="repair_accuracy", statistic="accuracy", rows="rate == 0", within=(FLOOR, 1))
FLOORS = {
    "trained": _CLEAN,
    "pretrained": _CLEAN,
    "language": _CLEAN.model_copy(update={"table": "language_accuracy"}),
    "addition": Test(table="addition_accuracy", statistic="digit_accuracy", within=(FLOOR, 1)),
}


class Claim(Section):
    id: str
    paper: str
    claim: str
    section: str = ""
    paper_value: str = ""
    models: Literal["trained", "pretrained", "repair", "language", "addition", "named"] = "addition"
    of: list[str] = []
    number: bool = False
    test: Test
    controls: list[Control] = []
    # Other ways to read the paper, by name. A string is the rows that the test then takes.
    readings: dict[str, Annotated[Reading, BeforeValidator(_spelt_out)]] = {}
    # A column of the test's table that every verdict quotes, family by family.
    beside: str | None = None
    on_null: Null | None = None
    # It needs no right answers, or is about accuracy itself, so a task at the floor still counts.
    keeps_floor: bool = False
    main: bool = False
    # The statistic in words, and the figure that shows it.
    measures: str = ""
    figure: str | None = None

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
    """A configured model in one study: what it is, and whether it ran at the paper's scale."""

    model: str
    study: Literal["trained", "pretrained", "language", "addition"]
    source: str
    full_scale: bool
    task: str | None = None
    # Only a network trained here has any.
    seeds: list[int] = []


def read_claims(paths: Iterable[Path]) -> list[Claim]:
    """The papers' claims in the order of their ids, then any others."""
    claims = []
    for path in paths:
        try:
            papers = _FILE.validate_python(yaml.load(path.read_bytes(), yaml.CSafeLoader) or {})
            claims += [
                Claim(**{**own, "paper": paper}) for paper in papers for own in papers[paper]
            ]
        except (yaml.YAMLError, ValidationError) as error:
            raise InputError(f"{path} cannot be used: {error}") from None
    order = list(dict.fromkeys([*PAPERS, *(claim.paper for claim in claims)]))
    return sorted(
        claims, key=lambda claim: (order.index(claim.paper), claim.section == OURS, claim.id)
    )


def check_claim(claim: Claim, tables: Callable[[str], Table]) -> None:
    """Refuse a claim that names a column which its table lacks."""
    beside = [Term(statistic=name) for name in (claim.beside, "family") if claim.beside]
    readings = [Term(**own.model_dump()) for own in claim.readings.values()]
    _check_terms(claim, tables(claim.test.table), [claim.test, *claim.controls, *readings, *beside])
    if claim.on_null:
        null = claim.on_null.of(claim.test)
        _check_terms(claim, tables(null.table), [null])


def _check_terms(claim: Claim, table: Table, terms: list[Test | Control | Term]) -> None:
    known = table.all_columns + ["depth"] * ("layer" in table.all_columns)
    named = ["model", *table.keys.split()]
    if claim.models == "addition" and not claim.test.any_task:
        named += ["operands", "digits"]
    for term in filter(None, [*terms, *(getattr(own, "minus", None) for own in terms)]):
        named += filter(None, [term.statistic])
        try:
            named += _columns_in(term.rows) if term.rows else []
        except SyntaxError:
            raise InputError(
                f"The claim {claim.id} has rows that are no query: {term.rows}"
            ) from None
    for name in named:
        if name not in known:
            near = get_close_matches(name, known, n=1)
            remedy = f"Did you mean {near[0]}?" if near else f"It has {', '.join(known)}."
            raise InputError(
                f"The claim {claim.id} needs the column {name}, which {table.name} lacks. {remedy}"
            )


def _columns_in(query: str) -> list[str]:
    nodes = list(ast.walk(ast.parse(query.strip(), mode="eval")))
    functions = [node.func for node in nodes if isinstance(node, ast.Call)]
    return [node.id for node in nodes if isinstance(node, ast.Name) and node not in functions]


def identities(study: Study, only: str | None = None) -> list[Identity]:
    """Every configured model in each of its studies, or `only` one."""

    def source(model: str) -> str:
        return study.models[model].source if model in study.models else model

    found = []
    for model in study.repair.models:
        if model == SEQUENCE:
            trained, shape = study.repair.trained, study.sequence.shape
            as_in_paper = (trained.cap, shape.layers, shape.width) == (13_000, 4, 64)
            name = PAPER_SEQUENCE_MODEL if as_in_paper else SEQUENCE
            full = trained.sequences * len(trained.families) >= 16_000
            found.append(Identity(model=model, study="trained", source=name, full_scale=full))
        else:
            full = study.repair.pretrained.sequences >= 150
            found.append(
                Identity(model=model, study="pretrained", source=source(model), full_scale=full)
            )
    for model in study.language.models:
        full = study.language.corpora and study.language.examples >= 1000
        found.append(Identity(model=model, study="language", source=source(model), full_scale=full))
    for model in study.addition.models:
        task = study.addition.tasks_of(model)[0]
        found.append(
            Identity(
                model=model,
                study="addition",
                source=f"{source(model)} {task.shape}",
                full_scale=task.problems >= 10_000,
                task=task.shape,
            )
        )
    return [
        who.model_copy(update={"seeds": study.seeds}) if who.model in NETWORKS else who
        for who in found
        if only in (None, who.model)
    ]
