"""The comparison of the masks, over their seeds."""

from pathlib import Path

import pandas as pd

from arithlens.addition.analyses.emergence import ARRIVAL, CONTRASTS, MASKS, SEEDS
from arithlens.addition.analyses.emergence.seeds import arrival_tables, contrast_rows, mask_rows
from arithlens.io.storage import load_table
from arithlens.jobs.job import Job
from arithlens.settings.names import MASKED_ADDERS


def compare_masks(job: Job, measures: list[Path]) -> None:
    seeds = pd.concat(map(load_table, measures), ignore_index=True)
    print(seeds.groupby(["mask", "status"]).accuracy.agg(["size", "min", "max"]))
    arrival, shuffled = arrival_tables(seeds)
    tables = {
        SEEDS.name: seeds[[name for name in SEEDS.all_columns if name in seeds]],
        MASKS.name: pd.DataFrame(mask_rows(seeds)),
        CONTRASTS.name: pd.DataFrame(contrast_rows(seeds)),
        ARRIVAL.name: arrival,
    }
    job.save_tables(tables | job.as_nulls({ARRIVAL.name: shuffled}), model=MASKED_ADDERS)
