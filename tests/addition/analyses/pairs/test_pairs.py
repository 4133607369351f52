import numpy as np
import pandas as pd
import pytest
import torch

import oracles
from arithlens.addition.analyses.pairs.drawing import like_problems, minimal_pairs
from arithlens.addition.analyses.pairs.gaps import measure_gaps, pairs_table
from arithlens.addition.analyses.pairs.path import StudiedDigit, carry_path, clearest
from arithlens.addition.analyses.pairs.summary import carry_summary
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic.problems import natural_problems
from arithlens.models.interventions.patch_passes import sweep_patches
from arithlens.models.interventions.sweeps import LAST, Contrast, Sweep
from arithlens.models.subject import load_subject
from arithlens.settings.prompt import PAPER_PROMPT
from workspaces import HOME

TASKS = [(2, "add"), (3, "add"), (2, "subtract")]


def drawn(operands, operation, digits=5, position=1, count=30):
    problems, place = like_problems(natural_problems(operands, digits, 400, 0, operation), position)
    return minimal_pairs(problems, place, count, 0), place


def column_sum(problem, place):
    return sum(int(str(abs(n)).zfill(20)[-1 - place]) * (-1 if n < 0 else 1) for n in problem)


def carried(problem, place):
    """As at school, from the right."""
    carry = 0
    for column in range(place):
        carry = (column_sum(problem, column) + carry) // 10
    return carry


@pytest.mark.parametrize(("operands", "operation"), TASKS)
def test_pairs_differ_in_one_column_and_keep_the_earlier_digits(operands, operation):
    kinds, place = drawn(operands, operation)
    assert len(kinds) == 7
    for pairs in kinds:
        assert len(pairs.base) >= 8
        for base, donor in zip(pairs.base.tolist(), pairs.donor.tolist(), strict=True):
            texts = [[str(n)[::-1] for n in side] for side in (base, donor)]
            changed = {
                at
                for one, other in zip(*texts, strict=True)
                for at, (a, b) in enumerate(zip(one, other, strict=True))
                if a != b
            }
            assert changed == {place - pairs.column}
            sums = str(sum(base)), str(sum(donor))
            assert len(sums[0]) == len(sums[1]) == place + 2 and sums[0][0] == sums[1][0]
            assert (sums[0] == sums[1]) == (pairs.kind == "same sum")
            if pairs.kind == "decides":
                assert carried(donor, place) == carried(base, place) + 1
            if pairs.kind == "decides" and operands == 2:
                between = {column_sum(base, place - k) for k in range(1, pairs.column)}
                assert between <= {9 if operation == "add" else 0}


def test_short_sums_have_fewer_columns_and_the_units_none():
    assert {pairs.column for pairs in drawn(2, "add", digits=3)[0]} == {1, 2}
    assert drawn(2, "add", digits=3, position=3)[0] == []


def reader(place, weights, noise=0.0):
    """A gap of 4 logits per unit of the next column, with the later ones weighed as given."""

    def read(problems):
        seen = np.array(
            [
                column_sum(problem, place)
                + sum(w * column_sum(problem, place - 1 - j) for j, w in enumerate(weights)) / 10
                for problem in problems.tolist()
            ]
        )
        distance = (np.arange(10) + 0.5 - seen[:, None] + 5) % 10 - 5
        return -20 * distance**2 + np.random.default_rng(0).normal(0, noise, distance.shape)

    return read


def tables(kinds, place, read):
    table = pairs_table(measure_gaps(kinds, place, read), place)
    return table.set_index(["kind", "column"]), carry_summary(table, pd.DataFrame(), 1).iloc[0]


@pytest.mark.parametrize(("operands", "operation"), TASKS)
@pytest.mark.parametrize(("weights", "moving"), [((1, 0.1, 0.01), 3), ((1, 0, 0), 1)])
def test_a_readers_slopes_are_recovered(operands, operation, weights, moving):
    kinds, place = drawn(operands, operation)
    table, summary = tables(kinds, place, reader(place, weights))
    assert table.slope["redrawn"].tolist() == pytest.approx([4 * w for w in weights], abs=1e-6)
    assert table.weight["redrawn"].tolist() == pytest.approx(weights, abs=1e-6)
    assert table.absolute_change["same sum", 1] == pytest.approx(0, abs=1e-6)
    assert summary.columns_moving == moving
    if moving == 3:
        assert table.flipped["decides", 2] > 0.5
    else:
        assert (table.flipped["decides", 2], summary.columns_flipping) == (0, 1)


def test_noise_alone_moves_no_column_and_gives_no_ratio():
    kinds, place = drawn(2, "add")
    table, summary = tables(kinds, place, reader(place, (0, 0, 0), noise=1))
    assert summary.columns_moving == 0
    assert "weight" not in table or table.weight.isna().all()


@pytest.mark.parametrize("model", ["adder", "add", "subtract"])
def test_the_path_equals_plain_hooks(model, digit_writer):
    subject = digit_writer
    if model == "adder":
        folder = HOME / "tests/stored/format-1/models/adder"
        subject = load_subject(folder, device="cpu", precision="float64")
    kinds, place = drawn(2, model.replace("adder", "add"), digits=4, count=24)
    form = SumFormat.of(subject, PAPER_PROMPT)
    digit = StudiedDigit(subject, form, place)
    [gaps] = measure_gaps([kinds[place]], place, digit.logits)
    path, chosen = carry_path(digit, gaps, 2), clearest(gaps, place, 2)
    assert len(chosen) == 2

    def ids(problem):
        return form.encode([form.render(problem) + form.answer(problem)[: -1 - place]])[0]

    def gap(index, side, component="resid", change=lambda layer, state: None):
        problem, lower = side[index].tolist(), gaps.pairs.base[index].tolist()
        right = int(str(sum(lower))[-1 - place])
        logits, states = oracles.hooked(subject, ids(problem), component, change)
        tokens = [
            form.fixed_groups.endings("")[right],
            form.fixed_groups.endings("")[(right + 1) % 10],
        ]
        return float(logits[tokens].diff()), states

    base, donor = gaps.pairs.base, gaps.pairs.donor
    plain = np.array([[gap(index, side)[0] for index in chosen] for side in (base, donor)])
    np.testing.assert_allclose(plain, [gaps.base[chosen], gaps.donor[chosen]], atol=1e-5)
    for row in path.itertuples():
        patched = []
        for index in chosen:
            given = gap(index, donor, row.component)[1][row.layer][row.offset - 1]
            heads, head = (subject.heads, int(row.head)) if row.component == "head" else (1, 0)

            def change(layer, state, row=row, given=given, heads=heads, head=head):
                if layer == row.layer:
                    state[row.offset - 1].view(heads, -1)[head] = given.view(heads, -1)[head]

            patched.append(gap(index, base, row.component, change)[0])
        expected = (patched - plain[0]).sum() / (plain[1] - plain[0]).sum()
        assert row.recovered == pytest.approx(expected, abs=1e-4)

    problem = base[chosen[0]].tolist()
    offsets = path.groupby("role").offset.first()
    for number, owner in enumerate(("first", "second")):
        statements = [""] if model == "adder" else [" in the question", " in the reply"]
        found = [offsets[f"{owner} operand's next column{where}"] for where in statements]
        assert found == sorted(found)
        tokens = {subject.text.decode([ids(problem)[offset - 1]]) for offset in found}
        assert tokens == {str(problem[number])[-place]}


def test_the_summary_reads_the_layers_and_heads_off_the_path():
    kinds, place = drawn(2, "add")
    pairs = pairs_table(measure_gaps(kinds, place, reader(place, (1, 0, 0))), place)
    sites = [("resid", "last token", layer, np.nan, s) for layer, s in enumerate([0, 0.2, 0.6, 1])]
    sites += [("resid", "a digit", 0, np.nan, 0.5), ("mlp", "last token", 3, np.nan, 0.4)]
    sites += [("head", "last token", 2, head, s) for head, s in ((1, 0.2), (10, 0.7), (3, 0.05))]
    path = pd.DataFrame(sites, columns=["component", "role", "layer", "head", "recovered"])
    path = path.assign(n=9, recovered_low=path.recovered - 0.1, recovered_high=path.recovered + 0.1)
    row = carry_summary(pairs, path, 4).iloc[0]
    assert [row.arrives_from, row.arrives_half, row.arrives_by, row.top_mlp] == [1, 2, 3, 3]
    assert [row.top_heads, row.top_head, row.top_source] == ["L2H10 L2H1", 0.7, "a digit"]


def test_a_base_that_is_its_own_donor_is_run_once(digit_writer, monkeypatch):
    runs, run = [], digit_writer.run
    monkeypatch.setattr(digit_writer, "run", lambda *a, **k: runs.append(a) or run(*a, **k))
    pair = Contrast((5, 6, 7), (5, 6, 7), (1, 2))
    [table] = sweep_patches(digit_writer, [pair], Sweep(["resid"], LAST, [0, 1]))
    logits = digit_writer.module(input_ids=torch.tensor([pair.base])).logits[0, -1]
    assert table.donor_diff.tolist() == pytest.approx([float(logits[2] - logits[1])] * 2, abs=1e-5)
    assert len(runs) == 1
