"""When an adder's states form the paper's fibres, and whether an attention mask can decide it."""

from arithlens.settings.names import MASKED_ADDERS
from arithlens.settings.study import Study
from arithlens.spec.declarations import Analysis, Figure, Table, TableJob, with_nulls
from arithlens.spec.units import Unit

MEASURES = "accuracy over_clock unique probe late_share"
SEEDS = Table(
    "addition_emergence_seeds",
    "model mask seed n status step interior_rows pairs arrives_half has_fibres probe_chance",
    MEASURES,
)
MASKS = Table(
    "addition_emergence",
    "model mask n seeds missed least_accuracy most_accuracy",
    f"step {MEASURES} with_fibres",
    title="Adders at equal accuracy, by attention mask",
    shown="mask seeds missed step accuracy over_clock unique probe with_fibres",
)
CONTRASTS = Table("addition_emergence_contrasts", "model mask against n seeds missed", MEASURES)
ARRIVAL = Table("addition_emergence_arrival", "model n seeds", "correlation", main="correlation")


def _all_adders(study: Study) -> list[Unit]:
    return [Unit(MASKED_ADDERS, MASKED_ADDERS)] if study.emergence else []


ANALYSIS = Analysis(
    study="addition",
    section="emergence",
    title="When do fibres arise?",
    opening="Fibres may need the carry to be fetched in a later layer than the column's own "
    "digits. New adders are trained to one accuracy, some with the columns on the right, where the "
    "carry comes from, hidden from their first layer, and some with them hidden from the others.",
    jobs=[
        TableJob(
            "compare_masks",
            _all_adders,
            with_nulls([SEEDS, MASKS, CONTRASTS, ARRIVAL], ARRIVAL.name),
        )
    ],
    figures=[
        Figure(
            "addition_emergence",
            "figures:masks",
            [SEEDS.name, MASKS.name],
            "Adders trained to equal accuracy under four attention masks. Each dot is a seed, and "
            "each black mark is a mask's mean with its 95 % interval over seeds. Fibres are one "
            "cluster of states for each digit and carry; the clock is their baseline.",
        )
    ],
)
