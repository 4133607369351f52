# What happens round every run: the lock, the check of the machine, progress, and the record.
import atexit
from types import SimpleNamespace

from snakemake.logging import logger

from arithlens.doctor.checks import Setting, diagnose
from arithlens.jobs.cores import CORES
from arithlens.jobs.locks import GPUS, try_lock
from arithlens.workflow.logger_plugin import LogHandler, LogHandlerSettings
from arithlens.workflow.pending import Pending, Slots
from arithlens.workflow.progress import Progress
from arithlens.jobs.provenance import record_run, root_of
from arithlens.jobs.manifests import damaged
from arithlens.workflow.replacing import replacement_notice
from arithlens.workflow.review import Review

REVIEW = Review(workflow, Path(OUT), CHECKSUMS)
# What `onstart` makes, and the run must keep.
STARTED = SimpleNamespace(lock=None, progress=None)


def is_doctor():
    return "doctor" in workflow.dag_settings.targets


def pending_jobs():
    dag = workflow.dag
    return [
        Pending(
            dag.jobid(job),
            job.rule.name,
            Path(job.log[0] if job.log else job.rule.name),
            dict(job.wildcards_dict),
            job.threads,
            **kind_of(job.rule),
            after=[dag.jobid(earlier) for earlier in dag.job_dependencies(job)],
        )
        for job in sorted(dag.needrun_jobs(), key=dag.jobid)
        if job.output
    ]


def slots():
    if on_cluster():
        return Slots(None)
    budget = workflow.global_resources.get("gpu").value or len(LOCAL_GPUS)
    return Slots(workflow.cores, min(len(LOCAL_GPUS), budget))


def diagnosis(jobs):
    fetching = {job.wildcards["model"] for job in jobs if job.rule == "fetch_model"}
    sources = {
        name: source_of(name) if name in fetching else dict(source=f"{OUT}/models/{name}")
        for name in STUDY.with_weights
    }
    methods = {method.name for method in workflow.deployment_settings.deployment_method}
    return diagnose(STUDY, jobs, Setting(slots(), sources, "CONDA" in methods, is_doctor()))


def record_runs(speed=None):
    """Write the provenance of each audit that is asked for, and the study's only if it is."""
    asked = [job.output[0] if job.output else OUT for job in workflow.dag.targetjobs]
    due = set(workflow.dag.needrun_jobs())
    made = [str(path) for job in workflow.dag.jobs if job not in due for path in job.output]
    finished = [path for path in made if path.startswith(f"{OUT}/analyses/")]
    with refusing():
        for root in {root_of(str(path), OUT) for path in asked} - {None}:
            models = plan_of(root).fetched() if root in AUDITS else STUDY.with_weights
            record_run(STUDY, HOME, Path(root), models, finished, REVIEW.has_new_input, speed)


def damage():
    faults = (damaged(Path(OUT), CHECKSUMS) | REVIEW.damaged).values()
    remedy = f"A run that needs it moves it to {OUT}/damaged, and makes it again."
    return [f"{fault}. {remedy}" for fault in faults]


def say_what_is_replaced():
    outputs = [Path(path) for job in workflow.dag.needrun_jobs() for path in job.output]
    if notice := replacement_notice(Path(OUT), outputs, STUDY.model_dump(mode="json")):
        print(f"\n{notice}\n", file=sys.stderr, flush=True)


def move_aside(jobs):
    with refusing():
        for warning in REVIEW.move_aside(list(jobs)):
            print(f"Warning: {warning}", file=sys.stderr)
    workflow.iocache.clear()


def stop_polling():
    """Remove Snakemake's limit of 100 jobs a second from a local run. No option does that.

    To keep to it, Snakemake starts one more endless timer for each job that ends, and plans every
    waiting job anew at each tick.
    """
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if not on_cluster() and limit and limit.max_jobs >= 100 * limit.timespan:
        workflow.scheduler.job_rate_limiter = None


def say_last(text):
    """Print a text after Snakemake's own closing lines."""
    atexit.register(print, text, file=sys.stderr)


onstart:
    jobs = pending_jobs()
    if is_doctor():
        found = diagnosis(jobs)
        found.problems += [("warns", text) for text in damage()]
        say_what_is_replaced()
        closing = "" if found.problems else "\nNo problem was found."
        print(f"\n{found}{closing}", flush=True)
        os._exit(found.has("stops", "fails"))
    os.environ.update({GPUS: "" if on_cluster() else ",".join(LOCAL_GPUS)})
    os.environ.update({CORES: "" if on_cluster() else str(workflow.cores)})
    with refusing():
        STARTED.lock = try_lock(Path(OUT, ".lock"))
    if STARTED.lock is None:
        stop(f"Another run is writing to {OUT}. Wait for it, or give this one another name.")
    found = diagnosis(jobs)
    if not workflow.touch:
        # Not by the logger, whose plugins would have no time to write it.
        if found.has("stops") and STUDY.compute.check:
            stop(
                f"{found}\n\nNothing was run. To start all the same, set compute.check to false."
            )
        logger.info(f"{found}\n")
        say_what_is_replaced()
        move_aside(workflow.dag.needrun_jobs())
    record_runs(found.speed)
    stop_polling()
    STARTED.progress = Progress(jobs, found.seconds, slots(), logger.info)
    LogHandler(workflow.output_settings, LogHandlerSettings(STARTED.progress)).attach(logger)


onsuccess:
    record_runs()
    REVIEW.record()
    for job in workflow.dag.jobs:
        if job.rule.name == "write_report":
            say_last(f"The report is {job.output.page}")


onerror:
    say_last(f"\n{STARTED.progress.failures()}")
    record_runs()
    REVIEW.record()


HOOKS = {name: getattr(workflow, name) for name in ("_onstart", "_onsuccess", "_onerror")}


def keep_hooks():
    """Run our hooks as well as a user's, since Snakemake keeps only the last of each kind."""
    for name, ours in HOOKS.items():
        if (users := getattr(workflow, name)) is not ours:
            setattr(workflow, name, lambda log, hooks=(ours, users): [hook(log) for hook in hooks])


def build_reviewed_dag(build_dag=workflow._build_dag):
    """Build the DAG, and review its jobs before Snakemake decides which of them must run.

    Snakemake has no hook there. Its search for incomplete outputs comes at just that point, so the
    review is made to follow that.
    """
    check_incomplete = workflow.dag.check_incomplete

    async def review():
        await check_incomplete()
        with refusing():
            REVIEW.plan()

    workflow.dag.check_incomplete = review
    keep_hooks()
    build_dag()
    if workflow.output_settings.dryrun:
        for text in damage():
            print(f"Warning: {text}", file=sys.stderr)
        say_what_is_replaced()
    elif "--delete-all-output" in sys.argv:
        move_aside(job for job in workflow.dag.jobs if job.output)
    elif workflow.executor_plugin and workflow.execution_settings.no_hooks and not workflow.touch:
        move_aside(workflow.dag.needrun_jobs())


if workflow.is_main_process:
    workflow._build_dag = build_reviewed_dag
