"""The record of what a run was made from."""

import json
import platform
import subprocess
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from arithlens.io.files import read_json, read_record, write_text
from arithlens.io.keeping import keep
from arithlens.jobs.manifests import ran_on
from arithlens.models.loading.sources import POINTER
from arithlens.settings.study import Study


def project_commit(checkout: Path) -> str | None:
    """Return the checkout's commit, or the one that pip installed from; None for a plain wheel."""
    if (checkout / ".git").exists():
        describe = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        result = subprocess.run(describe, cwd=checkout, capture_output=True, text=True, check=False)
        return result.stdout.strip() or None
    for installed in metadata.distributions(name="arithlens"):
        origin = json.loads(installed.read_text("direct_url.json") or "{}")
        return origin.get("vcs_info", {}).get("commit_id")
    return None


@cache
def installed_packages() -> dict[str, str]:
    headers = (distribution.metadata for distribution in metadata.distributions())
    return dict(sorted((header["Name"].lower(), header["Version"]) for header in headers))


def root_of(target: str, results: str) -> str | None:
    """Return the folder, of an audit or the study, that records a target. A pilot has none."""
    parts = target.removeprefix(f"{results}/").split("/")
    return {"audit": "/".join([results, *parts[:2]]), "pilot": None}.get(parts[0], results)


def audited(root: Path, fetched: Iterable[str]) -> list[str] | None:
    """Return the models behind an audit, or None for a whole study."""
    if root.parent.name != "audit":
        return None
    return [root.name, *fetched]


def record_run(
    study: Study,
    checkout: Path,
    root: Path,
    models: Iterable[str],
    finished: Iterable[str],
    has_new_input: bool = False,
    speed: Mapping[str, float] | None = None,
) -> None:
    """Write `provenance.json`. The packages are the host's; each job's log lists its own.

    `finished` are the jobs' tables that this run found or made up to date. Those of earlier runs
    still count if the commit, the config and the user's files are the same. A run that did not
    time the `speed` of its cores keeps that of the last one that did.
    """
    sources = {name: read_json(Path(study.results, "models", name, POINTER)) for name in models}
    record: dict[str, Any] = {
        "commit": project_commit(checkout),
        "python": platform.python_version(),
        "models": {
            name: {"source": source["name"], "version": source["version"]}
            for name, source in sorted(sources.items())
            if source
        },
        "ran_on": ran_on(Path(study.results), audited(root, sources)),
        "config": study.model_dump(mode="json"),
        "packages": installed_packages(),
    }
    path = root / "provenance.json"
    earlier = read_record(path)
    if path.exists() and not {"commit", "config"} <= earlier.keys():
        keep(path, root)
    record["speed"] = speed or earlier.get("speed", {})
    if not has_new_input and all(earlier.get(key) == record[key] for key in ("commit", "config")):
        finished = [*finished, *earlier.get("finished", [])]
    record["finished"] = sorted(file for file in set(finished) if Path(file).exists())
    write_text(path, json.dumps(record, indent=1) + "\n")
