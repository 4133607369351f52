from arithlens.settings.emergence import MASKS, Matching
from arithlens.settings.names import MASKED_ADDERS

EMERGENCE = analysis("arithlens.addition.analyses.emergence")
MASKED_MEASURES = measured("emergence/{mask}-{seed}", "measures")


use rule model_job as train_masked_adder with:
    output:
        **MASKED_MEASURES,
    pathvars:
        job="train_masked_adder/{mask}-{seed}",
    wildcard_constraints:
        mask=one_of(MASKS),
    # The masks take turns, so a run that is cut short has as many seeds of each.
    priority: lambda w: 1 + 1 / (1 + int(w.seed))
    params:
        job=EMERGENCE.job(
            "train_masked_adder",
            lambda w: dict(
                adder=STUDY.adder, matching=part(emergence(), Matching), study_seed=STUDY.seed
            ),
        ),


use rule analysis_job as compare_masks with:
    input:
        measures=lambda w: [
            MASKED_MEASURES["measures"].format(mask=mask, seed=seed)
            for mask, seed in emergence().runs
        ],
    output:
        **EMERGENCE.tables("compare_masks"),
    pathvars:
        job=f"compare_masks/{MASKED_ADDERS}",
    params:
        job=EMERGENCE.job("compare_masks"),
