"""Training the sequence model, and the measurements that the repair study's analyses share."""

from pathlib import Path

from arithlens.io.storage import load_table, save_tables
from arithlens.jobs.job import Job, Loading
from arithlens.models.training.checkpoints import export_snapshot, export_timeline
from arithlens.models.training.loop import train
from arithlens.repair.data.sequence_prompts import has_single_tokens, render, sequence_prompts
from arithlens.repair.data.sequences import evaluation_sequences
from arithlens.repair.measuring.fitted_lens import fit_lens
from arithlens.repair.measuring.measurement import measure_prompts
from arithlens.repair.sequence_training import Corpus, Pretraining
from arithlens.settings.repair import Sequences
from arithlens.stats.seeds import derive_seed, of_repeat

# About how many terms the fitted lens learns from.
LENS_TERMS = 2400


def train_sequence(job: Job, corpus: Corpus, repeat: int, final: Path, timeline: Path) -> None:
    """Train the sequence model. Repeats differ in initial weights and batches, not in data."""
    seed = of_repeat(corpus.seed, repeat)
    blueprint, tokenizer = corpus.blueprint(), corpus.tokenizer()
    network = job.place(blueprint.build(derive_seed(seed, "sequence weights")))
    history = train(network, Pretraining(corpus, repeat), corpus.network.optimiser, job.scratch)
    export_snapshot(job.scratch, history[-1]["step"], final, blueprint, tokenizer)
    export_timeline(job.scratch, history, timeline, blueprint, tokenizer)


def measure_repair(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    sweep: Path,
    sequences: Sequences,
    trained_on: tuple[int, float] | None,
    alphas: list[float],
    seed: int,
) -> None:
    """Measure accuracy, readouts and linearity for one model on one regime's sequences."""
    subject = job.open_subject(checkpoint, loading)
    terminated = not has_single_tokens(subject.text, sequences.cap)
    prompts = sequence_prompts(load_table(sweep), terminated)
    # The lens must not have seen the clean runs that it sets beside the corrupted ones.
    count = max(2, LENS_TERMS // (len(sequences.families) * max(sequences.lengths)))
    apart = sequences.model_copy(update={"sequences": min(count, sequences.sequences)})
    drawn = evaluation_sequences(apart, derive_seed(seed, "lens"), trained_on)
    lens = fit_lens(subject, subject.text.encode([render(terms.tolist()) for terms in drawn.clean]))
    tables = measure_prompts(subject, prompts, alphas, terminated=terminated, lens=lens)
    save_tables(job.outputs, tables)
