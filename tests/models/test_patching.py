import dataclasses
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch

import arithlens as al
import oracles
import tiny
from arithlens.models.interventions.sweeps import LAST, Sweep, mean_over
from arithlens.models.loading import architectures
from workspaces import HOME

COMPONENTS = ["resid", "attention", "mlp", "head"]
# Longer than the tiny models' windows. Two share a batch, and leave their donors at other places.
BASE = ["1+2, 3+4", "5+6, 7+8", "9 is"]
DONOR = ["1+2, 8+4", "2+6, 7+9", "8 is"]
ANSWERS = [("7", "2"), ("5", "6"), ("a", "b")]
STORED = HOME / "tests/stored/format-1/models"
TRAINED = {
    # The adder's first two pairs have one length, and their signs in other places.
    "adder": (
        ["12+34=0", "1+2+3=0", "56+78=1"],
        ["17+34=0", "1+9+3=1", "56+11=0"],
        [("4", "5")] * 3,
    ),
    "sequence": (
        ["2, 0, 6, 8,", "3, 5, 7, 9,"],
        ["2, 4, 6, 8,", "3, 5, 0, 9,"],
        [(" 0", " 10")] * 2,
    ),
}


def agrees(subject, *given, tolerance=2e-5, **options):
    ours, plain = al.patch(subject, *given, **options), oracles.patch(subject, *given, **options)
    same(ours, plain, tolerance)


def same(ours, plain, tolerance=2e-5):
    assert plain.logit_diff.groupby(plain.example).std().max() > 10 * tolerance
    pd.testing.assert_frame_equal(
        ours.drop(columns="recovered"),
        plain.drop(columns="recovered"),
        atol=tolerance,
        rtol=0,
        check_dtype=False,
    )
    np.testing.assert_allclose(ours.recovered, plain.recovered, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("component", COMPONENTS)
def test_every_architecture_equals_plain_hooks(tiny_subject, component):
    agrees(tiny_subject, BASE, DONOR, ANSWERS, component, "all")
    # At the last position, donors may be shorter, longer, or a prefix of their base.
    agrees(tiny_subject, BASE, ["1+2", "5+6, 7+8, 9", "7 is"], ANSWERS, component, "last")


@pytest.mark.parametrize("network", TRAINED)
@pytest.mark.parametrize("positions", ["last", "all"])
def test_both_trained_networks_equal_plain_hooks(network, positions):
    subject = al.load_subject(STORED / network, device="cpu", precision="float64", untrained_seed=1)
    for name, weight in subject.module.named_parameters():
        if "place_bias" in name:
            weight.normal_(0, 0.2, generator=torch.Generator().manual_seed(0))
    for component in (*subject.components, "head"):
        agrees(subject, *TRAINED[network], component, positions, tolerance=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("component", COMPONENTS)
@pytest.mark.parametrize(("model", "layers"), [("distilgpt2", [0, 3, 5]), ("smollm", [2, 22])])
def test_real_models_equal_plain_hooks(model, layers, component, request):
    given = ["So Paris is in"], ["So Berlin is in"], [(" France", " Germany")]
    subject = request.getfixturevalue(model)
    positions = "last" if component == "head" else "all"
    agrees(subject, *given, component, positions, layers=layers, tolerance=1e-3)


@pytest.mark.parametrize("batch_tokens", [1, 40])
def test_small_batches_and_a_shared_prefix_change_nothing(digit_writer, monkeypatch, batch_tokens):
    given = [[f"One longer prefix {text}" for text in texts] for texts in (BASE, DONOR)]
    whole = al.patch(digit_writer, *given, ANSWERS, "head", "all")
    monkeypatch.setattr(digit_writer, "batch_tokens", batch_tokens)
    same(al.patch(digit_writer, *given, ANSWERS, "head", "all"), whole)


def test_the_last_residual_recovers_everything(tiny_subject):
    table = al.patch(tiny_subject, BASE, DONOR, ANSWERS)
    assert table.query("layer == 1").recovered.tolist() == pytest.approx([1, 1, 1])


@pytest.mark.parametrize("component", COMPONENTS)
def test_a_prompt_patched_with_itself_changes_nothing_and_says_so(digit_writer, component):
    with pytest.warns(UserWarning, match=r"NaN for the examples \[0, 2\], whose two plain runs"):
        table = al.patch(
            digit_writer, BASE, [BASE[0], DONOR[1], BASE[2]], ANSWERS, component, "all"
        )
    logits, _ = oracles.hooked(digit_writer, digit_writer.text.prompt(BASE[0]), "resid")
    plain = float(logits[digit_writer.text.tokenizer.convert_tokens_to_ids(["7", "2"])].diff())
    np.testing.assert_allclose(table.query("example == 0").logit_diff, plain, atol=2e-5)
    assert table.recovered.isna().tolist() == (table.example != 1).tolist()
    # A mean over the prompt alone does take a pass for the last position.
    alone = al.patch(digit_writer, BASE[:1], None, ANSWERS[:1], component, mean_of=BASE[:1])
    np.testing.assert_allclose(alone.logit_diff, plain, atol=2e-5)


def test_all_heads_of_a_layer_together_equal_its_attention(tiny_subject):
    ids = tiny_subject.text.prompt(BASE[0])
    tokens = tiny_subject.text.tokenizer.convert_tokens_to_ids(list(ANSWERS[0]))
    heads = torch.tensor(al.read_activations(tiny_subject, DONOR[:1], "head")[0])
    for row in al.patch(tiny_subject, BASE[:1], DONOR[:1], ANSWERS[:1], "attention").itertuples():

        def change(layer, state, row=row):
            if layer == row.layer:
                state[-1] = heads[layer].flatten()

        logits, _ = oracles.hooked(tiny_subject, ids, "head", change)
        assert row.logit_diff == pytest.approx(float(logits[tokens].diff()), abs=2e-5)


@pytest.mark.parametrize(("component", "width"), [("resid", 32), ("mlp", 32), ("head", 8)])
def test_a_subspace_is_the_span_of_its_directions(digit_writer, rng, component, width):
    # Neither orthogonal nor independent, and of very different lengths.
    spans = {layer: rng.normal(size=(3, width)) for layer in (0, 1)}
    directions = {
        i: np.vstack([span * [[1], [1e-9], [50]], span.sum(0)]) for i, span in spans.items()
    }

    def replace(layer, at, base, donor):
        span = torch.tensor(spans[layer]).T
        return base + span @ torch.linalg.lstsq(span, donor - base).solution

    given = BASE, DONOR, ANSWERS, component, "all"
    same(
        al.patch(digit_writer, *given, directions=directions),
        oracles.patch(digit_writer, *given, replace=replace),
    )
    same(al.patch(digit_writer, *given, directions=np.eye(width)), al.patch(digit_writer, *given))


@pytest.mark.parametrize(
    ("positions", "averaged"),
    [("all", ["1+0, 0+0", "1+7, 7+7", "1+2, 3+4"]), ("last", ["1", "22", "33", "4444"])],
)
def test_a_mean_takes_the_donors_place(digit_writer, positions, averaged):
    runs = [oracles.hooked(digit_writer, digit_writer.text.prompt(p), "mlp")[1] for p in averaged]

    def replace(layer, at, base, donor):
        return torch.stack([run[layer][at] for run in runs]).mean(0)

    given = ANSWERS[:2], "mlp", positions
    plain = oracles.patch(digit_writer, BASE[:2], DONOR[:2], *given, replace=replace)
    same(al.patch(digit_writer, BASE[:2], DONOR[:2], *given, mean_of=averaged), plain)
    alone = al.patch(digit_writer, BASE[:2], None, *given, mean_of=averaged)
    np.testing.assert_allclose(alone.logit_diff, plain.logit_diff, atol=2e-5)
    assert alone.recovered.isna().all()


def test_a_rendered_chat_gets_one_bos_and_a_bare_space_joins_the_prompt(digit_writer):
    spaced = al.patch(digit_writer, ["<s>1+2 ="], ["<s>1+3 ="], [(" 3", " 4")], positions="all")
    same(spaced, oracles.patch(digit_writer, ["1+2 = "], ["1+3 = "], [("3", "4")], "resid", "all"))


def test_only_tokens_from_the_first_difference_on_are_run_from_their_own_layer(digit_writer):
    block, run = digit_writer.module.model.layers, [0, 0]

    def count(layer):
        def hook(module, inputs, output):
            run[layer] += output[..., 0].numel()

        return hook

    handles = [
        block[layer].self_attn.o_proj.register_forward_hook(count(layer)) for layer in (0, 1)
    ]
    al.patch(digit_writer, BASE[:1], DONOR[:1], ANSWERS[:1], positions="all")
    for handle in handles:
        handle.remove()
    # Six shared tokens, three in each plain run, and passes of 3, 2 and 1 from each layer so far.
    assert run == [6 + 2 * 3 + 6, 6 + 2 * 3 + 2 * 6]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"donor": ["a b c"], "positions": "all"}, "base has 2 tokens and its donor has 3"),
        ({"mean_of": ["a"], "positions": "all"}, "a prompt of mean_of has 1"),
        ({"answers": [("", " y")]}, "no token of its own"),
        ({"answers": [" x"]}, r"answers\[0\] is ' x'"),
        ({"answers": [(1, 2)]}, "as text"),
        ({"answers": [(" x", "\ny")]}, "not predicted at the same place"),
        ({"base": "a b"}, "base as a list of strings"),
        ({"base": ["a b", "a c"]}, "of one length"),
        ({"base": [""]}, r"base\[0\] is empty"),
        ({"donor": ["a " * 1100]}, r"donor\[0\] has 1101 tokens"),
        ({"donor": None}, "Pass donor prompts, or mean_of"),
        ({"component": "heads"}, "no component 'heads'. Use one of resid, attention, mlp, head"),
        ({"positions": "first"}, "Use 'last' or 'all'"),
        ({"positions": [-3]}, "2 tokens, so no position -3"),
        ({"positions": [0], "donor": ["a b c"]}, "use negative positions"),
        ({"sites": [{"layer": 1, "head": 2}]}, "pass component='head'"),
        ({"sites": [{"layer": 1}], "component": "head"}, "from 0 to 11 as its head"),
        ({"sites": [{"layer": 1.5}]}, "from 0 to 5 as its layer"),
        ({"sites": [(1, 2)]}, "rows with a layer"),
        ({"receiver": (3, 1)}, "such as component='head'"),
        ({"receiver": (0, 1), "component": "head"}, "a layer from 1 to 5"),
        ({"receiver": (3, 1), "component": "head", "layers": [2, 3]}, "an earlier layer"),
        ({"component": "neuron", "directions": np.ones(768)}, "directions lie in"),
        (
            {"component": "neuron", "positions": "all"}
            | {
                "base": ["a " * 1000] * 3,
                "donor": ["b " * 1000] * 3,
                "answers": [(" x", " y")] * 3,
            },
            "a table has up to",
        ),
        ({"layers": [6]}, "some of 0 to 5"),
        ({"layers": 3}, "some of 0 to 5"),
        ({"directions": np.ones((768, 2))}, r"\[count, 768\]"),
        ({"directions": np.zeros(768)}, "not all zero"),
        ({"directions": {1: np.ones(768)}, "layers": [2]}, "directions has no layer 2"),
    ],
)
def test_bad_input_is_named(distilgpt2, changes, message):
    given = {"base": ["a b"], "donor": ["a c"], "answers": [(" x", " y")]}
    with pytest.raises(al.InputError, match=message):
        al.patch(distilgpt2, **given | changes)


def test_what_a_trained_network_lacks_is_named():
    subject = al.load_subject(STORED / "sequence", device="cpu")
    with pytest.raises(al.InputError, match="no component 'mlp'"):
        al.patch(subject, *TRAINED["sequence"], "mlp")
    with pytest.raises(al.InputError, match="has no token for"):
        al.patch(subject, ["2, four,"], ["2, 4,"], [(" 0", " 6")])


def test_a_wrong_projection_fails_the_check_on_loading(tmp_path, monkeypatch):
    wrong = dataclasses.replace(architectures.LLAMA, projection="self_attn.v_proj")
    monkeypatch.setitem(architectures.ARCHITECTURES, "llama", wrong)
    with pytest.raises(al.InputError, match="self-check: patching every head differs"):
        al.load_subject(tiny.save_model(tmp_path, "llama"))


def test_a_mean_counts_no_prompt_twice_after_running_out_of_memory(digit_writer, monkeypatch):
    class TooLarge:
        def sum(self, _):
            raise torch.OutOfMemoryError

    def run(ids, **options):
        """A state is its last token's id. For over two prompts, the second has no room."""
        first = ids[:, -1:, None].double()
        states = {("resid", 0): first, ("resid", 1): TooLarge() if len(ids) > 2 else first}
        return SimpleNamespace(states=states)

    monkeypatch.setattr(digit_writer, "run", run)
    with pytest.warns(UserWarning, match="halving the batch"):
        mean = mean_over(digit_writer, [(1,), (2,), (3,), (6,)], Sweep(["resid"], LAST, [0, 1]))
    assert [state.item() for state in mean.states.values()] == [3, 3]
