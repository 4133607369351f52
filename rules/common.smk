import hashlib
import json
import os
import re
import shlex
import sys
from pathlib import Path

HOME = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).resolve().parent
SCRIPTS = HOME / "workflow_scripts"
sys.path.insert(0, str(SCRIPTS))
os.environ.update(ARITHLENS_SCRIPTS=str(SCRIPTS), ARITHLENS_HOST=sys.prefix)

from pydantic_core import to_jsonable_python

from arithlens.errors import InputError
from arithlens.figures.catalogue import panels
from arithlens.models.sources import adapter_base, model_files
from arithlens.report.claim_list import identities
from arithlens.settings.addition import PAPER_PROMPT, distinct_problems
from arithlens.settings.networks import Tuner
from arithlens.settings.repair import Distribution, LanguageTasks, PromptTask
from arithlens.settings.study import ADDERS, UNTRAINED, validate
from arithlens.workflow.devices import CARDS, try_lock, visible_cards
from arithlens.workflow.fingerprint import fingerprint
from arithlens.workflow.plan import TABLES, Plan, audience
from arithlens.workflow.provenance import record_run
from arithlens.workflow.startup import collect_rarely

collect_rarely()


def stop(message):
    """End with a message alone. Snakemake would print a traceback for any exception."""
    print(message, file=sys.stderr, flush=True)
    os._exit(1)


try:
    STUDY = validate({key: value for key, value in config.items() if key != "mine"})
except InputError as error:
    stop(error)
config["compute"] = STUDY.compute.model_dump()

PLAN = Plan(STUDY)
OUT = PLAN.results
PLANS = {plan.root: plan for plan in [PLAN, *(Plan(STUDY, unit.model) for unit in PLAN.units)]}

LOCAL_CARDS = visible_cards()


def on_cluster():
    """Only known once the Snakefile has been read, so what depends on it must be a function."""
    # A dry run hides the executor, but a cluster's profile sets a number of jobs.
    planning = workflow.dryrun and workflow.resource_settings.nodes
    return bool(workflow.remote_exec or workflow.non_local_exec or planning)


def gpus(wildcards):
    """A cluster's submit host has no card, yet its jobs need one. On a machine with none, asking
    for one would make `--resources gpu=1` run the model jobs one at a time."""
    return int(STUDY.compute.device != "cpu" and (on_cluster() or bool(LOCAL_CARDS)))


def model_threads(wildcards):
    """On few cores, jobs side by side get more done than threads within a job."""
    return 4 if on_cluster() else max(1, min(8, (workflow.resource_settings.cores or 1) // 4))


def models_env(wildcards):
    return str(HOME / "envs" / ("models-cuda.yaml" if gpus(wildcards) else "models.yaml"))


ANALYSIS_ENV = str(HOME / "envs" / "analysis.yaml")
FIGURES_ENV = str(HOME / "envs" / "figures.yaml")


def shipped(path):
    """A file of the workflow's own. A relative path lets a checkout move without reruns."""
    return os.path.relpath(HOME / path)


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    audience="trained|pretrained",
    figure=r"[^/]+",
    model=r"[^/]+",
    rate=r"\d+",
    regime=one_of(STUDY.repair.regimes),
    root=one_of(PLANS),
    seed=r"\d+",
    shape=r"\d+x\d+",
    target=r"[^/]+",
    task=r"[^/]+",


onstart:
    os.environ.update({CARDS: "" if on_cluster() else ",".join(LOCAL_CARDS)})
    workflow.run_lock = try_lock(Path(OUT, ".lock"))
    if workflow.run_lock is None:
        stop(f"Another run is writing to {OUT}. Wait for it, or give this one another name.")
    record_run(STUDY, HOME, Path(OUT))


onsuccess:
    record_run(STUDY, HOME, Path(OUT))


def job_settings(script, values=lambda wildcards: {}):
    """A rule's slice of the config and the hash of its code, as one plain dict with sorted keys.

    Snakemake reruns a job when this changes. It would miss a change inside any other kind of object.
    """

    def settings(wildcards):
        own = to_jsonable_python(values(wildcards))
        code = fingerprint(SCRIPTS, script, *filter(None, [own.get("draw")]))
        return json.loads(json.dumps({**own, "code": code}, sort_keys=True))

    return settings


def part(section, kind):
    """The keys of a config section that the settings class `kind` has."""
    return section.model_dump(include=set(kind.model_fields))


def users_code(reference):
    """A hash of the file behind `my_file.py:my_function`."""
    return reference and hashlib.sha256(Path(reference.rpartition(":")[0]).read_bytes()).hexdigest()


def model_folder(wildcards):
    return f"{OUT}/models/{wildcards.model.removesuffix(UNTRAINED)}"


def model_options(model):
    """The arguments of `load_subject`. A name that ends in -untrained gets random weights."""
    entry = STUDY.models.get(model.removesuffix(UNTRAINED))
    return {
        "precision": STUDY.compute.precision,
        "trust_remote_code": bool(entry and entry.trust_remote_code),
        "untrained_seed": STUDY.seed if model.endswith(UNTRAINED) else None,
    }


def local_files(source):
    """A local model's files, and its base's if it is an adapter: overwriting them reruns it."""
    folder = Path(source).expanduser()
    if not folder.is_dir():
        return []
    base = adapter_base(folder)
    return [*map(str, model_files(folder)), *(local_files(base) if base else [])]


def memory(megabytes, per_billion=0):
    """A request that grows with the model's parameters, and with each retry."""

    def request(wildcards, attempt):
        entry = STUDY.models.get(wildcards.get("model", "").removesuffix(UNTRAINED))
        return int(attempt * (megabytes + per_billion * (entry.billions if entry else 0)))

    return request


# Weights in float32, and half as much again while they load.
MODEL_MEMORY = memory(2200, per_billion=6000)


def sweeps(audience):
    return [f"{OUT}/datasets/sequences/{audience}/{name}.parquet" for name in STUDY.repair.regimes]


def tuned_copies(wildcards):
    return [f"{OUT}/finetuned/seed-{wildcards.seed}/corrupted/{r}" for r in STUDY.finetune.rates]


CORPUS = {
    "network": STUDY.sequence,
    "sequences": part(STUDY.repair.trained, Distribution),
    "seed": STUDY.seed,
}


def task_of(wildcards):
    return PLAN.task(wildcards.model, wildcards.shape)


def at_position(wildcards):
    return {"position": task_of(wildcards).studied_position, "seed": STUDY.seed}


def table_files(plan, study=None):
    kinds = dict.fromkeys(unit.kind for unit in plan.units if study in (None, unit.study))
    return [f"{plan.root}/tables/{name}.csv" for kind in kinds for name in TABLES[kind]]


def figure_files(plan, study=None):
    return [f"{plan.root}/figures/{p.file}" for p in panels(plan) if study in (None, p.study)]


def panel_of(wildcards):
    for panel in PANELS[wildcards.root]:
        if panel.name == wildcards.figure:
            return panel
    stop(f"This config has no figure {wildcards.figure}. docs/outputs.md lists the figures.")


PANELS = {root: panels(plan) for root, plan in PLANS.items()}


def analyses_of(wildcards, *kinds):
    plan = PLANS[wildcards.root]
    return plan.folders(plan.of_kind(*kinds))


def prompt_of(wildcards):
    """The adder reads no prompt, so changing the prompt must not rerun its jobs."""
    return PAPER_PROMPT if wildcards.model in ADDERS else STUDY.addition.prompt


TIMELINE_PROBLEMS = {
    "operands": STUDY.adder.judged_operands,
    "digits": STUDY.adder.digits,
    "count": min(2000, distinct_problems(STUDY.adder.judged_operands, STUDY.adder.digits)),
    "seed": STUDY.seed,
}
FIGURE_STYLE = STUDY.figures.model_dump(exclude={"models"})


def config_options():
    """The options that chose this config, for the commands that the report prints."""
    given = workflow.config_settings
    files = [os.path.relpath(path) for path in given.configfiles]
    options = [*["--configfile"] * bool(files), *files]
    if given.config_args:
        options += ["--config", *given.config_args]
    return "".join(f" {shlex.quote(option)}" for option in options)


def report_settings(plan):
    return {
        "title": plan.only or STUDY.name,
        "options": config_options(),
        "models": STUDY.figures.models,
        "panels": [panel.entry() for panel in PANELS[plan.root]],
    }
