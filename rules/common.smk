# The checked config, and the plan that follows from it.
import os
import re
import sys
from functools import cache
from pathlib import Path

HOME = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).resolve().parent
SCRIPTS = HOME / "workflow_scripts"
sys.path.insert(0, str(SCRIPTS))
os.environ.update(ARITHLENS_SCRIPTS=str(SCRIPTS), ARITHLENS_HOST=sys.prefix)

from arithlens.workflow.bytecode import import_by_content
from arithlens.workflow.host import SPARE_CACHE, name_python_plainly, use_writable_caches
from arithlens.workflow.startup import PARENT, collect_rarely, refusing, stop

collect_rarely()
import_by_content()
name_python_plainly()
use_writable_caches(SPARE_CACHE)
os.environ[PARENT] = str(os.getpid())

from arithlens.io.checksums import Checksums
from arithlens.settings.addition import DRAWN_SHAPE, FILE_SHAPE
from arithlens.settings.names import ADDERS, SEED_SUFFIX, SEQUENCE, ModelId
from arithlens.settings.study import validate
from arithlens.settings.yaml_checks import restore_empty_sections
from arithlens.workflow.calls import Library
from arithlens.spec.plan import Plan

# Snakemake lists the command line's files first, though they win over the Snakefile's.
GIVEN = list(workflow.overwrite_configfiles)
WRITTEN = [
    (os.path.relpath(file), Path(file).read_text("utf-8-sig"))
    for file in workflow.configfiles[len(GIVEN) :] + GIVEN
]
WRITTEN += [
    ("--config", item.replace("=", ": ", 1)) for item in workflow.config_settings.config_args or []
]
restore_empty_sections(config, [text for _, text in WRITTEN])
with refusing():
    STUDY = validate({key: value for key, value in config.items() if key != "mine"}, WRITTEN)
config.update(name=STUDY.name, compute=STUDY.compute.model_dump())
OUT = STUDY.results
ENDPOINTS = [name for name, entry in STUDY.models.items() if entry.url]
ANSWER_FILES = [name for name, entry in STUDY.models.items() if entry.answers]
LIBRARY = Library()
CHECKSUMS = Checksums()
AUDITS = {
    f"{OUT}/audit/{model}": model
    for model in (SEQUENCE, *ADDERS, *STUDY.models, *STUDY.checkpoints)
}


def analysis(package):
    """Add an analysis to the study: one of the library's, or a folder beside the rule file."""
    return LIBRARY.analysis(
        package, Path(workflow.current_basedir.get_path_or_uri(secret_free=True))
    )


@cache
def plan_of(root):
    """Return the plan of the study or of an audit, by its folder.

    Call it from input functions, which run once every analysis has been included.
    """
    with refusing():
        LIBRARY.catalogue.check_titles(STUDY.figures.titles)
    plan = Plan(STUDY, LIBRARY.catalogue, AUDITS.get(root))
    if plan.only and not plan.tables():
        stop(f"No study lists {plan.only}. Add it to addition.models, repair.models or a task.")
    return plan


def study_files(study):
    return plan_of(OUT).figure_files(study) + plan_of(OUT).table_files(study)


def everything(wildcards):
    return [f"{OUT}/report.html", *plan_of(OUT).table_files()]


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


def none_of(names):
    """Return the pattern of a folder that has none of these names."""
    return f"(?!(?:{one_of(names)})/)[^/]+"


pathvars:
    run=OUT,


wildcard_constraints:
    figure=r"[^/]+",
    model=r"[^/]+",
    rate=r"\d+",
    regime=one_of(STUDY.repair.regimes),
    root=one_of([OUT, *AUDITS]),
    seed=r"\d+",
    seed_suffix=f"(?:{SEED_SUFFIX})?",
    shape=f"{DRAWN_SHAPE}|{FILE_SHAPE}",
    target=r"[^/]+",
    task=r"[^/]+",
