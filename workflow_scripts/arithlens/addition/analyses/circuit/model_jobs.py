"""Finding the carry's circuit on some stored passes, and testing it on the others."""

from functools import partial
from pathlib import Path

import pandas as pd

from arithlens.addition.analyses.circuit.cause import head_noise
from arithlens.addition.analyses.circuit.heads import Head, digit_weights, fit_heads, patch_heads
from arithlens.addition.analyses.circuit.noise import (
    NoiseFunction,
    auc_rows,
    digits_of,
    written_pairs,
)
from arithlens.addition.analyses.circuit.units import (
    HEADS,
    Baselines,
    kept_behaviour,
    neuron_curves,
    rank_units,
)
from arithlens.addition.carry.passes import Passes
from arithlens.addition.carry.reading import digit_logits
from arithlens.addition.task.prompting import SumFormat
from arithlens.errors import InputError
from arithlens.io.storage import load_table, save_table
from arithlens.jobs.job import Job, Loading
from arithlens.settings.prompt import Prompt

FEWEST_DIGITS = 10
# Each digit that circuits are scored on is run a dozen times.
MOST_ABLATED = 1200


def _open(job: Job, checkpoint: Path, loading: Loading, prompt: Prompt, folder: Path) -> Passes:
    subject = job.open_subject(checkpoint, loading)
    return Passes(subject, SumFormat.of(subject, prompt), folder)


def _halves(passes: Passes) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the training and the held-out digits whose carry the model has to work out."""
    rows = passes.rows[passes.rows.is_open]
    train, test = rows[rows.is_training], rows[~rows.is_training]
    if min(len(train), len(test)) < FEWEST_DIGITS:
        raise InputError("There are too few digits to find a circuit in. Raise carry's problems.")
    return train, test


def _heads(passes: Passes, units: pd.DataFrame, count: int) -> list[tuple[dict[str, int], Head]]:
    """Return the strongest heads, each with the columns that name it."""
    top = units[units.component == "head"][:count][["layer", "unit"]].to_numpy().tolist()
    return [
        ({"rank": rank, "layer": head.layer, "head": head.number}, head)
        for rank, head in enumerate(fit_heads(passes, pd.concat(_halves(passes)), top), 1)
    ]


def trace_circuit(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    prompt: Prompt,
    passes: Path,
    pairs: int,
    seed: int,
    units: Path,
) -> None:
    stored = _open(job, checkpoint, loading, prompt, passes)
    train, test = _halves(stored)
    baselines = Baselines.fit(stored, train)
    save_table(units, ranked := rank_units(stored, train, baselines))
    heads = _heads(stored, ranked, HEADS)
    tables = {
        "addition_heads": patch_heads(stored, test, ranked, pairs, seed),
        "addition_head_digits": [
            {**at, **row} for at, head in heads for row in digit_weights(head, test)
        ],
        "addition_neurons": neuron_curves(stored, test, ranked),
        "addition_circuit": kept_behaviour(
            stored, baselines.covered(test)[:MOST_ABLATED], baselines, ranked, seed
        ),
    }
    job.save_tables({name: pd.DataFrame(rows) for name, rows in tables.items()})


def explain_noise(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    prompt: Prompt,
    passes: Path,
    units: Path,
    written: int,
) -> None:
    stored = _open(job, checkpoint, loading, prompt, passes)
    train, test = _halves(stored)
    function, read = NoiseFunction.fit(train), partial(digit_logits, stored.subject, stored.form)
    # One head beyond the circuit's is the null.
    heads, predicted = _heads(stored, load_table(units), HEADS + 1), function.gap(*digits_of(test))
    tables = {
        "addition_noise_terms": function.table(),
        "addition_noise_auc": auc_rows(train, test),
        "addition_noise_pairs": written_pairs(function, test, written, read),
        "addition_head_noise": [{**at, **head_noise(h, train, test, predicted)} for at, h in heads],
    }
    job.save_tables({name: pd.DataFrame(rows) for name, rows in tables.items()})
