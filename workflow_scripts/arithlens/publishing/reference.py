"""The published tables, which remember which job and which run each of their rows came from."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from arithlens.errors import InputError
from arithlens.io.files import FORMAT, check_format, read_json
from arithlens.io.storage import load_table, save_table
from arithlens.io.tables import draws_in, published
from arithlens.settings.addition import BY_TASK, Task
from arithlens.settings.base import Section
from arithlens.spec.catalogue import Catalogue
from arithlens.spec.claims import Identity
from arithlens.spec.units import Unit

INDEX = "parts.json"
# A table of more rows than this is compressed. Such tables hold the points of figures.
MOST_PLAIN_ROWS = 10_000


@dataclass(frozen=True)
class Part:
    """One job's rows of a table. Several units may share them, as models do their baselines."""

    units: list[Unit]
    rows: pd.DataFrame
    run: str


class Withdrawal(Section):
    """Verdicts that are not given for as long as their tables have rows from one of `runs`."""

    claims: list[str]
    models: list[str]
    runs: list[str]
    reason: str


@dataclass
class Reference:
    # By table, and then by the units' key.
    parts: dict[str, dict[str, Part]] = field(default_factory=dict)
    identities: list[Identity] = field(default_factory=list)
    # Each run's provenance by its name, the latest last.
    runs: dict[str, dict[str, Any]] = field(default_factory=dict)
    withdrawals: list[Withdrawal] = field(default_factory=list)
    # The tables that were read from compressed files.
    compressed: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, folder: Path, catalogue: Catalogue) -> "Reference":
        """Read the reference in `folder`. It is empty if nothing has been published there."""
        if not (index := read_json(folder / INDEX)):
            return cls()
        check_format(index["format"], folder / INDEX)
        runs = index["runs"]
        found = cls(
            identities=[Identity(**fields) for fields in index["models"]],
            runs={run: read_json(folder / _provenance_file(run, runs)) for run in runs},
            withdrawals=[Withdrawal(**fields) for fields in index.get("withdrawals", [])],
            compressed=index.get("compressed", []),
        )
        for name, entries in index["tables"].items():
            path = folder / table_file(name, found.compressed)
            main = catalogue.table(name, INDEX).main
            table = load_table(path).rename(columns=partial(_unpublished, main=main))
            if len(table) != (listed := sum(entry["rows"] for entry in entries)):
                raise InputError(
                    f"{path} has {len(table)} rows, and {INDEX} lists {listed}. Restore both."
                )
            if (draws := _draws_file(folder, name)).exists():
                table = table.join(load_table(draws))
            found.parts[name] = {}
            for entry in entries:
                rows, table = table[: entry["rows"]], table[entry["rows"] :]
                units = [_unit(fields, index["tasks"]) for fields in entry["units"]]
                found.parts[name][units[0].key] = Part(units, rows, entry["run"])
        return found

    def write(self, folder: Path, catalogue: Catalogue) -> None:
        used = {part.run for parts in self.parts.values() for part in parts.values()}
        runs, tasks = [run for run in self.runs if run in used], list[dict[str, Any]]()

        def described(unit: Unit) -> dict[str, Any]:
            if unit.task and (task := unit.task.model_dump(mode="json")) not in tasks:
                tasks.append(task)
            return vars(unit) | {"task": unit.task and tasks.index(task)}

        tables, compressed = {}, list[str]()
        for name, parts in self.parts.items():
            filled = [part.rows for part in parts.values() if len(part.rows)]
            whole = pd.concat(filled or [pd.DataFrame()])
            compressed += [name] if len(whole) > MOST_PLAIN_ROWS else []
            path = folder / table_file(name, compressed)
            save_table(path, published(whole, catalogue.mains([name])))
            if name in catalogue.judged and (kept := draws_in(whole)):
                save_table(_draws_file(folder, name), whole[kept])
            tables[name] = [
                {"run": part.run, "rows": len(part.rows), "units": list(map(described, part.units))}
                for part in parts.values()
            ]
        for run in runs:
            (path := folder / _provenance_file(run, runs)).parent.mkdir(exist_ok=True)
            path.write_text(json.dumps(self.runs[run], indent=1) + "\n")
        models = [identity.model_dump() for identity in self.identities]
        index = {"format": FORMAT, "runs": runs, "models": models, "tasks": tasks, "tables": tables}
        index["compressed"] = compressed
        standing = [w for w in self.withdrawals if self._withdrawn_by(w, catalogue)]
        index["withdrawals"] = [withdrawal.model_dump() for withdrawal in standing]
        # A line per part keeps the file's changes readable.
        text = (
            json.dumps(index).replace('{"run":', '\n{"run":').replace('{"claims":', '\n{"claims":')
        )
        (folder / INDEX).write_text(text + "\n")

    def _withdrawn_by(self, withdrawal: Withdrawal, catalogue: Catalogue) -> list[tuple[str, str]]:
        return [
            (claim, model)
            for claim, model in product(withdrawal.claims, withdrawal.models)
            if any(
                part.run in withdrawal.runs and part.units[0].model == model
                for part in self.parts.get(catalogue.claims[claim].test.table, {}).values()
            )
        ]

    def withdrawn(self, catalogue: Catalogue) -> dict[tuple[str, str], str]:
        """Return the reason for each verdict that is withdrawn, by its claim's id and its model."""
        return {
            verdict: withdrawal.reason
            for withdrawal in self.withdrawals
            for verdict in self._withdrawn_by(withdrawal, catalogue)
        }

    def models_by_table(self) -> dict[str, list[str]]:
        return {
            name: [part.units[0].model for part in parts.values()]
            for name, parts in self.parts.items()
        }

    def arrange(self, orders: dict[str, list[str]]) -> None:
        """Put each table's models in its order, and any others after them."""
        for name in orders.keys() & self.parts.keys():
            places = {model: place for place, model in enumerate(dict.fromkeys(orders[name]))}
            self.parts[name] = dict(
                sorted(
                    self.parts[name].items(),
                    key=lambda item: places.get(item[1].units[0].model, len(places)),
                )
            )

    def drop(self, model: str, places: Collection[tuple[str, str]]) -> None:
        """Take a model out of the parts at these (table, key), and drop those that no other has."""
        for name, key in places:
            part = self.parts[name][key]
            if units := [unit for unit in part.units if unit.model != model]:
                self.parts[name][key] = replace(part, units=units)
            else:
                del self.parts[name][key]
        self.parts = {name: parts for name, parts in self.parts.items() if parts}

    def add(self, table: str, part: Part) -> None:
        parts, key = self.parts.setdefault(table, {}), part.units[0].key
        before = parts[key].units if key in parts else []
        roles = {(unit.model, unit.main): unit for unit in (*before, *part.units)}
        parts[key] = replace(part, units=list(roles.values()))


def table_file(table: str, compressed: Collection[str]) -> str:
    return f"tables/{table}.csv.gz" if table in compressed else f"tables/{table}.csv"


def _draws_file(folder: Path, table: str) -> Path:
    """Return the path of a table's bootstrap draws, which are stored row by row beside it."""
    return folder / "draws" / f"{table}.parquet"


def _provenance_file(run: str, runs: list[str]) -> str:
    return "provenance.json" if run == runs[-1] else f"provenance/{run}.json"


def _unpublished(column: str, main: str | None) -> str:
    """Return the name that a column had before `published` renamed the main interval."""
    return f"{main}{column[2:]}" if main and column in ("ci_low", "ci_high") else column


def _unit(fields: dict[str, Any], tasks: list[dict[str, Any]]) -> Unit:
    """Rebuild a stored unit. Its task is not validated, since the task's file may be elsewhere."""
    if fields["task"] is None:
        return Unit(**fields)
    task = tasks[fields["task"]]
    sections = {k: kind.model_construct(**task[k]) for k, kind in BY_TASK.items() if task.get(k)}
    return replace(Unit(**fields), task=Task.model_construct(**task | sections))
