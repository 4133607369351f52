"""From the tables to a test's cells: one estimate for each row that it reads."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from arithlens.errors import InputError
from arithlens.io.tables import blank_noted, of_task, telling_apart
from arithlens.settings.names import ModelId
from arithlens.spec.claims import FLOOR, FLOORS, Identity, Test
from arithlens.spec.declarations import DRAWS, Table, with_intervals
from arithlens.stats.draws import read_draws
from arithlens.verdicts.estimates import FIELDS, Estimate


@dataclass(frozen=True)
class Variant:
    """Whose rows to read: a model under one seed, its random-weight control, or its other step."""

    who: Identity
    seed: int = 0
    untrained: bool = False
    other_step: bool = False

    @property
    def name(self) -> str:
        return str(ModelId(self.who.model, self.seed, self.untrained, self.other_step))


@dataclass(frozen=True)
class Cells:
    """By name, such as `subtract, zero`. A test that reads one row has one cell, with no name."""

    estimates: dict[str, Estimate] = field(default_factory=dict)
    # Those left out because the model is at the floor of their task.
    at_floor: dict[str, Estimate] = field(default_factory=dict)


def _keys(rows: pd.DataFrame, declared: Table) -> list[str]:
    """The first keys that tell the rows apart, words before numbers. Seeds are matched by these."""
    if rows.duplicated(declared.key_columns).any():
        raise InputError(
            f"A claim reads rows of {declared.name} that are alike in all its keys "
            f"({', '.join(declared.key_columns)}). List the columns that tell them apart as the "
            "table's `keys`."
        )
    keys = telling_apart(rows, declared.key_columns)
    return sorted(keys, key=lambda own: pd.api.types.is_numeric_dtype(rows[own]))


def _smallest(rows: pd.DataFrame, sizes: Sequence[str]) -> pd.Series:
    """A statistic that sets two groups against each other is no surer than the smaller allows."""
    counts = [rows[size] if size in rows else rows.eval(size) for size in sizes]
    return pd.concat(counts, axis=1).astype(float).min(axis=1).round()


def _estimate(row: Mapping[Hashable, Any], suffix: str = "") -> Estimate:
    numbers = {name: row[name + suffix] for name in FIELDS}
    return Estimate(**numbers, draws=read_draws(row["draws" + suffix]))


def _word(key: str, value: object) -> str:
    return value if isinstance(value, str) else f"{key.replace('_', ' ')} {value:g}"


@dataclass(frozen=True)
class Evidence:
    tables: Callable[[str], pd.DataFrame]
    declared: Mapping[str, Table]
    models: Sequence[Identity]
    # The jobs' files of each table, which show whether a job without rows has run.
    files: Mapping[str, Sequence[Path]] = field(default_factory=dict)
    # Claims ask for the same rows many times over.
    _found: dict[tuple[str, str, str | None, str | None], pd.DataFrame] = field(
        default_factory=dict
    )

    def has_job(self, table: str, model: str, task: str | None) -> bool:
        named = {model, task or model}
        return any(named <= {*path.parts[-3:]} for path in self.files.get(table, []))

    def rows(self, test: Test, variant: Variant, query: str | None) -> pd.DataFrame:
        key = test.table, variant.name, None if test.any_task else variant.who.task, query
        if key not in self._found and query:
            whole = self.rows(test, variant, None)
            self._found[key] = whole.query(query) if len(whole) else whole
        elif key not in self._found:
            self._found[key] = self._of_model(*key[:3])
        return self._found[key]

    def _of_model(self, name: str, model: str, task: str | None) -> pd.DataFrame:
        table = self.tables(name).reindex(columns=self.declared[name].all_columns)
        table = table[table.model == model]
        if task and "task" in table:
            table = of_task(table, task)
        if "layer" in table and "depth" not in table:
            layers = table.get("layers", table.layer.max() + 1)
            table = table.assign(depth=(table.layer + 1) / layers)
        return table

    def _at_floor(self, rows: pd.DataFrame, variant: Variant) -> pd.Series:
        floor = FLOORS[variant.who.study]
        if floor.table not in self.declared:
            return pd.Series(False, rows.index)
        clean = self.rows(floor, variant, floor.rows)
        if "family" in rows and "family" in clean:
            return rows.family.map(clean.groupby("family")[floor.statistic].mean()) < FLOOR
        scores = clean.filter([floor.statistic, "over_chance"]).astype(float).max()
        return pd.Series(scores.min() < FLOOR, rows.index)

    def _term(
        self, test: Test, variant: Variant, statistic: str, query: str | None
    ) -> tuple[pd.DataFrame, list[str]]:
        """Each row's keys, its `FIELDS` and whether it is `at_floor`; and which the keys are."""
        if statistic not in self.tables(test.table):
            return pd.DataFrame(), []
        rows, declared = self.rows(test, variant, query), self.declared[test.table]
        if rows.empty:
            return pd.DataFrame(), []
        if statistic in declared.void_if_noted.split():
            rows = blank_noted(rows, [statistic])
        values = rows.reindex(columns=[*with_intervals([statistic]), "n", "n_train"])
        values = values.astype(float).set_axis(FIELDS, axis=1)
        if statistic in declared.sizes:
            values["n"] = _smallest(rows, declared.sizes_of(statistic))
        values["draws"] = rows.get(statistic + DRAWS)
        keys = _keys(rows, declared)
        term = rows[keys].add_prefix("key ").join(values)
        return term.assign(at_floor=self._at_floor(rows, variant)), keys

    def cells(self, test: Test, variant: Variant, keeps_floor: bool = False) -> Cells | None:
        """None if the rows were not produced.

        In a difference, a row is paired with each row of the other term that shares its keys.
        """
        table, keys = self._term(test, variant, test.statistic, test.rows)
        if minus := test.minus:
            if (other := self.source(variant, minus.source)) is None or table.empty:
                return None
            right, more = self._term(
                test, other, minus.statistic or test.statistic, minus.rows or test.rows
            )
            if right.empty:
                return None
            on = [f"key {key}" for key in keys if key in more]
            table = table.merge(right, "inner" if on else "cross", on or None, suffixes=("", "_"))
            table["at_floor"] |= table.at_floor_
            keys += [key for key in more if key not in keys]
        if table.empty:
            return None
        found = Cells()
        for row in table.to_dict("records"):
            estimate = _estimate(row)
            if minus:
                estimate -= _estimate(row, "_")
            name = ", ".join(_word(key, row[f"key {key}"]) for key in keys)
            is_out = row["at_floor"] and not keeps_floor
            (found.at_floor if is_out else found.estimates)[name] = estimate
        return found

    def source(self, variant: Variant, source: str | None) -> Variant | None:
        """The model that a term names, under the same seed and reading."""
        if source is None:
            return variant
        for who in self.models:
            if (who.source, who.study) == (source, variant.who.study):
                return Variant(who, variant.seed if who.seeds else 0, other_step=variant.other_step)
        return None
