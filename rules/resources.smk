# What a job asks for: GPUs, threads, memory and an environment.
from arithlens.cards import visible_cards
from arithlens.checkup.sizes import WEIGHT_BYTES
from arithlens.settings.names import UNTRAINED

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


def loading(model):
    """A job's `Loading`. A name that ends in -untrained gets random weights."""
    entry = STUDY.models.get(model.removesuffix(UNTRAINED))
    return dict(
        precision=(entry and entry.precision) or STUDY.compute.precision,
        trust_remote_code=bool(entry and entry.trust_remote_code),
        modules=entry.modules if entry else {},
        untrained_seed=STUDY.seed if model.endswith(UNTRAINED) else None,
    )


def needs(minutes, megabytes=3000, per_billion=0, per_weight_byte=0):
    """A rule's resources. Memory grows with the model's parameters, and with each retry."""

    def memory(wildcards, attempt):
        model = wildcards.get("model", "")
        entry = STUDY.models.get(model.removesuffix(UNTRAINED))
        # `auto` and `fast` depend on the device, and take float32's bytes at most.
        each = per_billion + per_weight_byte * WEIGHT_BYTES.get(loading(model)["precision"], 4)
        return int(attempt * (megabytes + each * (entry.billions if entry else 0)))

    return dict(runtime=minutes, mem_mb=memory)


def model_needs(minutes):
    """Weights in the model's precision, half as much again while they load, and a card."""
    return dict(needs(minutes, per_weight_byte=1500), gpu=gpus)


def states_needs(minutes):
    """Stored states are as wide as the model that they came from."""
    return needs(minutes, per_billion=3000)
