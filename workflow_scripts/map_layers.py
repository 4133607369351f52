"""The geometry at every stored layer: aligned UMAP, clustering and dimension."""

from job import running

import pandas as pd

from arithlens.addition.activations import Activations
from arithlens.addition.dimension import dimension_table
from arithlens.addition.native_space import purities
from arithlens.addition.projections import aligned_points
from arithlens.settings.addition import Geometry

with running() as job:
    stored, position = Activations(job.input("states") / "stratified"), job.settings["position"]
    layers = {}
    for layer in stored.notes["layers"]:
        rows, layers[layer] = stored.read(f"resid.{layer}", position)
    labels = ["previous", "emitted", "carry"]
    tables = {
        "addition_aligned": aligned_points(
            rows, layers, Geometry(**job.settings["geometry"]), job.settings["seed"]
        ),
        "addition_layer_clusters": pd.DataFrame(
            {"layer": layer, **row}
            for layer, states in layers.items()
            for row in purities(rows, states, labels)
        ),
        "addition_layer_dimensions": pd.concat(
            dimension_table(rows, states).assign(layer=layer) for layer, states in layers.items()
        ),
    }
    job.save_tables(tables, position=position, layers=stored.notes["depth"])
