"""Patches of any sites, paths and gradients, by plain torch hooks on whole unbatched passes."""

from contextlib import ExitStack

import torch

from oracles import PARTS, first

NEURONS = {"gpt2": "mlp.c_proj", "gpt_neo": "mlp.c_proj", "gpt_neox": "mlp.dense_4h_to_h"}
NEURONS |= {"gptj": "mlp.fc_out", "opt": "fc2", "arithlens_adder": "mlp.2"}


def module_of(subject, component, layer):
    attention, mlp, projection = PARTS[subject.model_type]
    neuron = NEURONS.get(subject.model_type, "mlp.down_proj")
    paths = {"attention": attention, "mlp": mlp, "head": projection, "neuron": neuron}
    block = subject.module.get_submodule(f"{subject.paths.blocks}.{layer}")
    return block.get_submodule(paths.get(component, ""))


def run(subject, ids, edits):
    """The logits, after each edit has mapped its activation [tokens, width] to a new one."""

    def before(edit):
        def hook(module, given):
            return (edit(given[0].reshape(len(ids), -1)).view(given[0].shape), *given[1:])

        return hook

    def after(edit):
        def hook(module, given, output):
            new = edit(first(output).reshape(len(ids), -1)).view(first(output).shape)
            return new if isinstance(output, torch.Tensor) else (new, *output[1:])

        return hook

    with ExitStack() as hooks:
        for (component, layer), edit in edits.items():
            module = module_of(subject, component, layer)
            if component in ("head", "neuron", "input"):
                hooks.enter_context(module.register_forward_pre_hook(before(edit)))
            else:
                hooks.enter_context(module.register_forward_hook(after(edit)))
        result = subject.module(input_ids=torch.tensor([ids]))
    return getattr(result, "logits", result)[0]


def read(subject, ids, key, edits=None):
    seen, edit = [], (edits or {}).get(key, lambda state: state)
    run(subject, ids, (edits or {}) | {key: lambda s: seen.append(edit(s)) or seen[0]})
    return seen[0]


def unit_of(subject, site, width):
    """The slice of the activation that a site, a mapping with a `component`, stands for."""
    if site["component"] == "head":
        size = width // subject.heads
        return slice(site["head"] * size, (site["head"] + 1) * size)
    return (
        slice(site["neuron"], site["neuron"] + 1) if site["component"] == "neuron" else slice(None)
    )


class Pair:
    def __init__(self, subject, base, donor, answers):
        self.subject = subject
        self.base, self.donor = (list(subject.text.prompt(text)) for text in (base, donor))
        self.answers = [list(subject.text.encode([text], False)[0]) for text in answers]

    def difference(self, edits_of):
        """The answers' difference in log probability. `edits_of` is given each one's tokens."""
        chances = []
        for answer in self.answers:
            logits = run(self.subject, self.base + answer, edits_of(answer))
            rows = logits[len(self.base) - 1 : -1].log_softmax(-1)
            chances.append(rows[range(len(answer)), answer].sum())
        return chances[1] - chances[0]

    def moves(self, sites, share=1.0):
        """Edits that take each site that share of the way to the donor's activation."""

        def edit(key):
            donated = read(self.subject, self.donor, key)

            def moved(state):
                state = state.clone()
                for site in (s for s in sites if (s["component"], s["layer"]) == key):
                    at, unit = site["position"], unit_of(self.subject, site, state.shape[1])
                    target = donated[at - len(self.base), unit]
                    state[at, unit] = state[at, unit] + share * (target - state[at, unit])
                return state

            return moved

        return {key: edit(key) for key in {(s["component"], s["layer"]) for s in sites}}

    def patched(self, sites):
        edits = self.moves(sites)
        return float(self.difference(lambda answer: edits))

    def estimated(self, site):
        """The difference to first order, by autograd in the share of the way."""
        share = torch.zeros((), dtype=self.subject.dtype, requires_grad=True)
        edits = self.moves([site], share)
        value = self.difference(lambda answer: edits)
        return float((value + torch.autograd.grad(value, share)[0]).detach())

    def along_path(self, site, layer, head):
        subject, output = self.subject, ("attention" if site["component"] == "head" else "mlp")
        key, receiver = (output, site["layer"]), {"component": "head", "head": head}

        def edits_of(answer):
            ids = self.base + answer
            added = read(subject, ids, key, self.moves([site])) - read(subject, ids, key)
            added = added * subject.paths.residual_scale
            heads = read(subject, ids, ("head", layer), {("input", layer): lambda s: s + added})

            def put(state):
                state, unit = state.clone(), unit_of(subject, receiver, state.shape[1])
                state[:, unit] = heads[:, unit]
                return state

            return {("head", layer): put}

        return float(self.difference(edits_of))
