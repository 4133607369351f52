MISALIGNMENT = analysis("arithlens.addition.analyses.misalignment")


use rule analysis_job as find_misalignment with:
    input:
        states=STATES,
    output:
        **MISALIGNMENT.tables("find_misalignment"),
    pathvars:
        job="find_misalignment/{model}/{shape}",
    resources:
        **states_needs(minutes=120),
    params:
        job=MISALIGNMENT.job("find_misalignment"),
