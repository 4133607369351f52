"""The jobs that fit MLP probes, and so need torch."""

from functools import partial
from pathlib import Path

from arithlens.addition.activations import digit_states
from arithlens.addition.analyses.probes.final_state import raw_sum_tables, table1
from arithlens.addition.analyses.probes.layers import layer_probe_table
from arithlens.addition.probing.mlp_probe import fit_mlp
from arithlens.addition.selections import selections, stacked
from arithlens.jobs.job import Job
from arithlens.settings.analyses import Probes


def probe_final(
    job: Job, states: Path, untrained: Path, probes: Probes, position: int, seed: int
) -> None:
    """Write Table 1 and the tables of the raw-sum probe, for each selection of rows.

    Only the main selection has a null, and a row for each error.
    """
    stored, random = (digit_states(path, "stratified") for path in (states, untrained))
    fit, operands = partial(fit_mlp, settings=probes, seed=seed), stored.notes["operands"]
    # The control may have read only the first of the problems.
    shared = stored.rows[: len(random.rows)]
    chosen, parts = selections(shared, position, seed), []
    for selection in chosen:
        rows = selection.rows
        final, control = (selection.states(s, "normed", holds_out=True) for s in (stored, random))
        tables = raw_sum_tables(rows, final, control, operands, fit, seed)
        tables["addition_table1"] = table1(rows, final, control, seed)
        if selection is chosen[0]:
            tables |= job.as_nulls(raw_sum_tables(rows, control, None, operands, fit, seed))
        else:
            del tables["addition_error_kinds"]
        parts.append(selection.labelled(tables))
    job.save_tables(stacked(parts))


def probe_layers(job: Job, states: Path, untrained: Path, probes: Probes, seed: int) -> None:
    stored, control = digit_states(states), digit_states(untrained)
    table = layer_probe_table(stored, control, partial(fit_mlp, settings=probes, seed=seed), seed)
    job.save_tables({"addition_layer_probes": table}, layers=stored.notes["depth"])
