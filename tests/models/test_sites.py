"""Neurons, chosen positions, joint patches, paths, long answers and attribution, against hooks."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import arithlens as al
import tiny
from hooked_runs import Pair
from workspaces import HOME

# The first two share a batch. The third's donor is longer, and its answers have several tokens.
GIVEN = (
    ["1+2, 3+4", "5+6, 7+8", "9 is it"],
    ["1+2, 8+4", "2+6, 7+9", "an 8 isn't"],
    [("7", "2"), ("5", "6"), ("abc", "ax")],
)
ALIGNED = [part[:2] for part in GIVEN]
REAL = (
    ["So Paris is in", "The sum 12 + 13 is"],
    ["So Berlin is in", "The sum 12 + 99 is"],
    [(" France", " Germany"), (" twenty-five", " one hundred and eleven")],
)
# Grouped-query attention, a gated MLP, norms after the sublayer, and scaled contributions.
KINDS = ["llama", "gpt2", "neox-parallel", "gemma3-capped", "olmo2", "opt", "granite"]


@pytest.fixture(scope="module", params=KINDS)
def subject(request, tmp_path_factory):
    folder = tiny.save_model(tmp_path_factory.mktemp(request.param), request.param)
    return al.load_subject(folder, device="cpu", precision="float64")


def agrees(subject, given, table, oracle, component=None, rows=8, tolerance=2e-5):
    """Compare the rows with the largest effects, and as many drawn at random."""
    pairs = [Pair(subject, *example) for example in zip(*given, strict=True)]
    size = (table.recovered * table.gap).abs()
    strongest = size.groupby(table.example).nlargest(-(-rows // len(pairs))).index.levels[1]
    assert size.max() > 10 * tolerance
    for row in table.loc[[*strongest, *table.sample(rows, random_state=0).index]].to_dict(
        "records"
    ):
        expected = oracle(pairs[row["example"]], {"component": component} | row)
        assert row["logit_diff"] == pytest.approx(expected, abs=tolerance), row


def alone(pair, site):
    return pair.patched([site])


def test_neurons_at_chosen_positions(subject):
    table = al.patch(subject, *GIVEN, "neuron", [-3, -1])
    assert len(table) == 3 * 2 * 2 * subject.neurons and set(table.position[:1]) == {6}
    agrees(subject, GIVEN, table, alone, "neuron")


def test_several_components_in_one_table(subject):
    table = al.patch(subject, *ALIGNED, ["mlp", "head", "resid"], [2, 6, -1])
    assert table["head"].notna().tolist() == (table.component == "head").tolist()
    agrees(subject, ALIGNED, table, alone)


def test_sites_patched_together(subject):
    sites = [
        {"component": "head", "layer": 0, "position": -2, "head": 1},
        {"component": "head", "layer": 1, "position": -1, "head": 3},
        {"component": "head", "layer": 1, "position": -1, "head": 0},
        {"component": "neuron", "layer": 0, "position": -4, "neuron": 5},
        {"component": "mlp", "layer": 1, "position": -1},
    ]
    table = al.patch(subject, *GIVEN, sites=sites, together=True)
    assert list(table) == ["example", "logit_diff", "recovered", "gap"]
    for found, *example in zip(table.logit_diff, *GIVEN, strict=True):
        pair = Pair(subject, *example)
        placed = [site | {"position": site["position"] + len(pair.base)} for site in sites]
        assert found == pytest.approx(pair.patched(placed), abs=2e-5)


def test_everything_together_gives_the_donor(subject):
    table = al.patch(subject, *ALIGNED, ["resid", "head"], "all", together=True)
    assert table.recovered.tolist() == pytest.approx([1, 1])


@pytest.mark.parametrize("component", ["head", "mlp"])
def test_paths_to_one_head(subject, component):
    table = al.patch(subject, *GIVEN, component, [-3, -1], receiver=(1, 2))
    assert set(table.layer) == {0}
    agrees(subject, GIVEN, table, lambda pair, site: pair.along_path(site, 1, 2), component, 4)


def test_attribution_equals_autograd(subject):
    components = ["head", "mlp", "neuron", "resid", "attention"]
    for given, positions in ((ALIGNED, "all"), (GIVEN, [-2, -1])):
        table = al.attribute(subject, *given, components, positions)
        for _, rows in table.groupby("component"):
            agrees(subject, given, rows, Pair.estimated, rows=2)


def test_attribution_has_the_table_of_patch_and_confirms_its_top(digit_writer):
    given = [
        [*part[:2], last] for part, last in zip(GIVEN, ["1+1", "1+2", ("ab", "c")], strict=True)
    ]
    exact = al.patch(digit_writer, *given, "head", "all")
    table = al.attribute(digit_writer, *given, confirm=12)
    same = ["example", "layer", "position", "head", "gap"]
    pd.testing.assert_frame_equal(table[same], exact[same])
    confirmed = table.exact_recovered.notna()
    assert confirmed.groupby(table.example).sum()[:2].tolist() == [12, 12]
    np.testing.assert_allclose(
        table.exact_recovered[confirmed], exact.recovered[confirmed], atol=1e-6
    )
    offset = table.position - table.groupby("example").position.transform("max")
    effect = (table.recovered * table.gap.abs()).groupby([table.layer, offset, table["head"]])
    assert effect.transform("sum").abs().idxmax() in table.index[confirmed]


def test_integrated_gradients_add_up_to_a_layers_exact_effect(digit_writer):
    def summed(**options):
        table = al.attribute(digit_writer, *GIVEN, "head", [-2, -1], **options)
        return table.query("layer == 0").groupby("example").recovered.sum()

    exact = al.patch(digit_writer, *GIVEN, "head", [-2, -1], layers=[0], together=True).recovered
    assert (summed(steps=64) - exact).abs().max() < 0.002 < 0.02 < (summed() - exact).abs().max()


def test_attribution_takes_directions_and_a_mean(digit_writer, rng):
    options = {"directions": rng.normal(size=(3, 32)), "mean_of": ["1+1 is", "22+2 is not"]}
    exact = al.patch(digit_writer, *GIVEN, "mlp", [-2], **options)
    table = al.attribute(digit_writer, *GIVEN, "mlp", [-2], steps=50, confirm=2, **options)
    np.testing.assert_allclose(table.logit_diff, exact.logit_diff, atol=1e-3)
    # The last layer cannot reach a later token, so its site is not worth confirming.
    reaching = exact.logit_diff.where(exact.layer == 0)
    np.testing.assert_allclose(table.exact_logit_diff, reaching, atol=1e-8)


def test_a_pair_that_does_not_differ_gets_no_effect(digit_writer):
    with pytest.warns(UserWarning, match="NaN for the examples"):
        table = al.attribute(digit_writer, ["1+2"], ["1+2"], [("3", "4")], confirm=1)
    assert table.logit_diff.nunique() == 1


def test_the_adder_has_neurons_and_a_mixture_of_experts_has_none(tmp_path):
    stored = HOME / "tests/stored/format-1/models/adder"
    adder = al.load_subject(stored, precision="float64", untrained_seed=1)
    given = ["12+34=0", "56+78=1"], ["17+34=0", "56+11=0"], [("4", "5"), ("34", "67")]
    agrees(adder, given, al.patch(adder, *given, "neuron", [-2, -1]), alone, "neuron")
    agrees(adder, given, al.attribute(adder, *given, "neuron"), Pair.estimated, "neuron")
    with pytest.raises(al.InputError, match="not every layer has one plain MLP"):
        al.patch(al.load_subject(tiny.save_model(tmp_path, "qwen3-moe")), *GIVEN, "neuron")


@pytest.mark.slow
@pytest.mark.parametrize("model", ["distilgpt2", "smollm"])
def test_real_models(model, request):
    subject, options = request.getfixturevalue(model), {"rows": 1, "tolerance": 1e-3}
    layer = subject.layers * 2 // 3
    estimate = al.attribute(subject, *REAL, ["neuron", "head"], [-2, -1], layers=[layer])
    for _, rows in estimate.groupby("component"):
        agrees(subject, REAL, rows, Pair.estimated, **options)
    top = estimate[estimate.component == "neuron"].nlargest(3, "recovered")[["layer", "neuron"]]
    agrees(subject, REAL, al.patch(subject, *REAL, "neuron", sites=top), alone, "neuron", **options)

    heads = al.patch(subject, *REAL, "head", layers=[layer], together=True)
    pair = Pair(subject, *(part[1] for part in REAL))
    whole = {"component": "attention", "layer": layer, "position": len(pair.base) - 1}
    assert heads.logit_diff[1] == pytest.approx(pair.patched([whole]), abs=1e-3)
    # The path from the first MLP to the head whose patch matters most.
    heads = estimate[estimate.component == "head"].set_index("head")
    head = int((heads.recovered * heads.gap).abs().idxmax())
    paths = al.patch(subject, *REAL, "mlp", [-3, -2, -1], layers=[0], receiver=(layer, head))
    along = partial(Pair.along_path, layer=layer, head=head)
    agrees(subject, REAL, paths, along, "mlp", **options)
