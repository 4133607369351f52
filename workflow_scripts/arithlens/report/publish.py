"""Copying a finished run to `results/reference/`, and updating the docs that quote it."""

import json
import shutil
from pathlib import Path

import pandas as pd
from PIL import Image

from arithlens.errors import InputError
from arithlens.report.doc_tables import with_tables
from arithlens.storage import load_table, save_table


def job_costs(run: Path) -> pd.DataFrame:
    """Each job's wall time, CPU time and peak memory, from Snakemake's benchmark files."""
    folder = run / "benchmarks"
    jobs = {
        str(path.relative_to(folder).with_suffix("")): pd.read_csv(path, sep="\t")
        for path in sorted(folder.rglob("*.tsv"))
    }
    table = pd.concat(jobs, names=["job"]).reset_index("job")
    return table[["job", "s", "cpu_time", "max_rss"]].set_axis(
        ["job", "seconds", "cpu_seconds", "megabytes"], axis=1
    )


def publish(run: Path, checkout: Path) -> None:
    reference = checkout / "results" / "reference"
    if not (run / "report.html").is_file() or run.resolve() == reference.resolve():
        raise InputError(f"{run} holds no finished run. Run the study first.")
    shutil.rmtree(reference, ignore_errors=True)
    shutil.copytree(run / "tables", reference / "tables")
    shutil.copytree(run / "figures", reference / "figures", ignore=shutil.ignore_patterns("*.pdf"))
    shutil.copy(run / "claims.csv", reference)
    # A palette loses nothing visible in a plot, and takes a third of the space.
    for path in (reference / "figures").glob("*.png"):
        with Image.open(path) as image:
            reduced = image.convert("RGB").quantize(
                256, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE
            )
        reduced.save(path, optimize=True)
    save_table(reference / "jobs.csv", job_costs(run))

    provenance = json.loads((run / "provenance.json").read_text())
    # A path on the author's disk tells a reader nothing, and the copies were checked by sha256.
    provenance["config"]["language"]["local_copies"] = None
    (reference / "provenance.json").write_text(json.dumps(provenance, indent=1) + "\n")
    claims = load_table(run / "claims.csv")
    for name in ("README.md", "docs/findings.md", "docs/outputs.md"):
        page = checkout / name
        page.write_text(with_tables(page.read_text(encoding="utf-8"), claims), encoding="utf-8")
