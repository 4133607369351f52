from arithlens.settings.repair import Distribution
from arithlens.spec.units import model_group

REPAIR = LIBRARY.folder("arithlens.repair")
SWEEP = f"{OUT}/datasets/sequences/{{model_group}}/{{regime}}.parquet"
CORPUS = dict(
    network=STUDY.sequence, sequences=part(STUDY.repair.trained, Distribution), seed=STUDY.seed
)
TRAINED_ON = dict(trained=(STUDY.sequence.terms, STUDY.sequence.held_out))
OTHER_STEP_GROUP = str(ModelId("pretrained", other_step=True))
SEQUENCES = {
    "trained": STUDY.repair.trained,
    "pretrained": STUDY.repair.pretrained,
    OTHER_STEP_GROUP: STUDY.repair.with_other_step,
}
MEASURED = ("outcomes", "readouts", "linearity")


wildcard_constraints:
    model_group=one_of(name for name, sequences in SEQUENCES.items() if sequences),


use rule model_job as train_sequence with:
    output:
        final=directory("<run>/models/sequence{seed_suffix}"),
        timeline=directory("<run>/timelines/sequence{seed_suffix}"),
    pathvars:
        job="train_sequence{seed_suffix}",
    priority: 8
    params:
        job=REPAIR.job("train_sequence", lambda w: dict(corpus=CORPUS, repeat=seed_of(w))),


use rule analysis_job as build_sequences with:
    output:
        sweep=SWEEP,
    pathvars:
        job="build_sequences/{model_group}/{regime}",
    priority: 9
    params:
        job=REPAIR.job(
            "build_sequences",
            lambda w: dict(
                sequences=SEQUENCES[w.model_group],
                trained_on=TRAINED_ON.get(w.model_group),
                rates=STUDY.repair.rates,
                custom=STUDY.repair.custom_regimes.get(w.regime),
                _code=users_code(STUDY.repair.custom_regimes.get(w.regime)),
                seed=STUDY.seed,
            ),
        ),


use rule model_job as measure_repair with:
    input:
        checkpoint=model_folder,
        sweep=lambda w: SWEEP.format(model_group=model_group(w.model), regime=w.regime),
    output:
        **measured("repair/{model}/{regime}", *MEASURED),
    pathvars:
        job="measure_repair/{model}/{regime}",
    priority: 3
    params:
        job=REPAIR.job("measure_repair", lambda w: measuring(w.model, model_group(w.model))),


use rule model_job as measure_other_step with:
    input:
        checkpoint=model_folder,
        sweep=SWEEP.replace("{model_group}", OTHER_STEP_GROUP),
    output:
        **measured(f"repair/{ModelId('{model}', other_step=True)}/{{regime}}", *MEASURED),
    pathvars:
        job="measure_other_step/{model}/{regime}",
    priority: 3
    params:
        job=REPAIR.job("measure_repair", lambda w: measuring(w.model, OTHER_STEP_GROUP)),


ruleorder: measure_other_step > measure_repair
