"""Learned subspaces, in a model whose variable was planted along a known direction."""

import random
from collections import Counter
from string import ascii_lowercase

import numpy as np
import pytest
import torch
import transformers as hf

import arithlens as al
import hooked_runs
import tiny
from arithlens.models.interventions.interchange import Interchanges
from arithlens.models.interventions.sweeps import Contrast
from workspaces import HOME

WIDTH, DIGITS = 32, "0123"


def is_early(letter):
    return letter < "n"


@pytest.fixture(scope="module")
def planted():
    """A model that answers a last letter with a digit: 2 if it is early, plus 1 if it is odd.

    Its blocks add nothing. Each letter's embedding has the two bits along two random directions,
    and noise elsewhere. Returns the model and the direction of "early".
    """
    words, _ = tiny.tokenizer(chat=False), torch.manual_seed(0)
    model = hf.AutoModelForCausalLM.from_config(tiny.CONFIGS["llama"](vocab_size=len(words)))
    basis = torch.linalg.qr(torch.randn(WIDTH, WIDTH)).Q.requires_grad_(False)
    model.requires_grad_(False).lm_head.weight.zero_()
    for block in model.model.layers:
        block.self_attn.o_proj.weight.zero_()
        block.mlp.down_proj.weight.zero_()
    for letter in ascii_lowercase:
        bits = [1 if is_early(letter) else -1, 1 if ord(letter) % 2 else -1, 1]
        coordinates = torch.cat([torch.tensor(bits), 0.3 * torch.randn(WIDTH - 3)])
        model.model.embed_tokens.weight[words.convert_tokens_to_ids(letter)] = coordinates @ basis
    for digit in DIGITS:
        signs = torch.tensor([int(digit) // 2 * 2 - 1.0, int(digit) % 2 * 2 - 1, 3])
        model.lm_head.weight[words.convert_tokens_to_ids(digit)] = signs @ basis[:3]
    return al.load_subject(model, tokenizer=words), basis[0].numpy()


def interchanges(count):
    """Pairs whose wanted answer has the donor's "early" and the base's parity."""
    rng, rows = random.Random(0), []
    for _ in range(count):
        base, donor = ("".join(rng.choices(ascii_lowercase, k=3)) for _ in range(2))
        digits = [str(2 * is_early(text[-1]) + ord(base[-1]) % 2) for text in (base, donor)]
        rows.append((base, donor, tuple(digits), (is_early(base[-1]), is_early(donor[-1]))))
    return [list(column) for column in zip(*rows, strict=True)]


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_the_planted_direction_is_found(planted, seed):
    learned = al.learn_subspace(planted[0], *interchanges(400)[:3], layer=0, seed=seed)
    assert abs(learned.directions[0] @ planted[1]) > 0.95
    assert learned.accuracy == learned.accuracy_high == 1 > learned.accuracy_low > 0.9


def test_the_controls_fail_where_they_should(planted):
    *given, values = interchanges(1200)
    table = al.learn_subspace(planted[0], *given, 0, controls=True, values=values).controls
    accuracy = table.set_index("control").accuracy
    # One of four labels, at random. Otherwise one of the two bits is right by chance.
    assert accuracy["shuffled labels"] == pytest.approx(1 / 4, abs=0.07)
    assert accuracy["no interchange"] == pytest.approx(1 / 2, abs=0.07)
    assert accuracy["the whole residual"] == pytest.approx(1 / 2, abs=0.07)
    assert accuracy["the variable, read from its coordinates"] == accuracy["learned"] == 1
    assert accuracy["difference of means"] > 0.9 and accuracy["random weights"] < 0.3


@pytest.mark.parametrize(("layer", "position"), [(0, -1), (0, -3), (0, 0), (1, -1)])
@pytest.mark.parametrize("kind", ["llama", "gpt-neo", "gemma2"])
def test_an_interchange_is_that_of_plain_hooks(tmp_path, kind, layer, position):
    subject = al.load_subject(tiny.save_model(tmp_path, kind), precision="float64")
    base, donor, *_ = interchanges(12)
    base, donor = ([f"So {text}{'!' * (i % 2)}" for i, text in enumerate(s)] for s in (base, donor))
    options = {"steps": 3, "rank": 12, "position": position, "held_out": np.arange(12) < 8}
    first = al.learn_subspace(subject, base, donor, [("a", "b")] * 12, layer, **options)
    basis, key, tops = torch.tensor(first.directions), ("resid", layer), []
    np.testing.assert_allclose(basis @ basis.T, np.eye(12), atol=1e-9)
    for prompts in zip(base[:8], donor, strict=False):
        ids, other = map(subject.text.prompt, prompts)
        donated = hooked_runs.read(subject, other, key)[position]

        def edit(state, donated=donated):
            state[position] += (donated - state[position]) @ basis.T @ basis
            return state

        tops.append(int(hooked_runs.run(subject, ids, {key: edit})[-1].argmax()))
    pairs = [Contrast(*map(subject.text.prompt, p), (0, 0)) for p in zip(base, donor, strict=True)]
    ours = Interchanges(subject, pairs[:8], layer, position, 3, tmp_path / "kept").tops(basis)
    assert ours.tolist() == tops


def test_what_comes_before_the_layer_is_computed_once(digit_writer):
    given, counts = interchanges(40)[:3], []
    for steps in (1, 20):
        seen = []
        projections = [block.self_attn.o_proj for block in digit_writer.module.model.layers]
        hooks = [
            module.register_forward_hook(lambda *call, i=i, s=seen: s.append((i, call[2].shape[1])))
            for i, module in enumerate(projections)
        ]
        al.learn_subspace(digit_writer, *given, 0, steps=steps)
        counts.append(Counter(seen))
        for hook in hooks:
            hook.remove()
    assert counts[1] - counts[0] == {(1, 1): 19}


def test_the_adder_is_learned_from_with_its_controls():
    adder = al.load_subject(HOME / "tests/stored/format-1/models/adder")
    base, donor = ([f"{n}+{other}=0" for n in range(10, 30)] for other in (34, 58))
    learned = al.learn_subspace(adder, base, donor, [("4", "6")] * 20, 0, 2, steps=5, controls=True)
    assert learned.held_out.sum() == 5 and "random weights" in set(learned.controls.control)
    table = al.patch(
        adder, base[1:3], donor[1:3], [("4", "6")] * 2, directions={0: learned.directions}
    )
    assert table.layer.tolist() == [0, 0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"layer": 2}, "some of 0 to 1"),
        ({"rank": 33}, "is 32 wide"),
        ({"steps": 0}, "from 1 to"),
        ({"position": -9}, "no position -9"),
        ({"held_out": 1.5}, "between 0 and 1"),
        ({"base": ["abc"] * 8}, "more distinct bases"),
        ({"answers": [("1", "23")] * 8}, "several tokens"),
        ({"values": [1] * 8}, "for each pair"),
    ],
)
def test_bad_input_is_named(planted, changes, message):
    given = dict(zip(["base", "donor", "answers"], interchanges(8), strict=False), layer=0)
    with pytest.raises(al.InputError, match=message):
        al.learn_subspace(planted[0], **given | changes)
