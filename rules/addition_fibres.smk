FIBRES = analysis("arithlens.addition.fibres")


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
            lambda w: dict(swaps=STUDY.addition.swaps, seed=STUDY.seed, **for_sums(w.model)),
        ),
