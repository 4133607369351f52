"""The final state at the studied position: projections, native-space measures and dimension."""

from job import running

from arithlens.addition.activations import Activations
from arithlens.addition.dimension import dimension_table
from arithlens.addition.native_space import geometry_statistics, trajectory_tables
from arithlens.addition.projections import projection_tables
from arithlens.settings.addition import Geometry

with running() as job:
    stored, position = Activations(job.input("states") / "stratified"), job.settings["position"]
    rows, states = stored.read("normed", position)
    tables = {
        **projection_tables(
            rows, states, stored.anchors, Geometry(**job.settings["geometry"]), job.settings["seed"]
        ),
        **trajectory_tables(rows, states, stored.notes["operands"]),
        "addition_geometry": geometry_statistics(rows, states, stored.anchors),
        "addition_dimensions": dimension_table(rows, states),
    }
    job.save_tables(tables, position=position)
