"""Training one masked adder, and measuring it."""

from pathlib import Path

import numpy as np
import pandas as pd

from arithlens.addition.analyses.emergence.measures import measure
from arithlens.addition.analyses.emergence.seeds import MATCHED, OFF_TARGET, UNREACHED
from arithlens.addition.analyses.emergence.training import masked_blueprint, train_to_accuracy
from arithlens.arithmetic.problems import natural_problems
from arithlens.io.storage import save_table
from arithlens.jobs.job import Job
from arithlens.models.training.networks import Adder
from arithlens.settings.emergence import Matching
from arithlens.settings.networks import AdderNetwork
from arithlens.stats.seeds import derive_seed


def train_masked_adder(
    job: Job,
    adder: AdderNetwork,
    matching: Matching,
    mask: str,
    seed: int,
    study_seed: int,
    measures: Path,
) -> None:
    """Train an adder to the set accuracy, and save one row on it, whether or not it got there.

    No two adders share their first weights or batches. All meet the same problems.
    """
    of_problems = derive_seed(study_seed, "emergence")
    of_training = derive_seed(study_seed, "emergence", mask, seed)
    drawn = natural_problems(
        adder.judged_operands, adder.digits, 2 * matching.problems, of_problems
    )
    for_stopping, fresh = np.split(drawn, 2)
    network = job.place(masked_blueprint(adder, mask).build(derive_seed(of_training, "weights")))
    assert isinstance(network, Adder)
    step, reached = train_to_accuracy(
        network, adder, matching, for_stopping, of_training, job.scratch
    )
    row = pd.DataFrame([measure(network, fresh, adder.digits, of_problems)])
    is_near = abs(row.accuracy.item() - matching.accuracy) <= matching.tolerance
    status = (MATCHED if is_near else OFF_TARGET) if reached else UNREACHED
    print(f"{row.accuracy.item():.1%} of fresh digits are right at step {step:.0f}: {status}.")
    save_table(measures, row.assign(mask=mask, seed=seed, status=status, step=step))
