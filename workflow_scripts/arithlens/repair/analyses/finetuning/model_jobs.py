"""Tuning copies of the sequence model, and scoring them."""

from pathlib import Path

import pandas as pd
from tqdm import tqdm

from arithlens.io.storage import load_table, save_table
from arithlens.jobs.job import Job, Loading
from arithlens.models.subject import Subject
from arithlens.models.training.checkpoints import export_snapshot, open_network, steps_of
from arithlens.models.training.loop import train
from arithlens.repair.data.sequence_prompts import SweepScorer
from arithlens.repair.measuring.measurement import CHUNK
from arithlens.repair.sequence_training import Corpus, Tuning
from arithlens.settings.networks import Tuner


def finetune_sequence(
    job: Job, checkpoint: Path, corpus: Corpus, tuner: Tuner, rate: int, seed: int, tuned: Path
) -> None:
    """Tune a copy on corrupted inputs, and keep its best checkpoint."""
    curriculum = Tuning(corpus, tuner, rate, seed)
    network = job.place(open_network(checkpoint))
    history = train(network, curriculum, tuner.optimiser, job.scratch)
    if not curriculum.finished(history):
        print("The validation loss was still falling. Raise finetune.optimiser.steps.")
    best = history[curriculum.best(history)]["step"]
    export_snapshot(job.scratch, best, tuned, corpus.blueprint(), corpus.tokenizer())


def finetune_control(
    job: Job,
    checkpoint: Path,
    tuned: list[Path],
    corpus: Corpus,
    tuner: Tuner,
    seed: int,
    controls: Path,
) -> None:
    """Tune once on clean data, and keep a checkpoint at the step count of each tuned copy."""
    steps = {folder.name: steps_of(folder) for folder in tuned}
    curriculum = Tuning(corpus, tuner, 0, seed, max(steps.values()))
    network = job.place(open_network(checkpoint))
    train(network, curriculum, tuner.optimiser, job.scratch)
    for rate, step in steps.items():
        export_snapshot(job.scratch, step, controls / rate, corpus.blueprint(), corpus.tokenizer())


def score_finetuned(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    tuned: list[Path],
    controls: Path,
    sweep: Path,
    seed: int,
    outcomes: Path,
) -> None:
    """Score one seed's tuned copies, their controls and the base model, in one regime."""
    base, prompts = job.open_subject(checkpoint, loading), load_table(sweep)
    # A tokenizer's output for a text is many times the size of the tokens that are kept.
    starts = range(0, len(prompts), CHUNK)
    scorers = [SweepScorer(base.text, prompts[start : start + CHUNK]) for start in starts]

    def score(subject: Subject) -> pd.DataFrame:
        return pd.concat(scorer.outcomes(subject) for scorer in scorers)

    parts = [score(base).assign(data="none", tuned_rate=0, steps=0)]
    for copy in tqdm(tuned, desc="scoring", unit="rate"):
        for data, folder in (("corrupted", copy), ("clean", controls / copy.name)):
            scored = score(job.open_subject(folder, loading))
            parts.append(
                scored.assign(data=data, tuned_rate=int(copy.name), steps=steps_of(folder))
            )
    save_table(outcomes, pd.concat(parts).assign(seed=seed))
