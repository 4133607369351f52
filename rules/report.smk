for kind, tables in TABLES.items():

    rule:
        name:
            f"gather_{kind}"
        input:
            analyses=lambda w, kind=kind: analyses_of(w, kind),
        output:
            [f"{{root}}/tables/{name}.csv" for name in tables],
        log:
            f"{{root}}/logs/gather_{kind}.log",
        benchmark:
            f"{{root}}/benchmarks/gather_{kind}.tsv"
        localrule: True
        conda:
            ANALYSIS_ENV
        threads: 1
        resources:
            mem_mb=memory(1000),
            runtime=10,
        params:
            settings=job_settings("gather_tables"),
        script:
            "../workflow_scripts/gather_tables.py"


rule draw_figure:
    input:
        analyses=lambda w: PLAN.folders(panel_of(w).units),
    output:
        png=report(
            "{root}/figures/{figure}.png",
            caption="../workflow_scripts/arithlens/report/caption.rst",
            category=lambda w: panel_of(w).study,
            labels=lambda w: {"figure": w.figure},
        ),
        pdf="{root}/figures/{figure}.pdf",
        csv="{root}/figures/{figure}.csv",
    log:
        "{root}/logs/draw_figure/{figure}.log",
    benchmark:
        "{root}/benchmarks/draw_figure/{figure}.tsv"
    conda:
        FIGURES_ENV
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=10,
    params:
        settings=job_settings(
            "draw_figure", lambda w: {**panel_of(w).settings(), "style": FIGURE_STYLE}
        ),
        caption=lambda w: panel_of(w).caption,
    script:
        "../workflow_scripts/draw_figure.py"


rule animate_layers:
    input:
        analyses=lambda w: PLAN.folders(panel_of(w).units),
    output:
        "{root}/figures/{figure}.gif",
    log:
        "{root}/logs/animate_layers/{figure}.log",
    benchmark:
        "{root}/benchmarks/animate_layers/{figure}.tsv"
    conda:
        FIGURES_ENV
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=10,
    params:
        settings=job_settings("animate_layers", lambda w: {"style": FIGURE_STYLE}),
    script:
        "../workflow_scripts/animate_layers.py"


rule judge_claims:
    input:
        claims=shipped("claims.yaml"),
        analyses=lambda w: analyses_of(w, *TABLES),
    output:
        report("{root}/claims.csv", category="verdicts"),
    log:
        "{root}/logs/judge_claims.log",
    benchmark:
        "{root}/benchmarks/judge_claims.tsv"
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=10,
    params:
        settings=job_settings(
            "judge_claims",
            lambda w: {"identities": identities(PLANS[w.root]), "audit": bool(PLANS[w.root].only)},
        ),
    script:
        "../workflow_scripts/judge_claims.py"


rule write_report:
    input:
        claims="{root}/claims.csv",
        figures=lambda w: figure_files(PLANS[w.root]),
        tables=lambda w: table_files(PLANS[w.root]),
        templates=sorted(map(shipped, SCRIPTS.glob("arithlens/report/page/*"))),
    output:
        "{root}/report.html",
    log:
        "{root}/logs/write_report.log",
    benchmark:
        "{root}/benchmarks/write_report.tsv"
    conda:
        FIGURES_ENV
    threads: 1
    resources:
        mem_mb=memory(2000),
        runtime=10,
    params:
        settings=job_settings("write_report", lambda w: report_settings(PLANS[w.root])),
    script:
        "../workflow_scripts/write_report.py"
