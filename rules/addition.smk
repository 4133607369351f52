rule build_problems:
    output:
        directory(f"{OUT}/datasets/problems/{{model}}/{{shape}}"),
    log:
        f"{OUT}/logs/build_problems/{{model}}/{{shape}}.log",
    benchmark:
        f"{OUT}/benchmarks/build_problems/{{model}}/{{shape}}.tsv"
    priority: 9
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=20,
    params:
        settings=job_settings(
            "build_problems",
            lambda w: {"sizes": task_of(w).sizes, "split": STUDY.addition.split, **at_position(w)},
        ),
    script:
        "../workflow_scripts/build_problems.py"


rule extract_states:
    input:
        model=model_folder,
        problems=f"{OUT}/datasets/problems/{{model}}/{{shape}}",
    output:
        directory(f"{OUT}/activations/{{model}}/{{shape}}"),
    log:
        f"{OUT}/logs/extract_states/{{model}}/{{shape}}.log",
    benchmark:
        f"{OUT}/benchmarks/extract_states/{{model}}/{{shape}}.tsv"
    priority: 7
    conda:
        models_env
    threads: model_threads
    resources:
        mem_mb=MODEL_MEMORY,
        runtime=480,
        gpu=gpus,
    params:
        settings=job_settings(
            "extract_states",
            lambda w: {
                "model": model_options(w.model),
                "counts": task_of(w).counts(untrained=False),
                "storage": STUDY.addition.storage,
                "prompt": prompt_of(w),
            },
        ),
    script:
        "../workflow_scripts/extract_states.py"


rule extract_untrained:
    """The probes' control: random weights, read at the trained model's rows."""
    input:
        model=model_folder,
        problems=f"{OUT}/datasets/problems/{{model}}/{{shape}}",
        trained=f"{OUT}/activations/{{model}}/{{shape}}",
    output:
        directory(f"{OUT}/controls/{{model}}/{{shape}}"),
    log:
        f"{OUT}/logs/extract_untrained/{{model}}/{{shape}}.log",
    benchmark:
        f"{OUT}/benchmarks/extract_untrained/{{model}}/{{shape}}.tsv"
    priority: 7
    conda:
        models_env
    threads: model_threads
    resources:
        mem_mb=MODEL_MEMORY,
        runtime=240,
        gpu=gpus,
    params:
        settings=job_settings(
            "extract_states",
            lambda w: {
                "model": model_options(w.model + UNTRAINED),
                "counts": task_of(w).counts(untrained=True),
                "storage": STUDY.addition.storage,
                "prompt": prompt_of(w),
            },
        ),
    script:
        "../workflow_scripts/extract_states.py"


rule run_pilot:
    input:
        model=model_folder,
    output:
        f"{OUT}/pilot/{{model}}.csv",
    log:
        f"{OUT}/logs/run_pilot/{{model}}.log",
    benchmark:
        f"{OUT}/benchmarks/run_pilot/{{model}}.tsv"
    conda:
        models_env
    threads: model_threads
    resources:
        mem_mb=MODEL_MEMORY,
        runtime=60,
        gpu=gpus,
    params:
        settings=job_settings(
            "run_pilot",
            lambda w: {
                "model": model_options(w.model),
                "pilot": STUDY.addition.pilot,
                "prompt": prompt_of(w),
                "seed": STUDY.seed,
            },
        ),
    script:
        "../workflow_scripts/run_pilot.py"


rule fit_errors:
    input:
        states=f"{OUT}/activations/{{model}}/{{shape}}",
    output:
        directory(f"{OUT}/analyses/errors/{{model}}/{{shape}}"),
    log:
        f"{OUT}/logs/fit_errors/{{model}}/{{shape}}.log",
    benchmark:
        f"{OUT}/benchmarks/fit_errors/{{model}}/{{shape}}.tsv"
    priority: 1
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        mem_mb=memory(3000),
        runtime=20,
    params:
        settings=job_settings("fit_errors"),
    script:
        "../workflow_scripts/fit_errors.py"


rule follow_adder_training:
    input:
        timeline=f"{OUT}/timelines/adder",
    output:
        directory(f"{OUT}/analyses/adder_training/adder"),
    log:
        f"{OUT}/logs/follow_adder_training.log",
    benchmark:
        f"{OUT}/benchmarks/follow_adder_training.tsv"
    priority: 2
    conda:
        models_env
    threads: model_threads
    resources:
        mem_mb=memory(3000),
        runtime=60,
        gpu=gpus,
    params:
        settings=job_settings("follow_adder_training", lambda w: {"problems": TIMELINE_PROBLEMS}),
    script:
        "../workflow_scripts/follow_adder_training.py"


rule map_geometry:
    input:
        states=f"{OUT}/activations/{{model}}/{{shape}}",
    output:
        directory(f"{OUT}/analyses/geometry/{{model}}/{{shape}}"),
    log:
        f"{OUT}/logs/map_geometry/{{model}}/{{shape}}.log",
    benchmark:
        f"{OUT}/benchmarks/map_geometry/{{model}}/{{shape}}.tsv"
    priority: 4
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        mem_mb=memory(3000, per_billion=3000),
        runtime=120,
    params:
        settings=job_settings(
            "map_geometry", lambda w: {"geometry": STUDY.addition.geometry, **at_position(w)}
        ),
    script:
        "../workflow_scripts/map_geometry.py"


rule map_layers:
    input:
        states=f"{OUT}/activations/{{model}}/{{shape}}",
    output:
        directory(f"{OUT}/analyses/layer_geometry/{{model}}/{{shape}}"),
    log:
        f"{OUT}/logs/map_layers/{{model}}/{{shape}}.log",
    benchmark:
        f"{OUT}/benchmarks/map_layers/{{model}}/{{shape}}.tsv"
    priority: 4
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        mem_mb=memory(3000, per_billion=3000),
        runtime=120,
    params:
        settings=job_settings(
            "map_layers", lambda w: {"geometry": STUDY.addition.geometry, **at_position(w)}
        ),
    script:
        "../workflow_scripts/map_layers.py"


rule probe_final:
    input:
        states=f"{OUT}/activations/{{model}}/{{shape}}",
        untrained=f"{OUT}/controls/{{model}}/{{shape}}",
    output:
        directory(f"{OUT}/analyses/probes/{{model}}/{{shape}}"),
    log:
        f"{OUT}/logs/probe_final/{{model}}/{{shape}}.log",
    benchmark:
        f"{OUT}/benchmarks/probe_final/{{model}}/{{shape}}.tsv"
    priority: 2
    conda:
        models_env
    threads: model_threads
    resources:
        mem_mb=memory(3000, per_billion=3000),
        runtime=60,
    params:
        settings=job_settings(
            "probe_final", lambda w: {"probes": STUDY.addition.probes, **at_position(w)}
        ),
    script:
        "../workflow_scripts/probe_final.py"


rule probe_layers:
    input:
        states=f"{OUT}/activations/{{model}}/{{shape}}",
        untrained=f"{OUT}/controls/{{model}}/{{shape}}",
    output:
        directory(f"{OUT}/analyses/layer_probes/{{model}}/{{shape}}"),
    log:
        f"{OUT}/logs/probe_layers/{{model}}/{{shape}}.log",
    benchmark:
        f"{OUT}/benchmarks/probe_layers/{{model}}/{{shape}}.tsv"
    priority: 5
    conda:
        models_env
    threads: model_threads
    resources:
        mem_mb=memory(3000, per_billion=3000),
        runtime=720,
    params:
        settings=job_settings(
            "probe_layers", lambda w: {"probes": STUDY.addition.probes, "seed": STUDY.seed}
        ),
    script:
        "../workflow_scripts/probe_layers.py"


rule probe_lens:
    input:
        states=f"{OUT}/activations/{{model}}/{{shape}}",
        untrained=f"{OUT}/controls/{{model}}/{{shape}}",
    output:
        directory(f"{OUT}/analyses/lens/{{model}}/{{shape}}"),
    log:
        f"{OUT}/logs/probe_lens/{{model}}/{{shape}}.log",
    benchmark:
        f"{OUT}/benchmarks/probe_lens/{{model}}/{{shape}}.tsv"
    priority: 2
    conda:
        ANALYSIS_ENV
    threads: model_threads
    resources:
        mem_mb=memory(3000, per_billion=3000),
        runtime=240,
    params:
        settings=job_settings("probe_lens", lambda w: {"seed": STUDY.seed}),
    script:
        "../workflow_scripts/probe_lens.py"


rule probe_custom:
    input:
        states=f"{OUT}/activations/{{model}}/{{shape}}",
    output:
        directory(f"{OUT}/analyses/custom_probes/{{model}}/{{shape}}/{{target}}"),
    log:
        f"{OUT}/logs/probe_custom/{{model}}/{{shape}}/{{target}}.log",
    benchmark:
        f"{OUT}/benchmarks/probe_custom/{{model}}/{{shape}}/{{target}}.tsv"
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        mem_mb=memory(3000, per_billion=3000),
        runtime=240,
    params:
        settings=job_settings(
            "probe_custom",
            lambda w: {
                "function": STUDY.addition.probe_targets[w.target],
                "function_code": users_code(STUDY.addition.probe_targets[w.target]),
                "seed": STUDY.seed,
            },
        ),
    script:
        "../workflow_scripts/probe_custom.py"


rule steer_carry:
    input:
        model=model_folder,
        states=f"{OUT}/activations/{{model}}/{{shape}}",
    output:
        directory(f"{OUT}/analyses/steering/{{model}}/{{shape}}"),
    log:
        f"{OUT}/logs/steer_carry/{{model}}/{{shape}}.log",
    benchmark:
        f"{OUT}/benchmarks/steer_carry/{{model}}/{{shape}}.tsv"
    priority: 2
    conda:
        models_env
    threads: model_threads
    resources:
        mem_mb=MODEL_MEMORY,
        runtime=30,
        gpu=gpus,
    params:
        settings=job_settings(
            "steer_carry",
            lambda w: {
                "model": model_options(w.model),
                "prompt": prompt_of(w),
                "raw_sum": task_of(w).steer_raw_sum,
                "carry": task_of(w).steered_carry,
                **at_position(w),
            },
        ),
    script:
        "../workflow_scripts/steer_carry.py"
