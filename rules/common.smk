# The checked config, the plan that follows from it, and what happens round every run.
import os
import re
import sys
from pathlib import Path

HOME = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).resolve().parent
SCRIPTS = HOME / "workflow_scripts"
sys.path.insert(0, str(SCRIPTS))
os.environ.update(ARITHLENS_SCRIPTS=str(SCRIPTS), ARITHLENS_HOST=sys.prefix)

from arithlens.workflow.startup import collect_rarely

collect_rarely()

from arithlens.errors import InputError
from arithlens.settings.study import validate
from arithlens.workflow.devices import CARDS, try_lock
from arithlens.workflow.plan import Plan
from arithlens.workflow.provenance import record_run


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
