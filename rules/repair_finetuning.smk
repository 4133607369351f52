from arithlens.settings.networks import Tuner

FINETUNING = analysis("arithlens.repair.analyses.finetuning")
TUNING = dict(corpus=CORPUS, tuner=part(STUDY.finetune, Tuner))
TUNED = f"{OUT}/finetuned{{seed_suffix}}/seed-{{seed}}/corrupted/{{rate}}"
TUNED_COPIES = expand(TUNED, rate=STUDY.finetune.rates, allow_missing=True)
TUNED_OUTCOMES = f"{OUT}/measurements/finetuning{{seed_suffix}}/seed-{{seed}}/{{regime}}.parquet"


use rule model_job as finetune_sequence with:
    input:
        checkpoint="<run>/models/sequence{seed_suffix}",
    output:
        tuned=directory(TUNED),
    pathvars:
        job="finetune_sequence{seed_suffix}/seed-{seed}/{rate}",
    priority: 6
    params:
        job=FINETUNING.job("finetune_sequence", lambda w: TUNING),


use rule model_job as finetune_control with:
    input:
        checkpoint="<run>/models/sequence{seed_suffix}",
        tuned=TUNED_COPIES,
    output:
        controls=directory("<run>/finetuned{seed_suffix}/seed-{seed}/clean"),
    pathvars:
        job="finetune_control{seed_suffix}/seed-{seed}",
    priority: 6
    params:
        job=FINETUNING.job("finetune_control", lambda w: TUNING),


use rule model_job as score_finetuned with:
    input:
        checkpoint="<run>/models/sequence{seed_suffix}",
        tuned=TUNED_COPIES,
        controls="<run>/finetuned{seed_suffix}/seed-{seed}/clean",
        sweep=SWEEP.replace("{model_group}", "trained"),
    output:
        outcomes=TUNED_OUTCOMES,
    pathvars:
        job="score_finetuned{seed_suffix}/seed-{seed}/{regime}",
    priority: 3
    params:
        job=FINETUNING.job("score_finetuned", lambda w: dict(loading=loading(SEQUENCE))),


use rule analysis_job as summarise_finetuning with:
    input:
        outcomes=tuned_outcomes,
    output:
        **FINETUNING.tables("summarise_finetuning"),
    pathvars:
        job=f"summarise_finetuning{{subfolder,(?:/{SEQUENCE}{SEED_SUFFIX})?}}",
    params:
        job=FINETUNING.job("summarise_finetuning", lambda w: dict(model=str(tuned_model(w)))),
