"""The report, in a real browser with no network, at a desk and on a phone."""

import re
import shutil

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from arithlens.report.contents import Contents
from arithlens.report.html import render_report
from arithlens.report.origins import Origins
from arithlens.spec.claims import read_claims
from workspaces import HOME

BROWSER = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
SCREENS = {
    "desk": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 390, "height": 800}, "has_touch": True, "color_scheme": "dark"},
}
on_both = pytest.mark.parametrize("page", SCREENS, indirect=True)
CLAIMS = read_claims(HOME.glob("workflow_scripts/arithlens/*/analyses/*/claims.yaml"))


@pytest.fixture(scope="module")
def browser():
    if BROWSER is None:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=BROWSER, args=["--enable-unsafe-swiftshader"]
        )


@pytest.fixture
def page(browser, request):
    page, faults = browser.new_page(offline=True, **SCREENS[getattr(request, "param", "desk")]), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("requestfailed", lambda request: faults.append(request.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def address(results):
    return (results / "report.html").as_uri()


@pytest.fixture(scope="module")
def without_explorer(results, tmp_path_factory):
    """The address of a copy without the explorer's scripts, which take most of the time to load."""
    path = tmp_path_factory.mktemp("page") / "report.html"
    text = (results / "report.html").read_text()
    path.write_text(text[: text.index('<script id="views"')])
    return path.as_uri()


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value


@on_both
def test_it_opens_with_each_paper_and_fits_its_screen(page, address, results):
    page.goto(address)
    sections = page.locator("main > section").evaluate_all("all => all.map(el => el.id)")
    assert sections[:4] == ["repair-in-brief", "addition-in-brief", "models", "verdicts"]
    brief = page.locator("#addition-in-brief")
    expect(brief.locator(".source a")).to_have_attribute("href", re.compile("arxiv.org"))
    expect(brief.locator("dfn", has_text="carry potential")).to_be_visible()
    expect(brief.locator("img")).to_have_count(1)
    row = pd.read_csv(results / "claims.csv").query("id == 'A01' and model == 'adder-early'")
    expect(brief.locator("li").first).to_contain_text(f": {row.value.item():.3g} (")
    for chip in page.locator("summary > .chip, .findings .chip").all_text_contents():
        assert re.fullmatch(r"\w+ in \d+ of \d+|not testable|not run", chip)

    page.evaluate("document.querySelectorAll('details').forEach(el => el.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.locator("#origins").scroll_into_view_if_needed()
    for link in page.locator("nav a").all():
        expect(link).to_be_in_viewport(ratio=1)
    is_dark = page.viewport_size["width"] < 400
    expect(page.locator("body")).to_have_css(
        "color", "rgb(232, 232, 232)" if is_dark else "rgb(28, 28, 28)"
    )


@on_both
def test_claims_and_figures_link_to_each_other_and_back_retraces(page, address):
    page.goto(f"{address}#R18")
    targets = page.locator("a[href^='#']").evaluate_all("all => all.map(el => el.hash.slice(1))")
    ids = page.locator("[id]").evaluate_all("all => all.map(el => el.id)")
    assert set(targets) <= set(ids) and len(ids) == len(set(ids))

    claim = page.locator("#R18")
    expect(claim.get_by_text("The claim needs it between 0.6 and 0.9")).to_be_in_viewport()
    claim.get_by_role("link", name="Its figure").focus()
    page.keyboard.press("Enter")
    figure = page.locator("#repair_fig09")
    expect(figure.locator("figcaption")).to_be_in_viewport()
    figure.get_by_role("link", name="R19").click()
    expect(page.locator("#R19 .result").first).to_be_in_viewport()
    page.go_back()
    expect(figure.locator("figcaption")).to_be_in_viewport()
    page.goto(f"{address}#repair_fig09_distilgpt2")
    expect(page.locator("#repair_fig09_distilgpt2 img")).to_be_in_viewport()


@on_both
def test_filters_are_kept_in_the_address_and_give_way_to_a_link(page, address, results):
    claims = pd.read_csv(results / "claims.csv")
    wanted = claims.query(
        "verdict == 'inconclusive' and model == 'adder-early' and section != 'ours'"
    ).id.tolist()
    page.goto(address)
    for name, value in {
        "Verdict": "inconclusive",
        "Paper": "addition",
        "Judged in": "adder-early",
    }.items():
        page.locator("#filters").get_by_label(name).select_option(value)
    for _ in range(2):
        shown = page.locator(".claim:visible").evaluate_all("all => all.map(el => el.id)")
        assert shown == wanted != []
        page.goto(page.url)
    page.locator(".findings a[href='#R01']").click()
    expect(page.locator("#R01 .result").first).to_be_in_viewport()
    assert "?" not in page.url


@on_both
def test_what_is_cut_is_said_and_can_be_saved_whole(page, without_explorer, results):
    page.goto(without_explorer)
    figure, file = page.locator("#repair_fig09 .panel").first, results / "figures/repair_fig09.csv"
    expect(figure.locator("code")).to_have_text(
        "./run results/smoke/figures/repair_fig09.png --force --configfile presets/smoke.yaml"
    )
    figure.get_by_text("Numbers", exact=True).click()
    expect(figure.locator(".cut")).to_contain_text(f"first 30 of {len(pd.read_csv(file)):,} rows")
    expect(figure.locator("th", has_text="Repair Difference")).to_be_visible()
    assert (
        saved(page, figure.get_by_text("Save its numbers")).path().read_bytes() == file.read_bytes()
    )
    picture = saved(page, figure.get_by_text("Save the picture"))
    with Image.open(picture.path()) as copy, Image.open(file.with_suffix(".png")) as original:
        assert (picture.suggested_filename, copy.format) == ("repair_fig09.png", "PNG")
        assert copy.size == original.size
    table = page.locator("#table-addition_table1")
    table.locator("summary").click()
    assert r"\toprule" in saved(page, table.get_by_text("Save as LaTeX")).path().read_text()


def test_an_interval_is_drawn_where_its_numbers_put_it(page, without_explorer, results):
    page.goto(f"{without_explorer}#A01")
    row = pd.read_csv(results / "claims.csv").query("id == 'A01' and model == 'adder-early'")
    band, line = (
        page.locator(f"#A01 .{name}").first.bounding_box() for name in ("range", "interval")
    )
    ends = [
        0.7 + 0.3 * (line["x"] + offset - band["x"]) / band["width"]
        for offset in (0, line["width"])
    ]
    assert ends == pytest.approx([row.ci_low.item(), row.ci_high.item()], abs=0.01)


@on_both
def test_the_explorer_follows_its_controls_through_back(page, address, results):
    page.goto(f"{address}#explorer")
    points = pd.read_csv(results / "tables/addition_points.csv").query("not anchor")
    expect(page.locator("#plot .scatterlayer .point")).to_have_count(len(points))
    assert page.locator(".modebar-btn").count() > 3
    assert not re.search("cloud|share", page.locator(".modebar").inner_html(), re.IGNORECASE)
    page.locator("#plot .scatterlayer .point").first.hover(force=True)
    expect(page.locator(".hovertext")).to_be_visible()
    expression, marked = page.locator(".hovertext tspan.line").all_text_contents()[:2]
    total, at = str(sum(map(int, expression.split("+")))), marked.index("[") - 2
    assert at in set(points.position[points.expression == expression])
    assert marked == f"= {total[:at]}[{total[at]}]{total[at + 1 :]}"
    assert page.evaluate(
        "[shownPotential(0.9996, 0), shownPotential(1, 0), shownPotential(0.57, 0)]"
    ) == [
        "0.999",
        "0.999",
        "0.570",
    ]

    page.get_by_label("Layer", exact=True).fill("0")
    expect(page.locator(".hovertext")).to_have_count(0)
    expect(page.locator("#plot .scatterlayer .point")).to_have_count(40)
    page.locator("#plot .legendtoggle").first.click()
    page.wait_for_function("plot._fullData[0].visible === 'legendonly'")
    page.locator(".modebar-btn[data-title='Zoom in']").click(force=True)
    zoomed = page.evaluate("plot._fullLayout.xaxis.range")
    page.get_by_label("Layer", exact=True).fill("1")
    assert page.evaluate("[plot._fullLayout.xaxis.range, plot._fullData[0].visible]") == [
        zoomed,
        "legendonly",
    ]

    page.get_by_label("Colour").select_option("error")
    page.get_by_label("View", exact=False).first.select_option("3-D")
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#controls output")).to_have_text("layer 1")
    expect(page.get_by_label("Colour")).to_have_value("error")
    assert page.evaluate("[plot.data[0].type, plot.data[0].name]") == ["scatter3d", "error: none"]


def test_users_text_stays_text_and_a_lone_state_has_no_slider(page, results, tmp_path):
    text = '</script><img src=x onerror=alert(1)>, "quoted"'
    for name in ("claims.csv", "claim_cells.csv", "tables/addition_points.csv"):
        table = pd.read_csv(results / name).assign(model=text, claim=text)
        table.to_csv(tmp_path / name.removeprefix("tables/"), index=False)
    pd.DataFrame({"data": [text]}).to_csv(tmp_path / "prompts_items.csv", index=False)
    tables = [tmp_path / "addition_points.csv", tmp_path / "prompts_items.csv"]
    origins = Origins(None, [("mine", text, "1")], [text])
    shown = [{"title": "Rows", "name": "prompts_items"}]
    contents = Contents(title=text, tables=shown, described={"mine": text})
    (tmp_path / "report.html").write_text(
        render_report(tmp_path, tables, CLAIMS, contents, origins)
    )
    page.goto((tmp_path / "report.html").as_uri())
    for selector in (
        ".eyebrow",
        ".findings li",
        "#models li",
        ".claim summary",
        "#controls option",
        "#tables td",
        ".warning",
        "#origins code",
    ):
        expect(page.locator(selector).first).to_contain_text(text)
    assert page.locator("img").count() == 0
    expect(page.get_by_label("Layer", exact=True)).to_be_hidden()


def test_every_figure_is_shown_once(results):
    page = (results / "report.html").read_text()
    files = [path.name for kind in ("png", "gif") for path in results.glob(f"figures/*.{kind}")]
    assert len(files) > 40
    assert sorted(re.findall(r"<code>./run results/smoke/figures/(\S+)", page)) == sorted(files)
