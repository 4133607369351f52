TRIALS = analysis("arithlens.repair.analyses.trials")


use rule model_job as run_trials with:
    input:
        unpack(tuned_copies),
        checkpoint=model_folder,
    output:
        **TRIALS.tables("run_trials"),
    pathvars:
        job="run_trials/{model}",
    priority: 3
    params:
        job=TRIALS.job(
            "run_trials",
            lambda w: dict(
                loading=loading(w.model),
                sequences=SEQUENCES[model_group(w.model)],
                trained_on=TRAINED_ON.get(model_group(w.model)),
                regimes=[
                    (name, STUDY.repair.custom_regimes.get(name)) for name in STUDY.repair.regimes
                ],
                _code=[users_code(function) for function in STUDY.repair.custom_regimes.values()],
                per_family=STUDY.repair.trials.sequences,
                rate=STUDY.repair.trials.rate,
                rates=STUDY.repair.rates,
                seed=STUDY.seed,
            ),
        ),
