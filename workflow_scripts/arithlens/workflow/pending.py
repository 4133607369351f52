"""The jobs that a run has before it, and how long they take together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from pathlib import Path

from arithlens.jobs.manifests import job_name


@dataclass(frozen=True)
class Pending:
    """A job, as Snakemake numbers it. `after` are the jobs whose outputs it reads."""

    number: int
    rule: str
    log: Path
    wildcards: Mapping[str, str] = field(default_factory=dict)
    threads: int = 1
    has_torch: bool = False
    runs_model: bool = False
    after: Sequence[int] = ()

    @property
    def name(self) -> str:
        return job_name(self.log)


@dataclass(frozen=True)
class Slots:
    """The cores and GPUs that jobs share. On a cluster, the number of `cores` is not known."""

    cores: int | None
    gpus: int = 0

    def wall_seconds(self, jobs: Sequence[Pending], seconds: Mapping[int, float]) -> float:
        """Return how long the busiest resource is needed, or the longest chain of jobs takes."""
        ends: dict[int, float] = {}
        after = {job.number: job.after for job in jobs}
        for number in TopologicalSorter(after).static_order():
            begins = max((ends[earlier] for earlier in after.get(number, ())), default=0)
            ends[number] = begins + seconds.get(number, 0)
        on_cores = sum(seconds.get(job.number, 0) * job.threads for job in jobs)
        on_gpus = sum(seconds.get(job.number, 0) for job in jobs if job.runs_model)
        return max(
            *ends.values(),
            on_cores / self.cores if self.cores else 0,
            on_gpus / self.gpus if self.gpus else 0,
        )


def in_words(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds / 10)) * 10} s"
    if seconds < 2 * 3600:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 48 * 3600 else f"{seconds / 86400:.1f} days"
