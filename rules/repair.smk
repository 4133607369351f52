rule build_sequences:
    output:
        f"{OUT}/datasets/sequences/{{audience}}/{{regime}}.parquet",
    log:
        f"{OUT}/logs/build_sequences/{{audience}}/{{regime}}.log",
    benchmark:
        f"{OUT}/benchmarks/build_sequences/{{audience}}/{{regime}}.tsv"
    priority: 9
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        mem_mb=memory(3000),
        runtime=20,
    params:
        settings=job_settings(
            "build_sequences",
            lambda w: {
                "sequences": getattr(STUDY.repair, w.audience),
                "trained_on": (
                    (STUDY.sequence.terms, STUDY.sequence.held_out)
                    if w.audience == "trained"
                    else None
                ),
                "rates": STUDY.repair.rates,
                "custom": STUDY.repair.custom_regimes.get(w.regime),
                "custom_code": users_code(STUDY.repair.custom_regimes.get(w.regime)),
                "seed": STUDY.seed,
            },
        ),
    script:
        "../workflow_scripts/build_sequences.py"


rule measure_repair:
    input:
        model=model_folder,
        sweep=lambda w: f"{OUT}/datasets/sequences/{audience(w.model)}/{w.regime}.parquet",
    output:
        directory(f"{OUT}/measurements/repair/{{model}}/{{regime}}"),
    log:
        f"{OUT}/logs/measure_repair/{{model}}/{{regime}}.log",
    benchmark:
        f"{OUT}/benchmarks/measure_repair/{{model}}/{{regime}}.tsv"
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
            "measure_repair",
            lambda w: {
                "model": model_options(w.model),
                "cap": getattr(STUDY.repair, audience(w.model)).cap,
                "alphas": STUDY.repair.alphas,
            },
        ),
    script:
        "../workflow_scripts/measure_repair.py"


rule summarise_repair:
    input:
        measurements=expand(
            f"{OUT}/measurements/repair/{{{{model}}}}/{{regime}}", regime=STUDY.repair.regimes
        ),
    output:
        directory(f"{OUT}/analyses/repair/{{model}}"),
    log:
        f"{OUT}/logs/summarise_repair/{{model}}.log",
    benchmark:
        f"{OUT}/benchmarks/summarise_repair/{{model}}.tsv"
    priority: 1
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        mem_mb=memory(3000),
        runtime=60,
    params:
        settings=job_settings("summarise_repair"),
    script:
        "../workflow_scripts/summarise_repair.py"


rule score_baselines:
    input:
        sweeps=lambda w: sweeps(w.audience),
    output:
        directory(f"{OUT}/analyses/baselines/{{audience}}"),
    log:
        f"{OUT}/logs/score_baselines/{{audience}}.log",
    benchmark:
        f"{OUT}/benchmarks/score_baselines/{{audience}}.tsv"
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        mem_mb=memory(3000),
        runtime=20,
    params:
        settings=job_settings("score_baselines"),
    script:
        "../workflow_scripts/score_baselines.py"


rule follow_sequence_training:
    input:
        timeline=f"{OUT}/timelines/sequence",
        sweep=sweeps("trained")[0],
    output:
        directory(f"{OUT}/analyses/sequence_training/sequence"),
    log:
        f"{OUT}/logs/follow_sequence_training.log",
    benchmark:
        f"{OUT}/benchmarks/follow_sequence_training.tsv"
    priority: 2
    conda:
        models_env
    threads: model_threads
    resources:
        mem_mb=memory(3000),
        runtime=60,
        gpu=gpus,
    params:
        settings=job_settings("follow_sequence_training"),
    script:
        "../workflow_scripts/follow_sequence_training.py"


rule finetune_sequence:
    input:
        model=f"{OUT}/models/sequence",
    output:
        directory(f"{OUT}/finetuned/seed-{{seed}}/corrupted/{{rate}}"),
    log:
        f"{OUT}/logs/finetune_sequence/seed-{{seed}}/{{rate}}.log",
    benchmark:
        f"{OUT}/benchmarks/finetune_sequence/seed-{{seed}}/{{rate}}.tsv"
    priority: 6
    conda:
        models_env
    threads: model_threads
    resources:
        mem_mb=memory(3000),
        runtime=120,
        gpu=gpus,
    params:
        settings=job_settings(
            "finetune_sequence", lambda w: {"corpus": CORPUS, "tuner": part(STUDY.finetune, Tuner)}
        ),
    script:
        "../workflow_scripts/finetune_sequence.py"


rule finetune_control:
    input:
        model=f"{OUT}/models/sequence",
        tuned=tuned_copies,
    output:
        directory(f"{OUT}/finetuned/seed-{{seed}}/clean"),
    log:
        f"{OUT}/logs/finetune_control/seed-{{seed}}.log",
    benchmark:
        f"{OUT}/benchmarks/finetune_control/seed-{{seed}}.tsv"
    priority: 6
    conda:
        models_env
    threads: model_threads
    resources:
        mem_mb=memory(3000),
        runtime=120,
        gpu=gpus,
    params:
        settings=job_settings(
            "finetune_control", lambda w: {"corpus": CORPUS, "tuner": part(STUDY.finetune, Tuner)}
        ),
    script:
        "../workflow_scripts/finetune_control.py"


rule score_finetuned:
    input:
        model=f"{OUT}/models/sequence",
        tuned=tuned_copies,
        controls=f"{OUT}/finetuned/seed-{{seed}}/clean",
        sweep=f"{OUT}/datasets/sequences/trained/{{regime}}.parquet",
    output:
        f"{OUT}/measurements/finetuning/seed-{{seed}}/{{regime}}.parquet",
    log:
        f"{OUT}/logs/score_finetuned/seed-{{seed}}/{{regime}}.log",
    benchmark:
        f"{OUT}/benchmarks/score_finetuned/seed-{{seed}}/{{regime}}.tsv"
    priority: 3
    conda:
        models_env
    threads: model_threads
    resources:
        mem_mb=memory(3000),
        runtime=120,
        gpu=gpus,
    params:
        settings=job_settings("score_finetuned"),
    script:
        "../workflow_scripts/score_finetuned.py"


rule summarise_finetuning:
    input:
        outcomes=expand(
            f"{OUT}/measurements/finetuning/seed-{{seed}}/{{regime}}.parquet",
            seed=STUDY.finetune.seeds,
            regime=STUDY.repair.regimes,
        ),
    output:
        directory(f"{OUT}/analyses/finetuning/sequence"),
    log:
        f"{OUT}/logs/summarise_finetuning.log",
    benchmark:
        f"{OUT}/benchmarks/summarise_finetuning.tsv"
    priority: 1
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        mem_mb=memory(3000),
        runtime=60,
    params:
        settings=job_settings("summarise_finetuning"),
    script:
        "../workflow_scripts/summarise_finetuning.py"
