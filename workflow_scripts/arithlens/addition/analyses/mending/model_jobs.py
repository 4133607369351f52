"""Tuning the circuit's first head and its baselines, and trying the mended model."""

from pathlib import Path

import numpy as np
import pandas as pd
import torch

from arithlens.addition.analyses.mending.scores import half_swapped, lead, removal
from arithlens.addition.analyses.mending.trials import (
    digits_wrong,
    kinds_of_sum,
    losses_without_attention,
    read_paragraphs,
    text_losses,
)
from arithlens.addition.analyses.mending.updates import (
    Update,
    attention_updates,
    tune,
    weights_of,
    wrong_digits,
)
from arithlens.addition.carry.passes import Passes
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic.problems import natural_problems
from arithlens.io.storage import is_whole, load_arrays, load_table, save_arrays, save_table
from arithlens.jobs.job import Job, Loading
from arithlens.models.saving import save_model
from arithlens.models.subject import Subject, load_subject
from arithlens.settings.addition import drawn_shape
from arithlens.settings.carry import Trials, Tuner
from arithlens.settings.prompt import Prompt
from arithlens.stats.intervals import mean_summary
from arithlens.stats.seeds import derive_seed, stream

THE_HEAD, ANOTHER_HEAD, LORA = "the carry's head", "another head", "a LoRA"


def _edits(
    subject: Subject, units: pd.DataFrame, settings: Tuner, seed: int
) -> list[tuple[dict[str, object], list[Update]]]:
    """Return the first head's updates and its baselines', each with the columns that name it.

    The LoRAs are on all heads of that layer, and of the last, at the rank that is nearest in size.
    """
    heads = units.loc[units.component == "head", ["layer", "unit"]].to_numpy().tolist()
    others = stream(seed, "other heads").permutation(heads[1:])[: settings.other_heads].tolist()
    inner, width = subject.head_width, subject.width
    rank = max(1, round(settings.rank * (inner + width) / (subject.heads * inner + width)))
    chosen = [(THE_HEAD, heads[0]), *((ANOTHER_HEAD, head) for head in others)]
    return [
        (
            {"edit": name, "layer": layer, "head": head},
            attention_updates(subject, layer, [head], settings.rank, seed),
        )
        for name, (layer, head) in chosen
    ] + [
        (
            {"edit": LORA, "layer": layer, "head": np.nan},
            attention_updates(subject, layer, range(subject.heads), rank, seed),
        )
        for layer in sorted({heads[0][0], subject.layers - 1})
    ]


def mend_head(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    prompt: Prompt,
    passes: Path,
    units: Path,
    settings: Tuner,
    seed: int,
    mended: Path,
) -> None:
    """Tune each edit on the training sums, score it on the others, and save the first head's."""
    subject = job.open_subject(checkpoint, loading)
    stored = Passes(subject, SumFormat.of(subject, prompt), passes)
    train, test = (stored.rows[stored.rows.is_training == side] for side in (True, False))
    edits, outcomes = _edits(subject, load_table(units), settings, seed), []
    for number, (_, updates) in enumerate(edits):
        if not is_whole(path := job.scratch / f"{number}.safetensors"):
            tune(stored, train, updates, settings, seed)
            tuned = {str(i): w.detach().cpu().numpy() for i, w in enumerate(weights_of(updates))}
            save_arrays(path, tuned | {"wrong": wrong_digits(stored, test, updates)})
        saved = load_arrays(path)
        for index, weight in enumerate(weights_of(updates)):
            weight.data.copy_(torch.from_numpy(saved[str(index)]))
        outcomes.append(saved["wrong"])

    before, rows, nulls = (test.emitted != test.digit).to_numpy(), [], []
    for (names, updates), wrong in zip(edits, outcomes, strict=True):
        names = names | {"weights": sum(weight.numel() for weight in weights_of(updates))}
        rows.append(names | dict(removal(test.problem, before, wrong)))
        rows[-1] |= lead(test.problem, before, outcomes[0], wrong)
        nulls.append(
            names | dict(removal(test.problem, *half_swapped(test.problem, before, wrong)))
        )
        nulls[-1] |= lead(test.problem, before, *half_swapped(test.problem, outcomes[0], wrong))
    for update in edits[0][1]:
        update.merge()
    save_model(subject, checkpoint, mended)
    job.save_tables(
        {"addition_mending": pd.DataFrame(rows), "null_addition_mending": pd.DataFrame(nulls)}
    )


def try_mended(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    prompt: Prompt,
    mended: Path,
    units: Path,
    text: Path,
    shape: str,
    settings: Trials,
    seed: int,
) -> None:
    """Compare the model with the saved mended one, on new sums and on ordinary text."""
    operands, digits, _ = drawn_shape(shape)
    subject = job.open_subject(checkpoint, loading)
    precision = str(subject.model_dtype).removeprefix("torch.")
    options = loading.model_dump()
    options |= {"precision": precision, "batch_tokens": job.batch_tokens}
    models, rows, nulls = [subject, load_subject(mended, device=job.device, **options)], [], []
    for number, (name, (length, asked)) in enumerate(
        kinds_of_sum(digits, prompt, settings).items()
    ):
        if not is_whole(path := job.scratch / f"{number}.parquet"):
            sums = natural_problems(
                operands, length, settings.problems, derive_seed(seed, "mended")
            )
            before, after = (digits_wrong(m, SumFormat.of(m, asked), sums) for m in models)
            save_table(path, before.assign(after=after.wrong))
        found = load_table(path)
        outcomes = found.wrong.to_numpy(), found.after.to_numpy()
        rows.append({"sums": name, **removal(found.problem, *outcomes)})
        nulls.append(
            {"sums": name, **removal(found.problem, *half_swapped(found.problem, *outcomes))}
        )

    harm = []
    if not SumFormat.of(subject, prompt).padded:
        layer = int(load_table(units).query("component == 'head'").layer.iloc[0])
        paragraphs = read_paragraphs(subject, text)
        loss, after = (text_losses(model, paragraphs) for model in models)
        changed = {"mended": after}
        changed["without that layer's attention"] = losses_without_attention(
            subject, layer, paragraphs
        )
        harm = [
            {"edit": name, "n": len(loss), "loss": loss.mean()}
            | mean_summary("rise", np.arange(len(loss)), losses - loss)
            for name, losses in changed.items()
        ]
    tables = {
        "addition_mended_sums": rows,
        "null_addition_mended_sums": nulls,
        "addition_mended_text": harm,
    }
    job.save_tables({name: pd.DataFrame(table) for name, table in tables.items()})
