"""The plain, slow way to get each number: whole passes, one prompt at a time, with torch hooks."""

from itertools import product

import pandas as pd
import torch

from arithlens.models.architectures import ARCHITECTURES


def first(output):
    return output[0] if isinstance(output, tuple) else output


def full_pass(subject, ids, layer=None, shift=None):
    """The last position's centred logits, and each block's input and output."""
    blocks = subject.module.get_submodule(ARCHITECTURES[subject.model_type].blocks)
    seen = []

    def hook(block, inputs, output):
        state = first(output)
        if len(seen) == layer:
            state = torch.cat([state[:, :-1], state[:, -1:] + shift], dim=1)
        seen.append((inputs[0][0, -1], state[0, -1]))
        return (state, *output[1:]) if isinstance(output, tuple) else state

    handles = [block.register_forward_hook(hook) for block in blocks]
    result = subject.module(input_ids=torch.tensor([ids]))
    for handle in handles:
        handle.remove()
    logits = getattr(result, "logits", result)[0, -1]
    return logits - logits.mean(), seen


def lens(subject, state):
    norm = subject.module.get_submodule(ARCHITECTURES[subject.model_type].norm)
    logits = subject.module.get_output_embeddings()(norm(state))
    if cap := getattr(getattr(subject.module, "config", None), "final_logit_softcapping", None):
        logits = cap * torch.tanh(logits / cap)
    return logits - logits.mean()


def readouts(subject, clean, corrupted):
    rows = []
    for example, prompts in enumerate(zip(clean, corrupted, strict=True)):
        (logits, before), (_, after) = (
            full_pass(subject, subject.text.tokenizer(p).input_ids) for p in prompts
        )
        c = logits.argmax()
        for layer in range(len(before)):
            for readout in ("resid", "output"):
                was, now = (
                    lens(subject, out - into * (readout == "output"))
                    for into, out in (before[layer], after[layer])
                )
                ld_a, ld_b, agrees = (
                    float(now[c] - was[c]),
                    float(now.max() - now[c]),
                    bool(now.argmax() == c),
                )
                rows.append(
                    (
                        example,
                        layer,
                        readout,
                        ld_a,
                        ld_b,
                        ld_a if agrees else min(ld_a, -ld_b),
                        agrees,
                    )
                )
    return pd.DataFrame(
        rows, columns=["example", "layer", "readout", "ld_a", "ld_b", "rd", "agrees"]
    )


def linearity(subject, clean, corrupted, targets=None):
    rows = []
    for example, prompts in enumerate(zip(clean, corrupted, strict=True)):
        ids, other = (subject.text.tokenizer(prompt).input_ids for prompt in prompts)
        (logits, before), (_, after) = full_pass(subject, ids), full_pass(subject, other)
        target = logits.argmax() if targets is None else targets[example]
        for layer in range(len(before)):
            error = after[layer][1] - before[layer][1]
            zero = torch.zeros_like(error, requires_grad=True)
            (gradient,) = torch.autograd.grad(full_pass(subject, ids, layer, zero)[0][target], zero)
            for alpha in (0.25, 0.5, 0.75, 1.0):
                patched = full_pass(subject, ids, layer, alpha * error)[0][target]
                rows.append(
                    (
                        example,
                        layer,
                        alpha,
                        alpha * float(gradient @ error),
                        float(patched - logits[target]),
                    )
                )
    return pd.DataFrame(rows, columns=["example", "layer", "alpha", "predicted", "actual"])


def greedy(subject, prompt_ids, steps):
    """Each generated token, with the blocks' outputs at the token before it."""
    ids = list(prompt_ids)
    for _ in range(steps):
        logits, seen = full_pass(subject, ids)
        ids.append(int(logits.argmax()))
        yield ids[-1], [output for _, output in seen]


# Each architecture's attention output, MLP output and output projection, written out afresh.
LLAMA_PARTS = ("self_attn", "mlp", "self_attn.o_proj")
GEMMA_PARTS = ("post_attention_layernorm", "post_feedforward_layernorm", "self_attn.o_proj")
PARTS = {
    "gpt2": ("attn", "mlp", "attn.c_proj"),
    "gpt_neo": ("attn", "mlp", "attn.attention.out_proj"),
    "gpt_neox": ("attention", "mlp", "attention.dense"),
    **dict.fromkeys(["gemma3", "gemma3_text"], GEMMA_PARTS),
    **dict.fromkeys(
        ["arithlens_adder", "arithlens_sequence"], ("attention", "mlp", "attention.out")
    ),
}


def hooked(subject, ids, component, change=lambda layer, state: None):
    """The last logits, and each layer's activation [tokens, width] after `change` has edited it."""
    attention, mlp, projection = PARTS.get(subject.model_type, LLAMA_PARTS)
    path = {"resid": "", "attention": attention, "mlp": mlp, "head": projection}[component]
    seen, handles = [], []

    def hook(module, inputs, output=None):
        state = (inputs[0] if component == "head" else first(output))[0]
        change(len(seen), state)
        seen.append(state.clone())

    for block in subject.module.get_submodule(ARCHITECTURES[subject.model_type].blocks):
        module = block.get_submodule(path)
        register = (
            module.register_forward_pre_hook
            if component == "head"
            else module.register_forward_hook
        )
        handles.append(register(hook))
    result = subject.module(input_ids=torch.tensor([ids]))
    for handle in handles:
        handle.remove()
    return getattr(result, "logits", result)[0, -1], seen


def patch(
    subject,
    base,
    donor,
    answers,
    component,
    positions,
    layers=None,
    replace=lambda layer, at, own, other: other,
):
    rows, heads = [], subject.heads if component == "head" else 1
    for example, (*prompts, answer) in enumerate(zip(base, donor, answers, strict=True)):
        ids, other = (subject.text.tokenizer(prompt).input_ids for prompt in prompts)
        tokens = [subject.text.tokenizer(a, add_special_tokens=False).input_ids[0] for a in answer]
        (own_logits, _), (other_logits, states) = (
            hooked(subject, i, component) for i in (ids, other)
        )
        low, high = (float(logits[tokens].diff()) for logits in (own_logits, other_logits))
        places = range(-len(ids), 0) if positions == "all" else [-1]
        for layer, at, head in product(layers or range(subject.layers), places, range(heads)):

            def change(index, state, layer=layer, at=at, head=head, states=states):
                if index == layer:
                    part = state[at].view(heads, -1)[head]
                    part[:] = replace(layer, at, part, states[layer][at].view(heads, -1)[head])

            diff = float(hooked(subject, ids, component, change)[0][tokens].diff())
            rows.append((example, layer, len(ids) + at, head, diff, (diff - low) / (high - low)))
    table = pd.DataFrame(
        rows, columns=["example", "layer", "position", "head", "logit_diff", "recovered"]
    )
    return table if component == "head" else table.drop(columns="head")
