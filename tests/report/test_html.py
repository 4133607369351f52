"""The report, in a real browser with no network."""

import re
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from arithlens.report.contents import Contents
from arithlens.report.html import render_report
from arithlens.report.origins import Origins

BROWSER = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
needs_browser = pytest.mark.skipif(BROWSER is None, reason="needs Chromium on the PATH")


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=BROWSER, args=["--enable-unsafe-swiftshader"]
        )
        page, faults = browser.new_page(offline=True), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("requestfailed", lambda request: faults.append(request.url))
        yield page
        browser.close()
    assert faults == []


@needs_browser
def test_verdicts_come_first_and_figures_have_numbers_and_commands(page, results):
    page.goto((results / "report.html").as_uri())
    assert page.locator("main section").first.get_attribute("id") == "verdicts"
    claims = pd.read_csv(results / "claims.csv")
    assert page.locator(".claim").count() == claims.id.nunique()
    tested = claims[claims.verdict != "not run"].id.nunique()
    assert page.locator(".claim > summary:visible").count() == tested < claims.id.nunique()
    figure = page.locator("figure").first
    expect(figure.locator("code")).to_have_text(
        "./run results/smoke/figures/repair_fig01.png --force --configfile presets/smoke.yaml"
    )
    figure.get_by_text("Numbers").click()
    numbers = pd.read_csv(results / "figures/repair_fig01.csv")
    expect(figure.locator("tr")).to_have_count(len(numbers) + 1)
    expect(figure.locator("th")).to_have_text(list(numbers))


@needs_browser
def test_the_explorer_follows_its_controls(page, results):
    page.goto((results / "report.html").as_uri())
    points = pd.read_csv(results / "tables/addition_points.csv").query("not anchor")
    expect(page.locator("#plot .scatterlayer .point")).to_have_count(len(points))
    page.locator("#plot").scroll_into_view_if_needed()
    page.locator("#plot .scatterlayer .point").first.hover(force=True)
    expect(page.locator(".hovertext")).to_be_visible()
    assert page.locator(".hovertext tspan").first.text_content() in set(points.expression)

    page.get_by_label("Layer").fill("0")
    expect(page.locator("output")).to_have_text("layer 0")
    expect(page.locator("#plot .scatterlayer .point")).to_have_count(40)
    for colour, first in (
        ("carry", "carry: 0"),
        ("error", "error: none"),
        ("potential", "potential"),
    ):
        page.get_by_label("Colour").select_option(colour)
        assert page.evaluate("plot.data[0].name") == first
    page.get_by_label("View").select_option("3-D")
    assert page.evaluate("[plot.data[0].type, plot.data[0].z.length]") == ["scatter3d", 40]


@needs_browser
def test_users_text_stays_text(page, results, tmp_path):
    text = '</script><img src=x onerror=alert(1)>, "quoted"'
    pd.read_csv(results / "claims.csv").assign(claim=text).to_csv(
        tmp_path / "claims.csv", index=False
    )
    pd.read_csv(results / "tables/addition_points.csv").assign(model=text).to_csv(
        tmp_path / "addition_points.csv"
    )
    pd.DataFrame({"data": [text]}).to_csv(tmp_path / "prompts_items.csv", index=False)
    tables = [tmp_path / "addition_points.csv", tmp_path / "prompts_items.csv"]
    origins = Origins(None, [("mine", text, "1")], [text])
    contents = Contents(title=text, tables=[("Rows", "prompts_items")])
    (tmp_path / "report.html").write_text(render_report(tmp_path, tables, contents, origins))
    page.goto((tmp_path / "report.html").as_uri())
    page.locator("#tables summary").click()
    for selector in (
        ".eyebrow",
        ".claim summary",
        "select option",
        "#tables td",
        ".warning",
        "#origins code",
    ):
        expect(page.locator(selector).first).to_contain_text(text)
    assert page.locator("img").count() == 0


def test_every_figure_is_shown_once(results):
    page = (results / "report.html").read_text()
    files = [path.name for kind in ("png", "gif") for path in results.glob(f"figures/*.{kind}")]
    assert len(files) > 40
    assert sorted(re.findall(r"<code>./run results/smoke/figures/(\S+)", page)) == sorted(files)
