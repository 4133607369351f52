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
        job=PATCHING.job("patch_prompts", pairing),


use rule analysis_job as summarise_patching with:
    input:
        **PATCH_FILES,
    output:
        **PATCHING.tables("summarise_patching"),
    pathvars:
        job="summarise_patching/{task}/{model}/{component}",
    params:
        job=PATCHING.job("summarise_patching"),


use rule model_job as attribute_prompts with:
    input:
        checkpoint=model_folder,
        rows="<run>/datasets/prompts/{task}.parquet",
    output:
        **PATCHING.tables("attribute_prompts"),
    pathvars:
        job="attribute_prompts/{task}/{model}/{component}",
    params:
        job=PATCHING.job("attribute_prompts", pairing),


use rule model_job as learn_prompt_subspaces with:
    input:
        checkpoint=model_folder,
        rows="<run>/datasets/prompts/{task}.parquet",
    output:
        **PATCHING.tables("learn_prompt_subspaces"),
        directions="<run>/subspaces/{task}/{model}.safetensors",
    pathvars:
        job="learn_prompt_subspaces/{task}/{model}",
    params:
        job=PATCHING.job(
            "learn_prompt_subspaces",
            lambda w: dict(pairing(w), subspaces=STUDY.prompts[w.task].subspaces, seed=STUDY.seed),
        ),
