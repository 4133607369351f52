# Tables, figures, verdicts and the page, for the whole study or for one model's audit.
# Outputs spell out {root}: Snakemake does not constrain a wildcard that a path variable brings.
from arithlens.report.contents import contents_of

REPORT, PLOTTING = LIBRARY.folder("arithlens.report"), LIBRARY.folder("arithlens.plotting")
CATALOGUE = LIBRARY.catalogue


use rule analysis_job as gather_table with:
    input:
        parts=lambda w: plan_of(w.root).parts(CATALOGUE.table(w.table, "The target").name),
    output:
        whole="{root}/tables/{table}.csv",
    pathvars:
        job="gather_table/{table}",
        run="{root}",
    wildcard_constraints:
        table=r"[^/]+",
    localrule: True
    params:
        job=REPORT.job("gather_table", lambda w: dict(mains=CATALOGUE.mains([w.table]))),


use rule analysis_job as export_table with:
    input:
        whole="{root}/tables/{table}.csv",
    output:
        tex="{root}/tables/{table}.tex",
    pathvars:
        job="export_table/{table}",
        run="{root}",
    wildcard_constraints:
        table=r"[^/]+",
    localrule: True
    params:
        job=REPORT.job(
            "export_table",
            lambda w: dict(
                title=CATALOGUE.table(w.table, "The target").title or w.table.replace("_", " "),
                shown=CATALOGUE.tables[w.table].shown,
                names=names_in_table(w),
            ),
        ),


use rule figure_job as draw_figure with:
    input:
        parts=lambda w: panel_of(w).parts,
    output:
        png=report(
            "{root}/figures/{figure}.png",
            caption="../workflow_scripts/arithlens/report/caption.rst",
            category=lambda w: CATALOGUE.analyses[panel_of(w).package].study,
            labels=lambda w: {"figure": w.figure},
        ),
        pdf="{root}/figures/{figure}.pdf",
        csv="{root}/figures/{figure}.csv",
    pathvars:
        job="draw_figure/{figure}",
        run="{root}",
    params:
        job=PLOTTING.job(
            "draw_figure",
            lambda w: dict(drawing(w), mains=CATALOGUE.mains(panel_of(w).figure.reads)),
        ),
        caption=lambda w: panel_of(w).figure.caption,


use rule figure_job as animate_layers with:
    input:
        parts=lambda w: panel_of(w).parts,
    output:
        gif="{root}/figures/{figure}.gif",
    pathvars:
        job="animate_layers/{figure}",
        run="{root}",
    params:
        job=PLOTTING.job("animate_figure", drawing),


use rule analysis_job as judge_claims with:
    input:
        claims=lambda w: list(map(shipped, CATALOGUE.claim_files)),
        parts=lambda w: [part for name in CATALOGUE.judged for part in plan_of(w.root).parts(name)],
        published_seeds=shipped(SCRIPTS / "arithlens/verdicts/published_seeds.csv"),
    output:
        verdicts=report("{root}/claims.csv", category="verdicts"),
        conditions="{root}/claim_cells.csv",
    pathvars:
        job="judge_claims",
        run="{root}",
    params:
        job=REPORT.job(
            "judge_claims",
            lambda w: dict(
                declared=CATALOGUE.judged,
                models=identities_in(w.root),
                is_audit=w.root in AUDITS,
            ),
        ),


use rule figure_job as write_report with:
    input:
        claims="{root}/claims.csv",
        conditions="{root}/claim_cells.csv",
        declared=lambda w: list(map(shipped, CATALOGUE.claim_files)),
        figures=lambda w: plan_of(w.root).figure_files(),
        tables=lambda w: list(map(plan_of(w.root).table_file, plan_of(w.root).tables())),
        models=lambda w: [f"{OUT}/models/{name}" for name in plan_of(w.root).fetched()],
        templates=sorted(map(shipped, SCRIPTS.glob("arithlens/report/page/*"))),
    output:
        page="{root}/report.html",
    pathvars:
        job="write_report",
        run="{root}",
    params:
        job=REPORT.job(
            "write_report",
            lambda w: dict(
                contents=contents_of(
                    plan_of(w.root),
                    f"./run {{file}} --force{config_options()}",
                    identities_in(w.root),
                )
            ),
        ),
