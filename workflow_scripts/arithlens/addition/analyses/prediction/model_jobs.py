"""Tuning one LoRA on sums, and scoring it on fresh ones."""

from functools import partial
from pathlib import Path

from arithlens.addition.analyses.prediction.forecast import statuses
from arithlens.addition.asking import ask_with_progress, open_local
from arithlens.arithmetic.problems import problems_of
from arithlens.diagnosis.asking.reply_log import ReplyLog
from arithlens.io.storage import load_table, save_table
from arithlens.jobs.job import Job, Loading
from arithlens.models.subject import load_subject
from arithlens.models.training.lora import tune_lora
from arithlens.settings.hard_problems import Tuning
from arithlens.settings.prompt import Prompt
from arithlens.stats.seeds import derive_seed


def tune_adapter(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    prompt: Prompt,
    base: str,
    training: Path,
    fresh: Path,
    trained_on: str,
    seed: int,
    tuning: Tuning,
    max_tokens: int,
    study_seed: int,
    adapter: Path,
    scores: Path,
) -> None:
    """Tune on one seed's hard or random problems. Both start from the same adapter weights."""
    subject = job.open_subject(checkpoint, loading)
    problems = load_table(training).query(f"trained_on == {trained_on!r} and seed == {seed}")
    model = open_local(subject, prompt)
    examples = model.examples(
        problems.expression.tolist(), [str(sum(p)) for p in problems_of(problems.expression)]
    )
    tuned = load_subject(
        tune_lora(subject, examples, tuning, derive_seed(study_seed, seed), adapter, base),
        tokenizer=subject.text.tokenizer,
        modules=loading.modules,
        device=job.device,
        precision=str(subject.model_dtype).removeprefix("torch."),
        batch_tokens=job.batch_tokens,
        trust_remote_code=loading.trust_remote_code,
    )
    ask = partial(ask_with_progress, ReplyLog(open_local(tuned, prompt, max_tokens)))
    asked = load_table(fresh)[["expression"]].assign(trained_on=trained_on, seed=seed)
    save_table(scores, asked.assign(status=statuses(asked.expression.tolist(), ask)))
