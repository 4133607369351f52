import pandas as pd
import pytest

from arithlens.repair.analyses.finetuning.gains import finetuning_tables
from simulated import outcomes


def test_finetuning_gains_are_paired_with_base_and_control():
    copies = {("none", 0): [25] * 8, ("corrupted", 30): [0] * 2 + [75] * 6, ("clean", 30): [35] * 8}
    table = pd.concat(
        outcomes(t).assign(data=d, tuned_rate=r, seed=0, steps=1) for (d, r), t in copies.items()
    )
    row = finetuning_tables(table)["finetune_robustness"].set_index("data").loc["corrupted"]
    assert (row.gain, row.gain_over_control, row.clean_cost) == pytest.approx((0.3, 0.2, 0.25))
