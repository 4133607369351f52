ERRORS = analysis("arithlens.addition.analyses.errors")


use rule analysis_job as fit_errors with:
    input:
        natural_rows=ROWS["natural"],
    output:
        **ERRORS.tables("fit_errors"),
    pathvars:
        job="fit_errors/{model}/{shape}",
    params:
        job=ERRORS.job("fit_errors"),


use rule model_job as follow_adder_training with:
    input:
        timeline="<run>/timelines/adder",
    output:
        **ERRORS.tables("follow_adder_training"),
    pathvars:
        job="follow_adder_training",
    params:
        job=ERRORS.job(
            "follow_adder_training",
            lambda w: dict(
                loading=loading(ADDERS[0]),
                operands=STUDY.adder.judged_operands,
                digits=STUDY.adder.digits,
                seed=STUDY.seed,
            ),
        ),


use rule model_job as run_pilot with:
    input:
        checkpoint=model_folder,
    output:
        advice="<run>/pilot/{model}.csv",
    pathvars:
        job="run_pilot/{model}",
    params:
        job=ERRORS.job(
            "run_pilot",
            lambda w: dict(pilot=STUDY.addition.pilot, seed=STUDY.seed, **for_sums(w.model)),
        ),
