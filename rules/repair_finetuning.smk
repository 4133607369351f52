from arithlens.settings.networks import Tuner

FINETUNING = analysis("arithlens.repair.finetuning")
TUNING = dict(corpus=CORPUS, tuner=part(STUDY.finetune, Tuner))
TUNED = f"{OUT}/finetuned{{again}}/seed-{{seed}}/corrupted/{{rate}}"
TUNED_COPIES = expand(TUNED, rate=STUDY.finetune.rates, allow_missing=True)
TUNED_OUTCOMES = f"{OUT}/measurements/finetuning{{again}}/seed-{{seed}}/{{regime}}.parquet"


use rule model_job as finetune_sequence with:
    input:
        checkpoint="<run>/models/sequence{again}",
    output:
        tuned=directory(TUNED),
    pathvars:
        job="finetune_sequence{again}/seed-{seed}/{rate}",
    priority: 6
    params:
        job=FINETUNING.job("finetune_sequence", lambda w: TUNING),


use rule model_job as finetune_control with:
    input:
        checkpoint="<run>/models/sequence{again}",
        tuned=TUNED_COPIES,
    output:
        controls=directory("<run>/finetuned{again}/seed-{seed}/clean"),
    pathvars:
        job="finetune_control{again}/seed-{seed}",
    priority: 6
    params:
        job=FINETUNING.job("finetune_control", lambda w: TUNING),


use rule model_job as score_finetuned with:
    input:
        checkpoint="<run>/models/sequence{again}",
        tuned=TUNED_COPIES,
        controls="<run>/finetuned{again}/seed-{seed}/clean",
        sweep=SWEEP.replace("{audience}", "trained"),
    output:
        outcomes=TUNED_OUTCOMES,
    pathvars:
        job="score_finetuned{again}/seed-{seed}/{regime}",
    priority: 3
    params:
        job=FINETUNING.job("score_finetuned", lambda w: dict(loading=loading(SEQUENCE))),


use rule analysis_job as summarise_finetuning with:
    input:
        outcomes=tuned_outcomes(""),
    output:
        **FINETUNING.tables("summarise_finetuning"),
    pathvars:
        job="summarise_finetuning",
    params:
        job=FINETUNING.job("summarise_finetuning"),


use rule analysis_job as summarise_finetuning_again with:
    input:
        outcomes=lambda w: tuned_outcomes(w.model.removeprefix(SEQUENCE)),
    output:
        **FINETUNING.tables("summarise_finetuning"),
    pathvars:
        job="summarise_finetuning/{model}",
    params:
        job=FINETUNING.job("summarise_finetuning"),
