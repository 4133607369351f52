"""Tuning a LoRA to write given replies."""

import math
from collections.abc import Sequence
from pathlib import Path

import torch
from peft import LoraConfig, get_peft_model
from torch import Tensor, nn
from tqdm import tqdm

from arithlens.models.cache import Prefix
from arithlens.models.subject import Subject
from arithlens.models.text import Tokens, shared_prefix
from arithlens.models.tracing import cache_argument
from arithlens.settings.hard_problems import Tuning
from arithlens.stats.seeds import stream

# A prompt's tokens, and those of the reply that is to follow it.
Example = tuple[Tokens, Tokens]
WARMUP_SHARE, IGNORED = 0.1, -100


def reply_loss(subject: Subject, batch: Sequence[Example]) -> Tensor:
    """Return the mean cross-entropy of the replies' tokens.

    What all prompts begin with is run once. Padding comes last, where no token attends to it.
    """
    shortest = min(len(prompt) for prompt, _ in batch)
    shared = min(shared_prefix(*(prompt for prompt, _ in batch)), shortest - 1)
    longest = max(len(prompt) + len(reply) for prompt, reply in batch)
    ids = subject.tensor([[*p, *r, *[0] * (longest - len(p) - len(r))] for p, r in batch])
    targets = torch.full_like(ids, IGNORED)
    for row, (prompt, reply) in enumerate(batch):
        targets[row, len(prompt) : len(prompt) + len(reply)] = subject.tensor(reply)

    name, cache = cache_argument(subject.module), Prefix()
    if shared:
        cache.extended = {}
        subject.module(input_ids=ids[:1, :shared], logits_to_keep=1, **{name: cache})
        cache = Prefix(cache.extended, shared)
    kept = longest - shortest
    output = subject.module(input_ids=ids[:, shared:-1], logits_to_keep=kept, **{name: cache})
    logits = output.logits[:, -kept:].float().flatten(0, 1)
    return nn.functional.cross_entropy(logits, targets[:, -kept:].flatten(), ignore_index=IGNORED)


def tune_lora(
    subject: Subject,
    examples: Sequence[Example],
    tuning: Tuning,
    seed: int,
    folder: Path,
    base: str,
) -> nn.Module:
    """Tune a LoRA on every linear layer, save it in `folder`, and return the model with it merged.

    `base` is the name under which the adapter finds its model. The `subject` is used up.
    """
    torch.manual_seed(seed)
    config = LoraConfig(
        r=tuning.rank,
        lora_alpha=2 * tuning.rank,
        target_modules="all-linear",
        task_type="CAUSAL_LM",
    )
    network = get_peft_model(subject.module, config)
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimiser, rng = torch.optim.AdamW(weights, weight_decay=0), stream("lora", seed)
    order = [index for _ in range(tuning.epochs) for index in rng.permutation(len(examples))]
    steps = math.ceil(len(order) / tuning.batch)
    for step in (bar := tqdm(range(steps), "tuning", unit="step")):
        share = min((step + 1) / math.ceil(WARMUP_SHARE * steps), 1 - step / steps)
        optimiser.param_groups[0]["lr"] = tuning.learning_rate * share
        optimiser.zero_grad()
        batch = order[step * tuning.batch : (step + 1) * tuning.batch]
        with torch.enable_grad():
            (loss := reply_loss(subject, [examples[index] for index in batch])).backward()
        nn.utils.clip_grad_norm_(weights, 1.0, error_if_nonfinite=True)
        optimiser.step()
        bar.set_postfix(loss=loss.item(), refresh=False)

    # So that a GPU has room for the tuned copy that is scored.
    optimiser.zero_grad()
    network.to("cpu")
    network.peft_config["default"].base_model_name_or_path = base
    network.save_pretrained(str(folder), save_embedding_layers=False)
    return network.merge_and_unload()
