"""How large the samples of the jobs under `carry` are."""

from arithlens.doctor.sizes import Size
from arithlens.settings.carry import Carry
from arithlens.settings.names import ModelId
from arithlens.settings.study import Study
from arithlens.workflow.pending import Pending

RULES = (
    *("compare_potentials", "store_sums", "learn_carry", "trace_circuit", "explain_noise"),
    *("mend_head", "try_mended"),
)
# The tokens of a chat around a sum, and the assumed share of the layers that are stored.
CHAT_TOKENS, LATER_LAYERS = 45, 0.3
# As many times the width as the neurons of a layer usually are.
NEURONS = 4


def carry_test(study: Study, job: Pending) -> Carry | None:
    model = ModelId.parse(job.wildcards.get("model", "")).name
    return study.carry.get(model) if job.rule in RULES else None


def whole_passes(test: Carry, rule: str) -> float:
    """Return a job's work, as a number of passes through a whole sum."""
    direction, circuit, mending = test.direction, test.circuit, test.mending
    match rule:
        case "compare_potentials":
            return 6 * test.contexts
        case "store_sums" if direction:
            return test.problems + (3 * direction.scanned if direction.layer is None else 0)
        case "learn_carry" if direction:
            return direction.untrained_problems + 2 * direction.steps + test.problems / 10
        case "trace_circuit" if circuit:
            return circuit.pairs + test.problems / 4
        case "explain_noise" if circuit:
            return 2 * circuit.written + test.problems / 4
        case "mend_head" if mending:
            return (3 + mending.other_heads) * test.problems * (1 + mending.epochs / 2) / 10
        case "try_mended" if mending:
            return (
                2 * mending.problems * (1 + len(mending.other_digits) + len(mending.other_prompts))
            )
    return 0


def stored_bytes(test: Carry, rule: str, size: Size) -> float:
    """Return what a job keeps on the disk, if no heads share their keys and values."""
    if rule == "mend_head":
        return 4 * size.parameters
    untrained = test.direction.untrained_problems if test.direction else 0
    sums = {"store_sums": test.problems, "learn_carry": untrained}
    tokens = CHAT_TOKENS + (2 * test.operands + 1) * (test.digits + 1)
    return sums.get(rule, 0) * tokens * 4 * size.width * (1 + 2 * LATER_LAYERS * size.layers)


def held_bytes(test: Carry, rule: str, size: Size) -> float:
    """Return what a job holds beside its model: a second one, or activations of every digit."""
    if rule == "try_mended":
        return 4 * size.parameters
    states = NEURONS * LATER_LAYERS * size.layers if rule == "trace_circuit" else 2
    return 4 * test.problems * test.digits * size.width * states
