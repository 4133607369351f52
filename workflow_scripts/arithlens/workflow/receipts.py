"""What each finished job leaves beside its log: its call, what it ran on, and its files' sizes."""

import json
import os
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from arithlens.files import FORMAT, atomically, flush
from arithlens.settings.names import configured
from arithlens.workflow.locks import try_lock

SUFFIX = ".receipt"


def _sizes(output: Path) -> dict[str, int]:
    """By name within a folder; a lone file is `.`. Hidden files are Snakemake's own."""
    files = sorted(output.rglob("[!.]*")) if output.is_dir() else [output]
    return {str(own.relative_to(output)): own.stat().st_size for own in files if own.is_file()}


def write_receipt(path: Path, made: Collection[Path], **facts: object) -> None:
    """Outputs are named from the receipt's folder, so that the results can be moved or copied."""
    sizes = {output: _sizes(output) for output in made}
    for output, files in sizes.items():
        for name in files:
            flush(output / name)
    named = {os.path.relpath(output, path.parent): own for output, own in sizes.items()}
    with atomically(path) as partial:
        partial.write_text(json.dumps({"format": FORMAT, **facts, "sizes": named}, default=str))


def receipts(results: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Those of a study and of its audits."""
    for logs in [results / "logs", *sorted(results.glob("audit/*/logs"))]:
        for path in sorted(logs.rglob(f"*{SUFFIX}")):
            # Another run may be at work.
            with suppress(FileNotFoundError, ValueError):
                yield path, json.loads(path.read_bytes())


def _outputs(path: Path, receipt: Mapping[str, Any]) -> dict[Path, dict[str, int]]:
    """Those that are still there."""
    named = {Path(os.path.normpath(path.parent / n)): own for n, own in receipt["sizes"].items()}
    return {output: sizes for output, sizes in named.items() if output.exists()}


def damaged(results: Path) -> dict[Path, str]:
    """Each output in `results` that is not as its job left it, and how. Snakemake sees only
    whether a file or a folder exists."""
    found = {}
    for path, receipt in receipts(results):
        for output, sizes in _outputs(path, receipt).items():
            now = _sizes(output) if output.is_relative_to(results) else sizes
            for name in (name for name in sizes if now.get(name) != sizes[name]):
                fault = f"has {now[name]} bytes, not {sizes[name]}" if name in now else "is gone"
                found[output] = f"{output / name} {fault}"
    return found


def set_aside_damaged(results: Path, is_dry_run: bool) -> None:
    """Move them to `damaged/`, so that Snakemake makes them again when they are needed."""
    if not damaged(results) or not (lock := try_lock(results / ".lock")):
        return
    with lock:
        for output, fault in damaged(results).items():
            kept = results / "damaged" / output.relative_to(results)
            while kept.exists():
                kept = kept.with_name(f"{kept.name}.again")
            if not is_dry_run:
                kept.parent.mkdir(parents=True, exist_ok=True)
                output.rename(kept)
            moved = "A real run moves" if is_dry_run else "Moved"
            print(
                f"Warning: {fault}. {moved} {output} to {kept}; it is made again when a job or a "
                "target needs it.",
                file=sys.stderr,
            )


def ran_on(results: Path, models: Collection[str] | None = None) -> list[dict[str, Any]]:
    """Each `device` and `precision`, with the `jobs` whose outputs were made so.

    With `models`, only the jobs on those and their variants.
    """
    return by_place(
        (job_name(path), device, precision)
        for path, receipt in receipts(results)
        if _outputs(path, receipt)
        and (not models or configured(receipt["wildcards"].get("model", "")) in models)
        for device, precision in receipt["ran_on"]
    )


def by_place(ran: Iterable[tuple[str, str, str]]) -> list[dict[str, Any]]:
    """From each job, device and precision to each `device` and `precision` with its `jobs`."""
    jobs = defaultdict(list)
    for job, device, precision in ran:
        jobs[device, precision].append(job)
    return [{"device": d, "precision": p, "jobs": own} for (d, p), own in sorted(jobs.items())]


def job_name(log: Path) -> str:
    """Its rule and wildcards, as in extract_states/smollm2/2x3."""
    return log.with_suffix("").as_posix().partition("/logs/")[2] or log.stem
