"""The figures for notebooks show their results' own numbers."""

import matplotlib as mpl
import nbformat
import numpy as np
import pytest
import torch
from nbclient import NotebookClient

import arithlens as al
import tiny
from arithlens.addition.task.prompting import SumFormat
from arithlens.diagnosis.wording import place_name
from arithlens.settings.prompt import PAPER_PROMPT
from workspaces import HOME

BASE, DONOR = ["1+2=", "2+2=", "So 3+4="], ["1+5=", "7+2=", "So 3+1="]
ANSWERS = [("3", "6"), ("4", "9"), ("7", "4")]


def shown(figure):
    assert figure._repr_png_().startswith(b"\x89PNG")
    return figure.axes


def test_readouts_and_linearity_are_drawn_without_changing_matplotlib(digit_writer):
    before = dict(mpl.rcParams.find_all("font|figure|axes"))
    readouts, linearity = (
        f(digit_writer, BASE, DONOR) for f in (al.repair_readouts, al.linearity_test)
    )
    means = readouts.query("readout == 'resid'").groupby("layer").rd.mean()
    np.testing.assert_allclose(
        shown(al.plot_readouts(readouts))[0].lines[0].get_ydata(), means, rtol=1e-5
    )
    gaps = (
        linearity.query("alpha == 1")
        .eval("gap = abs(actual - predicted)")
        .groupby("layer")
        .gap.mean()
    )
    np.testing.assert_allclose(
        shown(al.plot_linearity(linearity))[1].lines[-1].get_ydata(), gaps, rtol=1e-5
    )
    assert dict(mpl.rcParams.find_all("font|figure|axes")) == before
    with pytest.raises(al.InputError, match="what repair_readouts gives"):
        al.plot_readouts(linearity)


def test_each_kind_of_patching_is_drawn_with_prompts_lined_up_at_their_end(digit_writer):
    def drawn(component, positions, **options):
        table = al.patch(digit_writer, BASE, DONOR, ANSWERS, component, positions)
        return table, shown(al.plot_patching(table, **options))[0]

    def weighted(rows):
        return np.average(rows.recovered, weights=rows.gap.abs())

    heads, ax = drawn("head", "last")
    expected = heads.groupby(["layer", "head"]).apply(weighted).unstack()
    np.testing.assert_allclose(ax.images[0].get_array(), expected, atol=1e-6)
    np.testing.assert_allclose(
        drawn("head", "all")[1].images[0].get_array()[:, -1], expected.stack(), atol=1e-6
    )

    last, ax = drawn("resid", "last")
    np.testing.assert_allclose(ax.lines[0].get_ydata(), last.groupby("layer").apply(weighted))
    _, by_token = drawn("resid", "all", tokens=[*"abcdef", "$\\x$", " "])
    np.testing.assert_allclose(
        by_token.images[0].get_array()[:, -1], ax.lines[0].get_ydata(), atol=1e-5
    )
    assert [label.get_text() for label in by_token.get_xticklabels()][-2:] == ["$\\x$", "␣"]
    with pytest.raises(al.InputError, match="each of the 8 positions"):
        drawn("resid", "all", tokens=["a"])


def test_a_bathtub_is_drawn_with_its_fit(rng):
    potential = rng.random((20_000, 2)).sum(1)
    wrong = np.floor(potential + rng.normal(0, 0.1, len(potential))) != np.floor(potential)
    _, ax = shown(al.plot_bathtub(potential, wrong))
    assert f"σ = {al.fit_bathtub(potential, wrong).sigma:.3f}" in ax.get_title()
    [observed] = [line for line in ax.lines if line.get_label().startswith("observed")]
    [rate] = [y for x, y in observed.get_xydata() if x == pytest.approx(1.025)]
    assert rate == pytest.approx(wrong[(potential >= 1) & (potential < 1.05)].mean())
    with pytest.warns(UserWarning, match="too few errors"):
        assert "too few errors" in shown(al.plot_bathtub([0.5, 1.5], [False, True]))[1].get_title()


def test_neurons_are_drawn_by_their_strongest(digit_writer):
    table = al.attribute(digit_writer, BASE, DONOR, ANSWERS, ["neuron", "head"], [-2, -1])
    with pytest.raises(al.InputError, match="one component at a time"):
        al.plot_patching(table)
    assert shown(al.plot_patching(table[table.component == "head"]))[0].images
    neurons = table[table.component == "neuron"]
    [ax] = shown(al.plot_patching(neurons))
    offset = neurons.position - neurons.groupby("example").position.transform("max")
    sums = (neurons.recovered * neurons.gap.abs()).groupby([neurons.layer, neurons.neuron, offset])
    assert ax.get_yticklabels()[0].get_text() == "{}.{} at {}".format(*sums.sum().idxmax())


def test_one_sum_shows_its_arithmetic_the_lens_and_the_first_error(digit_writer):
    figure = al.plot_sum(digit_writer, [4857, 3148])
    top, lens, _ = shown(figure)
    header = np.array([text.get_text() for text in top.texts]).reshape(-1, 4)[::-1].tolist()
    assert header[:2] == [[*"4857"], [*"3148"]] and header[3:5] == [[*"1110"], [*"8005"]]
    assert header[2] == ["1.00", "1.05", "1.50", "0.00"]
    form, written = SumFormat.of(digit_writer, PAPER_PROMPT), []
    for place in (3, 2, 1, 0):
        [ids] = form.encode([form.before([4857, 3148], place)])
        logits = digit_writer.module(input_ids=torch.tensor([ids])).logits[0, -1]
        written.append(str(int(logits[list(form.fixed_groups.endings(""))].argmax())))
    assert [text.get_text() for text in lens.texts][-4:] == written == header[5]
    wrong = [column for column in range(4) if written[column] != "8005"[column]]
    assert [round(frame.get_x()) for frame in lens.patches] == wrong
    assert f"first goes wrong at {place_name(3 - wrong[0])}" in figure.get_suptitle()


def test_a_sum_cannot_be_drawn_by_digit_where_digits_are_merged(distilgpt2):
    with pytest.raises(al.InputError, match="merges digits"):
        al.plot_sum(distilgpt2, [4857, 3148])


@pytest.mark.slow
def test_the_example_notebook_has_its_pictures_and_runs_in_a_kernel(tmp_path, monkeypatch):
    def pictures(notebook):
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        return sum("image/png" in output.get("data", {}) for output in outputs)

    notebook = nbformat.read(HOME / "examples/heads.ipynb", 4)
    committed, model = pictures(notebook), tiny.save_model(tmp_path, "qwen3", writes_digits=True)
    for cell in notebook.cells:
        cell.source = cell.source.replace("HuggingFaceTB/SmolLM2-360M-Instruct", str(model))
        cell.source = cell.source.replace("steps=100", "steps=5")
    monkeypatch.setenv("PYTHONPATH", str(HOME / "workflow_scripts"))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path))
    NotebookClient(notebook, kernel_name="python3").execute()
    assert pictures(notebook) == committed >= 3
