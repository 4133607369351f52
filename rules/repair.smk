from arithlens.settings.repair import Distribution
from arithlens.workflow.units import audience

REPAIR = LIBRARY.folder("arithlens.repair")
SWEEP = f"{OUT}/datasets/sequences/{{audience}}/{{regime}}.parquet"
CORPUS = dict(
    network=STUDY.sequence, sequences=part(STUDY.repair.trained, Distribution), seed=STUDY.seed
)
TRAINED_ON = dict(trained=(STUDY.sequence.terms, STUDY.sequence.held_out), pretrained=None)


use rule model_job as train_sequence with:
    output:
        final=directory("<run>/models/sequence"),
        timeline=directory("<run>/timelines/sequence"),
    pathvars:
        job="train_sequence",
    priority: 8
    params:
        job=REPAIR.job("train_sequence", lambda w: dict(corpus=CORPUS)),


use rule analysis_job as build_sequences with:
    output:
        sweep=SWEEP,
    pathvars:
        job="build_sequences/{audience}/{regime}",
    priority: 9
    params:
        job=REPAIR.job(
            "build_sequences",
            lambda w: dict(
                sequences=getattr(STUDY.repair, w.audience),
                trained_on=TRAINED_ON[w.audience],
                rates=STUDY.repair.rates,
                custom=STUDY.repair.custom_regimes.get(w.regime),
                _code=users_code(STUDY.repair.custom_regimes.get(w.regime)),
                seed=STUDY.seed,
            ),
        ),


use rule model_job as measure_repair with:
    input:
        checkpoint=model_folder,
        sweep=lambda w: SWEEP.format(audience=audience(w.model), regime=w.regime),
    output:
        **measured("repair/{model}/{regime}", "outcomes", "readouts", "linearity"),
    pathvars:
        job="measure_repair/{model}/{regime}",
    priority: 3
    params:
        job=REPAIR.job(
            "measure_repair",
            lambda w: dict(
                loading=loading(w.model),
                cap=getattr(STUDY.repair, audience(w.model)).cap,
                alphas=STUDY.repair.alphas,
            ),
        ),
