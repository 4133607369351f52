"""The figures for notebooks show their results' own numbers."""

import ast

import matplotlib as mpl
import nbformat
import numpy as np
import pytest

import arithlens as al
from arithlens.cli import pinned
from hub import DISTILGPT2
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


@pytest.mark.slow
def test_the_example_notebook_ends_with_a_map_of_heads(capsys):
    notebook, names, values = nbformat.read(HOME / "examples/heads.ipynb", 4), {}, []
    smaller = f'"{DISTILGPT2}", revision="{pinned(DISTILGPT2)}"'
    for cell in notebook.cells:
        if cell.cell_type == "code":
            *body, last = ast.parse(cell.source.replace('"openai-community/gpt2"', smaller)).body
            is_shown = isinstance(last, ast.Expr)
            exec(ast.unparse(body if is_shown else [*body, last]), names)
            values += [eval(ast.unparse(last), names)] if is_shown else []
    assert shown(values[-1])[0].images[0].get_array().shape == (6, 12)
    assert "from the last token" in capsys.readouterr().out
