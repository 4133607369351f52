STEERING = analysis("arithlens.addition.analyses.steering")


use rule model_job as steer_carry with:
    input:
        checkpoint=model_folder,
        states=STATES,
    output:
        **STEERING.tables("steer_carry"),
    pathvars:
        job="steer_carry/{model}/{shape}",
    params:
        job=STEERING.job(
            "steer_carry",
            lambda w: dict(
                raw_sum=task_of(w).steer_raw_sum,
                carry=task_of(w).steered_carry,
                **for_sums(w.model, task_of(w)),
                **at_position(w),
            ),
        ),
