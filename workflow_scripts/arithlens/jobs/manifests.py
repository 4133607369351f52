"""Job manifests, beside the logs: a finished job's call, its device, and its files' checksums."""

import json
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from arithlens.io.checksums import Checksums, checksum, files_in
from arithlens.io.files import FORMAT, flush, read_record, write_text
from arithlens.models.loading.sources import POINTER
from arithlens.settings.names import ModelId

SUFFIX = ".receipt"
# In a folder of more bytes than this, such as a store of states, tensor files get no checksum.
LARGE_STORE = 100_000_000
# Snakemake puts this into every folder that a job has made.
TIMESTAMP = ".snakemake_timestamp"


def named_from(manifest: Path, file: str | Path) -> str:
    """Name a file from the manifest's folder, so that the results can be moved or copied."""
    return str(file) if Path(file).is_absolute() else os.path.relpath(file, manifest.parent)


def _sizes(output: Path) -> dict[str, int]:
    """Return the size of each file by its name within a folder. A lone file is named `.`."""
    files = files_in(output) if output.is_dir() else {".": output}
    return {name: path.stat().st_size for name, path in files.items() if path.is_file()}


def input_checksums(
    manifest: Path, inputs: Iterable[Path], results: Path, checksums: Checksums
) -> dict[str, str | None]:
    """Return each input's checksum. Of the folders that jobs made, only a fetched model has one."""

    def of(path: Path) -> str | None:
        if path.is_relative_to(results) and (path / TIMESTAMP).exists():
            path /= POINTER
        if path.is_dir():
            return checksums.of_folder(path)
        return checksums.of_file(path) if path.is_file() else None

    return {named_from(manifest, path): of(path) for path in inputs}


def write_manifest(path: Path, made: Collection[Path], **facts: object) -> None:
    sizes, checksums = {}, {}
    for output in made:
        name = os.path.relpath(output, path.parent)
        sizes[name] = _sizes(output)
        is_large = output.is_dir() and sum(sizes[name].values()) > LARGE_STORE
        for file in sizes[name]:
            flush(output / file)
        checked = [file for file in sizes[name] if not (is_large and file.endswith(".safetensors"))]
        checksums[name] = {file: checksum(output / file) for file in checked}
    manifest = {"format": FORMAT, **facts, "sizes": sizes, "checksums": checksums}
    write_text(path, json.dumps(manifest, default=str))


def all_manifests(results: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Yield the path and the content of each job manifest of a study and of its audits."""
    for logs in [results / "logs", *sorted(results.glob("audit/*/logs"))]:
        for path in sorted(logs.rglob(f"*{SUFFIX}")):
            if manifest := read_record(path):
                yield path, manifest


def _outputs(path: Path, manifest: Mapping[str, Any]) -> dict[Path, str]:
    """Return a job's outputs that still exist, each with its name in the manifest."""
    named = {Path(os.path.normpath(path.parent / name)): name for name in manifest.get("sizes", ())}
    return {output: name for output, name in named.items() if output.exists()}


def faults(path: Path, manifest: Mapping[str, Any], checksums: Checksums) -> dict[Path, str]:
    """Return each output of one job that is not as the job left it, and how."""
    found = {}
    for output, name in _outputs(path, manifest).items():
        now, expected = _sizes(output), manifest.get("checksums", {}).get(name, {})
        for file, size in manifest["sizes"][name].items():
            if file not in now:
                found[output] = f"{output / file} is gone"
            elif now[file] != size:
                found[output] = f"{output / file} has {now[file]} bytes, not {size}"
            elif file in expected and checksums.of_file(output / file) != expected[file]:
                found[output] = f"{output / file} has changed since its job wrote it"
    return found


def damaged(results: Path, checksums: Checksums | None = None) -> dict[Path, str]:
    """Return the `faults` of all the jobs in `results`."""
    checksums = checksums or Checksums()
    return {
        output: fault
        for path, manifest in all_manifests(results)
        for output, fault in faults(path, manifest, checksums).items()
        if output.is_relative_to(results)
    }


def unrecorded(path: Path, manifest: Mapping[str, Any], output: Path) -> list[Path]:
    """Return what lies at `output`, or inside it, that the manifest does not list."""
    listed = manifest.get("sizes", {}).get(os.path.relpath(output, path.parent))
    # Snakemake removes a link, and not what it leads to.
    if output.is_symlink() or not output.is_dir():
        return [output] if listed is None and os.path.lexists(output) else []
    inside = [file for file in sorted(output.rglob("*")) if file.is_symlink() or not file.is_dir()]
    known = {TIMESTAMP, *(listed or ())}
    return [file for file in inside if str(file.relative_to(output)) not in known]


def ran_on(results: Path, models: Collection[str] | None = None) -> list[dict[str, Any]]:
    """Return each `device` and `precision`, with the `jobs` whose outputs were made so.

    With `models`, only the jobs on those and their variants.
    """
    return by_place(
        (job_name(path), device, precision)
        for path, manifest in all_manifests(results)
        if _outputs(path, manifest)
        and (not models or ModelId.parse(manifest["wildcards"].get("model", "")).name in models)
        for device, precision in manifest["ran_on"]
    )


def by_place(ran: Iterable[tuple[str, str, str]]) -> list[dict[str, Any]]:
    """Group triples of job, device and precision into a `device`, `precision` and `jobs` each."""
    jobs = defaultdict(list)
    for job, device, precision in ran:
        jobs[device, precision].append(job)
    return [{"device": d, "precision": p, "jobs": names} for (d, p), names in sorted(jobs.items())]


def job_name(log: Path) -> str:
    """Return a job's rule and wildcards from its log's path, as in extract_states/smollm2/2x3."""
    return log.with_suffix("").as_posix().partition("/logs/")[2] or log.stem
