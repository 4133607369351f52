PAIRS = analysis("arithlens.addition.analyses.pairs")


use rule model_job as follow_carry with:
    input:
        checkpoint=model_folder,
        problems=PROBLEMS["natural"],
    output:
        **PAIRS.tables("follow_carry"),
    pathvars:
        job="follow_carry/{model}/{shape}",
    params:
        job=PAIRS.job(
            "follow_carry",
            lambda w: dict(
                pairs=addition_of(w).pairs, **for_sums(w.model, task_of(w)), **at_position(w)
            ),
        ),
