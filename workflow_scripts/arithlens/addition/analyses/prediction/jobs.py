"""The test of an explanation on new problems, and the comparison of the tuned adapters."""

from functools import partial
from pathlib import Path

import pandas as pd

from arithlens.addition.analyses.prediction.forecast import Forecast, prediction_table
from arithlens.addition.analyses.prediction.gains import (
    NOTHING,
    accuracy_table,
    gain_table,
    shuffled,
)
from arithlens.addition.asking import ask_with_progress, open_endpoint, open_local
from arithlens.diagnosis.asking.reply_log import ReplyLog
from arithlens.diagnosis.reading.responses import RIGHT
from arithlens.io.storage import load_table, save_table
from arithlens.jobs.job import Job, Loading
from arithlens.settings.hard_problems import RANDOM, HardProblems
from arithlens.settings.models import Model
from arithlens.settings.prompt import Prompt
from arithlens.stats.seeds import stream


def predict_failures(
    job: Job,
    test: HardProblems,
    prompt: Prompt,
    study_seed: int,
    fresh: Path,
    training: Path,
    checkpoint: Path | None = None,
    loading: Loading | None = None,
    endpoint: Model | None = None,
    log: Path | None = None,
) -> None:
    """Test an explanation of the model in `checkpoint`, or of an `endpoint` with its `log`."""
    if endpoint:
        replies = ReplyLog(open_endpoint(endpoint, prompt), log)
    else:
        subject = job.open_subject(Path(str(checkpoint)), loading)
        replies = ReplyLog(
            open_local(subject, prompt, test.max_tokens), job.scratch / "replies.jsonl"
        )
    ask = partial(ask_with_progress, replies)
    forecast = Forecast.fit(test, ask, study_seed)
    print(forecast.found)
    tested = forecast.tested(ask)
    null = tested.assign(status=stream("statuses").permutation(tested.status))
    save_table(fresh, tested[tested.kind == RANDOM])
    save_table(training, forecast.training_sets())
    job.save_tables(
        {"addition_predictions": prediction_table(tested)}
        | job.as_nulls({"addition_predictions": prediction_table(null)})
    )


def compare_adapters(job: Job, fresh: Path, scores: list[Path]) -> None:
    tables = [load_table(fresh).assign(trained_on=NOTHING, seed=0), *map(load_table, scores)]
    right = pd.DataFrame(
        {(t.trained_on.iloc[0], t.seed.iloc[0]): (t.status == RIGHT).to_numpy() for t in tables}
    ).rename_axis(columns=["trained_on", "seed"])
    job.save_tables(
        {"addition_adapters": accuracy_table(right), "addition_adapter_gains": gain_table(right)}
        | job.as_nulls({"addition_adapter_gains": gain_table(shuffled(right))})
    )
