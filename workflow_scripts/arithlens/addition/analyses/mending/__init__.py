"""Whether knowing the carry's circuit leads to a small edit that mends it."""

from arithlens.spec.declarations import Analysis, Figure, Table, TableJob, with_nulls
from arithlens.spec.units import each_carry_test

TASK = "model operands digits"
SCORES = "wrong_before whole_before wrong_after whole_after removed"
EDITS = Table(
    "addition_mending",
    f"{TASK} edit layer head weights n errors",
    f"{SCORES} lead",
    main="removed",
    title="Wrong digits that each edit removes, in held-out sums",
    shown="model edit layer head weights removed whole_after",
    sizes={"removed": "errors", "lead": "errors"},
    keys=f"{TASK} edit layer head",
)
SUMS = Table(
    "addition_mended_sums",
    f"{TASK} sums n errors",
    SCORES,
    main="removed",
    sizes={"removed": "errors"},
)
TEXT = Table("addition_mended_text", f"{TASK} edit n loss", "rise", main="rise")

ANALYSIS = Analysis(
    study="addition",
    section="carry",
    title="Can the carry be mended?",
    opening="The head that brings the carry gets a small update to its weights, and so do other "
    "heads, and a LoRA of the same size. The mended model is saved, loaded again, and tried on "
    "other lengths, other prompts and ordinary text. Nothing is added to it at run time.",
    jobs=[
        TableJob("mend_head", each_carry_test("mending"), with_nulls([EDITS], EDITS.name)),
        TableJob("try_mended", each_carry_test("mending"), with_nulls([SUMS, TEXT], SUMS.name)),
    ],
    figures=[
        Figure(
            "addition_mending",
            "figures:mending",
            [EDITS.name, SUMS.name, TEXT.name],
            "The share of wrong digits that each edit removes in held-out sums, and the wrong "
            "digits of the saved model on new sums of other kinds.",
            each="model",
        ),
    ],
)
