"""The plain, slow way to get each number: whole passes, one prompt at a time, with torch hooks."""

import math
from itertools import product

import pandas as pd
import torch


def first(output):
    return output[0] if isinstance(output, tuple | list) else output


def full_pass(subject, ids, layer=None, shift=None):
    """The last position's centred logits, and each block's input and output."""
    blocks = subject.module.get_submodule(subject.paths.blocks)
    seen = []

    def hook(block, inputs, named, output):
        state, inputs = first(output), [*inputs, *named.values()]
        if len(seen) == layer:
            state = torch.cat([state[:, :-1], state[:, -1:] + shift], dim=1)
        seen.append((inputs[0][0, -1], state[0, -1]))
        return (state, *output[1:]) if isinstance(output, tuple | list) else state

    handles = [block.register_forward_hook(hook, with_kwargs=True) for block in blocks]
    result = subject.module(input_ids=torch.tensor([ids]))
    for handle in handles:
        handle.remove()
    logits = getattr(result, "logits", result)[0, -1]
    return logits - logits.mean(), seen


def lens(subject, states):
    """The model's centred logits if its last block gave each of `states` [..., width]."""
    rows = states.reshape(-1, states.shape[-1])

    def hook(block, inputs, output):
        first(output)[:, -1] = rows

    handle = subject.module.get_submodule(subject.paths.blocks)[-1].register_forward_hook(hook)
    result = subject.module(input_ids=torch.tensor([[1]] * len(rows)))
    handle.remove()
    logits = getattr(result, "logits", result)[:, -1]
    return (logits - logits.mean(-1, keepdim=True)).reshape(*states.shape[:-1], -1)


def readouts(subject, clean, corrupted, reference="layer"):
    rows = []
    for example, prompts in enumerate(zip(clean, corrupted, strict=True)):
        (logits, before), (_, after) = (
            full_pass(subject, subject.text.tokenizer(p).input_ids) for p in prompts
        )
        lens_before, lens_after = (
            lens(subject, torch.stack([torch.stack([out, out - into]) for into, out in run]))
            for run in (before, after)
        )
        for layer in range(len(before)):
            for index, readout in enumerate(("resid", "output")):
                was, now = lens_before[layer, index], lens_after[layer, index]
                c = (was if reference == "layer" else logits).argmax()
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
    **dict.fromkeys(["llama", "mistral", "qwen2", "qwen3", "qwen3_moe"], LLAMA_PARTS),
    **dict.fromkeys(["phi3", "granite", "smollm3", "cohere"], LLAMA_PARTS),
    "gpt2": ("attn", "mlp", "attn.c_proj"),
    "gpt_neo": ("attn", "mlp", "attn.attention.out_proj"),
    "gpt_neox": ("attention", "mlp", "attention.dense"),
    **dict.fromkeys(["gemma2", "gemma3", "gemma3_text", "olmo2"], GEMMA_PARTS),
    "gptj": ("attn", "mlp", "attn.out_proj"),
    "opt": ("self_attn", "fc2", "self_attn.out_proj"),
    **dict.fromkeys(
        ["arithlens_adder", "arithlens_sequence"], ("attention", "mlp", "attention.out")
    ),
}


def hooked(subject, ids, component, change=lambda layer, state: None):
    """The last logits, and each layer's activation [tokens, width] after `change` has edited it."""
    logits, seen = hooked_copies(subject, ids, 1, component, lambda i, rows: change(i, rows[0]))
    return logits[0], [rows[0] for rows in seen]


def hooked_copies(subject, ids, copies, component, change):
    """`hooked` on many copies of one prompt, whose activations are [copies, tokens, width]."""
    found = subject.paths.attention, subject.paths.mlp, subject.paths.projection
    attention, mlp, projection = PARTS.get(subject.model_type, found)
    path = {"resid": "", "attention": attention, "mlp": mlp, "head": projection}[component]
    seen, handles = [], []

    def hook(module, inputs, output=None):
        state = (inputs[0] if component == "head" else first(output)).view(copies, len(ids), -1)
        change(len(seen), state)
        seen.append(state.clone())

    for block in subject.module.get_submodule(subject.paths.blocks):
        module = block.get_submodule(path)
        register = (
            module.register_forward_pre_hook
            if component == "head"
            else module.register_forward_hook
        )
        handles.append(register(hook))
    result = subject.module(input_ids=torch.tensor([ids] * copies))
    for handle in handles:
        handle.remove()
    return getattr(result, "logits", result)[:, -1], seen


def patch(
    subject,
    base,
    donor,
    answers,
    component,
    positions,
    layers=None,
    replace=lambda layer, at, base, donor: donor,
):
    rows, heads = [], subject.heads if component == "head" else 1
    for example, (*prompts, answer) in enumerate(zip(base, donor, answers, strict=True)):
        ids, other = (subject.text.tokenizer(prompt).input_ids for prompt in prompts)
        tokens = [subject.text.tokenizer(a, add_special_tokens=False).input_ids[0] for a in answer]
        (base_logits, _), (donor_logits, states) = (
            hooked(subject, i, component) for i in (ids, other)
        )
        low, high = (float(logits[tokens].diff()) for logits in (base_logits, donor_logits))
        places = range(-len(ids), 0) if positions == "all" else [-1]
        sites = list(product(layers or range(subject.layers), places, range(heads)))

        def change(index, copies, sites=sites, states=states):
            """Each copy of the prompt gets one patch."""
            for state, (layer, at, head) in zip(copies, sites, strict=True):
                if index == layer:
                    part = state[at].view(heads, -1)[head]
                    part[:] = replace(layer, at, part, states[layer][at].view(heads, -1)[head])

        patched, _ = hooked_copies(subject, ids, len(sites), component, change)
        for logits, (layer, at, head) in zip(patched, sites, strict=True):
            diff = float(logits[tokens].diff())
            recovered = (diff - low) / (high - low or math.nan)
            rows.append((example, layer, len(ids) + at, head, diff, recovered, high - low))
    table = pd.DataFrame(
        rows, columns=["example", "layer", "position", "head", "logit_diff", "recovered", "gap"]
    )
    return table if component == "head" else table.drop(columns="head")
