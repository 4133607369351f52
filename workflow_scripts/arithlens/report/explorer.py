"""The points that the report's explorer draws."""

from typing import Any

import pandas as pd

from arithlens.plotting.canvas import task_words

MOST_POINTS = 2000
LABELS = ["expression", "position", "digit", "emitted", "previous", "carry", "potential", "error"]
COORDINATES = ["umap_x", "umap_y", "umap3_x", "umap3_y", "umap3_z"]


def explorer_views(points: pd.DataFrame, aligned: pd.DataFrame) -> dict[str, list[dict[str, Any]]]:
    """Return the points of each aligned layer and then of the final state, by model and task."""
    views: dict[str, list[dict[str, Any]]] = {}
    for table in (aligned, points):
        if table.empty:
            continue
        table = table[~table.anchor].assign(layer=-1) if table is points else table
        for (model, _, layer), rows in table.groupby(["model", "task", "layer"], sort=False):
            columns = rows[LABELS + COORDINATES][:MOST_POINTS].round(dict.fromkeys(COORDINATES, 2))
            views.setdefault(f"{model}, {task_words(rows.iloc[0], short=True)}", []).append(
                {
                    "name": f"layer {layer}" if layer >= 0 else "final state",
                    "total": len(rows),
                    **columns.astype({"position": int}).to_dict("list"),
                }
            )
    return views
