# Each job's slice of the config. A job reruns when its slice changes.
import hashlib
import json
import os
import shlex
from pathlib import Path

from pydantic_core import to_jsonable_python

from arithlens.report.claim_list import identities
from arithlens.settings.addition import PAPER_PROMPT, distinct_problems
from arithlens.settings.networks import Tuner
from arithlens.settings.repair import Distribution, LanguageTasks, PromptTask
from arithlens.settings.study import ADDERS, UNTRAINED
from arithlens.workflow.fingerprint import fingerprint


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


def model_options(model):
    """The arguments of `load_subject`. A name that ends in -untrained gets random weights."""
    entry = STUDY.models.get(model.removesuffix(UNTRAINED))
    return {
        "precision": STUDY.compute.precision,
        "trust_remote_code": bool(entry and entry.trust_remote_code),
        "untrained_seed": STUDY.seed if model.endswith(UNTRAINED) else None,
    }


CORPUS = {
    "network": STUDY.sequence,
    "sequences": part(STUDY.repair.trained, Distribution),
    "seed": STUDY.seed,
}


def task_of(wildcards):
    return PLAN.task(wildcards.model, wildcards.shape)


def at_position(wildcards):
    return {"position": task_of(wildcards).studied_position, "seed": STUDY.seed}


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
