"""The trials and the heads of one model, and of its fine-tuned copies."""

from pathlib import Path

import pandas as pd
from tqdm import tqdm

from arithlens.jobs.job import Job, Loading
from arithlens.repair.analyses.trials.design import reader_table, trial_table, with_alternatives
from arithlens.repair.analyses.trials.heads import attention_table, rescuing_heads, restoring_heads
from arithlens.repair.analyses.trials.rescue import rescue_table, trial_means
from arithlens.repair.analyses.trials.scoring import right_answers
from arithlens.repair.data.corruption import corruption_sweep, regime_named
from arithlens.repair.data.sequence_prompts import has_single_tokens
from arithlens.repair.data.sequences import evaluation_sequences
from arithlens.settings.repair import Sequences


def run_trials(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    sequences: Sequences,
    trained_on: tuple[int, float] | None,
    regimes: list[tuple[str, str | None]],
    per_family: int,
    rate: int,
    rates: list[int],
    seed: int,
    tuned: list[Path] | None = None,
) -> None:
    """Run the trials in all `regimes` (a name and any custom function), and heads in the first."""
    cap, drawn = sequences.cap, evaluation_sequences(sequences, seed, trained_on)
    chosen = with_alternatives(drawn, per_family, cap, seed)
    parts: dict[str, list[pd.DataFrame]] = {name: [pd.DataFrame()] for name in job.tables}
    parts["repair_readers"] = [reader_table(rates, sequences.lengths)]
    if chosen.empty:
        print("All sequences go on alike, so their last term decides. Add a family or a step.")
        job.save_tables({name: frames[0] for name, frames in parts.items()})
        return
    by_regime = [trial_table(chosen, n, regime_named(n, code), cap, seed) for n, code in regimes]
    trials, first = pd.concat(by_regime, ignore_index=True), regimes[0][0]
    sweep = corruption_sweep(chosen, first, regime_named(*regimes[0]), [rate], cap, seed)

    copies = {0: checkpoint, **{int(folder.name): folder for folder in tuned or []}}
    for tuned_rate, folder in tqdm(copies.items(), desc="trials", unit="model"):
        subject = job.open_subject(folder, loading)
        single = has_single_tokens(subject.text, cap)
        outcomes = trials.assign(correct=right_answers(subject, trials, terminated=not single))
        tables = {"repair_trials": trial_means(outcomes), "repair_rescue": rescue_table(outcomes)}
        if single:
            patched = [
                restoring_heads(subject, sweep).assign(donor="clean run", rate=rate),
                rescuing_heads(subject, by_regime[0]).assign(donor="own terms"),
            ]
            looked = attention_table(subject, sweep)
            tables["repair_heads"] = pd.concat(patched).assign(regime=first)
            tables["repair_attention"] = looked.assign(regime=first, rate=rate)
        else:
            print(f"{subject.name} splits numbers into several tokens, so no heads are patched.")
        for name, table in tables.items():
            table.insert(0, "tuned_rate", tuned_rate)
            parts[name].append(table)
    job.save_tables({name: pd.concat(frames) for name, frames in parts.items()})
