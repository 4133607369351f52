"""The plain, slow way to get each number: whole passes, one prompt at a time, with torch hooks."""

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
