"""Running one job: its locks, its log, its function's arguments and its manifest."""

import errno
import inspect
import os
import pkgutil
import shutil
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from arithlens.errors import InputError
from arithlens.io.checksums import Checksums
from arithlens.io.files import unwritable
from arithlens.jobs.job import Job
from arithlens.jobs.locks import GPUS, claim_gpu, claim_job
from arithlens.jobs.log import ERROR, JobLog
from arithlens.jobs.manifests import SUFFIX, input_checksums, job_name, named_from, write_manifest

RECORDED_PACKAGES = "torch transformers nnsight numpy pandas sklearn umap matplotlib"


def arguments(
    function: Callable[..., None], job: Job, *sources: Mapping[str, object]
) -> Iterator[tuple[str, object]]:
    """Yield each parameter with its value, from the one source that has it, in its own type."""
    types = get_type_hints(function, include_extras=True)
    for name, parameter in inspect.signature(function).parameters.items():
        values = [source[name] for source in sources if name in source]
        if name == "job":
            yield name, job
        elif len(values) == 1:
            try:
                yield name, TypeAdapter(types.get(name, Any)).validate_python(values[0])
            except ValidationError as error:
                raise InputError(f"{function.__name__} cannot take this {name}: {error}") from None
        elif values or parameter.default is parameter.empty:
            raise InputError(
                f"{function.__name__} takes {name}, so its rule needs exactly one input, output, "
                f"wildcard or setting of that name. It has {len(values)}."
            )


def _paths(files: Any) -> dict[str, Any]:
    return {
        name: Path(entry) if isinstance(entry, str) else list(map(Path, entry))
        for name, entry in files.items()
    }


def run(snakemake: Any) -> None:
    """Call the function that the rule names. A failure ends it with its cause."""
    call, compute, log = snakemake.params.job, snakemake.config["compute"], Path(snakemake.log[0])
    inputs, results = list(map(Path, snakemake.input)), Path(f"results/{snakemake.config['name']}")
    # Before the job reads them, so that an input which changes meanwhile counts as new next time.
    read = input_checksums(log, inputs, results, Checksums())
    stamps = [read[named_from(log, path)] or path.stat().st_mtime_ns for path in inputs]
    job = Job(
        dict(snakemake.wildcards.items()),
        _paths(snakemake.output),
        call["tables"],
        compute["device"],
        compute["batch_tokens"],
        log.with_suffix(".scratch"),
        repr((call, list(read), stamps)),
        _paths(snakemake.input),
    )
    with ExitStack() as stack:
        stack.enter_context(claim_job(log.with_suffix(".lock")))
        log.with_suffix(SUFFIX).unlink(missing_ok=True)
        output: Any = JobLog(log, job_name(log))
        stack.enter_context(redirect_stdout(output))
        stack.enter_context(redirect_stderr(output))
        if snakemake.resources.get("gpu") and os.environ.get(GPUS):
            stack.enter_context(claim_gpu(os.environ[GPUS].split(","), Path(".snakemake")))
        try:
            perform(call["function"], job, call["settings"])
            write_manifest(
                log.with_suffix(SUFFIX),
                list(map(Path, snakemake.output)),
                call=call,
                wildcards=job.wildcards,
                inputs=job.inputs,
                read=read,
                outputs=job.outputs,
                ran_on=sorted(job.ran_on),
            )
        except Exception as error:
            if not isinstance(error, InputError):
                output.record(traceback.format_exc())
            print(ERROR + _in_words(error, log))
            raise SystemExit(1) from None
        shutil.rmtree(job.scratches, ignore_errors=True)
        loaded = [sys.modules[name] for name in RECORDED_PACKAGES.split() if name in sys.modules]
        versions = (f"{module.__name__}=={module.__version__}" for module in loaded)
        output.record(" ".join(["Ran with", sys.executable, *versions]))


def perform(entry: str, job: Job, settings: Mapping[str, object]) -> None:
    function = pkgutil.resolve_name(entry)
    function(**dict(arguments(function, job, job.inputs, job.outputs, job.wildcards, settings)))


def _in_words(error: Exception, log: Path) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return str(unwritable(Path(error.filename or "A file"), error))
    where = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"{type(error).__name__}: {error}\n"
        f"It was raised at line {where.lineno} of {where.filename}. {log} has the traceback."
    )
