import os

from snakemake.utils import min_version

min_version("9.27")


configfile: workflow.current_basedir.join("config.yaml").get_path_or_uri(secret_free=True)


# Outside a checkout, this is the user's own config, laid over the defaults.
if os.path.isfile("config.yaml"):

    configfile: "config.yaml"


include: "rules/common.smk"
include: "rules/helpers.smk"
include: "rules/resources.smk"
include: "rules/base.smk"
include: "rules/hooks.smk"


rule all:
    default_target: True
    input:
        everything,


rule repair:
    input:
        lambda w: study_files("repair"),


rule addition:
    input:
        lambda w: study_files("addition"),


rule figures:
    input:
        lambda w: plan_of(OUT).figure_files(),


rule tables:
    input:
        f"{OUT}/claims.csv",
        lambda w: plan_of(OUT).table_files(),


rule report:
    input:
        f"{OUT}/report.html",


# It never runs, so it is always due, and `onstart` gets to see the jobs of the other targets.
use rule analysis_job as doctor with:
    input:
        lambda w: [] if len(workflow.dag_settings.targets) > 1 else everything(w),
    pathvars:
        job="doctor",


# What the analyses share.
include: "rules/models.smk"
include: "rules/repair.smk"
include: "rules/addition.smk"
include: "rules/report.smk"
# The analyses, in the report's order. Each may read the tables of those above it.
include: "rules/repair_prompts.smk"
include: "rules/repair_patching.smk"
include: "rules/repair_accuracy.smk"
include: "rules/repair_depth.smk"
include: "rules/repair_curvature.smk"
include: "rules/repair_controls.smk"
include: "rules/repair_language.smk"
include: "rules/repair_finetuning.smk"
include: "rules/repair_trials.smk"
include: "rules/addition_geometry.smk"
include: "rules/addition_errors.smk"
include: "rules/addition_misalignment.smk"
include: "rules/addition_pairs.smk"
include: "rules/addition_potential.smk"
include: "rules/addition_circuit.smk"
include: "rules/addition_mending.smk"
include: "rules/addition_fibres.smk"
include: "rules/addition_emergence.smk"
include: "rules/addition_probes.smk"
include: "rules/addition_steering.smk"
include: "rules/addition_correction.smk"
include: "rules/addition_prediction.smk"
include: "rules/addition_checkpoints.smk"
