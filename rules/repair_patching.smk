PATCHING = analysis("arithlens.repair.analyses.patching")
PATCH_FILES = measured("patching/{task}/{model}/{component}", "patches", "tokens", "fates")


use rule model_job as patch_prompts with:
    input:
        checkpoint=model_folder,
        rows="<run>/datasets/prompts/{task}.parquet",
    output:
        **PATCH_FILES,
    pathvars:
        job="patch_prompts/{task}/{model}/{component}",
    priority: 3
    params:
        job=PATCHING.job(
            "patch_prompts",
            lambda w: dict(
                loading=loading(w.model),
                options=STUDY.prompts[w.task].model_dump(include={"chat", "add_space"}),
            ),
        ),


use rule analysis_job as summarise_patching with:
    input:
        **PATCH_FILES,
    output:
        **PATCHING.tables("summarise_patching"),
    pathvars:
        job="summarise_patching/{task}/{model}/{component}",
    params:
        job=PATCHING.job("summarise_patching"),
