CORRECTION = analysis("arithlens.addition.analyses.correction")


use rule model_job as correct_sums with:
    input:
        checkpoint=model_folder,
        states=STATES,
    output:
        **CORRECTION.tables("correct_sums"),
        corrector="<run>/probes/{model}/{shape}.safetensors",
    pathvars:
        job="correct_sums/{model}/{shape}",
    priority: 5
    resources:
        **model_needs(minutes=480),
    params:
        job=CORRECTION.job(
            "correct_sums",
            lambda w: dict(
                probes=STUDY.addition.probes,
                correction=addition_of(w).correction,
                **for_sums(w.model, task_of(w)),
                **at_position(w),
            ),
        ),


use rule model_job as correct_blindly with:
    input:
        checkpoint=model_folder,
        states=STATES,
    output:
        **CORRECTION.tables("correct_blindly"),
    pathvars:
        job="correct_blindly/{model}/{shape}",
    params:
        job=CORRECTION.job(
            "correct_blindly",
            lambda w: dict(
                probes=STUDY.addition.probes,
                correction=addition_of(w).correction,
                seed=STUDY.seed,
                **for_sums(w.model, task_of(w)),
            ),
        ),
