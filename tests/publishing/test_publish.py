"""Publishing a run in parts, and rebuilding from what was published."""

import json
import shutil
from dataclasses import replace

import pandas as pd
import pytest
from PIL import Image

from arithlens.errors import InputError
from arithlens.jobs.manifests import write_manifest
from arithlens.publishing.doc_tables import figure_table
from arithlens.publishing.lost_rows import lost_rows
from arithlens.publishing.publish import OPEN_CLAIMS, add_run, publish
from arithlens.publishing.rebuild import PublishedPlan, redraw, unpack
from arithlens.publishing.reference import Reference
from arithlens.publishing.same_experiment import READERS, relevant_settings
from arithlens.report.origins import latest_places
from arithlens.settings.study import validate
from arithlens.spec.catalogue import included_by
from arithlens.spec.plan import Plan
from workspaces import HOME, study

CATALOGUE = included_by(HOME / "Snakefile")


def another_run(results, folder, change, rename=("", "")):
    """The smoke study's tables as a run with another config would have left them."""
    record = json.loads((results / "provenance.json").read_text())
    change(record["config"])
    for path in results.glob("analyses/**/*.csv"):
        copy = folder / str(path.relative_to(results)).replace(*rename)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(path.read_text().replace(*rename))
    record["finished"] = [path.replace(*rename) for path in record["finished"]]
    (folder / "provenance.json").write_text(json.dumps(record))
    return folder


def only_the_converged_adder(config, seeds):
    config["seeds"], config["addition"]["models"] = seeds, ["adder-converged"]
    config["repair"]["models"] = config["language"]["models"] = []
    config["hard_problems"] = config["carry"] = config["emergence"] = None


def test_publishing_gives_the_runs_own_tables_and_verdicts_and_fills_the_docs(results, tmp_path):
    pages = {
        "README.md": "a\n<!-- verdicts -->\nstale\n<!-- /verdicts -->\nb\n",
        "results/reference/README.md": "<!-- figures -->\n<!-- /figures -->\n",
    }
    (tmp_path / "results/reference").mkdir(parents=True)
    for name, text in pages.items():
        (tmp_path / name).write_text(text)
    # Two figures are enough to show that they come out as the run's did.
    drawn, catalogue = ("repair_fig01", "addition_fig05"), included_by(HOME / "Snakefile")
    for name, analysis in catalogue.analyses.items():
        catalogue.analyses[name] = replace(
            analysis, figures=[f for f in analysis.figures if f.name in drawn]
        )
    reference = tmp_path / "results/reference"
    (notes := reference / "tables/notes.txt").parent.mkdir(parents=True)
    notes.write_text("Mine.")
    publish(results, tmp_path, study(), catalogue, alone=False)
    # The same rows again lose nothing, so they need no --replace.
    publish(results, tmp_path, study(), catalogue, alone=True)

    assert notes.read_text() == "Mine." and not (reference / "kept").exists()
    assert [path.name for path in reference.parent.iterdir()] == ["reference"]
    for path in [*results.glob("claim*.csv"), *results.glob("tables/*.csv")]:
        assert (reference / path.relative_to(results)).read_text() == path.read_text(), path.name
    assert {path.stem for path in reference.glob("figures/*")} == {
        *drawn,
        "addition_fig05_adder-converged",
    }
    assert (tmp_path / OPEN_CLAIMS).read_text() == "id,model,seeds,verdict\n"
    assert "| Our own claims on addition |" in (tmp_path / "README.md").read_text()
    assert "stale" not in (tmp_path / "README.md").read_text()
    assert figure_table() in (reference / "README.md").read_text()


@pytest.mark.parametrize(
    ("alone", "lost"),
    [(False, r"adder-early, seeds \[0, 1, 2, 3, 4\]: [\d,]+ rows"), (True, r"smollm2-360m: \d")],
)
def test_a_smoke_run_is_not_published_over_the_reference(results, tmp_path, alone, lost):
    folder = shutil.copytree(HOME / "results/reference", tmp_path / "results/reference")
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    with pytest.raises(InputError, match=f"(?s){lost}.*--replace"):
        publish(results, tmp_path, study(), CATALOGUE, alone)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_other_numbers_from_the_same_settings_are_a_loss_and_a_new_seed_is_none(results, tmp_path):
    def published(name, *runs):
        reference = Reference()
        for run in runs:
            add_run(reference, run, CATALOGUE)
        reference.write(tmp_path / name, CATALOGUE)
        return Reference.read(tmp_path / name, CATALOGUE)

    renamed = ("adder-converged", "adder-converged-seed-3")
    seed = another_run(results, tmp_path / "a", lambda c: only_the_converged_adder(c, [3]), renamed)
    repeat = another_run(results, tmp_path / "b", lambda config: None)
    path = repeat / "analyses/fit_errors/adder-early/3x3/addition_accuracy.csv"
    (rows := pd.read_csv(path)).assign(n=rows.n + 1).to_csv(path, index=False)
    first = published("first", results)
    assert lost_rows(first, published("more", results, seed)) == []
    assert lost_rows(first, published("other", results, repeat)) == [
        f"adder-early, seeds [0]: {len(rows)} rows of 1 table"
    ]


def test_an_edited_table_is_not_published(results, tmp_path):
    run = another_run(results, tmp_path, lambda config: None)
    path = run / "analyses/fit_errors/adder-early/3x3/addition_accuracy.csv"
    write_manifest(run / "logs/fit_errors.receipt", [path])
    path.write_text(path.read_text().replace("3", "4", 1))
    with pytest.raises(InputError, match="has changed since its job wrote it"):
        add_run(Reference(), run, CATALOGUE)


def test_no_folder_of_the_authors_disk_is_published(results, tmp_path):
    (private := tmp_path / "private-folder").mkdir()
    for name in ("sums.csv", "mine.py"):
        (private / name).touch()

    def with_local_files(config):
        config["models"]["distilgpt2"] |= {"source": f"{private}/m/", "tokenizer": f"{private}/t"}
        config["repair"]["custom_regimes"] = {"mine": f"{private}/mine.py:corrupt"}
        config["addition"]["tasks"]["adder-converged"] = [{"file": f"{private}/sums.csv"}]

    renamed = ("adder-converged/3x3", "adder-converged/file-sums")
    run = another_run(results, tmp_path / "a", with_local_files, renamed)
    reference = Reference()
    assert len(add_run(reference, run, CATALOGUE)) == 7
    reference.write(tmp_path / "published", CATALOGUE)
    text = "".join(path.read_text() for path in (tmp_path / "published").glob("*.json"))
    assert "private-folder" not in text
    assert '"mine.py:corrupt"' in text and '"EleutherAI/pythia-70m"' in text


def test_every_figure_gets_the_rows_that_it_had_in_the_run():
    """In the full study, where a model shares its baselines with its random-weight control."""
    reference = Reference.read(HOME / "results/reference", CATALOGUE)
    published = PublishedPlan(study("full"), CATALOGUE, None, reference, "results/full")
    ours, theirs = (
        {panel.file: sorted(panel.parts) for panel in plan.panels}
        for plan in (published, Plan(study("full"), CATALOGUE))
    )
    assert ours == theirs
    assert set(ours) == {path.name for path in HOME.glob("results/reference/figures/*")}


def test_a_later_seed_joins_the_first_and_other_settings_replace_both(results, tmp_path):
    reference = Reference()
    add_run(reference, results, CATALOGUE)
    renamed = ("adder-converged", "adder-converged-seed-3")
    later = another_run(
        results, tmp_path / "a", lambda c: only_the_converged_adder(c, [3]), renamed
    )
    assert add_run(reference, later, CATALOGUE) == ["adder-converged, addition, seeds [3]"]
    reference.write(tmp_path / "published", CATALOGUE)
    reference = Reference.read(tmp_path / "published", CATALOGUE)

    def models(table):
        return [part.rows.model.iloc[0] for part in reference.parts[table].values()]

    def seeds():
        known = {(identity.model, identity.study): identity for identity in reference.identities}
        return known["adder-converged", "addition"].seeds

    assert models("addition_accuracy") == ["adder-early", "adder-converged", renamed[1]]
    assert models("addition_bathtub_bins") == ["adder-early", "adder-converged"]
    assert [run["config"]["seeds"] for run in reference.runs.values()] == [[0], [3]]
    assert seeds() == [0, 3]

    def wider(config):
        only_the_converged_adder(config, [0])
        config["adder"]["shape"]["width"] = 64

    [message] = add_run(reference, another_run(results, tmp_path / "b", wider), CATALOGUE)
    assert message.endswith("in place of rows from other settings")
    assert models("addition_accuracy") == ["adder-early", "adder-converged"]
    assert models("repair_accuracy") == ["sequence", "distilgpt2"]
    assert seeds() == [0]


def test_a_replaced_model_keeps_its_place_and_so_its_figures_names(results, tmp_path):
    def only_a_wider_sequence_model(config):
        config["sequence"]["shape"]["width"] *= 2
        config["repair"]["models"] = ["sequence"]
        config["addition"]["models"] = config["language"]["models"] = []
        config["hard_problems"] = config["carry"] = config["emergence"] = None

    reference = Reference()
    add_run(reference, results, CATALOGUE)
    before = {name: list(parts) for name, parts in reference.parts.items()}
    later = another_run(results, tmp_path / "a", only_a_wider_sequence_model)
    [message] = add_run(reference, later, CATALOGUE)
    assert message.endswith("in place of rows from other settings")
    assert (before["repair_elbow"][0], before["repair_elbow"][-1]) == ("sequence", "distilgpt2")
    assert {name: list(parts) for name, parts in reference.parts.items()} == before


def test_of_a_control_or_a_variant_only_what_is_judged_or_drawn_is_kept(tmp_path):
    config = study("full", {"seeds": [0], "repair": {"untrained": ["distilgpt2"]}})
    plan = Plan(config, CATALOGUE)
    files = [part for name in plan.tables(with_nulls=True) for part in plan.parts(name)]
    for file in files:
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_text("n\n1\n")
    record = {"config": config.model_dump(mode="json"), "finished": files}
    (tmp_path / "results/full/provenance.json").write_text(json.dumps(record))
    add_run(reference := Reference(), tmp_path / "results/full", CATALOGUE)

    def kept(table):
        return {key for key in reference.parts[table] if key.startswith("distilgpt2")}

    assert kept("repair_elbow") == {"distilgpt2", "distilgpt2-untrained", "distilgpt2-other-step"}
    assert kept("repair_readouts") == {"distilgpt2", "distilgpt2-untrained"}
    assert kept("repair_pairwise_auc") == {"distilgpt2"}
    assert "adder-early-untrained/3x10" in reference.parts["addition_carry_path"]
    published = PublishedPlan(config, CATALOGUE, None, reference, "results/full")
    assert published.panels == plan.panels


def test_a_pretrained_models_jobs_are_published_as_they_finish(results, tmp_path):
    def finishing(folder, wanted):
        run = another_run(results, tmp_path / folder, lambda config: None)
        record = json.loads((run / "provenance.json").read_text())
        record["finished"] = [file for file in record["finished"] if wanted in file]
        (run / "provenance.json").write_text(json.dumps(record))
        return run

    reference = Reference()
    for folder, job in (("a", "summarise_repair/distilgpt2"), ("b", "summarise_depth/distilgpt2")):
        assert add_run(reference, finishing(folder, job), CATALOGUE) == ["distilgpt2, repair"]
    assert {"repair_accuracy", "repair_elbow"} <= reference.parts.keys()
    assert "repair_auc" not in reference.parts


def test_only_the_settings_that_a_model_meets_make_another_experiment():
    def differing(overlay, table):
        a, b = (study("full", each).model_dump(mode="json") for each in ({}, overlay))
        return {
            unit.model
            for unit in Plan(study("full"), CATALOGUE).units[table]
            if relevant_settings(a, table, unit, CATALOGUE)
            != relevant_settings(b, table, unit, CATALOGUE)
        }

    assert differing({"repair": {"trained": {"sequences": 999}}}, "repair_elbow") == {"sequence"}
    finer = {"addition": {"correction": {"delta_step": 0.005}}}
    assert {"smollm2", "granite", "adder-early"} <= differing(finer, "addition_table2")
    assert differing(finer, "addition_accuracy") == {"adder-early", "adder-converged"}
    assert not differing(finer, "addition_direction")
    first, *others = study("full").model_dump(mode="json")["addition"]["tasks"]["granite"]
    fewer = {"addition": {"tasks": {"granite": [first | {"probe_problems": 400}, *others]}}}
    assert differing(fewer, "addition_table1") == {"granite"}
    assert not differing(fewer, "addition_lens")
    assert not differing({"models": {"granite": {"billions": 3}}}, "addition_accuracy")


def test_each_section_that_few_jobs_read_names_the_rules_that_pass_it():
    rules = "".join(path.read_text() for path in HOME.glob("rules/*.smk")).split("use rule ")
    for section, jobs in READERS.items():
        passing = [rule.split()[2] for rule in rules if f"addition_of(w).{section}" in rule]
        assert sorted(passing) == sorted(jobs)


def test_a_pretrained_model_loses_only_the_rows_that_a_change_of_settings_touches(tmp_path):
    def publishing(folder, tasks, wanted):
        config = study("full", {"addition": {"tasks": {"granite": tasks}}})
        plan = Plan(config, CATALOGUE)
        files = [part for name in plan.tables() for part in plan.parts(name) if wanted in part]
        for file in files:
            (tmp_path / folder / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / folder / file).write_text("n\n1\n")
        record = {"config": config.model_dump(mode="json"), "finished": files}
        (tmp_path / folder / "results/full/provenance.json").write_text(json.dumps(record))
        add_run(reference, tmp_path / folder / "results/full", CATALOGUE)
        return {
            (CATALOGUE.writers[name].name, key.removeprefix("granite/"))
            for name, parts in reference.parts.items()
            for key in parts
        }

    first, second = {"operands": 3, "digits": 10}, {"operands": 3, "digits": 5, "analyses": []}
    reference = Reference()
    whole = publishing("a", [first, second], "/granite/")
    changed = [first | {"correction": {"fits": 2}}, second | {"problems": 99}]
    left = publishing("b", changed, "/steer_carry/granite/")
    assert whole - left == {("correct_sums", "3x10"), ("fit_errors", "3x5")}
    # The section `carry` draws its own sums, so its rows outlast any change to a task.
    assert publishing("c", [first | {"problems": 999}], "/steer_carry/granite/") == {
        (job, "3x10") for job in ("steer_carry", "compare_potentials", "learn_carry")
    }


def test_a_trained_network_with_a_job_undone_is_left_out(results, tmp_path):
    record = json.loads((results / "provenance.json").read_text())
    (tmp_path / "analyses").symlink_to(results / "analyses")
    undone = "results/smoke/analyses/steer_carry/adder-early/3x3/addition_steering.csv"
    record["finished"].remove(undone)
    (tmp_path / "provenance.json").write_text(json.dumps(record))
    assert [line.split(",")[0] for line in add_run(Reference(), tmp_path, CATALOGUE)] == [
        "sequence",
        "distilgpt2",
        "adder-converged",
        "adder-converged",
        "masked-adders",
        "distilgpt2",
    ]
    with pytest.raises(InputError, match="holds no finished run"):
        add_run(Reference(), tmp_path / "analyses", CATALOGUE)


@pytest.mark.slow
def test_the_committed_verdicts_follow_from_the_committed_tables(tmp_path):
    folder = HOME / "results/reference"
    reference = Reference.read(folder, CATALOGUE)
    reference.parts = {
        name: parts for name, parts in reference.parts.items() if name in CATALOGUE.judged
    }
    unpack(reference, study(), CATALOGUE, tmp_path)
    for name in ("claims.csv", "claim_cells.csv"):
        pd.testing.assert_frame_equal(*(pd.read_csv(root / name) for root in (tmp_path, folder)))
    claims = pd.read_csv(folder / "claims.csv")
    claims = claims.query("verdict not in ['not run', 'withdrawn'] and id != 'A85'")
    assert claims.null_test.notna().all()
    # GPT-4 errs on too few problems to fit the error models that some nulls are drawn from.
    without = claims[claims.null_test.str.contains("not run")]
    assert set(without.model + " " + without.verdict) <= {"gpt-4 inconclusive"}


def test_every_seed_names_a_claims_conditions_alike():
    """Or they would not be set beside each other, and each would pass for a single seed's."""
    cells = pd.read_csv(HOME / "results/reference/claim_cells.csv").fillna({"cell": ""})
    names = cells.groupby(["id", "model", "reading", "seed"]).cell.agg(frozenset)
    assert names.groupby(level=[0, 1, 2]).nunique().max() == 1
    assert names["R37", "sequence", "main", 0] == {
        f"{family}, tuned rate {rate}"
        for family in ("constant", "subtract", "variable")
        for rate in (10, 30)
    }


def test_each_published_run_has_the_full_presets_settings_and_all_fit_in_35_mb():
    folder = HOME / "results/reference"
    reference = Reference.read(folder, CATALOGUE)
    full = study("full").model_dump(mode="json")
    ran = {run: validate(r["config"]).model_dump(mode="json") for run, r in reference.runs.items()}
    for table, parts in reference.parts.items():
        for part in parts.values():
            place = table, part.units[0], CATALOGUE
            assert relevant_settings(ran[part.run], *place) == relevant_settings(full, *place)
    assert set(pd.read_csv(folder / "jobs.csv", dtype={"run": str}).run) == set(reference.runs)
    seeds = {tuple(identity.seeds) for identity in reference.identities if identity.seeds}
    assert seeds == {tuple(study("full").seeds)}
    assert sum(path.stat().st_size for path in folder.rglob("*")) < 35e6


def test_a_table_that_disagrees_with_its_index_is_refused(tmp_path):
    shutil.copy(HOME / "results/reference/parts.json", tmp_path)
    first = next(iter(json.loads((tmp_path / "parts.json").read_text())["tables"]))
    (tmp_path / "tables").mkdir()
    (tmp_path / f"tables/{first}.csv").write_text("model\na\n")
    with pytest.raises(InputError, match=rf"{first}\.csv has 1 rows, and parts\.json lists"):
        Reference.read(tmp_path, CATALOGUE)


def test_a_long_table_is_compressed_and_reads_back_the_same(tmp_path, monkeypatch):
    published = Reference.read(HOME / "results/reference", CATALOGUE)
    published.parts = {name: published.parts[name] for name in ("addition_lens", "addition_table4")}
    monkeypatch.setattr("arithlens.publishing.reference.MOST_PLAIN_ROWS", 200)
    for name in "ab":
        published.write(tmp_path / name, CATALOGUE)
    names = {path.name for path in tmp_path.glob("a/tables/*")}
    assert names == {"addition_lens.csv.gz", "addition_table4.csv"}
    first, second = (tmp_path / name / "tables/addition_lens.csv.gz" for name in "ab")
    assert first.read_bytes() == second.read_bytes()
    assert lost_rows(published, Reference.read(tmp_path / "a", CATALOGUE)) == []
    first.write_bytes(first.read_bytes()[:-20])
    with pytest.raises(InputError, match=r"addition_lens\.csv\.gz"):
        Reference.read(tmp_path / "a", CATALOGUE)


def test_one_figure_is_drawn_alone_at_its_width_and_an_edited_one_is_kept(tmp_path):
    reference = Reference.read(HOME / "results/reference", CATALOGUE)

    def drawn(name, width):
        style = study({"figures": {"width": width, "dpi": 50}})
        with Image.open(redraw(reference, style, CATALOGUE, name, tmp_path)) as image:
            return image.width

    assert drawn("addition_fig05_smollm3", 4) == 200
    assert drawn("figures/addition_predictions_smollm2-360m.png", 8) == 400
    (tmp_path / "addition_fig05_smollm3.csv").write_text("mine")
    assert drawn("addition_fig05_smollm3", 6) == 300
    assert len(list(tmp_path.glob("addition_*"))) == 6
    assert [path.read_text() for path in tmp_path.glob("kept/*")] == ["mine"]
    with pytest.raises(InputError, match=r"no figure addition_fig5\. .*addition_fig"):
        drawn("addition_fig5", 6)


def test_a_job_counts_once_and_where_it_last_ran():
    def place(device, *jobs):
        return {"device": device, "precision": "float32", "jobs": list(jobs)}

    runs = [[place("cpu", "a", "b")], [place("cpu", "c"), place("cuda", "b")], []]
    merged = latest_places([{"ran_on": places} for places in runs])
    assert merged == [place("cpu", "a", "c"), place("cuda", "b")]
