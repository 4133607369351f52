"""Deciding by content which finished jobs must run again, where Snakemake goes by timestamps."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from arithlens.io.checksums import Checksums
from arithlens.io.files import read_record, write_text
from arithlens.io.keeping import keep, set_aside
from arithlens.jobs import manifests
from arithlens.models.loading.sources import POINTER

# What the jobs of users' plain rules have read. Those do not use the runner, so leave no manifest.
RECORDS = Path(".snakemake/arithlens-inputs")
DAMAGED = "damaged"


def _has_runner(job: Any) -> bool:
    return bool(job.log) and str(job.rule.script).endswith("run_job.py")


def _manifest_path(job: Any) -> Path:
    if _has_runner(job):
        return Path(job.log[0]).with_suffix(manifests.SUFFIX)
    return RECORDS / hashlib.sha256(repr(sorted(map(str, job.output))).encode()).hexdigest()


def _scripts(job: Any) -> list[str]:
    """Return the script or notebook of a user's plain rule, if it has one on this disk."""
    name = None if _has_runner(job) else job.rule.script or job.rule.notebook
    if not isinstance(name, str | Path):
        return []
    path = Path(job.rule.basedir.get_path_or_uri(secret_free=True), name)
    return [os.path.relpath(path)] if path.is_file() else []


def _supplied(dag: Any, job: Any) -> list[Any]:
    """Return the inputs that no job makes, except those that their rule marks as `ancient`."""
    made = {str(file) for files in dag.dependencies[job].values() for file in files}
    return [
        file
        for file in job.input
        if str(file) not in made and not file.is_ancient and not file.is_storage
    ]


@dataclass
class Review:
    """Compares the jobs of Snakemake's `workflow` with their manifests. Planning moves no file."""

    workflow: Any
    results: Path
    checksums: Checksums
    # Each planned output that is not as its job left it, and how.
    damaged: dict[Path, str] = field(default_factory=dict)
    has_new_input: bool = False
    # For each job of a plain rule, the checksums of its inputs before it ran.
    _read: dict[Any, dict[str, str | None]] = field(default_factory=dict)

    def plan(self) -> None:
        """Give each outdated job a reason to run, before Snakemake looks for its own reasons."""
        dag = self.workflow.dag
        for job in (job for job in dag.jobs if job.output):
            path, supplied, reason = _manifest_path(job), _supplied(dag, job), dag.reason(job)
            manifest = read_record(path)
            if changed := list(self._changed_inputs(job, supplied, path, manifest)):
                reason.updated_input.update(changed)
                self.has_new_input = self.has_new_input or bool(manifest)
            for file in supplied:
                file.set_flags({**file.flags, "ancient": True})
            if not _has_runner(job):
                self._plan_plain(job, supplied, path, manifest)
            elif manifest:
                self._plan_finished(job, path, manifest)
            elif Path(job.log[0]).exists():
                # It failed or was killed, and what follows it may still be from an earlier run.
                reason.missing_output.update(job.output)
        self.checksums.save()

    def _inputs(self, files: list[Any], manifest: Path) -> dict[str, str | None]:
        return manifests.input_checksums(manifest, map(Path, files), self.results, self.checksums)

    def _changed_inputs(
        self, job: Any, supplied: list[Any], path: Path, manifest: Mapping[str, Any]
    ) -> Iterator[Any]:
        recorded = manifest.get("read", {})
        for file in job.input:
            then = recorded.get(manifests.named_from(path, file))
            if file in supplied:
                [now] = self._inputs([file], path).values()
                # Snakemake keeps checksums too, of small files, and compares them if one is newer.
                known = {then} if then else self.workflow.persistence.input_checksums(job, file)
                if not known <= {now, f"sha256:{now}"}:
                    yield file
            elif then:
                made = Path(file, POINTER) if Path(file).is_dir() else Path(file)
                if made.is_file() and self.checksums.of_file(made) != then:
                    yield file

    def _plan_plain(
        self, job: Any, supplied: list[Any], path: Path, manifest: Mapping[str, Any]
    ) -> None:
        """Compare a plain rule's code, since the profile turns Snakemake's trigger `code` off."""
        scripts = self._inputs(_scripts(job), path)
        self._read[job] = self._inputs(supplied, path) | scripts
        is_same_script = scripts.items() <= manifest.get("read", {}).items()
        if not is_same_script or any(self.workflow.persistence.code_changed(job)):
            self.workflow.dag.reason(job).code_changed = True

    def _plan_finished(self, job: Any, path: Path, manifest: Mapping[str, Any]) -> None:
        reason = self.workflow.dag.reason(job)
        faults = manifests.faults(path, manifest, self.checksums)
        self.damaged |= faults
        reason.missing_output.update(file for file in job.output if Path(file) in faults)
        # Snakemake's own record of these is in .snakemake/, and does not travel with the results.
        triggers = {trigger.name for trigger in self.workflow.rerun_triggers}
        if "PARAMS" in triggers and manifest.get("call") != job.params.job:
            reason.params_changed = "its settings or its code"
        inputs = {manifests.named_from(path, file) for file in job.input}
        if "INPUT" in triggers and manifest.get("read", {}).keys() != inputs:
            reason.input_changed = True

    def move_aside(self, jobs: list[Any]) -> Iterator[str]:
        """Move aside all that Snakemake would delete for these jobs and that they did not write.

        Yields a warning for each damaged output.
        """
        for job in jobs:
            path = _manifest_path(job)
            if not _has_runner(job):
                path.unlink(missing_ok=True)
                continue
            manifest = read_record(path)
            for output in map(Path, job.output):
                root = self.results if output.is_relative_to(self.results) else output.parent
                if output in self.damaged and os.path.lexists(output):
                    kept = set_aside(output, root, DAMAGED)
                    yield f"{self.damaged[output]}. Moved {output} to {kept}, to make it again."
                for foreign in manifests.unrecorded(path, manifest, output):
                    keep(foreign, root)

    def record(self) -> None:
        """Note what the finished jobs of plain rules read, and accept outputs after `--touch`."""
        for job in (job for job in self.workflow.dag.finished_jobs if job.output):
            path = _manifest_path(job)
            if job in self._read:
                write_text(path, json.dumps({"read": self._read[job]}))
            elif self.workflow.touch and all(map(os.path.exists, job.output)):
                facts = {"wildcards": job.wildcards_dict, "ran_on": []}
                facts |= read_record(path)
                facts |= {"call": job.params.job, "read": self._inputs(job.input, path)}
                manifests.write_manifest(path, list(map(Path, job.output)), **facts)
        # Reading the new outputs now spares the next run from doing so before it can plan.
        manifests.damaged(self.results, self.checksums)
        self.checksums.save()
