"""What tuning gains on fresh problems, over seeds."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from arithlens.settings.hard_problems import HARD, RANDOM
from arithlens.stats.intervals import gain_summary, mean_summary, unit_means
from arithlens.stats.seeds import stream

NOTHING = "nothing"
COMPARED = ((HARD, NOTHING), (RANDOM, NOTHING), (HARD, RANDOM))


def accuracy_table(right: pd.DataFrame) -> pd.DataFrame:
    """`right` has a row per problem, and a column for each (`trained_on`, `seed`)."""
    table = pd.DataFrame(mean_summary("accuracy", right.index, right[key]) for key in right)
    return right.columns.to_frame(index=False).assign(n=len(right)).join(table)


def gain_table(right: pd.DataFrame) -> pd.DataFrame:
    """Return the differences in accuracy, as means over the seeds.

    All seeds meet the same problems, whose sampling error does not show in the seeds' spread. So
    the interval is Student's over seeds or the bootstrap's over problems, whichever is wider.
    """
    rows = []
    for trained_on, against in COMPARED:
        gains = right[trained_on].to_numpy(float) - right[against].to_numpy(float)
        problems, seeds = gains.shape
        draws = unit_means(np.arange(problems), gains.mean(1))
        gain, low, high = gain_summary("gain", draws, problems).values()
        if seeds > 1:
            half = stdtrit(seeds - 1, 0.975) * gains.mean(0).std(ddof=1) / np.sqrt(seeds)
            low, high = max(-1, min(low, gain - half)), min(1, max(high, gain + half))
        rows.append([trained_on, against, problems, seeds, gain, low, high])
    columns = ["trained_on", "against", "n", "seeds", "gain", "gain_low", "gain_high"]
    return pd.DataFrame(rows, columns=columns)


def shuffled(right: pd.DataFrame) -> pd.DataFrame:
    """Return the scores with each problem's shuffled among the models, so that none is better."""
    return pd.DataFrame(
        stream("adapters").permuted(right.to_numpy(), axis=1), columns=right.columns
    )
