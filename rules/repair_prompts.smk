from arithlens.settings.repair import PromptTask

PROMPTS = analysis("arithlens.repair.analyses.prompts")
PROMPT_FILES = ("prompts/{task}/{model}", "outcomes", "readouts")


use rule analysis_job as read_prompts with:
    input:
        file=lambda w: str(STUDY.prompts[w.task].file),
    output:
        rows="<run>/datasets/prompts/{task}.parquet",
    pathvars:
        job="read_prompts/{task}",
    priority: 9
    params:
        job=REPAIR.job(
            "store_task",
            lambda w: dict(
                STUDY.prompts[w.task].model_dump(include={"encoding", "columns"}),
                data=f"the file {STUDY.prompts[w.task].file.name}",
            ),
        ),


use rule model_job as measure_prompts with:
    input:
        checkpoint=model_folder,
        rows="<run>/datasets/prompts/{task}.parquet",
    output:
        **measured(*PROMPT_FILES, "linearity", "fates", "prompts"),
    pathvars:
        job="measure_prompts/{task}/{model}",
    priority: 3
    params:
        job=PROMPTS.job(
            "measure_task",
            lambda w: dict(
                loading=loading(w.model),
                options=part(STUDY.prompts[w.task], PromptTask),
                alphas=STUDY.repair.alphas,
                seed=STUDY.seed,
            ),
        ),


use rule analysis_job as summarise_prompts with:
    input:
        unpack(untrained_outcomes),
        **measured(*PROMPT_FILES, "linearity", "fates", "prompts"),
    output:
        **PROMPTS.tables("summarise_prompts"),
    pathvars:
        job="summarise_prompts/{task}/{model}",
    params:
        job=PROMPTS.job("summarise_prompts"),


use rule analysis_job as compare_prompts with:
    input:
        unpack(
            lambda w: measured(
                *PROMPT_FILES,
                "prompts",
                task=w.task,
                model=[STUDY.prompts[w.task].models[0], w.model],
            )
        ),
    output:
        **PROMPTS.tables("compare_prompts"),
    pathvars:
        job="compare_prompts/{task}/{model}",
    params:
        job=PROMPTS.job("compare_prompts", lambda w: dict(base=STUDY.prompts[w.task].models[0])),
