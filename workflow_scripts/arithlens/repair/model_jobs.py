"""Training the sequence model, and the measurements that the repair study's analyses share."""

from pathlib import Path

from arithlens.models.checkpoints import export_snapshot, export_timeline
from arithlens.models.devices import pick_device
from arithlens.models.training import train
from arithlens.repair.measurement import measure_prompts
from arithlens.repair.sequence_prompts import has_single_tokens, sequence_prompts
from arithlens.repair.sequence_training import Corpus, Pretraining
from arithlens.seeds import derive_seed
from arithlens.storage import load_table, save_tables
from arithlens.workflow.job import Job, Loading


def train_sequence(job: Job, corpus: Corpus, final: Path, timeline: Path) -> None:
    blueprint, tokenizer = corpus.blueprint(), corpus.tokenizer()
    network = blueprint.build(derive_seed(corpus.seed, "sequence weights"))
    network.to(pick_device(job.device))
    history = train(network, Pretraining(corpus), corpus.network.optimiser, job.scratch)
    export_snapshot(job.scratch, history[-1]["step"], final, blueprint, tokenizer)
    export_timeline(job.scratch, history, timeline, blueprint, tokenizer)


def measure_repair(
    job: Job, checkpoint: Path, loading: Loading, sweep: Path, cap: int, alphas: list[float]
) -> None:
    """One model on one regime's sequences: accuracy, readouts and the linearity test."""
    subject = job.open_subject(checkpoint, loading)
    terminated = not has_single_tokens(subject.text, cap)
    prompts = sequence_prompts(load_table(sweep), terminated)
    save_tables(job.outputs, measure_prompts(subject, prompts, alphas, terminated=terminated))
