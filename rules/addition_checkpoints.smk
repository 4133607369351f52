CHECKPOINTS = analysis("arithlens.addition.analyses.checkpoints")
STEPS = {
    model: checkpoint.step
    for name, series in STUDY.checkpoints.items()
    for model, checkpoint in series.models(name).items()
}


use rule model_job as score_checkpoint with:
    input:
        checkpoint=model_folder,
    output:
        **CHECKPOINTS.tables("score_checkpoint"),
    pathvars:
        job="score_checkpoint/{series}/{model}",
    params:
        job=CHECKPOINTS.job(
            "score_checkpoint",
            lambda w: dict(
                for_sums(w.model),
                step=STEPS[w.model],
                sums=STUDY.checkpoints[w.series].sums,
                seed=STUDY.seed,
            ),
        ),


use rule analysis_job as summarise_checkpoint with:
    input:
        **measured("prompts/{task}/{model}", "outcomes", "prompts"),
    output:
        **CHECKPOINTS.tables("summarise_checkpoint"),
    pathvars:
        job="summarise_checkpoint/{series}/{task}/{model}",
    params:
        job=CHECKPOINTS.job("summarise_checkpoint", lambda w: dict(step=STEPS[w.model])),
