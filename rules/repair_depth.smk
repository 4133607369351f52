DEPTH = analysis("arithlens.repair.analyses.depth")


use rule analysis_job as summarise_depth with:
    input:
        **in_every_regime("outcomes", "readouts", "linearity"),
    output:
        **DEPTH.tables("summarise_depth"),
    pathvars:
        job="summarise_depth/{model}",
    params:
        job=DEPTH.job("summarise_depth"),
