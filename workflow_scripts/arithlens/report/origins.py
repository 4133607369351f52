"""What a report was made from, and which of its models are one and the same."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arithlens.io.files import read_json
from arithlens.jobs.manifests import by_place, ran_on
from arithlens.jobs.provenance import audited
from arithlens.models.loading.sources import POINTER
from arithlens.report.private_paths import without_folders


@dataclass(frozen=True)
class Origins:
    commit: str | None
    # Each model's name in the config, its source and its version.
    models: list[tuple[str, str, str]]
    warnings: list[str]
    # Each `device` and `precision`, with its `jobs`.
    ran_on: Sequence[Mapping[str, Any]] = ()


def origins_of(root: Path, models: Sequence[Path]) -> Origins:
    """Return the provenance of the results in `root`. `models` are the fetched models' folders."""
    sources = {folder.name: read_json(folder / POINTER) for folder in models}
    by_weights = defaultdict(list)
    for name, source in sources.items():
        by_weights[source.get("weights") or source["version"]].append(name)
    audit_models = audited(root, sources)
    return Origins(
        read_json(root / "provenance.json").get("commit"),
        [
            (name, without_folders(source["name"]), source["version"])
            for name, source in sources.items()
        ],
        [
            f"{' and '.join(names)} have the same weights. Check their sources."
            for names in by_weights.values()
            if len(names) > 1
        ],
        ran_on(root.parents[1] if audit_models else root, audit_models),
    )


def latest_places(runs: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Merge several runs' `ran_on`. A job that ran more than once counts where it ran last."""
    places = {
        job: (place["device"], place["precision"])
        for run in runs
        for place in run.get("ran_on", [])
        for job in place["jobs"]
    }
    return by_place((job, *place) for job, place in sorted(places.items()))
