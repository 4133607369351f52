"""The tables that sequences, language tasks and users' prompts all get, each under its own name."""

from arithlens.spec.declarations import Table

CONDITION = "model family regime"
# What `curve_summary` says of accuracy against the rate.
CURVE_COLUMNS, CURVE_ESTIMATES = "n rho_p tau50_note", "rho tau50 mean_accuracy early_slope"
# An AUC or a ratio of wrong prompts to right ones rests on the fewer of the two.
# `n` counts only in stored tables that lack `n_correct`.
OUTCOMES = ["n", "n_correct", "n - n_correct"]


def accuracy(name: str, keys: str = f"{CONDITION} rate") -> Table:
    return Table(name, f"{keys} n", "accuracy", main="accuracy")


def robustness(name: str, columns: str = "", estimates: str = "", keys: str = CONDITION) -> Table:
    columns = f"{CONDITION} {CURVE_COLUMNS} {columns}"
    return Table(name, columns, f"{CURVE_ESTIMATES} {estimates}", keys=keys)


def depth(prefix: str, more: str = "") -> list[Table]:
    return [
        Table(
            f"{prefix}_readouts",
            f"{CONDITION} rate readout layer n",
            "ld_a ld_b rd agreement over_correction kl",
        ),
        Table(
            f"{prefix}_elbow",
            f"{CONDITION} readout layers auc_peak n {more}",
            "elbow depth slope_before slope_after bend gain agreement_dip agreement_last_gain "
            "over_correction over_correction_lead auc_peak_offset",
        ),
    ]


def curvature(prefix: str, keys: str = CONDITION, more: str = "") -> list[Table]:
    """Declare the tables of the linearity test.

    Residuals are averaged within `keys`. The tables that claims read have the columns `more`.
    """
    aucs, gains = "pooled within rate_alone over_rate", "pooled within lead_pooled lead_within"
    return [
        Table(
            f"{prefix}_auc",
            f"{CONDITION} layer n n_correct {more}",
            aucs,
            sizes=dict.fromkeys(aucs.split(), OUTCOMES),
        ),
        Table(
            f"{prefix}_pairwise_auc",
            "model regime layer rate_correct rate_incorrect n_correct n_incorrect",
            "auc",
            main="auc",
        ),
        Table(f"{prefix}_residuals", f"{keys} correct layer alpha n", "residual", main="residual"),
        Table(
            f"{prefix}_residuals_by_rate", f"{keys} rate layer alpha n", "residual", main="residual"
        ),
        Table(
            f"{prefix}_scaling",
            f"{CONDITION} n n_correct {more}",
            "pearson exponent failure_ratio failure_ratio_within late_ratio rate_ratio",
            optional="n_correct",
            sizes=dict.fromkeys(["failure_ratio", "failure_ratio_within"], OUTCOMES),
        ),
        Table(
            f"{prefix}_rivals",
            f"{CONDITION} layer predictor n n_correct {more}",
            gains,
            sizes=dict.fromkeys(gains.split(), OUTCOMES),
        ),
    ]


def curvature_nulls(prefix: str) -> list[Table]:
    judged = [f"{prefix}_{name}" for name in ("auc", "scaling", "rivals")]
    return [table.null for table in curvature(prefix) if table.name in judged]
