"""Table 1 and the raw-sum probe."""

from functools import partial

from job import running

from arithlens.addition.activations import Activations
from arithlens.addition.final_probes import raw_sum_tables, table1
from arithlens.addition.mlp_probe import fit_mlp
from arithlens.settings.addition import Probes

with running() as job:
    position, seed = job.settings["position"], job.settings["seed"]
    stored = Activations(job.input("states") / "stratified")
    rows, states = stored.read("normed", position)
    _, untrained = Activations(job.input("untrained") / "stratified").read("normed", position)
    fit = partial(fit_mlp, settings=Probes(**job.settings["probes"]), seed=seed)
    tables = raw_sum_tables(rows, states, untrained, stored.notes["operands"], fit, seed)
    job.save_tables(
        tables | {"addition_table1": table1(rows, states, untrained, seed)}, position=position
    )
