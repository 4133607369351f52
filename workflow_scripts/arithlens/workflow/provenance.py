"""The record of what a run was made from."""

import json
import platform
import subprocess
from functools import cache
from importlib import metadata
from pathlib import Path

from arithlens.settings.study import Study


def project_commit(checkout: Path) -> str | None:
    """The checkout's commit, or the one that pip installed from; None for a plain wheel."""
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


def record_run(study: Study, checkout: Path, results: Path) -> None:
    """Write `provenance.json`. The packages are the host's; each job's log lists its own."""
    sources = {
        path.parent.name: json.loads(path.read_text())
        for path in results.glob("models/*/source.json")
    }
    record = {
        "commit": project_commit(checkout),
        "python": platform.python_version(),
        "models": {
            name: {"source": s["name"], "version": s["version"]}
            for name, s in sorted(sources.items())
        },
        "config": study.model_dump(mode="json"),
        "packages": installed_packages(),
    }
    results.mkdir(parents=True, exist_ok=True)
    (results / "provenance.json").write_text(json.dumps(record, indent=1) + "\n")
