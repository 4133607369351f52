"""Linear probes at every stored layer."""

from pathlib import Path

from arithlens.addition.activations import Activations, digit_states
from arithlens.addition.analyses.probes.custom import custom_probe_table
from arithlens.addition.analyses.probes.layers import lens_table
from arithlens.io.plugins import load_function
from arithlens.jobs.job import Job
from arithlens.settings.addition import ProbeTarget


def probe_lens(job: Job, states: Path, untrained: Path, seed: int) -> None:
    stored, control = digit_states(states), digit_states(untrained)
    table = lens_table(stored, control, seed)
    job.save_tables({"addition_lens": table}, layers=stored.notes["depth"])


def probe_custom(
    job: Job, states: Path, untrained: list[Path], target: str, definition: ProbeTarget, seed: int
) -> None:
    """Probe for a target that the user wrote. `untrained` is empty if the task stores no layers."""
    stored = Activations(states / "natural")
    control = Activations(untrained[0] / "natural") if untrained else None
    function = load_function(definition.function)
    table = custom_probe_table(stored, control, function, definition.kind, seed)
    if definition.kind is None:
        print(f"The labels of {target} were taken for {table.kind[0]}. Its `kind` overrides that.")
    job.save_tables({"addition_custom_probes": table}, target=target)
