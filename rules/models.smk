rule fetch_model:
    """Runs on the submit host, so that cluster nodes need no network."""
    input:
        lambda w: local_files(STUDY.models[w.model].source),
    output:
        directory(f"{OUT}/models/{{model}}"),
    log:
        f"{OUT}/logs/fetch_model/{{model}}.log",
    benchmark:
        f"{OUT}/benchmarks/fetch_model/{{model}}.tsv"
    wildcard_constraints:
        model=one_of(STUDY.models),
    priority: 9
    localrule: True
    conda:
        models_env
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=120,
    params:
        settings=job_settings(
            "fetch_model",
            lambda w: {
                "source": STUDY.models[w.model].source,
                "revision": STUDY.revision_of(w.model),
            },
        ),
    script:
        "../workflow_scripts/fetch_model.py"


rule train_sequence:
    output:
        model=directory(f"{OUT}/models/sequence"),
        timeline=directory(f"{OUT}/timelines/sequence"),
    log:
        f"{OUT}/logs/train_sequence.log",
    benchmark:
        f"{OUT}/benchmarks/train_sequence.tsv"
    priority: 8
    conda:
        models_env
    threads: model_threads
    resources:
        mem_mb=memory(3000),
        runtime=240,
        gpu=gpus,
    params:
        settings=job_settings("train_sequence", lambda w: {"corpus": CORPUS}),
    script:
        "../workflow_scripts/train_sequence.py"


rule train_adder:
    output:
        early=directory(f"{OUT}/models/adder-early"),
        converged=directory(f"{OUT}/models/adder-converged"),
        timeline=directory(f"{OUT}/timelines/adder"),
    log:
        f"{OUT}/logs/train_adder.log",
    benchmark:
        f"{OUT}/benchmarks/train_adder.tsv"
    priority: 8
    conda:
        models_env
    threads: model_threads
    resources:
        mem_mb=memory(3000),
        runtime=120,
        gpu=gpus,
    params:
        settings=job_settings("train_adder", lambda w: {"adder": STUDY.adder, "seed": STUDY.seed}),
    script:
        "../workflow_scripts/train_adder.py"
