"""Figures can be read in a journal's column, and take their height, titles and names as told."""

from importlib import import_module

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from arithlens.errors import InputError
from arithlens.io.storage import load_table, save_table
from arithlens.io.tables import by_table
from arithlens.plotting.canvas import Tables, use_style, whiskers
from arithlens.plotting.finishing import finish
from arithlens.plotting.jobs import animate_figure, draw_figure
from arithlens.plotting.layout import grid, label_outer
from arithlens.plotting.legibility import faults, plots_of
from arithlens.plotting.wording import renamed
from arithlens.plotting.wrapping import width_of, wrapped
from arithlens.settings.figures import Style
from arithlens.spec.catalogue import built_in
from workspaces import HOME, study

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

ANALYSES = built_in()
FIGURES = {f.name: (name, f) for name, each in ANALYSES.items() for f in each.figures}
MAINS = {t.name: t.main for each in ANALYSES.values() for job in each.jobs for t in job.tables}
COLUMN = {"width": 3.3, "font": "DejaVu Sans", "font_size": 7, "dpi": 50}
WIDE = {"width": 10, "font_size": 9}


@pytest.fixture(autouse=True)
def _restore_matplotlib():
    with mpl.rc_context():
        yield


def inputs(folder, name, model):
    """Return a figure's function and the published rows for it, as its job is given them."""
    package, figure = FIGURES[name]
    for table in figure.reads:
        rows = load_table(*HOME.glob(f"results/reference/tables/{table}.csv*"))
        rows = rows.rename(columns={f"ci_{e}": f"{MAINS[table]}_{e}" for e in ("low", "high")})
        is_shown = rows.model == model if model else ~rows.model.str.contains("-seed-")
        save_table(folder / f"{table}.csv", rows[is_shown])
    module, function = figure.draw.split(":")
    draw = getattr(import_module(f"{package}.{module}"), function)
    return draw, [folder / f"{table}.csv" for table in figure.reads], list(figure.reads), model


def drawn(folder, name, model=None, **changes):
    draw, parts, reads, label = inputs(folder, name, model)
    use_style(style := Style(**COLUMN | changes))
    figure, _ = draw(Tables(by_table(parts, reads), label))
    finish(figure, name, style)
    return figure


def words(figure):
    return " ".join(text.get_text() for text in figure.findobj(Text) if text.get_visible())


def test_the_check_finds_each_kind_of_fault():
    figure = Figure(figsize=(2, 2), layout="none")
    figure.add_axes((0.4, 0.4, 0.1, 0.1)).set_axis_off()
    for place, text, size in ((0.1, "a", 9), (0.1, "b", 9), (0.42, "c", 4), (0.99, "d", 9)):
        figure.text(place, place, text, size=size)
    assert faults(figure) == [
        "'a' overlaps 'b'",
        "'c' lies on another panel",
        "'d' leaves the page",
        "'c' is under 5 points",
        "a panel is 14 by 14 points",
    ]


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("addition_fig01", None),  # only text
        ("repair_fig03", "sequence"),  # numbers in cells, and a shared colour bar
        ("repair_fig05", "gpt2"),  # shared axes, in a row that must be broken
        ("addition_accounts", "smollm2"),  # subfigures, and legends within panels
        ("addition_carry_path", "smollm2"),  # maps of 30 layers, with long names at the side
        ("addition_fig17", "adder-early"),  # three-dimensional axes
    ],
)
def test_a_figure_can_be_read_in_one_column(tmp_path, name, model):
    figure = drawn(tmp_path, name, model)
    assert faults(figure) == []
    assert figure.get_figwidth() == 3.3 and figure.get_figheight() <= 9


@pytest.mark.parametrize("name", ["addition_noise", "addition_fig15"])
def test_a_figure_of_all_published_models_can_be_read_at_the_usual_size(tmp_path, name):
    figure = drawn(tmp_path, name, **WIDE)
    figure.set_dpi(72)
    assert faults(figure) == []


def test_a_broken_row_repeats_its_labels_on_each_line():
    use_style(style := Style(**COLUMN))
    figure, (axes,) = grid("Six", 1, 6, sharey=True)
    axes[0].set_ylabel("accuracy")
    finish(figure, "six", style)
    assert [ax.get_ylabel() for ax in axes] == ["accuracy", "", ""] * 2
    assert [bool(ax.get_yticklabels()) for ax in axes] == [True, False, False] * 2
    assert axes[3].bbox.y1 < axes[0].bbox.y0


@pytest.mark.parametrize(
    ("together", "lines", "labelled"),
    [("columns", [0, 2, 1, 3], ["", "", "x", "x"]), ("rows", [0, 1, 2, 3], ["x"] * 4)],
)
def test_a_grid_is_made_in_lines_that_keep_its_columns_or_its_rows(together, lines, labelled):
    use_style(Style(**COLUMN))
    _, axes = grid("Eight", 2, 4, together=together, sharex=True)
    for ax in axes.flat:
        ax.set_xlabel("x")
    label_outer(axes)
    assert [ax.get_subplotspec().rowspan.start for ax in axes[:, ::2].flat] == lines
    assert [ax.get_xlabel() for ax in axes[:, ::2].flat] == labelled


@pytest.mark.parametrize("width", [2, 5.5, 7, 100])
def test_a_figure_can_be_read_at_other_widths(tmp_path, width):
    figure = drawn(tmp_path, "addition_fig05", "smollm2-360m", width=width)
    assert figure.get_figwidth() == width and faults(figure) == []


def test_a_page_too_narrow_for_any_plot_is_drawn_with_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="collapsed"):
        assert drawn(tmp_path, "addition_fig05", "smollm2-360m", width=0.2).get_figwidth() == 0.2


@pytest.mark.parametrize("room", [15, 60, 150])
def test_wrapping_drops_nothing(room):
    text, title = Text(fontsize=7), "a-very-long_name/of_a_model: σ = 0.18 [0.16, 0.20] (n = 1,000)"
    lines = wrapped(text, title, room)
    assert "".join(lines.split()) == "".join(title.split())
    assert width_of(text, lines) <= room
    assert room < 60 or "n = 1,000" in lines


def test_the_files_have_the_height_asked_for_and_the_same_numbers(tmp_path):
    draw, parts, reads, label = inputs(tmp_path, "addition_fig05", "smollm2-360m")
    reworded = {"titles": False, "names": {label: "Ours"}}
    for name, changes in (("wide", WIDE | {"height": 4}), ("narrow", reworded | {"height": 3})):
        files = [tmp_path / f"{name}.{kind}" for kind in ("png", "pdf", "csv")]
        draw_figure(name, draw, parts, reads, [], label, Style(**COLUMN | changes), *files)
    assert Image.open(tmp_path / "wide.png").size == (500, 200)
    assert Image.open(tmp_path / "narrow.png").size == (165, 150)
    assert (tmp_path / "wide.csv").read_text() == (tmp_path / "narrow.csv").read_text()


def test_a_page_too_low_to_be_read_grows_and_says_so(tmp_path):
    with pytest.warns(UserWarning, match="cannot be read at figures.height = 0.5"):
        figure = drawn(tmp_path, "addition_fig05", "smollm2-360m", height=0.5)
    assert figure.get_figheight() > 1 and faults(figure) == []
    assert "R² = 0.00" in words(figure)


@pytest.mark.parametrize(
    ("titles", "shown"),
    [
        (True, "Of gpt2"),
        (False, ""),
        ({"other": "Mine"}, "Of gpt2"),
        ({"this": ""}, ""),
        ({"this": r"$\x$ of base"}, r"$\x$ of base"),
    ],
)
def test_titles_are_kept_dropped_or_replaced(titles, shown):
    use_style(style := Style(**COLUMN, titles=titles, names={"base": "Base"}))
    figure, ((ax,),) = grid("Of gpt2", 1, 1)
    ax.set_title("A panel")
    finish(figure, "this", style)
    assert (figure.get_suptitle(), ax.get_title()) == (shown, "A panel")
    assert faults(figure) == []


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("smollm2, smollm2-360m, my-smollm2", r"\1, smollm2-360m, my-smollm2"),
        ("smollm2.5 against smollm2.", r"smollm2.5 against \1."),
        ("a: b", "b: a"),
        ("The sequence model on sequences", "Ours on sequences"),
    ],
)
def test_only_whole_names_are_replaced(text, shown):
    assert renamed(text, {"smollm2": r"\1", "a": "b", "b": "a", "sequence": "Ours"}) == shown


@pytest.mark.parametrize("page", [{}, WIDE])
def test_names_reach_titles_legends_and_ticks_and_are_given_room(page):
    name = r"$\x$ with a name so long that the plot would have no room beside it, at all"
    use_style(style := Style(**COLUMN | page, names={"m": name}))
    figure, (axes,) = grid("m", 1, 2)
    for ax in axes:
        rows = pd.DataFrame({"y": [1, 2], "y_low": 0, "y_high": 3})
        whiskers(ax, rows, "y", ["m: flat", "m-2"], label="m")
        ax.set_title("m")
    figure.legend(["m"], loc="outside lower center")
    finish(figure, "this", style)
    texts = [figure.texts[0], ax.title, figure.legends[0].get_texts()[0], *ax.get_yticklabels()]
    shown = [" ".join(text.get_text().split()) for text in texts]
    assert shown == [name, name, name, f"{name}: flat", "m-2"]
    assert faults(figure) == []


def test_a_users_own_figure_keeps_its_size_and_takes_titles_and_names():
    use_style(style := Style(**COLUMN, height=1, titles={"user": "Mine"}, names={"gpt2": "GPT-2"}))
    figure = Figure(figsize=(5, 3))
    figure.subplots().bar(["gpt2", "gpt2-xl"], [1, 2])
    finish(figure, "user", style)
    assert np.array_equal(figure.get_size_inches(), (5, 3)) and figure.get_suptitle() == "Mine"
    assert [tick.get_text() for tick in plots_of(figure)[0].get_xticklabels()] == [
        "GPT-2",
        "gpt2-xl",
    ]


def test_an_animation_is_fitted_too(tmp_path):
    gif = tmp_path / "layers.gif"
    animate_figure(
        *inputs(tmp_path, "addition_layers", "adder-early"), Style(**COLUMN, height=2.2), gif
    )
    with Image.open(gif) as frames:
        assert frames.size == pytest.approx((600, 400), abs=1) and frames.n_frames > 1


@pytest.mark.parametrize(
    ("figures", "message"),
    [
        ({"height": 0}, r"figures\.height: .* greater than 0"),
        ({"height": 101}, r"figures\.height: .* less than"),
        ({"height": 90, "dpi": 900}, "height times dpi may be at most"),
        ({"titles": "Mine"}, r"figures\.titles: .* boolean"),
        ({"titles": {"repair_fig01.png": "Mine"}}, "without its suffix, as repair_fig01"),
        ({"titles": {"repair_fig01": "x" * 501}}, r"figures\.titles\.repair_fig01: .* 500"),
        ({"titles": {"repair_fig01": "\tau"}}, "control character"),
        ({"names": {"gpt2": ""}}, r"figures\.names\.gpt2: .* at least 1"),
        ({"names": {"gpt2": "x" * 81}}, r"figures\.names\.gpt2: .* 80"),
    ],
)
def test_the_keys_have_limits(figures, message):
    with pytest.raises(InputError, match=message) as refusal:
        study({"figures": figures})
    assert str(refusal.value).count("\n") == 1


def test_the_keys_reach_the_job_as_they_were_written():
    keys = {"height": 2.5, "titles": {"a" * 100: "Mine"}, "names": {"gpt2": "GPT-2"}}
    style = Style(**study({"figures": keys}).figures.model_dump(exclude={"models"}))
    assert style.model_dump(include={*keys}) == keys
