"""The report of the published tables, with a few of their figures, in a real browser."""

import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from arithlens.io.storage import load_table, save_table
from arithlens.publishing.rebuild import PublishedPlan, drawing_of
from arithlens.publishing.reference import Reference
from arithlens.report.contents import contents_of
from arithlens.report.html import render_report
from arithlens.report.origins import Origins
from arithlens.report.readable import with_interval
from arithlens.spec.catalogue import included_by
from workspaces import HOME, study

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("published page")]
FOLDER = HOME / "results/reference"
FIGURES = ("addition_fig02", "addition_fig05", "addition_noise", "addition_accounts")
CLAIMS = load_table(FOLDER / "claims.csv").set_index(["id", "model"])


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder, catalogue = tmp_path_factory.mktemp("published"), included_by(HOME / "Snakefile")
    reference = Reference.read(FOLDER, catalogue)
    for name, analysis in catalogue.analyses.items():
        figures = [figure for figure in analysis.figures if figure.name in FIGURES]
        catalogue.analyses[name] = replace(analysis, figures=figures)
    style = study({"figures": {"dpi": 40}})
    shown = style.figures.model_copy(update={"models": ["smollm2-360m", "adder-early", "smollm3"]})
    style = style.model_copy(update={"figures": shown})
    plan = PublishedPlan(style, catalogue, None, reference, str(folder))
    for name in {name for figure in FIGURES for name in catalogue.figures[figure].reads}:
        for part in reference.parts[name].values():
            save_table(Path(plan.parts(name, part.units)[0]), part.rows)
    (folder / "figures").mkdir()
    for panel in plan.panels:
        drawing_of(plan, panel)()
    for name in ("claims.csv", "claim_cells.csv"):
        shutil.copy(FOLDER / name, folder)
    contents = contents_of(plan, "", reference.identities)
    tables, claims = list(FOLDER.glob("tables/*.csv")), list(catalogue.claims.values())
    text = render_report(folder, tables, claims, contents, Origins(None, [], []))
    (folder / "report.html").write_text(text)
    return (folder / "report.html").as_uri()


def numbers_of(page, figure):
    """Return the tables under a figure's Numbers."""
    tables = page.locator(f"#{figure} details.numbers").first.locator("table")
    cells = "all => all.map(t => [...t.rows].map(r => [...r.cells].map(c => c.textContent)))"
    return [pd.DataFrame(rows[1:], columns=rows[0]) for rows in tables.evaluate_all(cells)]


@pytest.mark.parametrize("page", ["desk", "dark desk", "phone", "light phone"], indirect=True)
def test_the_top_says_which_of_the_papers_models_were_not_run_and_nothing_overflows(page, address):
    page.goto(address)
    expect(page.locator("#absent")).to_be_in_viewport()
    expect(page.locator("#absent")).to_contain_text("the addition paper's Qwen3-4B, Qwen3-8B")
    expect(page.locator("#absent")).not_to_contain_text("distilgpt2")
    page.evaluate("document.querySelectorAll('details').forEach(el => el.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_reader_meets_three_verdicts_and_stand_ins_are_counted_apart(page, address):
    page.goto(address)
    chips = {text.split()[0] for text in page.locator(".chip").all_text_contents()}
    assert chips == {"supported", "contradicted", "undecided"}
    rows = CLAIMS.query("paper == 'addition' and basis == 'stand-in'").verdict.value_counts()
    tallied = page.locator("#tally tr", has_text="The addition paper's claims")
    expect(tallied.locator("th")).to_have_text("The addition paper's claims, in stand-ins")
    counts = [rows.holds, rows.differs, rows.drop(["holds", "differs", "not run"]).sum()]
    expect(tallied.locator("td")).to_have_text(list(map(str, counts)))


def test_each_finding_gives_the_numbers_of_its_claim(page, address):
    page.goto(address)
    assert page.locator(".finding").count() == 8
    for finding in page.locator(".finding").all():
        rows = CLAIMS.loc[finding.get_attribute("id").removeprefix("finding-")]
        rows = rows.loc[finding.locator(".estimate b").all_text_contents()]
        shown = map(with_interval, rows.value, rows.ci_low, rows.ci_high)
        assert finding.locator(".value").all_text_contents() == list(shown)
        assert "What would refute it: an interval wholly" in finding.inner_text()


def test_a_stand_in_on_the_papers_task_is_set_beside_the_paper(page, address):
    page.goto(address)
    beside = page.locator(".beside")
    expect(beside.locator("h2")).to_have_text("granite, beside the paper")
    expect(beside).to_contain_text("It is not the paper's model")
    row = CLAIMS.loc["A08", "granite"]
    cells = beside.locator("tr", has_text=row.claim).locator("td").all_text_contents()
    assert cells[1:3] == [row.paper_value, with_interval(row.value, row.ci_low, row.ci_high)]


def test_a_models_row_leads_to_its_own_figure_whose_numbers_are_the_tables(page, address):
    page.goto(f"{address}#A09")
    page.locator("#A09 [data-model='smollm3']").get_by_role("link", name="Its figure").click()
    panel = page.locator("#addition_fig05_smollm3")
    expect(panel.locator("img")).to_be_in_viewport()
    fit = load_table(FOLDER / "tables/addition_bathtub.csv").query("task == '2x12-fits'").iloc[0]
    sigma = f"noise (sigma) {fit.sigma:.3g} ({fit.sigma_low:.3g} to {fit.sigma_high:.3g})"
    expect(panel.locator(".numbers")).to_contain_text(sigma)
    r_squared = f"r squared of the paper's curve {CLAIMS.value['A11', 'smollm3']:.3g};"
    expect(panel.locator(".numbers")).to_contain_text(r_squared)


def test_a_figures_numbers_tell_their_rows_apart_and_have_what_is_drawn(page, address):
    page.goto(address)
    for figure in ("addition_noise", "addition_accounts_smollm2-360m"):
        for table in numbers_of(page, figure):
            estimates = table.columns[table.apply(lambda cells: cells.str.contains(" to ")).any()]
            assert not table.drop(columns=estimates).duplicated().any()
    assert "Account" in numbers_of(page, "addition_noise")[-1]
    bins = numbers_of(page, "addition_accounts_smollm2-360m")[-1]
    assert bins.Rate.str.contains(" to ").all() and "Potential" in bins
    assert {"Umap x", "Umap y"} <= {*numbers_of(page, "addition_fig02")[0]}


def test_rows_that_a_filter_hides_are_said_to_be_hidden(page, address):
    page.goto(f"{address}?verdict=supported#A11")
    rows = CLAIMS.loc["A11"]
    notice = page.locator("#A11 .filtered")
    expect(notice).to_contain_text(f"hide {(rows.verdict != 'holds').sum()} of its {len(rows)} ")
    notice.get_by_role("button").click()
    expect(page.locator("#A11 .result:visible")).to_have_count(len(rows))
    expect(notice).to_be_hidden()


def test_a_figure_of_a_trained_network_says_which_seed_it_shows(page, address):
    page.goto(f"{address}#addition_fig05_adder-early")
    said = page.locator("#addition_fig05_adder-early .seeds")
    expect(said).to_have_text("Of adder-early it shows seed 0, where the claims pool 5 seeds.")
    expect(page.locator("#addition_fig05_smollm3 .seeds")).to_have_count(0)


def test_the_words_that_it_uses_are_defined(page, address):
    page.goto(address)
    expect(page.locator("#terms dt", has_text="smaller scale")).to_have_count(1)
    expect(page.locator("#papers")).to_contain_text("to the logit of the clean run's top token")
    expect(page.locator(".chip", has_text="mixed")).to_have_count(0)
