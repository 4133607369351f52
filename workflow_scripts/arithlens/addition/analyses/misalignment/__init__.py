"""Sums that outgrow their operands, and so are cut into tokens at other columns than those."""

from arithlens.spec.declarations import Analysis, Figure, Table, TableJob
from arithlens.spec.units import each_task, is_any

TASK = "model operands digits result"
SUMS = Table(
    "addition_outgrown",
    f"{TASK} n n_wrong n_wrong_tokens",
    "wrong first_token_wrong skips repeats",
    sizes=dict.fromkeys(["skips", "repeats"], "n_wrong_tokens"),
    title="Sums that do and do not outgrow their operands",
    shown="model result wrong first_token_wrong skips repeats n",
)
FIRST_WRONG = Table("addition_first_wrong", f"{TASK} position n chance", "share", main="share")
PROBES = Table(
    "addition_token_digits",
    f"{TASK} layers layer offset n n_train width",
    "accuracy",
    main="accuracy",
)

ANALYSIS = Analysis(
    study="addition",
    title="When the sum outgrows its operands",
    opening="A tokenizer that cuts digits from the left cuts a longer sum at other columns than "
    "its operands. Each token of the answer then needs digits from two tokens of each operand.",
    jobs=[TableJob("find_misalignment", each_task("misalignment"), [SUMS, FIRST_WRONG, PROBES])],
    figures=[
        Figure(
            "addition_misalignment",
            "figures:misalignment",
            [SUMS.name, FIRST_WRONG.name, PROBES.name],
            "Left: where wrong answers first go wrong. Right: which digits of the sum a linear "
            "probe reads, at each layer, from the state that a later token is written from.",
            keep=is_any,
            each="model",
        )
    ],
)
