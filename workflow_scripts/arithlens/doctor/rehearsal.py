"""Doing as much of each pending job as a model's config and tokenizer allow, to see if it fails.

A rehearsal calls the job's own code, so the doctor and the run refuse the same things in the same
words. Each lives in the `rehearsals.py` of its job's folder.
"""

import pkgutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from arithlens.addition.task.adder_training import adder_tokenizer
from arithlens.errors import InputError
from arithlens.models.loading.hub import fetch_code
from arithlens.models.loading.modules import context_of, load_text, without_weights
from arithlens.models.loading.offline import offline
from arithlens.models.loading.sources import Source
from arithlens.models.subject import Subject
from arithlens.models.text import Text
from arithlens.settings.study import Study

# By rule: the folder, and the function in its rehearsals.py.
REHEARSALS = {
    "extract_states": "addition:extract_states",
    "extract_untrained": "addition:extract_states",
    **dict.fromkeys(
        ("correct_sums", "correct_blindly", "follow_carry", "compare_shapes", "steer_carry"),
        "addition:read_digits",
    ),
    **dict.fromkeys(("compare_potentials", "store_sums"), "addition:read_carries"),
    **{rule: f"addition.analyses.mending:{rule}" for rule in ("mend_head", "try_mended")},
    "score_checkpoint": "addition:score_checkpoint",
    "run_pilot": "addition:run_pilot",
    "measure_repair": "repair:measure_repair",
    "run_trials": "repair:measure_repair",
    "measure_other_step": "repair:measure_other_step",
    "measure_language": "repair.analyses.language:measure_language",
    "measure_prompts": "repair.analyses.prompts:measure_prompts",
    **{
        rule: f"repair.analyses.patching:{rule}"
        for rule in ("patch_prompts", "attribute_prompts", "learn_prompt_subspaces")
    },
}


class NeedsWeights(Exception):
    """A rehearsal has come as far as it can, with no fault."""


class Weightless(Subject):
    """What is known of a subject before its weights are loaded."""

    def __init__(self, text: Text, model_type: str, layers: int, context: int | None) -> None:
        self.name, self.text, self.model_type = text.name, text, model_type
        self.layers, self.context = layers, context
        self.components = ("resid", "attention", "mlp")

    def tensor(self, values: Sequence[Any]) -> NoReturn:
        raise NeedsWeights


def is_recurrent(model: Any) -> bool:
    """Return whether any layer is recurrent. A hybrid can have attention in every layer."""
    if kinds := getattr(model.config.get_text_config(), "layer_types", None):
        return any(kind in ("linear_attention", "mamba", "conv", "hybrid") for kind in kinds)
    return bool(getattr(model, "_is_stateful", False))


def weightless(study: Study, model: str, source: Source | None) -> Weightless:
    """Return a model without its weights, or raise what loading it would.

    The adder has no `source`.
    """
    if source is None:
        from transformers import PreTrainedTokenizerFast

        text = Text(PreTrainedTokenizerFast(tokenizer_object=adder_tokenizer()), model)
        return Weightless(text, "arithlens_adder", study.adder.shape.layers, None)
    entry = study.models[model]
    if entry.trust_remote_code:
        fetch_code(source.folders)
    with offline(entry.trust_remote_code):
        text = load_text(source, entry.trust_remote_code)
        empty = without_weights(source, entry.trust_remote_code)
        if source.adapter:
            from arithlens.models.loading.adapters import read_adapter_config

            read_adapter_config(Path(source.adapter), source.name)
    if is_recurrent(empty):
        raise InputError(
            f"{source.name} ({empty.config.model_type}) has recurrent layers, so a pass cannot be "
            "resumed from a key/value cache. Use a model whose layers are all attention."
        )
    paths = [f".{path}" for path, _ in empty.named_modules()]
    for part, path in entry.modules.items():
        if not any(known.endswith(f".{path}") for known in paths):
            raise InputError(f"{source.name} has no module {path}. Correct modules.{part}.")
    config = empty.config.get_text_config()
    return Weightless(text, empty.config.model_type, config.num_hidden_layers, context_of(config))


def faults(
    study: Study, model: str, source: Source | None, jobs: Sequence[tuple[str, Mapping[str, str]]]
) -> Iterator[str]:
    """Yield the errors that a model's `jobs`, each a rule with wildcards, would end with."""
    try:
        subject = weightless(study, model, source)
    except InputError as error:
        yield str(error)
        return
    for rule, wildcards in jobs:
        if rule in REHEARSALS:
            entry = "arithlens." + REHEARSALS[rule].replace(":", ".rehearsals:")
            try:
                pkgutil.resolve_name(entry)(study, subject, wildcards)
            except InputError as error:
                yield str(error)
            except NeedsWeights:
                pass
