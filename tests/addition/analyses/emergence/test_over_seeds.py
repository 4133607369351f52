"""The statistics over seeds, against scipy's and on planted effects."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from arithlens.addition.analyses.emergence import MEASURES
from arithlens.addition.analyses.emergence.seeds import (
    MATCHED,
    UNREACHED,
    arrival_tables,
    contrast_rows,
    mask_rows,
    student,
)
from arithlens.settings.emergence import Emergence


@pytest.fixture
def seeds():
    table = pd.DataFrame(Emergence().runs, columns=["mask", "seed"])
    columns = ["step", *MEASURES.split()]
    table[columns] = np.random.default_rng(0).normal(size=(len(table), len(columns)))
    return table.assign(n=2000, status=MATCHED, has_fibres=1.0 * (table["mask"] == "first"))


def test_intervals_are_students_and_welchs_and_one_seed_bounds_nothing(seeds):
    a, b = seeds.probe[:7], 3 * seeds.probe[7:20]
    for found, test in (
        (student("x", a), stats.ttest_1samp(a, 0)),
        (student("x", a, b), stats.ttest_ind(a, b, equal_var=False)),
    ):
        assert [found["x_low"], found["x_high"]] == pytest.approx([*test.confidence_interval()])
    assert student("x", a[:1], b)["x_low"] == -np.inf


def test_a_seed_that_misses_the_accuracy_is_counted_and_not_averaged(seeds):
    seeds["probe"] = 1.0 * (seeds["mask"] == "first")
    seeds.loc[(seeds["mask"] == "first") & (seeds.seed == 3), ["status", "probe"]] = UNREACHED, 9
    seeds.loc[seeds["mask"] == "later", "status"] = UNREACHED
    means = pd.DataFrame(mask_rows(seeds)).set_index("mask")
    assert means.loc["first", ["seeds", "missed", "probe", "with_fibres"]].tolist() == [9, 1, 1, 1]
    assert means.loc["later", ["seeds", "missed"]].tolist() == [0, 10]
    contrasts = pd.DataFrame(contrast_rows(seeds))[["mask", "against", "seeds", "missed", "probe"]]
    assert contrasts.to_numpy().tolist() == [
        ["first", "sham", 19, 1, 1],
        ["sham", "free", 30, 0, 0],
    ]


def test_a_planted_association_is_found_and_shuffling_removes_it(seeds):
    assert arrival_tables(seeds)[0].correlation_low.item() < 0.3
    seeds["over_clock"] = seeds.late_share + 0.2 * seeds.over_clock
    found, null = arrival_tables(seeds)
    assert found.seeds.item() == 20 and found.correlation_low.item() > 0.8
    assert abs(null.correlation.item()) < 0.1 and null.correlation_high.item() < 0.6
