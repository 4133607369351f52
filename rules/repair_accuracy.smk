ACCURACY = analysis("arithlens.repair.analyses.accuracy")


use rule analysis_job as summarise_repair with:
    input:
        **in_every_regime("outcomes"),
    output:
        **ACCURACY.tables("summarise_repair"),
    pathvars:
        job="summarise_repair/{model}",
    params:
        job=ACCURACY.job("summarise_repair"),


use rule analysis_job as score_baselines with:
    input:
        sweeps=expand(SWEEP, regime=STUDY.repair.regimes, allow_missing=True),
    output:
        **ACCURACY.tables("score_baselines"),
    pathvars:
        job="score_baselines/{model_group}",
    params:
        job=ACCURACY.job("score_baselines"),


use rule model_job as follow_sequence_training with:
    input:
        timeline="<run>/timelines/sequence",
        sweep=SWEEP.format(model_group="trained", regime=STUDY.repair.regimes[0]),
    output:
        **ACCURACY.tables("follow_sequence_training"),
    pathvars:
        job="follow_sequence_training",
    params:
        job=ACCURACY.job("follow_sequence_training", lambda w: dict(loading=loading(SEQUENCE))),
