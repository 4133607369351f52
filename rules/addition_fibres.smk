FIBRES = analysis("arithlens.addition.analyses.fibres")


use rule model_job as compare_shapes with:
    input:
        checkpoint=model_folder,
        states=STATES,
    output:
        **FIBRES.tables("compare_shapes"),
    pathvars:
        job="compare_shapes/{model}/{shape}",
    params:
        job=FIBRES.job(
            "compare_shapes",
            lambda w: dict(
                swaps=addition_of(w).swaps, seed=STUDY.seed, **for_sums(w.model, task_of(w))
            ),
        ),


use rule analysis_job as compare_untrained with:
    input:
        untrained=UNTRAINED_STATES,
    output:
        **FIBRES.tables("compare_untrained"),
    pathvars:
        job="compare_untrained/{model}/{shape}",
    resources:
        **states_needs(minutes=60),
    params:
        job=FIBRES.job("compare_untrained", lambda w: dict(seed=STUDY.seed)),
