import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arithlens.errors import InputError
from arithlens.models.training.losses import IGNORED
from arithlens.repair.data.corruption import BUILT_IN, corrupt, corruption_sweep
from arithlens.repair.data.sequence_prompts import has_single_tokens, render
from arithlens.repair.data.sequences import evaluation_sequences, terms
from arithlens.repair.sequence_training import Corpus
from simulated import FAMILIES, by_recurrence
from workspaces import study


def corpus(*overlays):
    settings = study(*overlays)
    return Corpus(settings.sequence, settings.repair.trained, 0)


@given(FAMILIES, st.integers(0, 999), st.integers(1, 20), st.integers(1, 50))
def test_terms_follow_their_recurrence(family, start, step, count):
    assert (
        terms(family, np.array([start]), np.array([step]), count)[0]
        == by_recurrence(family, start, step, count)
    ).all()


@given(
    FAMILIES,
    st.sampled_from(list(BUILT_IN)),
    st.integers(0, 90),
    st.integers(10, 40),
    st.integers(1, 5),
)
def test_corruption_keeps_to_its_regime(family, regime, rate, length, step):
    clean = by_recurrence(family, 300, step, length)
    shown = corrupt(clean, rate, BUILT_IN[regime], 1400, np.random.default_rng(rate))
    replaced = shown[shown != clean]
    assert len(replaced) == math.ceil(rate * length / 100)
    assert shown[-1] == clean[-1]
    allowed = {
        "zero": replaced == 0,
        "in_range": (clean.min() < replaced) & (replaced < clean.max()),
        "out_of_range": (replaced < clean.min()) | (replaced > clean.max()),
    }
    assert allowed[regime].all()


def test_a_custom_regime_that_leaves_the_range_is_named():
    def too_big(terms, chosen, cap, rng):
        return np.full(len(chosen), cap + 1)

    with pytest.raises(InputError, match="too_big must return one integer from 0 to 50"):
        corrupt(np.arange(10), 50, too_big, 50, np.random.default_rng(0))


def test_no_test_sequence_is_trained_on_and_all_stay_in_range():
    data = corpus()
    test = evaluation_sequences(data.sequences, 0, (data.network.terms, data.network.held_out))
    assert len(test) == 3 * data.sequences.sequences
    prefixes = [
        {tuple(row[:3]) for row in rows} for rows in (data.training, data.validation, test.clean)
    ]
    assert sum(map(len, prefixes)) == len(set.union(*prefixes))
    assert 0 <= data.training.min() <= data.training.max() <= 2000


def test_adding_a_rate_leaves_the_other_rates_as_they_were():
    sequences = evaluation_sequences(study().repair.pretrained, 0)
    few, more = (
        corruption_sweep(sequences, "in_range", BUILT_IN["in_range"], rates, 360, 0)
        for rates in ([0, 50], [0, 20, 50])
    )
    assert (np.vstack(few.shown[few.rate == 50]) == np.vstack(more.shown[more.rate == 50])).all()


def test_the_model_has_the_papers_size_at_the_papers_settings():
    blueprint = corpus("paper").blueprint()
    assert blueprint.sizes["vocabulary"] == 13_007
    assert round(sum(p.numel() for p in blueprint.build().parameters()), -4) == 1_740_000


@pytest.mark.parametrize("commas", [False, True])
def test_training_and_measurement_tokenize_alike(commas):
    data = corpus("smoke", {"sequence": {"commas": commas}})
    values = data.training[:1]
    inputs, targets = data.encode(values, 0, np.random.default_rng(0))
    assert data.tokenizer().encode(render(values[0, :-1])).ids == inputs[0].tolist()
    assert (targets[targets != IGNORED] == data.ids[values[0, 1:]]).all()
    assert abs(np.corrcoef(data.ids, np.arange(len(data.ids)))[0, 1]) < 0.3


def test_tuning_corrupts_inputs_and_keeps_targets_clean():
    data = corpus("smoke")
    values = data.training[data.training.min(1) > 0][:20]
    inputs, targets = data.encode(values, 50, np.random.default_rng(0))
    assert ((inputs == data.ids[0]).sum(1) == 6).all()
    assert (targets == data.ids[values[:, 1:]]).all()


@pytest.mark.slow
def test_gpt2s_single_tokens_end_at_361(distilgpt2):
    assert has_single_tokens(distilgpt2.text, 361)
    assert not has_single_tokens(distilgpt2.text, 362)
