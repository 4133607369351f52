"""Stored passes give what plain hooks on whole passes do."""

import numpy as np
import pytest
import torch

import arithlens as al
import hand_built as built
import hooked_runs
import tiny
from arithlens.addition.carry.interchanges import CarryInterchanges, changes_the_carry
from arithlens.addition.carry.rows import is_open, with_donors
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic.problems import problems_of
from arithlens.settings.prompt import PAPER_PROMPT


@pytest.fixture(scope="module", params=["llama", "gemma3-capped"])
def passes(request, tmp_path_factory):
    folder = tiny.save_model(tmp_path_factory.mktemp("model"), request.param, writes_digits=True)
    subject = al.load_subject(folder, precision="float64", batch_tokens=400)
    return built.stored(subject, SumFormat.of(subject, PAPER_PROMPT), folder / "passes", 12, 0, 3)


def tokens(passes, row):
    [problem] = problems_of([row.expression])
    return list(passes.form.encode([passes.form.before(problem, row.place)])[0])


def test_an_edited_digit_and_its_activations_are_those_of_plain_hooks(passes):
    rows, subject, digits = (
        passes.rows[::4],
        passes.subject,
        list(passes.form.fixed_groups.endings("")),
    )
    ours = passes.logits(rows, lambda _: {("head", 0): torch.tanh})
    neurons = passes.activations(rows, [("neuron", 1)])["neuron", 1]
    for index, row in enumerate(rows.itertuples()):
        ids, edit = tokens(passes, row), lambda state: torch.cat([state[:-1], state[-1:].tanh()])
        theirs = hooked_runs.run(subject, ids, {("head", 0): edit})[-1, digits]
        np.testing.assert_allclose(ours[index], theirs, atol=1e-5)
        torch.testing.assert_close(
            neurons[index], hooked_runs.read(subject, ids, ("neuron", 1))[-1], atol=1e-5, rtol=0
        )
        plain = hooked_runs.run(subject, ids, {})[-1, digits]
        assert row.gap == pytest.approx(
            float(plain[(row.below + 1) % 10] - plain[row.below]), abs=1e-5
        )


def test_an_interchange_is_that_of_plain_hooks(passes, rng):
    rows, subject, key = passes.rows.reset_index(drop=True), passes.subject, ("resid", 0)
    base, donor = with_donors(rows[rows.is_open], ["place"], changes_the_carry, rng)
    assert len(base) and (base.place.to_numpy() == donor.place.to_numpy()).all()
    pairs = CarryInterchanges(passes, base, donor, 0, passes.activations(rows, [key])[key])
    basis = torch.linalg.qr(torch.tensor(rng.normal(size=(32, 5)))).Q.T
    for index, ours in zip(pairs.batches[0], pairs.logits(0, basis), strict=True):
        donated = hooked_runs.read(subject, tokens(passes, donor.iloc[index]), key)[-1]

        def edit(state, donated=donated):
            state[-1] += (donated - state[-1]) @ basis.T @ basis
            return state

        theirs = hooked_runs.run(subject, tokens(passes, base.iloc[index]), {key: edit})[-1]
        np.testing.assert_allclose(
            ours, theirs[list(passes.form.fixed_groups.endings(""))], atol=1e-5
        )


def test_a_killed_job_runs_only_the_batches_that_it_lacks(tmp_path, monkeypatch):
    subject, form = built.hand_built(built.lopsided)
    whole, calls, run = built.stored(subject, form, tmp_path, 600), [], subject.run
    (tmp_path / "1.safetensors").write_bytes(b"cut")
    monkeypatch.setattr(subject, "run", lambda *a, **k: calls.append(1) or run(*a, **k))
    assert built.stored(subject, form, tmp_path, 600).rows.equals(whole.rows)
    assert len(calls) == 1 < whole.rows.file.nunique()


def test_a_digit_after_a_column_of_nine_is_not_open():
    sums = np.array([[1450, 1550], [1450, 1450], [1450, 1450], [1450, 1450]])
    assert is_open(sums, np.array([2, 2, 0, 4])).tolist() == [False, True, False, False]
