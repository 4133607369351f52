"""Correcting digits as they are written: the dual-stream check and its baselines."""

from arithlens.spec.declarations import Analysis, Figure, Table, TableJob
from arithlens.spec.units import each_task

TASK = "model operands digits"
# Forward passes per digit, what a method is told, and how many fits the intervals cover.
COSTS = "passes given fits"
METHOD = f"{TASK} method setting true_digits own_wrong own_right {COSTS}"
DIGITS = (
    "token_accuracy tp_correction fp_preservation "
    "token_gain token_gain_over_replacement token_gain_over_strict"
)
WHOLE = "question_accuracy modified_rate question_gain errors_removed token_gain_over_operands"
IN_FULL = f"{METHOD} questions steps", f"{DIGITS} {WHOLE}"
TRANSFER = "token_accuracy token_gain errors_removed"
SIZES = dict.fromkeys([*DIGITS.split(), "token_gain_over_operands"], "true_digits") | {
    "tp_correction": "own_wrong",
    "fp_preservation": "own_right",
    # The plain model's wrong digits.
    "errors_removed": "true_digits * (1 - token_accuracy + token_gain)",
}
TABLE6 = Table(
    "addition_table6",
    *IN_FULL,
    optional=COSTS,
    sizes=SIZES,
    title="Table 6: correction methods, in full",
    shown="model method passes given token_accuracy question_accuracy modified_rate errors_removed",
)

ANALYSIS = Analysis(
    study="addition",
    title="Correcting the digits",
    opening="Two probes check each digit as it is written, and overrule it when no plausible "
    "carry explains it. Beside them stand baselines without geometry, and a corrector that reads "
    "the carry one token later, which takes a second forward pass for each digit.",
    jobs=[
        TableJob(
            "correct_sums",
            each_task("correction"),
            [
                Table(
                    "addition_table2",
                    METHOD,
                    DIGITS,
                    optional=COSTS,
                    title="Table 2: correction methods",
                    shown="model method passes given token_accuracy tp_correction fp_preservation",
                ),
                Table(
                    "addition_table3",
                    *IN_FULL,
                    optional=COSTS,
                    sizes=SIZES,
                    title="Table 3: correction with an oracle for one stream",
                    shown="model method token_accuracy question_accuracy",
                ),
                Table(
                    "addition_table5",
                    f"{TASK} position error_type fixed unfixed total",
                    title="Table 5: errors fixed, by kind",
                    shown="model error_type fixed unfixed total",
                ),
                TABLE6,
                Table(
                    "addition_tolerance",
                    f"{TASK} delta split chosen questions settled fits",
                    "token_accuracy question_accuracy digit_accuracy",
                    optional="fits",
                ),
                Table(
                    "addition_transfer",
                    f"{TASK} tested_digits fitted method questions true_digits {COSTS}",
                    TRANSFER,
                    optional=COSTS,
                    sizes={name: SIZES[name] for name in TRANSFER.split()},
                    title="Correction at lengths that the probes were not fitted on",
                    shown="model tested_digits method passes token_accuracy errors_removed",
                ),
                Table(
                    "addition_reprompting",
                    f"{TASK} first_try n",
                    "changed repeated no_digit logit_shift",
                    title="Does the re-prompting note reach the model?",
                    shown="model first_try changed repeated n",
                ),
            ],
        ),
        TableJob("correct_blindly", each_task("correction"), [TABLE6.null]),
    ],
    figures=[
        Figure(
            "addition_fig18",
            "figures:tolerance",
            ["addition_tolerance", "addition_table6"],
            "Accuracy by the dual-stream check's tolerance, and each method's paired gain over the "
            "plain model in free decoding.",
            each="model",
        ),
        Figure(
            "addition_transfer",
            "figures:transfer",
            ["addition_transfer"],
            "The share of the plain model's wrong digits that each corrector removes, at the "
            "length that its probes were fitted on and at others.",
            each="model",
        ),
    ],
)
