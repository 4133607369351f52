# One rule per kind of job, which the others inherit with `use rule ... with`.
# A directive given there replaces the whole of the base's, so take `resources` from a helper.
# `<job>` names a job's log, benchmark and tables: give it as the rule's name and its wildcards.
RUN_JOB = str(SCRIPTS / "run_job.py")


rule analysis_job:
    log:
        "<run>/logs/<job>.log",
    benchmark:
        "<run>/benchmarks/<job>.tsv"
    pathvars:
        job="unnamed",
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs(minutes=60),
    script:
        RUN_JOB


use rule analysis_job as model_job with:
    priority: 2
    conda:
        models_env
    threads: threads_with_weights
    resources:
        **model_needs(minutes=240),


use rule analysis_job as figure_job with:
    group:
        figure_group
    conda:
        FIGURES_ENV
    resources:
        **needs(minutes=10, megabytes=2000),
