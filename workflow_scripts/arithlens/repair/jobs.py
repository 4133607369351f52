"""The datasets that the repair study's analyses share."""

from pathlib import Path

from arithlens.io.storage import save_table
from arithlens.repair.data.corruption import corruption_sweep, regime_named
from arithlens.repair.data.sequences import evaluation_sequences
from arithlens.repair.data.task_files import read_task
from arithlens.settings.repair import Sequences


def build_sequences(
    regime: str,
    custom: str | None,
    sequences: Sequences,
    trained_on: tuple[int, float] | None,
    rates: list[int],
    seed: int,
    sweep: Path,
) -> None:
    """Draw the evaluation sequences and corrupt them in one regime."""
    corrupt = regime_named(regime, custom)
    drawn = evaluation_sequences(sequences, seed, trained_on)
    save_table(sweep, corruption_sweep(drawn, regime, corrupt, rates, sequences.cap, seed))


def store_task(
    file: Path,
    data: str,
    rows: Path,
    encoding: str = "utf-8",
    columns: dict[str, str] | None = None,
) -> None:
    """Check a task's file and store its rows, before any model is loaded."""
    table = read_task(file, encoding, columns)
    if unused := table.unused[0]:
        print(
            f"These columns of {file} are not used: {unused}. Name one under `columns` to use it."
        )
    if not table.target[0]:
        print(f"{file} has no target, so what is measured is agreement with the clean run.")
    save_table(rows, table.assign(data=data))
