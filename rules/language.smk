rule fetch_corpus:
    """Runs on the submit host, so that cluster nodes need no network."""
    output:
        f"{OUT}/datasets/corpora/{{task}}.parquet",
    log:
        f"{OUT}/logs/fetch_corpus/{{task}}.log",
    benchmark:
        f"{OUT}/benchmarks/fetch_corpus/{{task}}.tsv"
    priority: 9
    localrule: True
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=20,
    params:
        settings=job_settings(
            "fetch_corpus", lambda w: {"local_copies": STUDY.language.local_copies}
        ),
    script:
        "../workflow_scripts/fetch_corpus.py"


rule read_example:
    input:
        file=shipped("examples/{task}.csv"),
    output:
        f"{OUT}/datasets/examples/{{task}}.parquet",
    log:
        f"{OUT}/logs/read_example/{{task}}.log",
    benchmark:
        f"{OUT}/benchmarks/read_example/{{task}}.tsv"
    priority: 9
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=10,
    params:
        settings=job_settings("read_task", lambda w: {"data": "model-written items"}),
    script:
        "../workflow_scripts/read_task.py"


rule read_prompts:
    input:
        file=lambda w: str(STUDY.prompts[w.task].file),
    output:
        f"{OUT}/datasets/prompts/{{task}}.parquet",
    log:
        f"{OUT}/logs/read_prompts/{{task}}.log",
    benchmark:
        f"{OUT}/benchmarks/read_prompts/{{task}}.tsv"
    priority: 9
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=10,
    params:
        settings=job_settings(
            "read_task", lambda w: {"data": f"the file {STUDY.prompts[w.task].file.name}"}
        ),
    script:
        "../workflow_scripts/read_task.py"


rule measure_language:
    input:
        model=model_folder,
        rows=f"{OUT}/datasets/{'corpora' if STUDY.language.corpora else 'examples'}/{{task}}.parquet",
    output:
        directory(f"{OUT}/measurements/language/{{model}}/{{task}}"),
    log:
        f"{OUT}/logs/measure_language/{{model}}/{{task}}.log",
    benchmark:
        f"{OUT}/benchmarks/measure_language/{{model}}/{{task}}.tsv"
    priority: 3
    conda:
        models_env
    threads: model_threads
    resources:
        mem_mb=MODEL_MEMORY,
        runtime=120,
        gpu=gpus,
    params:
        settings=job_settings(
            "measure_language",
            lambda w: {
                "model": model_options(w.model),
                "language": part(STUDY.language, LanguageTasks),
                "alphas": STUDY.repair.alphas,
                "seed": STUDY.seed,
            },
        ),
    script:
        "../workflow_scripts/measure_language.py"


rule summarise_language:
    input:
        measurements=expand(
            f"{OUT}/measurements/language/{{{{model}}}}/{{task}}", task=["agreement", "cloze"]
        ),
    output:
        directory(f"{OUT}/analyses/language/{{model}}"),
    log:
        f"{OUT}/logs/summarise_language/{{model}}.log",
    benchmark:
        f"{OUT}/benchmarks/summarise_language/{{model}}.tsv"
    priority: 1
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        mem_mb=memory(3000),
        runtime=20,
    params:
        settings=job_settings("summarise_text", lambda w: {"prefix": "language"}),
    script:
        "../workflow_scripts/summarise_text.py"


rule measure_prompts:
    input:
        model=model_folder,
        rows=f"{OUT}/datasets/prompts/{{task}}.parquet",
    output:
        directory(f"{OUT}/measurements/prompts/{{task}}/{{model}}"),
    log:
        f"{OUT}/logs/measure_prompts/{{task}}/{{model}}.log",
    benchmark:
        f"{OUT}/benchmarks/measure_prompts/{{task}}/{{model}}.tsv"
    priority: 3
    conda:
        models_env
    threads: model_threads
    resources:
        mem_mb=MODEL_MEMORY,
        runtime=240,
        gpu=gpus,
    params:
        settings=job_settings(
            "measure_prompts",
            lambda w: {
                "model": model_options(w.model),
                "prompts": part(STUDY.prompts[w.task], PromptTask),
                "alphas": STUDY.repair.alphas,
                "seed": STUDY.seed,
            },
        ),
    script:
        "../workflow_scripts/measure_prompts.py"


rule summarise_prompts:
    input:
        measurements=f"{OUT}/measurements/prompts/{{task}}/{{model}}",
    output:
        directory(f"{OUT}/analyses/prompts/{{task}}/{{model}}"),
    log:
        f"{OUT}/logs/summarise_prompts/{{task}}/{{model}}.log",
    benchmark:
        f"{OUT}/benchmarks/summarise_prompts/{{task}}/{{model}}.tsv"
    priority: 1
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        mem_mb=memory(3000),
        runtime=30,
    params:
        settings=job_settings("summarise_text", lambda w: {"prefix": "prompts"}),
    script:
        "../workflow_scripts/summarise_text.py"


rule compare_prompts:
    input:
        base=lambda w: f"{OUT}/measurements/prompts/{w.task}/{STUDY.prompts[w.task].models[0]}",
        other=f"{OUT}/measurements/prompts/{{task}}/{{model}}",
    output:
        directory(f"{OUT}/analyses/paired/{{task}}/{{model}}"),
    log:
        f"{OUT}/logs/compare_prompts/{{task}}/{{model}}.log",
    benchmark:
        f"{OUT}/benchmarks/compare_prompts/{{task}}/{{model}}.tsv"
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        mem_mb=memory(3000),
        runtime=10,
    params:
        settings=job_settings(
            "compare_prompts", lambda w: {"base": STUDY.prompts[w.task].models[0]}
        ),
    script:
        "../workflow_scripts/compare_prompts.py"
