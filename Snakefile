import os

from snakemake.utils import min_version

min_version("9.27")


configfile: workflow.current_basedir.join("config.yaml").get_path_or_uri(secret_free=True)


# Outside a checkout, this is the user's own config, laid over the defaults.
if os.path.isfile("config.yaml"):

    configfile: "config.yaml"


include: "rules/common.smk"
include: "rules/resources.smk"
include: "rules/inputs.smk"
include: "rules/params.smk"


rule all:
    default_target: True
    input:
        f"{OUT}/report.html",
        table_files(PLAN),


rule repair:
    input:
        figure_files(PLAN, "repair"),
        table_files(PLAN, "repair"),


rule addition:
    input:
        figure_files(PLAN, "addition"),
        table_files(PLAN, "addition"),


rule figures:
    input:
        figure_files(PLAN),


rule report:
    input:
        f"{OUT}/report.html",


include: "rules/models.smk"
include: "rules/repair.smk"
include: "rules/language.smk"
include: "rules/addition.smk"
include: "rules/correction.smk"
include: "rules/report.smk"
