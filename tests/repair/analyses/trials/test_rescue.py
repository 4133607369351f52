import numpy as np
import pytest

from arithlens.repair.analyses.accuracy.baselines import fit_family
from arithlens.repair.analyses.trials.design import survival, trial_table, with_alternatives
from arithlens.repair.analyses.trials.rescue import rescue_table, trial_means
from arithlens.repair.data.corruption import BUILT_IN, corrupt, zero
from arithlens.repair.data.sequences import evaluation_sequences
from arithlens.settings.repair import Sequences

CAP = 2000


def drawn(per_family=80, **changes):
    settings = {
        "families": ["constant", "subtract"],
        "cap": CAP,
        "start": {"mean": 1000, "deviation": 300},
        "step": {"mean": 5, "deviation": 3},
        "lengths": [40],
        "sequences": 160,
    }
    return with_alternatives(
        evaluation_sequences(Sequences(**settings | changes), 0), per_family, CAP, 0
    )


def outcomes(program, regime="zero", **changes):
    trials = trial_table(drawn(**changes), regime, BUILT_IN[regime], CAP, 0)
    answers = [program(*row) for row in zip(trials.family, trials.shown, strict=True)]
    return trials.assign(correct=trials.target == answers)


def last_two(family, terms):
    return 2 * terms[-1] - terms[-2]


def last_and_fourth_last(family, terms):
    return terms[-1] + (terms[-1] - terms[-4]) / 3


def guesses_when_lost(family, terms):
    """Better than chance under any corruption, though it never looks further back."""
    step = terms[-1] - terms[-2]
    return terms[-1] + (step if 0 < abs(step) < 20 else 5)


def votes_over_five(family, terms):
    return fit_family(family, terms[-5:])


@pytest.mark.parametrize("regime", BUILT_IN)
@pytest.mark.parametrize("reader", [last_two, last_and_fourth_last, guesses_when_lost])
def test_a_reader_of_fixed_terms_does_not_repair(reader, regime):
    table = rescue_table(outcomes(reader, regime))
    assert table.verdict.tolist() == ["no repair"] * 2
    assert (table.clean_accuracy == 1).all()
    assert (table.rescue == 0).all()


@pytest.mark.parametrize("regime", BUILT_IN)
def test_the_program_that_votes_over_all_terms_repairs(regime):
    table = rescue_table(outcomes(fit_family, regime))
    assert table.verdict.tolist() == ["repair"] * 2
    assert table.reach.tolist() == [7, 7]


def test_a_vote_over_a_few_terms_repairs_only_that_far_back():
    table = rescue_table(outcomes(votes_over_five))
    assert table.verdict.tolist() == ["repair"] * 2
    assert table.reach.max() <= 3


def test_a_model_that_needs_no_context_does_not_repair():
    table = rescue_table(outcomes(lambda family, terms: terms[-1] + 1, step=1)).set_index("family")
    assert table.verdict.to_dict() == {"constant": "no repair", "subtract": "not testable"}


def test_a_few_sequences_decide_nothing():
    assert set(rescue_table(outcomes(fit_family, per_family=6)).verdict) == {"undecided"}
    # That none of 24 is repaired does not show that under 5 % would be.
    assert set(rescue_table(outcomes(last_two, per_family=24)).verdict) == {"undecided"}


def test_the_trials_show_which_terms_a_reader_needs():
    table = trial_means(outcomes(last_and_fourth_last)).query("family == 'constant'")
    failed = table[table.accuracy == 0].groupby("test")["size"].agg(list).to_dict()
    assert failed == {"one": [3], "spared": [1, 2, 3], "spoiled": [4, 6, 8]}


def test_an_alternative_ends_on_the_same_term_and_goes_on_differently():
    for row in drawn(families=["constant", "subtract", "variable"]).itertuples():
        assert row.alternative[-1] == row.clean[-1]
        assert row.alternative_target != row.target
        assert 0 <= row.alternative.min() <= row.alternative.max() <= CAP
    assert drawn(families=["constant"], step=1).empty


def test_a_readers_accuracy_is_the_share_of_draws_that_spare_its_terms(rng):
    terms = np.arange(1, 41)
    spared = [corrupt(terms, 30, zero, CAP, rng)[-3:].all() for _ in range(4000)]
    assert survival(3, 30, 40) == pytest.approx(np.mean(spared), abs=0.025)
