# What a job asks for: GPUs, threads, memory, time, an environment and a group.
import hashlib
import math

from arithlens.models.gpus import visible_gpus
from arithlens.doctor.checks import host_memory
from arithlens.doctor.costs import Costs, configured_sizes, model_of
from arithlens.doctor.durations import Speed, estimate_seconds
from arithlens.doctor.sizes import WEIGHT_BYTES, of_fetched
from arithlens.workflow.pending import Pending

LOCAL_GPUS = visible_gpus()
# A request is this many times the estimate of what the job's sample takes.
MARGIN = 2
# However short the estimate of time, a minute is allowed for this many bytes of the sample.
BYTES_PER_MINUTE = 1e8
# While a model loads, its files are in memory beside its weights.
LOADING_PEAK = 1.5
SIZES = configured_sizes(STUDY)


def on_cluster():
    """Return whether jobs go to a cluster.

    That is known only once the Snakefile has been read, so what depends on it must be a function.
    """
    # A dry run hides the executor, but a cluster's profile sets a number of jobs.
    planning = workflow.dryrun and workflow.resource_settings.nodes
    return bool(workflow.remote_exec or workflow.non_local_exec or planning)


def gpus(wildcards):
    """Return how many GPUs a model job asks for.

    A cluster's submit host has none, yet its jobs need one. On a machine with none, asking for one
    would make `--resources gpu=1` run the model jobs one at a time.
    """
    return int(STUDY.compute.device != "cpu" and (on_cluster() or bool(LOCAL_GPUS)))


def model_threads(wildcards):
    """Return a model job's threads. On few cores, more jobs get more done than more threads."""
    return 4 if on_cluster() else max(1, min(8, (workflow.resource_settings.cores or 1) // 4))


def threads_with_weights(wildcards):
    """Return enough threads that no more of a model's jobs run at once than fit in memory."""
    if on_cluster() or gpus(wildcards) or wildcards.get("model") not in STUDY.models:
        return model_threads(wildcards)
    weights = size_of(wildcards.model).weight_bytes(loading(wildcards.model)["precision"])
    together = max(1, host_memory() // max(1, LOADING_PEAK * weights))
    return max(model_threads(wildcards), math.ceil(workflow.cores / together))


def models_env(wildcards):
    return str(HOME / "envs" / ("models-cuda.yaml" if gpus(wildcards) else "models.yaml"))


ANALYSIS_ENV = str(HOME / "envs" / "analysis.yaml")
FIGURES_ENV = str(HOME / "envs" / "figures.yaml")


def kind_of(rule):
    """Return whether a rule's jobs have torch, and whether they run a model."""
    has_torch = rule.conda_env is models_env
    return dict(has_torch=has_torch, runs_model=has_torch and "gpu" in rule.resources)


def loading(model):
    """Return a job's `Loading`. A name that ends in -untrained gets random weights."""
    entry = STUDY.models.get(str(ModelId.parse(model).trained))
    return dict(
        precision=(entry and entry.precision) or STUDY.compute.precision,
        trust_remote_code=bool(entry and entry.trust_remote_code),
        modules=entry.modules if entry else {},
        untrained_seed=STUDY.seed if ModelId.parse(model).untrained else None,
    )


def size_of(model):
    """Return a model's size, by its files once fetched. Snakemake asks again to submit a job."""
    return of_fetched(Path(OUT, "models", model)) or SIZES[model]


def needs(minutes, megabytes=3000, per_billion=0, per_weight_byte=0):
    """Return a rule's resources: these, and more for the model, the sample and each retry."""

    def estimates(wildcards, rulename, threads):
        """Return the job, its costs, and the billions of parameters of its pretrained model."""
        kind = kind_of(workflow.get_rule(rulename))
        job = Pending(0, rulename, Path(), dict(wildcards.items()), threads, **kind)
        model = model_of(job)
        pretrained = {model: size_of(model)} if model in STUDY.models else {}
        # `auto` may find no GPU that works.
        costs = Costs(STUDY, SIZES | pretrained, {}, STUDY.compute.device == "cuda")
        return job, costs, pretrained[model].parameters / 1e9 if pretrained else 0

    def memory(wildcards, attempt, rulename, threads):
        job, costs, billions = estimates(wildcards, rulename, threads)
        # `auto` and `fast` depend on the device, and take float32's bytes at most.
        width = WEIGHT_BYTES.get(loading(wildcards.get("model", ""))["precision"], 4)
        weights = billions * (per_billion + per_weight_byte * width)
        return attempt * int(megabytes + weights + MARGIN * costs.sample_bytes(job) / 1e6)

    def runtime(wildcards, attempt, rulename, threads):
        job, costs, _ = estimates(wildcards, rulename, threads)
        # At the speed of the reference's slower cores, whatever machine submits the job.
        sample, seconds = costs.sample_bytes(job), estimate_seconds(job, costs, Speed())
        return attempt * math.ceil(minutes + MARGIN * max(seconds / 60, sample / BYTES_PER_MINUTE))

    return dict(runtime=runtime, mem_mb=memory)


def model_needs(minutes):
    """Return resources with a GPU, room for the weights, and half as much again to load them."""
    return dict(needs(minutes, per_weight_byte=1000 * LOADING_PEAK), gpu=gpus)


def states_needs(minutes):
    """Return resources with room for stored states, which are as wide as their model."""
    return needs(minutes, per_billion=3000)


def figure_group(wildcards):
    """Group a figure only with those that wait for the same jobs, so none holds another up."""
    root, name = wildcards.get("root"), wildcards.get("figure")
    panels = plan_of(root).panels if root and on_cluster() else []
    if not (panel := next((panel for panel in panels if panel.name == name), None)):
        return None
    jobs = sorted({os.path.dirname(part) for part in panel.parts})
    group = f"figures-{hashlib.sha256(repr(jobs).encode()).hexdigest()[:8]}"
    # So that the profile's `group-components: {figures: ...}` applies to each.
    workflow.parent_groupids[group] = "figures"
    return group
