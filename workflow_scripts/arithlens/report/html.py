"""The report: one HTML file that needs nothing else."""

import base64
import gzip
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image
from plotly.offline import get_plotlyjs

from arithlens.plotting.canvas import task_words
from arithlens.report.claim_list import PAPERS
from arithlens.report.contents import Contents, ShownPanel
from arithlens.report.model_card import model_card
from arithlens.report.origins import Origins
from arithlens.report.summary import outcomes, tally
from arithlens.storage import load_table

PAGE = Path(__file__).parent / "page"
EXPLORER_POINTS = 2000
EXPLORER_COLUMNS = [
    "expression",
    "digit",
    "emitted",
    "carry",
    "potential",
    "error",
    "umap_x",
    "umap_y",
    "umap3_x",
    "umap3_y",
    "umap3_z",
]


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _packed(path: Path) -> str:
    return _base64(gzip.compress(path.read_bytes(), mtime=0))


def _picture(path: Path) -> str:
    """WebP is far smaller than PNG. The width is capped, so a higher dpi adds nothing."""
    if path.suffix == ".gif":
        return f"data:image/gif;base64,{_base64(path.read_bytes())}"
    buffer = io.BytesIO()
    with Image.open(path) as image:
        image.thumbnail((1400, 4000))
        image.convert("RGB").save(buffer, "webp", quality=82, method=2)
    return f"data:image/webp;base64,{_base64(buffer.getvalue())}"


def _shown(root: Path, panel: ShownPanel, options: str) -> dict[str, Any]:
    path = root / "figures" / panel.file
    numbers = path.with_suffix(".csv")
    return {
        **panel.model_dump(),
        "picture": _picture(path),
        "numbers": numbers.exists() and _packed(numbers),
        "command": f"./run {path} --force{options}",
    }


def explorer_views(points: pd.DataFrame, aligned: pd.DataFrame) -> dict[str, list[dict[str, Any]]]:
    """For each model and task, its aligned layers and then its final state, column by column."""
    views: dict[str, list[dict[str, Any]]] = {}
    for table in (aligned, points):
        if table.empty:
            continue
        table = table[~table.anchor].assign(layer=-1) if table is points else table
        for (model, _, layer), own in table.groupby(["model", "task", "layer"], sort=False):
            columns = own[EXPLORER_COLUMNS][:EXPLORER_POINTS].round(
                dict.fromkeys(EXPLORER_COLUMNS[6:], 2)
            )
            name = f"layer {layer}" if layer >= 0 else "final state"
            views.setdefault(f"{model}, {task_words(own.iloc[0], short=True)}", []).append(
                {"name": name, **columns.to_dict("list")}
            )
    return views


def render_report(root: Path, tables: Sequence[Path], contents: Contents, origins: Origins) -> str:
    paths, models = {path.stem: path for path in tables}, contents.models

    def read(name: str) -> pd.DataFrame:
        return load_table(paths[name]) if name in paths else pd.DataFrame()

    def audited(name: str) -> pd.DataFrame:
        table = read(name)
        return table if table.empty else table[table.task == contents.task]

    def manifold(name: str) -> pd.DataFrame:
        table = read(name)
        return table if table.empty or models == "all" else table[table.model.isin(models)]

    claims = load_table(root / "claims.csv")
    views = explorer_views(manifold("addition_points"), manifold("addition_aligned"))
    rows = claims.astype(object).where(claims.notna(), None).groupby("id")
    environment = Environment(
        loader=FileSystemLoader(PAGE), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("report.html").render(
        title=contents.title,
        origins=origins,
        card=model_card(audited) if contents.task else "",
        papers=PAPERS,
        tally=tally(claims).to_dict("index"),
        claims=[
            {**claim, "rows": rows.get_group(claim["id"]).to_dict("records")}
            for claim in outcomes(claims).to_dict("records")
        ],
        chapters=[
            {
                **chapter.model_dump(),
                "figures": [
                    [_shown(root, p, contents.options) for p in own] for own in chapter.figures
                ],
            }
            for chapter in contents.chapters
        ],
        tables=[
            {"title": text, "file": f"{name}.csv", "numbers": _packed(paths[name])}
            for text, name in contents.tables
        ],
        views=list(views.items()),
        plotly=get_plotlyjs() if views else "",
    )
