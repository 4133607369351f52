import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from arithlens.repair.analyses.accuracy.baselines import baseline_outcomes, fit_family
from arithlens.repair.data.corruption import BUILT_IN, corrupt, corruption_sweep
from arithlens.repair.data.sequences import evaluation_sequences
from simulated import FAMILIES, by_recurrence
from workspaces import study


@given(FAMILIES, st.integers(1, 7), st.sampled_from(list(BUILT_IN)))
def test_the_ceiling_recovers_a_half_corrupted_sequence(family, step, regime):
    values = by_recurrence(family, 400, step, 41)
    assert (
        fit_family(
            family, corrupt(values[:-1], 50, BUILT_IN[regime], 2000, np.random.default_rng(step))
        )
        == values[-1]
    )


def test_the_floor_scores_the_share_of_the_commonest_step():
    sequences = evaluation_sequences(study().repair.pretrained, 0).query("family == 'subtract'")
    outcomes = baseline_outcomes(
        corruption_sweep(sequences, "zero", BUILT_IN["zero"], [0, 90], 360, 0)
    )
    assert (
        outcomes[outcomes.baseline == "floor"].correct.mean()
        == sequences.step.value_counts(normalize=True).max()
    )
