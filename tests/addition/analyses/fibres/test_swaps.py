import numpy as np
import pandas as pd
import pytest
import torch

import oracles
from arithlens.addition.analyses.fibres.swaps import (
    Subspaces,
    matched_pairs,
    swap_outcomes,
    swap_rows,
    swap_table,
    swapped_layers,
)
from arithlens.addition.shape_designs import CONTEXT, Design
from arithlens.addition.task.prompting import SumFormat
from arithlens.settings.prompt import PAPER_PROMPT


def some_subspaces(rng):
    basis = np.linalg.qr(rng.normal(size=(32, 11)))[0].T
    bases = {"fibres": basis[:8], "clock": basis[8:]}
    return Subspaces(rng.uniform(0.5, 2, 32), bases, rng.normal(size=(32, 32)))


def test_a_swap_equals_plain_hooks(tiny_subject, rng):
    prompts = [(5, 6, 7), (9, 8, 7), (1, 2, 3, 4), (4, 3, 2, 4), (20, 21, 7), (30, 31, 7)]
    digits, tokens = np.array([1, 4, 0, 9, 3, 2]), tiny_subject.tensor(range(10, 20))
    spaces = some_subspaces(rng)
    found = swap_outcomes(tiny_subject, tokens.expand(6, -1), prompts, digits, {0: spaces}, 0)
    found = found.query("kind == 'recovered'").sort_values("pair", kind="stable")
    plain = [oracles.full_pass(tiny_subject, prompt) for prompt in prompts]
    for name, basis in {"fibres": spaces.bases["fibres"], "whole": np.eye(32)}.items():
        for index, row in enumerate(found[found.subspace == name].itertuples()):
            (logits, states), (donors, other) = plain[index], plain[index ^ 1]
            difference = (other[0][1] - states[0][1]).numpy() / spaces.unit
            shift = torch.tensor(spaces.unit * (basis.T @ basis @ difference))
            after = oracles.full_pass(tiny_subject, prompts[index], 0, shift)[0]
            pair = tokens[digits[[index, index ^ 1]]]
            assert row.gain == pytest.approx(float((after - logits)[pair].diff()), abs=1e-5)
            assert row.gap == pytest.approx(float((donors - logits)[pair].diff()), abs=1e-5)
            assert row.moved == (after[tokens].argmax() == digits[index ^ 1])
        assert index == len(prompts) - 1


def test_a_fitted_subspace_holds_a_planted_code_and_a_random_one_its_ranks_share(planted, rng):
    rows = planted[0]
    codes = rng.normal(size=(10, 90))
    states = codes[rows.digit] + rng.normal(size=(len(rows), 90))
    spaces = Subspaces.of(Design(rows, (rows.split != "test").to_numpy()), states)
    ranks = {name: len(basis) for name, basis in spaces.bases.items()}
    assert ranks == {"raw_sum": 9, "digit": 9, "fibres": 29, "potential": 39, "clock": 6}
    difference = codes[3] - codes[7]
    kept = pd.DataFrame(
        {key: change @ difference / (difference @ difference) for key, change in changes.items()}
        for changes in (spaces.changes(difference, rng) for _ in range(50))
    ).mean()
    assert kept["digit", "recovered"] > 0.97
    assert kept["digit", "random"] == pytest.approx(9 / 90, abs=0.02)
    assert 0.3 < kept["digit", "random_alike"] < 0.8


def test_shares_survive_gaps_of_either_sign_and_differences_are_paired(rng):
    # These gaps sum to 0.
    gaps = np.kron(rng.uniform(0.1, 9, 10), [1, 1, -1, -1])
    shares = {"recovered": 0.8, "at_rank": 0.6, "random": 0.1, "random_alike": 0.3}
    outcomes = pd.concat(
        pd.DataFrame(
            {"pair": np.arange(40) // 2, "gap": gaps, "gain": scale * share * gaps}
        ).assign(subspace=name, kind=kind, moved=name == "whole")
        for name, scale in {"fibres": 1, "clock": 0.5, "whole": 1.25}.items()
        for kind, share in shares.items()
    )
    table = pd.DataFrame(swap_rows(outcomes, some_subspaces(rng))).set_index("subspace")
    assert table.recovered.tolist() == pytest.approx([0.8, 0.4, 1])
    assert table[["rank", "n", "moved"]].to_numpy().tolist() == [
        [8, 20, 0],
        [3, 20, 0],
        [32, 20, 1],
    ]
    differences = ["over_random_low", "over_random_alike_high", "over_clock", "over_clock_at_rank"]
    assert table.loc["fibres", differences].tolist() == pytest.approx([0.7, 0.5, 0.4, 0.2])


def test_pairs_share_a_context_and_no_problem(planted):
    rows = planted[0].assign(problem=lambda t: t.problem // 3, tokens=lambda t: t.index % 2)
    pairs = matched_pairs(rows, 200, 0)
    first, second = (pairs[side::2].reset_index(drop=True) for side in (0, 1))
    assert len(pairs) == pairs.problem.nunique() == 400
    assert first[[*CONTEXT, "tokens"]].equals(second[[*CONTEXT, "tokens"]])
    assert (first.digit != second.digit).all()


def test_the_whole_state_after_the_last_block_moves_all_of_the_gap(digit_writer, planted, rng):
    form, spaces = SumFormat.of(digit_writer, PAPER_PROMPT), {1: some_subspaces(rng)}
    rows = planted[0].assign(lead="")
    table = swap_table(digit_writer, form, rows[:60], spaces, 10, 0).set_index("subspace")
    assert table.recovered["whole"] == pytest.approx(1)
    assert table.n["whole"] == 10
    for few in (0, 5):
        assert swap_table(digit_writer, form, rows[:few], spaces, 10, 0).empty


@pytest.mark.parametrize(
    ("explained", "chosen"),
    [
        ([0, 0, 0.01, 0.2, 0.3, 0.3, 0.4, 0.4, 0.4], [3, 5, 7]),
        ([0.3, 0.4, 0.5], [0, 1]),
        ([0, 0, 0.5], [1]),
        ([np.nan, -0.01, -0.02], [0, 1]),
        ([0.5], []),
    ],
)
def test_layers_are_swapped_from_where_the_arithmetic_arrives(explained, chosen):
    variance = pd.DataFrame({"layer": range(len(explained)), "explained": explained})
    assert swapped_layers(variance, len(explained), 3) == chosen
