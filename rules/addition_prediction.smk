from arithlens.settings.hard_problems import TRAINING_SETS

PREDICTION = analysis("arithlens.addition.analyses.prediction")
PREDICTED = measured("prediction/{model}/{shape}", "fresh", "training")
# Two rules write these, so {model} is spelled out, where their constraints on it apply.
PREDICTION_TABLES = {
    name: path.replace("<job>", "predict_failures/{model}/{shape}")
    for name, path in PREDICTION.tables("predict_failures").items()
}
TUNED_SCORES = measured("prediction/{model}/{shape}/{trained_on}-{seed}", "scores")


use rule model_job as predict_failures with:
    input:
        checkpoint=model_folder,
    output:
        **PREDICTED,
        **PREDICTION_TABLES,
    pathvars:
        job="predict_failures/{model}/{shape}",
    wildcard_constraints:
        model=none_of(ENDPOINTS),
    priority: 6
    params:
        job=PREDICTION.job(
            "predict_failures",
            lambda w: dict(for_sums(w.model, test_of(w)), test=test_of(w), study_seed=STUDY.seed),
        ),


use rule analysis_job as predict_endpoint_failures with:
    output:
        **PREDICTED,
        **PREDICTION_TABLES,
    pathvars:
        job="predict_failures/{model}/{shape}",
    wildcard_constraints:
        model=one_of(ENDPOINTS),
    localrule: True
    params:
        job=PREDICTION.job(
            "predict_failures",
            lambda w: dict(
                for_endpoint(w.model, test_of(w), "hard_problems"),
                test=test_of(w),
                study_seed=STUDY.seed,
            ),
        ),


use rule model_job as tune_adapter with:
    input:
        **PREDICTED,
        checkpoint=model_folder,
    output:
        **TUNED_SCORES,
        adapter=directory("<run>/adapters/{model}/{shape}/{trained_on}-{seed}"),
    pathvars:
        job="tune_adapter/{model}/{shape}/{trained_on}-{seed}",
    wildcard_constraints:
        trained_on=one_of(TRAINING_SETS),
    params:
        job=PREDICTION.job(
            "tune_adapter",
            lambda w: dict(
                for_sums(w.model, test_of(w)),
                tuning=test_of(w).tuning,
                max_tokens=test_of(w).max_tokens,
                base=STUDY.models[w.model].source,
                study_seed=STUDY.seed,
            ),
        ),


use rule analysis_job as compare_adapters with:
    input:
        fresh=PREDICTED["fresh"],
        scores=lambda w: expand(
            TUNED_SCORES["scores"],
            trained_on=TRAINING_SETS,
            seed=test_of(w).tuning.seeds,
            **w,
        ),
    output:
        **PREDICTION.tables("compare_adapters"),
    pathvars:
        job="compare_adapters/{model}/{shape}",
    params:
        job=PREDICTION.job("compare_adapters"),
