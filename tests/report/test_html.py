"""The report, in a real browser with no network, at a desk and on a phone."""

import re

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from arithlens.report.contents import Contents
from arithlens.report.html import render_report
from arithlens.report.origins import Origins
from arithlens.spec.claims import read_claims
from workspaces import HOME

on_both = pytest.mark.parametrize("page", ["desk", "phone"], indirect=True)
CLAIMS = read_claims(HOME.glob("workflow_scripts/arithlens/*/analyses/*/claims.yaml"))


@pytest.fixture
def address(results):
    return (results / "report.html").as_uri()


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value


@on_both
def test_it_opens_with_its_own_runs_findings_and_fits_its_screen(page, address, results):
    page.goto(address)
    claims = pd.read_csv(results / "claims.csv")
    assert 5 <= page.locator(".finding").count() <= 8
    for finding in page.locator(".finding").all():
        rows = claims[claims.id == finding.get_attribute("id").removeprefix("finding-")]
        assert {*finding.locator(".estimate b").all_text_contents()} <= {*rows.model}
    assert "smollm" not in page.locator("header").inner_text()
    row = claims.query("id == 'A09' and model == 'adder-early'")
    expect(page.locator("#finding-A09 .value").first).to_contain_text(f"{row.value.item():.3g} (")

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
    claim.get_by_role("link", name="Its figure").first.focus()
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
        "verdict not in ['holds', 'differs', 'not run'] and model == 'adder-early' "
        "and section != 'ours'"
    ).id.tolist()
    page.goto(address)
    for name, value in {
        "Verdict": "undecided",
        "Paper": "addition",
        "Judged in": "adder-early",
    }.items():
        page.locator("#filters").get_by_label(name).select_option(value)
    for _ in range(2):
        shown = page.locator(".claim:visible").evaluate_all("all => all.map(el => el.id)")
        assert shown == wanted != []
        page.goto(page.url)
    page.locator("#repair_fig01 a[href='#R01']").click()
    expect(page.locator("#R01 .result").first).to_be_in_viewport()
    assert "?" not in page.url


@on_both
def test_what_is_cut_is_said_and_can_be_saved_whole(page, address, results):
    page.goto(address)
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
    assert picture.suggested_filename == "repair_fig09.png"
    assert picture.path().read_bytes() == file.with_suffix(".png").read_bytes()
    table = page.locator("#table-addition_table1")
    table.locator("summary").click()
    assert r"\toprule" in saved(page, table.get_by_text("Save as LaTeX")).path().read_text()


def test_an_interval_is_drawn_where_its_numbers_put_it(page, address, results):
    page.goto(f"{address}#A01")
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

    page.get_by_label("Colour").select_option("previous digit")
    aligned = pd.read_csv(results / "tables/addition_aligned.csv").query("layer == 1")
    assert page.evaluate("plot.data.map(trace => [trace.name, trace.x.length])") == [
        [f"previous: {digit}", len(rows)] for digit, rows in aligned.groupby("previous")
    ]
    page.get_by_label("Colour").select_option("error")
    page.get_by_label("View", exact=False).first.select_option("3-D")
    page.goto("about:blank")
    page.go_back()
    # The page loads Plotly again and draws in 3-D without a GPU, which busy cores make slow.
    expect(page.locator("#controls output")).to_have_text("layer 1", timeout=30_000)
    expect(page.get_by_label("Colour")).to_have_value("error")
    assert page.evaluate("[plot.data[0].type, plot.data[0].name]") == ["scatter3d", "error: none"]


def test_an_animation_can_be_stepped_through_played_and_paused(page, address, results):
    [gif] = results.glob("figures/*.gif")
    page.goto(f"{address}#{gif.stem}")
    figure = page.locator(f"#{gif.stem}")
    slider, image, play = (figure.locator(name) for name in ("input", "img", "[data-play]"))
    with Image.open(gif) as frames:
        expect(slider).to_have_attribute("max", str(frames.n_frames - 1))
    expect(image).to_have_attribute("src", re.compile("blob:"))
    first = image.get_attribute("src")
    slider.fill("1")
    expect(image).not_to_have_attribute("src", first)
    page.clock.install()
    page.clock.pause_at(2e9)
    slider.fill("0")
    play.click()
    page.clock.run_for(600)
    expect(slider).to_have_value("1")
    play.click()
    page.clock.run_for(600)
    expect(slider).to_have_value("1")
    assert (
        saved(page, figure.get_by_text("Save the picture")).path().read_bytes() == gif.read_bytes()
    )


def test_heavy_parts_wait_until_they_are_reached(page, address):
    page.goto(address)
    assert page.evaluate("[typeof Plotly, addresses.size]") == ["undefined", 0]
    assert page.locator(".finding img").first.evaluate("image => image.naturalWidth") > 0
    page.get_by_role("link", name="Explorer").click()
    expect(page.locator("#plot .point").first).to_be_attached()
    assert page.evaluate("addresses.size") < page.locator("img[data-file]").count() / 4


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
        ".finding .estimate",
        "#models li",
        ".claim summary",
        "#controls option",
        "#tables td",
        ".warning",
        "#origins code",
    ):
        expect(page.locator(selector).first).to_contain_text(text)
    assert page.locator("img").count() == 0
    page.locator("#explorer").scroll_into_view_if_needed()
    expect(page.get_by_label("Layer", exact=True)).to_be_hidden()


def test_every_figure_is_shown_once(results):
    page = (results / "report.html").read_text()
    files = [path.name for kind in ("png", "gif") for path in results.glob(f"figures/*.{kind}")]
    assert len(files) > 40
    assert sorted(re.findall(r"<code>./run results/smoke/figures/(\S+)", page)) == sorted(files)
