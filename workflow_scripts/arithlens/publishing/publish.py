"""Adding what a run has finished to `results/reference/`, and updating the docs that quote it."""

import hashlib
import json
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from pathlib import Path

import pandas as pd
from PIL import Image

from arithlens.errors import InputError
from arithlens.io.files import read_json, write_text
from arithlens.io.keeping import replace_generated
from arithlens.io.storage import load_table, save_table
from arithlens.jobs.manifests import damaged
from arithlens.publishing.doc_tables import PAGES, with_tables
from arithlens.publishing.lost_rows import lost_rows
from arithlens.publishing.rebuild import PublishedPlan, rebuild, workers
from arithlens.publishing.reference import INDEX, Part, Reference, table_file
from arithlens.publishing.same_experiment import Config, relevant_settings
from arithlens.report.private_paths import scrubbed, without_folders
from arithlens.settings.names import MASKED_ADDERS, NETWORKS, ModelId
from arithlens.settings.study import Study, validate
from arithlens.spec.catalogue import Catalogue
from arithlens.spec.claims import identities
from arithlens.spec.plan import Plan
from arithlens.spec.units import Unit
from arithlens.verdicts.published_seeds import PUBLISHED_SEEDS, left_open

REPAIR_KINDS = ("trained", "pretrained", "language")
VERDICTS = ("claims.csv", "claim_cells.csv")
OPEN_CLAIMS = Path("workflow_scripts/arithlens/verdicts", PUBLISHED_SEEDS.name)


def job_costs(run: Path) -> pd.DataFrame:
    """Return each job's wall time, CPU time and peak memory, from Snakemake's benchmark files."""
    folder = run / "benchmarks"
    jobs = {
        str(path.relative_to(folder).with_suffix("")): pd.read_csv(path, sep="\t")
        for path in sorted(folder.rglob("*.tsv"))
    }
    table = pd.concat(jobs, names=["job"]).reset_index("job")
    return table[["job", "s", "cpu_time", "max_rss"]].set_axis(
        ["job", "seconds", "cpu_seconds", "megabytes"], axis=1
    )


def _finished(plan: Plan, files: set[str]) -> Iterator[tuple[str, str, list[tuple[str, Unit]]]]:
    """Yield each study and model, with the units of its tables that can be published.

    Of a pretrained model, those are of every job that is done. A network that is trained here may
    get other weights in another run, so all of a seed's jobs must be done.
    """
    by_model: dict[tuple[str, str], list[tuple[str, Unit]]] = defaultdict(list)
    for name in (
        *plan.tables("repair", with_nulls=True),
        *plan.tables("addition", with_nulls=True),
    ):
        for unit in plan.units[name]:
            by_model[plan.catalogue.part_of(name), unit.model].append((name, unit))
    for (study, model), units in by_model.items():
        is_made = [plan.parts(name, [unit])[0] in files for name, unit in units]
        made = list(compress(units, is_made))
        lacking = {unit.seed for (_, unit), done in zip(units, is_made, strict=True) if not done}
        if model in (*NETWORKS, MASKED_ADDERS):
            made = [(name, unit) for name, unit in made if unit.seed not in lacking]
        # A table that several models share, as the baselines are, shows nothing of this one.
        is_its_own = not lacking or any(model in unit.key for _, unit in made)
        if made and is_its_own:
            yield study, model, made


def _should_publish(table: str, unit: Unit, catalogue: Catalogue) -> bool:
    """Return whether to publish a unit's part of a table.

    To save space, later seeds and the repair study's controls and variants keep only the tables
    that are judged or drawn.
    """
    is_plain = unit.model_id == ModelId(unit.model)
    if table in catalogue.judged or is_plain or (unit.task and not unit.seed):
        return True
    figures = [figure for analysis in catalogue.analyses.values() for figure in analysis.figures]
    return any(table in figure.reads and figure.draws(unit) for figure in figures)


def _drop_other_settings(
    reference: Reference, config: Config, model: str, tables: list[str], catalogue: Catalogue
) -> bool:
    """Drop a model's rows that `config` would not make, and return whether there were any."""
    stale, shared = [], []
    for name in tables:
        for key, part in reference.parts.get(name, {}).items():
            if {unit.model for unit in part.units} != {model}:
                shared.append((name, key))
                continue
            then, now = (
                relevant_settings(each, name, part.units[0], catalogue)
                for each in (reference.runs[part.run]["config"], config)
            )
            if then != now:
                stale.append((name, key))
    if stale:
        reference.drop(model, {*stale, *shared})
    return bool(stale)


def add_run(reference: Reference, folder: Path, catalogue: Catalogue) -> list[str]:
    """Add the finished study or audit in `folder`, and return a line on each model added."""
    record = read_json(folder / "provenance.json")
    files = set(record.pop("finished", []))
    if not files:
        raise InputError(f"{folder} holds no finished run. Run the study, or an audit, first.")
    config = validate(record["config"])
    # A path on the author's disk tells a reader nothing, and the copies were checked by sha256.
    for section in ("language", "addition"):
        record["config"][section]["local_copies"] = None
    record = scrubbed(record)
    run = hashlib.sha256(json.dumps(record).encode()).hexdigest()[:8]
    plan, results, messages = Plan(config, catalogue), results_of(folder), []
    taken: list[tuple[str, Unit]] = []
    before = reference.models_by_table()
    for study, model, units in _finished(plan, files):
        tables = [name for name in catalogue.tables if catalogue.part_of(name) == study]
        settings_differ = _drop_other_settings(
            reference, record["config"], model, tables, catalogue
        )
        taken += [(name, unit) for name, unit in units if _should_publish(name, unit, catalogue)]
        seeds = _add_identities(reference, config, model, study, units, settings_differ)
        how = ", in place of rows from other settings" if settings_differ else ""
        messages.append(f"{model}, {study}{f', seeds {seeds}' if seeds else ''}{how}")
    faults = damaged(results)
    for name, unit in sorted(taken, key=lambda pair: plan.units[pair[0]].index(pair[1])):
        path = results / Path(plan.parts(name, [unit])[0]).relative_to(config.results)
        if path in faults:
            raise InputError(f"{faults[path]}. Run the study again, which remakes it, and publish.")
        reference.add(name, Part([_without_folders(unit)], load_table(path), run))
    # A figure's bare name goes to its first model, so one that is replaced must keep its place.
    reference.arrange(before)
    if not messages:
        raise InputError(
            f"The last run in {folder} finished no model. Run the target `tables`, or an audit's "
            "report, with `--forcerun judge_claims`."
        )
    reference.runs.pop(run, None)
    reference.runs[run] = record
    return messages


def _without_folders(unit: Unit) -> Unit:
    if not unit.task or not unit.task.file:
        return unit
    file = Path(without_folders(str(unit.task.file)))
    return replace(unit, task=unit.task.model_copy(update={"file": file}))


def results_of(folder: Path) -> Path:
    return folder.parents[1] if folder.parent.name == "audit" else folder


def _add_identities(
    reference: Reference,
    config: Study,
    model: str,
    study: str,
    units: list[tuple[str, Unit]],
    settings_differ: bool,
) -> list[int]:
    """Record a model's identities in the reference, and return the seeds that were added."""
    seeds = sorted({unit.seed for _, unit in units} & {*config.seeds})
    known = {(identity.model, identity.study): identity for identity in reference.identities}
    added: list[int] = []
    for identity in identities(config, model):
        if study == ("repair" if identity.study in REPAIR_KINDS else identity.study):
            before = None if settings_differ else known.get((model, identity.study))
            added = seeds if identity.seeds else []
            every = sorted({*added, *(before.seeds if before else [])})
            known[model, identity.study] = identity.model_copy(
                update={"seeds": every, "source": without_folders(identity.source)}
            )
    reference.identities = list(known.values())
    return added


def _reduce(path: Path) -> None:
    """Reduce a PNG to 256 colours, which loses nothing visible and takes a third of the space."""
    with Image.open(path) as image:
        reduced = image.convert("RGB").quantize(
            256, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE
        )
    reduced.save(path, optimize=True)


def _copy_figures(source: Path, target: Path) -> None:
    shutil.copytree(source, target, ignore=shutil.ignore_patterns("*.pdf", "*.csv"))
    with workers() as pool:
        list(pool.map(_reduce, target.glob("*.png")))


def _generated(reference: Reference, style: Study, catalogue: Catalogue) -> list[str]:
    """Return the files of a reference that publishing wrote, by their names within its folder."""
    if not reference.parts:
        return []
    panels = PublishedPlan(style, catalogue, None, reference).panels
    return [
        *(INDEX, "provenance.json", "jobs.csv", *VERDICTS),
        *(f"provenance/{run}.json" for run in reference.runs),
        *(table_file(name, reference.compressed) for name in reference.parts),
        *(f"draws/{name}.parquet" for name in reference.parts),
        *(f"figures/{panel.file}" for panel in panels),
    ]


def publish(
    run: Path,
    checkout: Path,
    style: Study,
    catalogue: Catalogue,
    alone: bool,
    may_replace: bool = False,
) -> list[str]:
    """Add a run to the checkout's reference, or with `alone`, make it the whole reference.

    Published rows are dropped or changed only with `may_replace`. Files change once all is ready.
    """
    folder = checkout / "results" / "reference"
    old = Reference.read(folder, catalogue)
    reference = Reference() if alone else Reference.read(folder, catalogue)
    costs = [pd.read_csv(folder / "jobs.csv", dtype={"run": str})] if reference.parts else []
    messages = add_run(reference, run, catalogue)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
        new, rebuilt = Path(temporary, "new"), Path(temporary, "rebuilt")
        reference.write(new, catalogue)
        written = Reference.read(new, catalogue)
        if (lost := lost_rows(old, written)) and not may_replace:
            raise InputError(
                f"Publishing {run} would drop or change these published rows, so nothing was "
                "written:\n  " + "\n  ".join(lost) + "\nIf you mean to lose them, add --replace."
            )
        rebuild(written, style, catalogue, rebuilt)
        _copy_figures(rebuilt / "figures", new / "figures")
        for name in VERDICTS:
            shutil.copy(rebuilt / name, new)
        jobs = pd.concat([*costs, job_costs(results_of(run)).assign(run=[*reference.runs][-1])])
        jobs = jobs[jobs.run.isin(written.runs)].drop_duplicates("job", keep="last")
        save_table(new / "jobs.csv", jobs)
        replace_generated(new, folder, _generated(old, style, catalogue))
    claims = load_table(folder / "claims.csv")
    save_table(checkout / OPEN_CLAIMS, left_open(claims))
    for name in PAGES:
        page = checkout / name
        text = page.read_text(encoding="utf-8")
        write_text(page, with_tables(text, claims, list(catalogue.claims.values())))
    return messages + [f"in place of {line}" for line in lost]
