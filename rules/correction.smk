rule correct_sums:
    input:
        model=model_folder,
        states=f"{OUT}/activations/{{model}}/{{shape}}",
    output:
        tables=directory(f"{OUT}/analyses/correction/{{model}}/{{shape}}"),
        probes=f"{OUT}/probes/{{model}}/{{shape}}.safetensors",
    log:
        f"{OUT}/logs/correct_sums/{{model}}/{{shape}}.log",
    benchmark:
        f"{OUT}/benchmarks/correct_sums/{{model}}/{{shape}}.tsv"
    priority: 5
    conda:
        models_env
    threads: model_threads
    resources:
        mem_mb=MODEL_MEMORY,
        runtime=480,
        gpu=gpus,
    params:
        settings=job_settings(
            "correct_sums",
            lambda w: {
                "model": model_options(w.model),
                "prompt": prompt_of(w),
                "probes": STUDY.addition.probes,
                "correction": STUDY.addition.correction,
                **at_position(w),
            },
        ),
    script:
        "../workflow_scripts/correct_sums.py"
