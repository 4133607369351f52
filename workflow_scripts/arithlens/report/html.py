"""The report: one HTML file that needs nothing else."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from arithlens.diagnosis.wording import listed, percent
from arithlens.io.storage import load_table
from arithlens.plotting.canvas import task_words
from arithlens.report.claim_views import claim_views
from arithlens.report.contents import Contents, ShownPanel
from arithlens.report.embedding import Embedded
from arithlens.report.explorer import explorer_views
from arithlens.report.figure_numbers import figure_numbers
from arithlens.report.findings import absent_models, findings
from arithlens.report.latex import as_latex
from arithlens.report.model_card import model_card
from arithlens.report.origins import Origins
from arithlens.report.readable import readable
from arithlens.settings.names import ModelId
from arithlens.spec.claims import MIN_ACCURACY, PAPERS, Claim
from arithlens.verdicts.estimates import MIN_SAMPLE, MIN_SAMPLE_TO_REFUTE
from arithlens.verdicts.summary import ANSWERS, NOT_RUN, REASONS, tally

PAGE = Path(__file__).parent / "page"
TABLE_ROWS = 200
Shown = dict[str, Any]


def _panel(root: Path, panel: ShownPanel, command: str, files: Embedded) -> Shown:
    path = root / "figures" / panel.file
    shown = {**panel.model_dump(), "name": path.stem, "picture": files.add_picture(path)}
    shown["command"] = command.replace("{file}", str(path), 1).replace("{name}", path.stem, 1)
    if (csv := path.with_suffix(".csv")).exists():
        table = load_table(csv)
        shown["numbers"] = figure_numbers(table, panel.mains)
        shown["is_sample"] = "sampled_from" in table
        shown["download"] = files.add(f"figures/{csv.name}", csv.read_bytes())
    return shown


def _panel_for(panels: Sequence[Shown], model: str) -> Shown | None:
    """Return the panel of a figure that shows `model`, alone or among others."""
    return next((panel for panel in panels if panel["label"] in (model, None)), None)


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
    paths, files = {path.stem: path for path in tables}, Embedded()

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

    chapters = [
        {
            **chapter.model_dump(),
            "figures": [
                [_panel(root, panel, contents.command, files) for panel in panels]
                for panels in chapter.figures
            ],
        }
        for chapter in contents.chapters
    ]
    figures = {panels[0]["figure"]: panels for chapter in chapters for panels in chapter["figures"]}
    verdicts = load_table(root / "claims.csv")
    views = claim_views(claims, verdicts, load_table(root / "claim_cells.csv"))
    for view in views.values():
        for row in view["rows"]:
            row["panel"] = _panel_for(figures.get(view["declared"].figure, []), row["model"])

    for name in ("claims.csv", "claim_cells.csv"):
        files.add(name, (root / name).read_bytes())
    wanted = {*(claim.test.table for claim in claims), *(t.name for t in contents.tables)}
    for name in sorted(wanted & paths.keys()):
        files.add(f"tables/{name}.csv", paths[name].read_bytes())
    titled = []
    for entry in contents.tables:
        table = read(entry.name)
        if len(table) <= TABLE_ROWS:
            text = as_latex(table, entry.name, entry.title, entry.shown, contents.names)
            files.add(f"tables/{entry.name}.tex", text.encode())
        titled.append({**entry.model_dump(), "numbers": readable(table, entry.shown, TABLE_ROWS)})
    if points := explorer_views(manifold("addition_points"), manifold("addition_aligned")):
        files.add("views.json", json.dumps(list(points.values())).encode())
        files.add("plotly.js", get_plotlyjs().encode())

    environment = Environment(
        loader=FileSystemLoader(PAGE), autoescape=True, undefined=StrictUndefined
    )
    environment.filters["listed"] = listed
    return environment.get_template("report.html").render(
        contents=contents,
        origins=origins,
        card=model_card(audited) if contents.task else "",
        findings=findings(claims, verdicts),
        absent=absent_models(claims, verdicts, contents.sources),
        papers=PAPERS,
        min_sample=MIN_SAMPLE,
        min_sample_to_refute=f"{MIN_SAMPLE_TO_REFUTE:,}",
        min_accuracy=percent(MIN_ACCURACY),
        models=[(k, v, " ".join(_accuracies(read, k))) for k, v in contents.described.items()],
        tally=tally(verdicts).to_dict("index"),
        answers=ANSWERS,
        reasons=REASONS,
        judged=list(verdicts.model[verdicts.verdict != NOT_RUN].unique()),
        claims=views,
        chapters=chapters,
        tables=titled,
        files=files,
        views=list(points),
    )
