"""What every entry script shares: its files, its log, its scratch folder and its GPU.

Importing this prepares the process, so scripts import it before any library.
"""

import hashlib
import io
import os
import shutil
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from arithlens.models.subject import Subject

# Snakemake lends each script the host's whole path, which would mix the host's packages into a
# conda environment's.
if sys.prefix != os.environ["ARITHLENS_HOST"]:
    sys.path[:] = [path for path in sys.path if path.startswith(sys.prefix)]
# The library beside this workflow comes before any installed copy.
sys.path.insert(0, os.environ["ARITHLENS_SCRIPTS"])
# Snakemake sizes the pools of torch and BLAS, but not numba's.
os.environ["NUMBA_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"]
os.environ.setdefault("TQDM_MININTERVAL", "30")
os.environ.setdefault("TQDM_DELAY", "10")
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")

from arithlens.workflow.startup import collect_rarely

collect_rarely()

RECORDED_PACKAGES = (
    "torch",
    "transformers",
    "nnsight",
    "numpy",
    "pandas",
    "sklearn",
    "umap",
    "matplotlib",
)


class _Log(io.TextIOBase):
    """Writes to the log file, and to the terminal with the job's name before each line."""

    def __init__(self, file: IO[str], name: str) -> None:
        self._file, self._name = file, name

    def write(self, text: str) -> int:
        for line in filter(str.strip, text.splitlines()):
            print(line, file=self._file, flush=True)
            print(f"[{self._name}] {line}", file=sys.__stderr__, flush=True)
        return len(text)


class Job:
    """`settings` is the rule's slice of the config, and the only part that may shape results."""

    def __init__(self, snakemake: Any) -> None:
        self._snakemake = snakemake
        self.settings: dict[str, Any] = snakemake.params.settings
        self.wildcards: dict[str, str] = dict(snakemake.wildcards.items())
        self.log = Path(snakemake.log[0])

    def inputs(self, name: str) -> list[Path]:
        paths = self._snakemake.input.get(name, [])
        return [Path(path) for path in ([paths] if isinstance(paths, str) else paths)]

    def input(self, name: str) -> Path:
        return self.inputs(name)[0]

    def outputs(self) -> list[Path]:
        return [Path(path) for path in self._snakemake.output]

    def output(self, name: str | None = None) -> Path:
        return Path(self._snakemake.output[name or 0])

    @property
    def compute(self) -> dict[str, Any]:
        """Where and in what batches to run, which moves results by float rounding at most."""
        compute = self._snakemake.config["compute"]
        return {"device": compute["device"], "batch_tokens": compute["batch_tokens"]}

    @cached_property
    def scratch(self) -> Path:
        """A folder that outlives a kill, but not a change of settings, code or inputs."""
        stamps = [(path, Path(path).stat().st_mtime_ns) for path in map(str, self._snakemake.input)]
        key = hashlib.sha256(repr((self.settings, stamps)).encode()).hexdigest()[:16]
        folder = self.log.with_suffix(".scratch") / key
        for stale in set(folder.parent.glob("*")) - {folder}:
            shutil.rmtree(stale)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def save_tables(self, tables: Mapping[str, "pd.DataFrame"], **labels: object) -> None:
        """Write CSV files into the first output, led by the job's model, task and `labels`."""
        import pandas as pd

        from arithlens.storage import save_tables

        own: dict[str, object] = (
            {"model": self.wildcards["model"]} if "model" in self.wildcards else {}
        )
        if "shape" in self.wildcards:
            own["operands"], own["digits"] = map(int, self.wildcards["shape"].split("x"))
        plain = {name: table.reset_index(drop=True) for name, table in tables.items()}
        save_tables(
            self.output(),
            {name: pd.DataFrame(own | labels, t.index).join(t) for name, t in plain.items()},
        )


def open_subject(job: Job, folder: Path | None = None) -> "Subject":
    """The model in `folder`, by default the input `model`, loaded as `settings["model"]` says."""
    from arithlens.models.subject import load_subject

    return load_subject(
        folder or job.input("model"), **job.compute, **job.settings.get("model", {})
    )


@contextmanager
def running() -> Iterator[Job]:
    """The job that Snakemake started this script for. Bad input ends it without a traceback."""
    from arithlens.errors import InputError
    from arithlens.workflow.devices import CARDS, claim_card

    snakemake = sys.modules["__main__"].snakemake
    job = Job(snakemake)
    with ExitStack() as stack:
        file = stack.enter_context(job.log.open("w", encoding="utf-8"))
        log: Any = _Log(file, " ".join([snakemake.rule, *job.wildcards.values()]))
        stack.enter_context(redirect_stdout(log))
        stack.enter_context(redirect_stderr(log))
        if snakemake.resources.get("gpu") and os.environ.get(CARDS):
            stack.enter_context(claim_card(os.environ[CARDS].split(","), Path(".snakemake")))
        try:
            yield job
        except InputError as error:
            print(f"Error: {error}")
            raise SystemExit(1) from None
        except Exception:
            traceback.print_exc()
            raise SystemExit(1) from None
        shutil.rmtree(job.log.with_suffix(".scratch"), ignore_errors=True)
        loaded = [sys.modules[name] for name in RECORDED_PACKAGES if name in sys.modules]
        print(
            "Ran with",
            sys.executable,
            *(f"{m.__name__}=={m.__version__}" for m in loaded),
            file=file,
        )
