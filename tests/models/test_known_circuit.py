"""GPT-2 small on the indirect-object task, against Wang et al. (arXiv:2211.00593)."""

import pytest

import arithlens as al
from hub import load_or_skip

FRAMES = [
    "While {} and {} waited at the station, {} handed a ticket to",
    "After {} and {} left the office, {} passed the keys to",
    "When {} and {} reached the garden, {} threw a ball to",
]
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("gpt2")]
NAMES = ["Anna", "Paul", "Mark", "Kate", "Lisa", "Tom", "David", "Emma"]


@pytest.fixture(scope="module")
def task():
    """GPT-2, two kinds of base that lack the donor's answer, the donors and the answers."""
    donors, answers, bases = [], [], {"other names": [], "other giver": []}
    for frame in FRAMES:
        for first in range(0, 8, 2):
            a, b, *others = (2 * NAMES)[first : first + 5]
            for giver, taker in ((a, b), (b, a)):
                donors.append(frame.format(a, b, giver))
                answers.append((f" {giver}", f" {taker}"))
                bases["other names"].append(frame.format(*others))
                bases["other giver"].append(frame.format(a, b, taker))
    return load_or_skip("openai-community/gpt2"), bases, donors, answers


def effects(table):
    change = (table.recovered * table.gap).groupby([table.layer, table["head"]])
    return change.mean().sort_values()


@pytest.fixture(scope="module")
def exact(task):
    subject, bases, *rest = task
    return {kind: effects(al.patch(subject, base, *rest, "head")) for kind, base in bases.items()}


@pytest.fixture(scope="module")
def ranked(exact):
    """The heads from weakest to strongest."""
    return {kind: effect.index for kind, effect in exact.items()}


@pytest.mark.parametrize("kind", ["other names", "other giver"])
def test_attribution_finds_eight_of_the_ten_strongest_heads(task, exact, kind):
    subject, bases, *rest = task
    estimated = effects(al.attribute(subject, bases[kind], *rest, "head", "last"))
    ours, theirs = (set(effect.abs().nlargest(10).index) for effect in (estimated, exact[kind]))
    assert len(ours & theirs) >= 8


def test_with_the_papers_corruption_the_name_movers_lead(ranked):
    assert set(ranked["other names"][-3:]) == {(9, 9), (9, 6), (10, 0)}


def test_with_the_giver_swapped_the_inhibitors_lead(ranked):
    assert {(8, 6), (8, 10), (7, 9)} <= set(ranked["other giver"][-4:])


def test_the_negative_movers_come_last_in_both(ranked):
    assert [set(heads[:2]) for heads in ranked.values()] == [{(10, 7), (11, 10)}] * 2
