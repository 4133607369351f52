"""Every figure, verdict and the report from the published tables, with no model.

Snakemake would start a process for each of some two hundred jobs, which takes longer than the jobs.
"""

import json
import os
import pkgutil
import re
import tempfile
from collections.abc import Collection, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from arithlens.errors import InputError, did_you_mean
from arithlens.io.checksums import checksum, files_in
from arithlens.io.files import read_json, write_text
from arithlens.io.keeping import replace_generated
from arithlens.io.storage import save_table
from arithlens.plotting.jobs import animate_figure, draw_figure
from arithlens.publishing.reference import Reference
from arithlens.report.contents import contents_of
from arithlens.report.html import render_report
from arithlens.report.jobs import gather_table, judge_claims
from arithlens.report.origins import Origins, latest_places
from arithlens.settings.study import Study
from arithlens.spec.catalogue import Catalogue
from arithlens.spec.claims import read_claims
from arithlens.spec.plan import Panel, Plan
from arithlens.spec.units import Unit

# The checksum of each file that the last rebuild wrote.
WRITTEN = ".written.json"


@dataclass(frozen=True)
class PublishedPlan(Plan):
    """A plan whose units are the reference's, from whichever run. `study` gives only the style."""

    reference: Reference = field(default_factory=Reference)
    folder: str = ""

    @property
    def results(self) -> str:
        return self.folder

    @cached_property
    def units(self) -> dict[str, list[Unit]]:
        return {
            name: [
                unit for part in self.reference.parts.get(name, {}).values() for unit in part.units
            ]
            for name in self.catalogue.writers
        }


def workers() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(min(8, os.cpu_count() or 1))


def drawing_of(plan: Plan, panel: Panel) -> partial[None]:
    """Return a call that draws one panel, as its Snakemake job would."""
    path, figure = Path(plan.root, "figures", panel.file), panel.figure
    given: dict[str, Any] = {
        "draw": pkgutil.resolve_name(f"{panel.package}.{figure.draw}"),
        "parts": list(map(Path, panel.parts)),
        "reads": list(figure.reads),
        "label": panel.label,
        "style": panel.style(plan.study.figures),
    }
    if figure.suffix == ".gif":
        return partial(animate_figure, **given, gif=path)
    given |= {kind: path.with_suffix(f".{kind}") for kind in ("png", "pdf", "csv")}
    mains = plan.catalogue.mains(figure.reads)
    return partial(draw_figure, figure=panel.name, mains=mains, **given)


def _write_parts(plan: PublishedPlan, tables: Iterable[str]) -> None:
    for name in tables:
        for part in plan.reference.parts.get(name, {}).values():
            save_table(Path(plan.parts(name, part.units)[0]), part.rows)


def redraw(
    reference: Reference, study: Study, catalogue: Catalogue, name: str, folder: Path
) -> Path:
    """Draw the one figure `name` in `folder`, and return its path. Nothing else is rebuilt."""
    with _workspace(folder) as temporary:
        plan = PublishedPlan(study, catalogue, None, reference, temporary)
        panels = {panel.name: panel for panel in plan.panels}
        name = re.sub(r"\.(png|pdf|csv|gif)$", "", Path(name).name)
        if name not in panels:
            remedy = did_you_mean(name, panels, "results/reference/figures has them all.")
            raise InputError(f"The reference has no figure {name}. {remedy}")
        _write_parts(plan, panels[name].figure.reads)
        (new := Path(temporary, "figures")).mkdir()
        drawing_of(plan, panels[name])()
        _replace_unedited(new, folder, files_in(new))
    return folder / panels[name].file


def unpack(reference: Reference, study: Study, catalogue: Catalogue, folder: Path) -> Plan:
    """Write the jobs' parts of each table again, and from them the tables and the verdicts."""
    plan = PublishedPlan(study, catalogue, None, reference, str(folder))
    _write_parts(plan, reference.parts)
    for name in plan.tables():
        files = list(map(Path, plan.parts(name)))
        gather_table(files, catalogue.mains([name]), Path(plan.table_file(name)))
    judge_claims(
        catalogue.claim_files,
        [Path(part) for name in catalogue.judged for part in plan.parts(name)],
        catalogue.judged,
        reference.identities,
        False,
        folder / "claims.csv",
        folder / "claim_cells.csv",
        withdrawn=reference.withdrawn(catalogue),
    )
    return plan


def rebuild(reference: Reference, study: Study, catalogue: Catalogue, folder: Path) -> Path:
    """Write the tables, verdicts, figures and report to `folder`, and return the report's path.

    Only files that an earlier rebuild wrote are replaced.
    """
    with _workspace(folder) as temporary:
        _build(reference, study, catalogue, Path(temporary))
        _replace_unedited(Path(temporary), folder, read_json(folder / WRITTEN))
    return folder / "report.html"


def _workspace(folder: Path) -> tempfile.TemporaryDirectory[str]:
    """Return a temporary folder within `folder`, so that its files can be moved there at once."""
    folder.mkdir(parents=True, exist_ok=True)
    return tempfile.TemporaryDirectory(dir=folder, prefix=".")


def _replace_unedited(new: Path, folder: Path, outdated: Collection[str]) -> None:
    """Move the files of `new` into `folder`, in place of the `outdated` ones that we wrote."""
    earlier, present = read_json(folder / WRITTEN), files_in(folder)
    written = {name: checksum(path) for name, path in files_in(new).items()}
    replaced = earlier.keys() & present.keys() & {*outdated}
    replace_generated(new, folder, [n for n in replaced if checksum(present[n]) == earlier[n]])
    kept = {name: digest for name, digest in earlier.items() if name not in outdated}
    write_text(folder / WRITTEN, json.dumps(kept | written, indent=1))


def _build(reference: Reference, study: Study, catalogue: Catalogue, folder: Path) -> None:
    (folder / "figures").mkdir()
    plan = unpack(reference, study, catalogue, folder)
    with workers() as pool:
        drawn = [pool.submit(drawing_of(plan, panel)) for panel in plan.panels]
        for figure in tqdm(drawn, "drawing", unit="figure"):
            figure.result()

    runs = list(reference.runs.values())
    sources = {name: model for run in runs for name, model in run["models"].items()}
    origins = Origins(
        " and ".join(dict.fromkeys(str(run["commit"]) for run in runs)),
        [(name, model["source"], model["version"]) for name, model in sources.items()],
        [],
        latest_places(runs),
    )
    (folder / "provenance.json").write_text(json.dumps(reference.runs, indent=1) + "\n")
    contents = contents_of(plan, "./run reference {name}", reference.identities)
    tables = [Path(plan.table_file(name)) for name in plan.tables()]
    contents = contents.model_copy(update={"title": "the reference"})
    page = render_report(folder, tables, read_claims(catalogue.claim_files), contents, origins)
    write_text(folder / "report.html", page)
