"""The geometry of the final state and of each layer, in each selection of rows."""

from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from arithlens.addition.activations import digit_states
from arithlens.addition.analyses.geometry.dimension import dimension_table
from arithlens.addition.analyses.geometry.native_space import (
    Statistic,
    geometry_statistics,
    purities,
    shuffled_wrap_gap,
    trajectory_tables,
    wrap_gap,
)
from arithlens.addition.analyses.geometry.projections import (
    MOST_PROJECTED,
    aligned_points,
    projection_tables,
    table4_of_a_cloud,
    umap_against_pca,
)
from arithlens.addition.selections import selections, stacked
from arithlens.jobs.job import Job
from arithlens.settings.analyses import Geometry
from arithlens.stats.seeds import stream


def map_geometry(job: Job, states: Path, geometry: Geometry, position: int, seed: int) -> None:
    """Project the final state, and measure its geometry and dimension in the native space.

    Only the main selection has nulls, and tables with a row for each state.
    """
    stored = digit_states(states, "stratified")
    main, *variants = selections(stored.rows, position, seed)

    def native(
        rows: pd.DataFrame, points: np.ndarray, gap: Statistic = wrap_gap
    ) -> dict[str, pd.DataFrame]:
        return {
            **trajectory_tables(rows, points, stored.notes["operands"]),
            "addition_geometry": geometry_statistics(rows, points, stored.anchors, gap),
            "addition_dimensions": dimension_table(rows, points),
        }

    final = main.states(stored, "normed")
    projected = main.rows[:MOST_PROJECTED], final[:MOST_PROJECTED]
    tables = projection_tables(*projected, stored.anchors, geometry, seed)
    shuffled = stream(seed, "states").permutation(final)
    nulls = native(main.rows, shuffled, partial(shuffled_wrap_gap, seed=seed))
    nulls["addition_table4"] = table4_of_a_cloud(final, geometry, seed)
    parts = [main.labelled(tables | native(main.rows, final) | job.as_nulls(nulls))]
    for variant in variants:
        final = variant.states(stored, "normed")
        tables = native(variant.rows, final)
        tables["addition_table4"] = umap_against_pca(final[:MOST_PROJECTED], geometry, seed)
        del tables["addition_distances"]
        parts.append(variant.labelled(tables))
    job.save_tables(stacked(parts))


def map_layers(job: Job, states: Path, geometry: Geometry, position: int, seed: int) -> None:
    """Compute the aligned UMAP, the clustering and the dimension of every stored layer.

    The UMAP and the dimension are costly, so they take only as many rows as there are problems.
    """
    stored = digit_states(states, "stratified")
    chosen = selections(rows := stored.layer_rows, position, seed)
    main, count, layers, parts = chosen[0], rows.problem.nunique(), {}, []
    for layer, selection in product(stored.notes["layers"], chosen):
        resid = selection.states(stored, f"resid.{layer}")
        clusters = purities(selection.rows, resid, ["previous", "emitted", "carry"])
        tables = {"addition_layer_clusters": pd.DataFrame({"layer": layer, **c} for c in clusters)}
        if selection is main:
            layers[layer] = resid[:count].copy()
            dimensions = dimension_table(main.rows[:count], layers[layer])
            tables["addition_layer_dimensions"] = dimensions.assign(layer=layer)
        parts.append(selection.labelled(tables))
    aligned = aligned_points(main.rows[:count], layers, geometry, seed)
    parts.append(main.labelled({"addition_aligned": aligned}))
    job.save_tables(stacked(parts), layers=stored.notes["depth"])
