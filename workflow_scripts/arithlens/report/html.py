"""The report: one HTML file that needs nothing else."""

import base64
import gzip
import io
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image
from plotly.offline import get_plotlyjs

from arithlens.diagnosis.wording import percent
from arithlens.io.storage import load_table
from arithlens.plotting.canvas import task_words
from arithlens.report.claim_views import claim_views
from arithlens.report.contents import Contents, ShownPanel
from arithlens.report.explorer import explorer_views
from arithlens.report.latex import as_latex
from arithlens.report.model_card import model_card
from arithlens.report.origins import Origins
from arithlens.report.readable import readable
from arithlens.settings.names import ModelId
from arithlens.spec.claims import MIN_ACCURACY, PAPERS, Claim
from arithlens.verdicts.estimates import MIN_SAMPLE, MIN_SAMPLE_TO_REFUTE
from arithlens.verdicts.summary import VERDICTS, tally

PAGE = Path(__file__).parent / "page"
FIGURE_ROWS, TABLE_ROWS = 30, 200
# The files that the page offers, by name.
Downloads = dict[str, bytes]


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _picture(path: Path) -> dict[str, Any]:
    """Return an image's data URL and its size in pixels.

    WebP is far smaller than PNG. The width is capped, so a higher dpi adds nothing. With the size
    known, the page does not shift as it loads, and a link lands where it should.
    """
    buffer = io.BytesIO()
    with Image.open(path) as image:
        if path.suffix == ".gif":
            return {"data": f"image/gif;base64,{_base64(path.read_bytes())}", "size": image.size}
        image.thumbnail((1400, 4000))
        image.convert("RGB").save(buffer, "webp", quality=82, method=2)
        return {"data": f"image/webp;base64,{_base64(buffer.getvalue())}", "size": image.size}


def _panel(root: Path, panel: ShownPanel, command: str, downloads: Downloads) -> dict[str, Any]:
    path = root / "figures" / panel.file
    shown = {**panel.model_dump(), "name": path.stem, "picture": _picture(path), "numbers": None}
    if (csv := path.with_suffix(".csv")).exists():
        table = load_table(csv)
        shown["numbers"] = readable(
            table.drop(columns="sampled_from", errors="ignore"), "", FIGURE_ROWS
        )
        shown["is_sample"] = "sampled_from" in table
        shown["download"] = name = f"figures/{csv.name}"
        downloads[name] = csv.read_bytes()
    return shown | {"command": command.replace("{file}", str(path), 1)}


def _accuracies(read: Callable[[str], pd.DataFrame], model: str) -> Iterator[str]:
    """Yield sentences on how well a model does its tasks on uncorrupted prompts."""
    if len(sums := read("addition_accuracy")) and len(sums := sums[sums.model == model]):
        first = sums.iloc[0]
        yield f"It gets {percent(first.digit_accuracy)} of digits right on {task_words(first)}."
    for name, what in (("repair_accuracy", "sequences"), ("language_accuracy", "sentences")):
        if len(rows := read(name)) and len(rows := rows[(rows.model == model) & (rows.rate == 0)]):
            shares = rows.groupby("family", sort=False).accuracy.mean()
            listed = ", ".join(f"{percent(share)} ({family})" for family, share in shares.items())
            yield f"On clean {what} it is right in {listed}."


def render_report(
    root: Path,
    tables: Sequence[Path],
    claims: Sequence[Claim],
    contents: Contents,
    origins: Origins,
) -> str:
    paths = {path.stem: path for path in tables}
    downloads = {name: (root / name).read_bytes() for name in ("claims.csv", "claim_cells.csv")}

    def read(name: str) -> pd.DataFrame:
        return load_table(paths[name]) if name in paths else pd.DataFrame()

    def audited(name: str) -> pd.DataFrame:
        table = read(name)
        if table.empty:
            return table
        return table[(table.task == contents.task) & (table.model == contents.title)]

    def manifold(name: str) -> pd.DataFrame:
        if (table := read(name)).empty:
            return table
        first = table[table.model == table.model.map(lambda model: ModelId.parse(model).name)]
        return first if contents.models == "all" else first[first.model.isin(contents.models)]

    verdicts = load_table(root / "claims.csv")
    views = claim_views(claims, verdicts, load_table(root / "claim_cells.csv"))
    chapters = [
        {
            **chapter.model_dump(),
            "figures": [
                [_panel(root, panel, contents.command, downloads) for panel in panels]
                for panels in chapter.figures
            ],
        }
        for chapter in contents.chapters
    ]
    figures = {first["figure"]: first for chapter in chapters for first, *_ in chapter["figures"]}
    for view in views:
        view["figure"] = figures.get(view["declared"].figure)

    for name in {*(claim.test.table for claim in claims), *(t.name for t in contents.tables)}:
        if name in paths:
            downloads[f"tables/{name}.csv"] = paths[name].read_bytes()
    titled = []
    for entry in contents.tables:
        table = read(entry.name)
        if len(table) <= TABLE_ROWS:
            text = as_latex(table, entry.name, entry.title, entry.shown, contents.names)
            downloads[f"tables/{entry.name}.tex"] = text.encode()
        titled.append({**entry.model_dump(), "numbers": readable(table, entry.shown, TABLE_ROWS)})

    packed = {name: _base64(gzip.compress(downloads[name], mtime=0)) for name in sorted(downloads)}
    points = explorer_views(manifold("addition_points"), manifold("addition_aligned"))
    environment = Environment(
        loader=FileSystemLoader(PAGE), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("report.html").render(
        title=contents.title,
        origins=origins,
        card=model_card(audited) if contents.task else "",
        papers=PAPERS,
        min_sample=MIN_SAMPLE,
        min_sample_to_refute=f"{MIN_SAMPLE_TO_REFUTE:,}",
        min_accuracy=percent(MIN_ACCURACY),
        models=[(k, v, " ".join(_accuracies(read, k))) for k, v in contents.described.items()],
        tally=tally(verdicts).to_dict("index"),
        verdicts=[name for name in VERDICTS if name in set(verdicts.verdict)],
        judged=list(verdicts.model[verdicts.verdict != "not run"].unique()),
        claims=views,
        chapters=chapters,
        figures=figures,
        tables=titled,
        downloads=packed,
        views=list(points.items()),
        plotly=get_plotlyjs() if points else "",
    )
