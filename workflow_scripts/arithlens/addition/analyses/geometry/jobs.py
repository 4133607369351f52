"""The geometry at the studied position."""

from pathlib import Path

import numpy as np
import pandas as pd

from arithlens.addition.activations import Activations
from arithlens.addition.analyses.geometry.dimension import dimension_table
from arithlens.addition.analyses.geometry.native_space import (
    geometry_statistics,
    purities,
    trajectory_tables,
)
from arithlens.addition.analyses.geometry.projections import (
    aligned_points,
    projection_tables,
    table4_of_a_cloud,
)
from arithlens.jobs.job import Job
from arithlens.settings.addition import Geometry
from arithlens.stats.seeds import stream


def map_geometry(job: Job, states: Path, geometry: Geometry, position: int, seed: int) -> None:
    """Project the final state, and measure its geometry and dimension in the native space."""
    stored = Activations(states / "stratified")
    rows, final = stored.read("normed", position)

    def native(points: np.ndarray) -> dict[str, pd.DataFrame]:
        return {
            **trajectory_tables(rows, points, stored.notes["operands"]),
            "addition_geometry": geometry_statistics(rows, points, stored.anchors),
            "addition_dimensions": dimension_table(rows, points),
        }

    tables = projection_tables(rows, final, stored.anchors, geometry, seed) | native(final)
    nulls = native(stream(seed, "states").permutation(final))
    nulls["addition_table4"] = table4_of_a_cloud(final, geometry, seed)
    job.save_tables(tables | job.as_nulls(nulls), position=position)


def map_layers(job: Job, states: Path, geometry: Geometry, position: int, seed: int) -> None:
    """Compute the aligned UMAP, the clustering and the dimension of every stored layer."""
    stored, layers = Activations(states / "stratified"), {}
    for layer in stored.notes["layers"]:
        rows, layers[layer] = stored.read(f"resid.{layer}", position)
    tables = {
        "addition_aligned": aligned_points(rows, layers, geometry, seed),
        "addition_layer_clusters": pd.DataFrame(
            {"layer": layer, **row}
            for layer, resid in layers.items()
            for row in purities(rows, resid, ["previous", "emitted", "carry"])
        ),
        "addition_layer_dimensions": pd.concat(
            dimension_table(rows, resid).assign(layer=layer) for layer, resid in layers.items()
        ),
    }
    job.save_tables(tables, position=position, layers=stored.notes["depth"])
