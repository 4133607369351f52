"""The heads and neurons that find the carry, and where its noise comes from."""

from arithlens.spec.declarations import Analysis, Figure, Table, TableJob
from arithlens.spec.units import each_carry_test

TASK = "model operands digits"
HEAD = f"{TASK} rank layer head"
HEADS = Table("addition_heads", f"{HEAD} n", "recovered", main="recovered")
DIGITS = Table("addition_head_digits", f"{HEAD} place column operand n", "weight attention")
NEURONS = Table("addition_neurons", f"{TASK} rank layer neuron total n effect activation")
CIRCUIT = Table(
    "addition_circuit",
    f"{TASK} chosen heads neurons neuron_share n floor",
    "agreement kept",
    main="kept",
)
TERMS = Table("addition_noise_terms", f"{TASK} term logits", keys=f"{TASK} term")
AUC = Table(
    "addition_noise_auc",
    f"{TASK} predictor n errors terms",
    "auc",
    main="auc",
    sizes={"auc": "errors"},
)
PAIRS = Table("addition_noise_pairs", f"{TASK} labels n", "risky safe gain", main="gain")
HEAD_NOISE = Table(
    "addition_head_noise",
    f"{HEAD} n errors",
    "removed shared auc",
    sizes={"removed": "errors", "auc": "errors"},
)

ANALYSIS = Analysis(
    study="addition",
    section="carry",
    title="What finds the carry, and what is its noise?",
    opening="Heads and neurons are ranked on some sums, and tested on others. A model is "
    "deterministic, so its noise is a function of the digits. One is fitted, frozen, and made to "
    "write pairs of sums with one answer, of which only one should fail.",
    jobs=[
        TableJob("trace_circuit", each_carry_test("circuit"), [HEADS, DIGITS, NEURONS, CIRCUIT]),
        TableJob("explain_noise", each_carry_test("circuit"), [TERMS, AUC, PAIRS, HEAD_NOISE]),
    ],
    figures=[
        Figure(
            "addition_circuit",
            "figures:circuit",
            [CIRCUIT.name, HEADS.name, DIGITS.name, NEURONS.name],
            "The heads that bring the carry, and the strongest one's weight on each digit. Below, "
            "the strongest neurons along the unrounded digit, and how much of the behaviour three "
            "heads and some neurons keep when all else is replaced by its mean.",
            each="model",
        ),
        Figure(
            "addition_noise_function",
            "figures:noise",
            [AUC.name, PAIRS.name, HEAD_NOISE.name],
            "Telling a missed carry from a right one of equal potential, as terms are added to a "
            "function of the digits; its test on pairs that it wrote; and the misses that go when "
            "a head's signal is set to what the true potential implies.",
            each="model",
        ),
    ],
)
