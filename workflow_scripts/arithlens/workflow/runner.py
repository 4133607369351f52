"""Running one job: its log, its card, and its function's arguments."""

import inspect
import io
import os
import pkgutil
import shutil
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import IO, Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from arithlens.errors import InputError
from arithlens.workflow.devices import CARDS, claim_card
from arithlens.workflow.job import Job

RECORDED_PACKAGES = "torch transformers nnsight numpy pandas sklearn umap matplotlib"


class _Log(io.TextIOBase):
    """Writes to the log file, and to the terminal with the job's name before each line."""

    def __init__(self, file: IO[str], name: str) -> None:
        self._file, self._name = file, name

    def write(self, text: str) -> int:
        for line in filter(str.strip, text.splitlines()):
            print(line, file=self._file, flush=True)
            print(f"[{self._name}] {line}", file=sys.__stderr__, flush=True)
        return len(text)


def arguments(
    function: Callable[..., None], job: Job, *offers: Mapping[str, object]
) -> Iterator[tuple[str, object]]:
    """Each parameter's value, from the one offer that has it, as the type that it asks for."""
    types = get_type_hints(function, include_extras=True)
    for name, parameter in inspect.signature(function).parameters.items():
        values = [offer[name] for offer in offers if name in offer]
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
        name: Path(own) if isinstance(own, str) else list(map(Path, own))
        for name, own in files.items()
    }


def run(snakemake: Any) -> None:
    """Call the function that the rule names. Bad input ends it without a traceback."""
    call, compute, log = snakemake.params.job, snakemake.config["compute"], Path(snakemake.log[0])
    stamps = [(str(path), Path(path).stat().st_mtime_ns) for path in snakemake.input]
    job = Job(
        dict(snakemake.wildcards.items()),
        _paths(snakemake.output),
        call["tables"],
        compute["device"],
        compute["batch_tokens"],
        log.with_suffix(".scratch"),
        repr((call, stamps)),
        _paths(snakemake.input),
    )
    with ExitStack() as stack:
        file = stack.enter_context(log.open("w", encoding="utf-8"))
        both: Any = _Log(file, " ".join([snakemake.rule, *job.wildcards.values()]))
        stack.enter_context(redirect_stdout(both))
        stack.enter_context(redirect_stderr(both))
        if snakemake.resources.get("gpu") and os.environ.get(CARDS):
            stack.enter_context(claim_card(os.environ[CARDS].split(","), Path(".snakemake")))
        try:
            function = pkgutil.resolve_name(call["function"])
            offers = job.inputs, job.outputs, job.wildcards, call["settings"]
            function(**dict(arguments(function, job, *offers)))
        except InputError as error:
            print(f"Error: {error}")
            raise SystemExit(1) from None
        except Exception:
            traceback.print_exc()
            raise SystemExit(1) from None
        shutil.rmtree(job.scratches, ignore_errors=True)
        loaded = [sys.modules[name] for name in RECORDED_PACKAGES.split() if name in sys.modules]
        versions = (f"{module.__name__}=={module.__version__}" for module in loaded)
        print("Ran with", sys.executable, *versions, file=file)
