"""The report: one HTML file that needs nothing else."""

import base64
import gzip
import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image
from plotly.offline import get_plotlyjs

from arithlens.report.summary import PAPERS, outcomes, tally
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
# Each chapter's study, title, opening and figures, by the ends of their names.
CHAPTERS = [
    (
        "repair",
        "Your prompts",
        "How your models cope when your own prompts are corrupted.",
        "prompts paired",
    ),
    (
        "repair",
        "How much corruption can a model take?",
        "A model continues a sequence such as 12, 14, 16 after some of its terms have been "
        "replaced. The floor and the ceiling show how much of the task needs no repair, and how "
        "much could be repaired.",
        "fig01 fig08 training",
    ),
    (
        "repair",
        "Where does repair happen?",
        "The logit lens compares a corrupted run with the clean one, layer by layer. The paper "
        "finds an elbow at about three quarters of the depth; the controls ask whether that "
        "belongs to the model or to the lens.",
        "fig02 fig09 fig10 fig11 controls",
    ),
    (
        "repair",
        "Does linearity predict success?",
        "The clean state is moved towards the corrupted one, and the effect is set beside its "
        "first-order prediction. Heavy corruption causes both curvature and failure, so the test "
        "that matters is within one rate.",
        "fig03 fig04 fig12 fig13 fig05 fig14",
    ),
    (
        "repair",
        "Can repair be taught?",
        "Copies of the trained model are tuned on corrupted sequences with clean targets.",
        "fig06 fig07 fig15",
    ),
    (
        "addition",
        "The shape of the final state",
        "Each digit of a sum is a raw column sum plus a carry, and the carry is the floor of a "
        "continuous potential. The paper finds basins by digit, threaded by trajectories of equal "
        "raw sum.",
        "fig01 fig02 fig03 fig04 fig07 fig08 fig09 fig14 fig17",
    ),
    (
        "addition",
        "Why sums are off by one",
        "If the model reads the potential with some noise, errors should gather where the "
        "potential is near an integer. The adder trained here has an attention bias over place "
        "values, a help that language models lack.",
        "fig05 fig12 fig13 fig15 fig16 noise training",
    ),
    (
        "addition",
        "What the states hold, and where",
        "Probes read the arithmetic from each layer, beside shuffled labels and an untrained "
        "network. Steering tests whether the model uses what they read.",
        "fig06 fig11 fig19 fig20 fig22 fig10 fig21 layers custom_probes",
    ),
    (
        "addition",
        "Correcting the digits",
        "Two probes check each digit as it is written, and overrule it when no plausible carry "
        "explains it.",
        "fig18",
    ),
]
PAPER_TABLES = {
    "addition_table1": "Table 1: linear probes on the final state",
    "addition_table2": "Table 2: correction methods",
    "addition_table3": "Table 3: correction with an oracle for one stream",
    "addition_table4": "Table 4: trustworthiness of the projections",
    "addition_table5": "Table 5: errors fixed, by kind",
    "addition_table6": "Table 6: correction methods, in full",
    "prompts_items": "Your prompts: rows used and left out",
    "language_items": "Language tasks: items used and dropped",
}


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


def _chapters(
    root: Path, panels: Sequence[Mapping[str, Any]], options: str
) -> Iterator[dict[str, Any]]:
    def shown(panel: Mapping[str, Any]) -> dict[str, Any]:
        path = root / "figures" / panel["file"]
        numbers = path.with_suffix(".csv")
        return {
            **panel,
            "picture": _picture(path),
            "numbers": numbers.exists() and _packed(numbers),
            "command": f"./run {path} --force{options}",
        }

    for study, title, opening, names in CHAPTERS:
        figures = [
            [shown(p) for p in panels if p["figure"] in (name, f"{study}_{name}")]
            for name in names.split()
        ]
        if any(figures):
            yield {
                "study": study,
                "title": title,
                "opening": opening,
                "figures": list(filter(None, figures)),
            }


def explorer_views(points: pd.DataFrame, aligned: pd.DataFrame) -> dict[str, list[dict[str, Any]]]:
    """For each model and task, its aligned layers and then its final state, column by column."""
    views: dict[str, list[dict[str, Any]]] = {}
    for table in (aligned, points):
        if table.empty:
            continue
        table = table[~table.anchor].assign(layer=-1) if table is points else table
        for (model, operands, digits, layer), own in table.groupby(
            ["model", "operands", "digits", "layer"], sort=False
        ):
            columns = own[EXPLORER_COLUMNS][:EXPLORER_POINTS].round(
                dict.fromkeys(EXPLORER_COLUMNS[6:], 2)
            )
            name = f"layer {layer}" if layer >= 0 else "final state"
            views.setdefault(f"{model}, {operands} × {digits} digits", []).append(
                {"name": name, **columns.to_dict("list")}
            )
    return views


def render_report(
    root: Path,
    tables: Sequence[Path],
    title: str,
    panels: Sequence[Mapping[str, Any]],
    models: str | list[str],
    options: str,
) -> str:
    """`options` are the command-line options that select this run's config."""
    paths = {path.stem: path for path in tables}

    def manifold(name: str) -> pd.DataFrame:
        table = load_table(paths[name]) if name in paths else pd.DataFrame()
        return table if table.empty or models == "all" else table[table.model.isin(models)]

    claims = load_table(root / "claims.csv")
    views = explorer_views(manifold("addition_points"), manifold("addition_aligned"))
    rows = claims.astype(object).where(claims.notna(), None).groupby("id")
    environment = Environment(
        loader=FileSystemLoader(PAGE), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("report.html").render(
        title=title,
        papers=PAPERS,
        tally=tally(claims).to_dict("index"),
        claims=[
            {**claim, "rows": rows.get_group(claim["id"]).to_dict("records")}
            for claim in outcomes(claims).to_dict("records")
        ],
        chapters=list(_chapters(root, panels, options)),
        tables=[
            {"title": text, "file": f"{name}.csv", "numbers": _packed(paths[name])}
            for name, text in PAPER_TABLES.items()
            if name in paths
        ],
        views=list(views.items()),
        plotly=get_plotlyjs() if views else "",
    )
