CURVATURE = analysis("arithlens.repair.analyses.curvature")


use rule analysis_job as summarise_curvature with:
    input:
        **in_every_regime("outcomes", "linearity"),
    output:
        **CURVATURE.tables("summarise_curvature"),
    pathvars:
        job="summarise_curvature/{model}",
    params:
        job=CURVATURE.job("summarise_curvature"),
