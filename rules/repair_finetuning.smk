from arithlens.settings.networks import Tuner

FINETUNING = analysis("arithlens.repair.finetuning")
TUNING = dict(corpus=CORPUS, tuner=part(STUDY.finetune, Tuner))
TUNED = f"{OUT}/finetuned/seed-{{seed}}/corrupted/{{rate}}"
TUNED_COPIES = expand(TUNED, rate=STUDY.finetune.rates, allow_missing=True)
TUNED_OUTCOMES = f"{OUT}/measurements/finetuning/seed-{{seed}}/{{regime}}.parquet"


use rule model_job as finetune_sequence with:
    input:
        checkpoint="<run>/models/sequence",
    output:
        tuned=directory(TUNED),
    pathvars:
        job="finetune_sequence/seed-{seed}/{rate}",
    priority: 6
    params:
        job=FINETUNING.job("finetune_sequence", lambda w: TUNING),


use rule model_job as finetune_control with:
    input:
        checkpoint="<run>/models/sequence",
        tuned=TUNED_COPIES,
    output:
        controls=directory("<run>/finetuned/seed-{seed}/clean"),
    pathvars:
        job="finetune_control/seed-{seed}",
    priority: 6
    params:
        job=FINETUNING.job("finetune_control", lambda w: TUNING),


use rule model_job as score_finetuned with:
    input:
        checkpoint="<run>/models/sequence",
        tuned=TUNED_COPIES,
        controls="<run>/finetuned/seed-{seed}/clean",
        sweep=SWEEP.replace("{audience}", "trained"),
    output:
        outcomes=TUNED_OUTCOMES,
    pathvars:
        job="score_finetuned/seed-{seed}/{regime}",
    priority: 3
    params:
        job=FINETUNING.job("score_finetuned"),


use rule analysis_job as summarise_finetuning with:
    input:
        outcomes=expand(TUNED_OUTCOMES, seed=STUDY.finetune.seeds, regime=STUDY.repair.regimes),
    output:
        **FINETUNING.tables("summarise_finetuning"),
    pathvars:
        job="summarise_finetuning",
    params:
        job=FINETUNING.job("summarise_finetuning"),
