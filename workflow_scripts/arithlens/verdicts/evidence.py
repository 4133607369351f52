"""From the tables to a test's conditions: one estimate for each row that it reads."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from arithlens.errors import InputError
from arithlens.io.tables import blank_noted, is_interior, of_task, telling_apart
from arithlens.settings.names import ModelId
from arithlens.spec.claims import ACCURACY_CHECKS, MIN_ACCURACY, Identity, Test
from arithlens.spec.declarations import DRAWS, Table, with_intervals
from arithlens.stats.draws import read_draws
from arithlens.verdicts.estimates import FIELDS, Estimate


@dataclass(frozen=True)
class ModelInstance:
    """The model whose rows are read: one seed, the random-weight control or a variant."""

    identity: Identity
    seed: int = 0
    untrained: bool = False
    other_step: bool = False
    paper_rows: bool = False

    @property
    def name(self) -> str:
        return str(ModelId(self.identity.model, self.seed, self.untrained, self.other_step))


@dataclass(frozen=True)
class Conditions:
    """A test's estimates by the name of their condition, such as `subtract, zero`.

    A test that reads one row has one condition, whose name is empty.
    """

    estimates: dict[str, Estimate] = field(default_factory=dict)
    # The conditions that are left out because the model cannot do their task.
    unsolved: dict[str, Estimate] = field(default_factory=dict)


def _keys(rows: pd.DataFrame, declared: Table) -> list[str]:
    """Return the first key columns that tell the rows apart, text before numbers.

    They name the conditions, and so match the rows of different seeds.
    """
    if rows.duplicated(declared.key_columns).any():
        raise InputError(
            f"A claim reads rows of {declared.name} that are alike in all its keys "
            f"({', '.join(declared.key_columns)}). List the columns that tell them apart as the "
            "table's `keys`."
        )
    keys = telling_apart(rows, declared.key_columns)
    return sorted(keys, key=lambda key: pd.api.types.is_numeric_dtype(rows[key]))


def _smallest(rows: pd.DataFrame, sizes: Sequence[str]) -> pd.Series:
    """Return each row's smallest sample: a contrast of groups is limited by the smaller group."""
    counts = [rows[size] if size in rows else rows.eval(size) for size in sizes]
    return pd.concat(counts, axis=1).astype(float).min(axis=1).round()


def _estimate(row: Mapping[Hashable, Any], suffix: str = "") -> Estimate:
    numbers = {name: row[name + suffix] for name in FIELDS}
    return Estimate(**numbers, draws=read_draws(row["draws" + suffix]))


def _key_label(key: str, value: object) -> str:
    return value if isinstance(value, str) else f"{key.replace('_', ' ')} {value:g}"


@dataclass(frozen=True)
class Evidence:
    """The tables of a run, from which tests select their rows."""

    tables: Callable[[str], pd.DataFrame]
    declared: Mapping[str, Table]
    models: Sequence[Identity]
    # The parts of each table, which show whether a job without rows has run.
    files: Mapping[str, Sequence[Path]] = field(default_factory=dict)
    # Claims ask for the same rows many times over.
    _cache: dict[tuple[str, str, str | None, bool, str | None], pd.DataFrame] = field(
        default_factory=dict
    )

    def has_job(self, table: str, model: str, task: str | None) -> bool:
        named = {model, task or model}
        return any(named <= {*path.parts[-3:]} for path in self.files.get(table, []))

    def rows(self, test: Test, instance: ModelInstance, query: str | None) -> pd.DataFrame:
        task = None if test.any_task else instance.identity.task
        interior = not instance.paper_rows and self.has_interior(test, instance.identity)
        key = test.table, instance.name, task, interior, query
        if key not in self._cache and query:
            whole = self.rows(test, instance, None)
            self._cache[key] = whole.query(query) if len(whole) else whole
        elif key not in self._cache:
            table = self._of_model(*key[:3])
            self._cache[key] = table[is_interior(table) == interior]
        return self._cache[key]

    def has_interior(self, test: Test, identity: Identity) -> bool:
        """Return whether each seed with rows for a test has some from the interior positions.

        Otherwise all seeds are read in the paper's selection, so that no mean mixes the two.
        """
        if "selection" not in self.tables(test.table):
            return False
        task = None if test.any_task else identity.task
        names = [ModelInstance(identity, seed).name for seed in identity.run_seeds]
        tables = [self._of_model(test.table, name, task) for name in names]
        return {bool(is_interior(table).any()) for table in tables if len(table)} == {True}

    def _of_model(self, name: str, model: str, task: str | None) -> pd.DataFrame:
        table = self.tables(name).reindex(columns=self.declared[name].all_columns)
        table = table[table.model == model]
        if task and "task" in table:
            table = of_task(table, task)
        if "layer" in table and "depth" not in table:
            layers = table.get("layers", table.layer.max() + 1)
            table = table.assign(depth=(table.layer + 1) / layers)
        return table

    def _is_unsolved(self, rows: pd.DataFrame, instance: ModelInstance) -> pd.Series:
        check = ACCURACY_CHECKS.get(instance.identity.study)
        if check is None or check.table not in self.declared:
            return pd.Series(False, rows.index)
        clean = self.rows(check, instance, check.rows)
        if "family" in rows and "family" in clean:
            return rows.family.map(clean.groupby("family")[check.statistic].mean()) < MIN_ACCURACY
        scores = clean.filter([check.statistic, "over_chance"]).astype(float).max()
        return pd.Series(scores.min() < MIN_ACCURACY, rows.index)

    def _term(
        self, test: Test, instance: ModelInstance, statistic: str, query: str | None
    ) -> tuple[pd.DataFrame, list[str]]:
        """Return each row's keys, `FIELDS`, draws and `unsolved` flag, and the keys' names."""
        if statistic not in self.tables(test.table):
            return pd.DataFrame(), []
        rows, declared = self.rows(test, instance, query), self.declared[test.table]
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
        return term.assign(unsolved=self._is_unsolved(rows, instance)), keys

    def conditions(
        self, test: Test, instance: ModelInstance, keep_unsolved: bool = False
    ) -> Conditions | None:
        """Return a test's estimates in one model, or None if its rows were not produced.

        In a difference, a row is paired with each row of the other term that shares its keys.
        """
        table, keys = self._term(test, instance, test.statistic, test.rows)
        if minus := test.minus:
            if (other := self.source(instance, minus.source)) is None or table.empty:
                return None
            right, right_keys = self._term(
                test, other, minus.statistic or test.statistic, minus.rows or test.rows
            )
            if right.empty:
                return None
            on = [f"key {key}" for key in keys if key in right_keys]
            table = table.merge(right, "inner" if on else "cross", on or None, suffixes=("", "_"))
            table["unsolved"] |= table.unsolved_
            keys += [key for key in right_keys if key not in keys]
        if table.empty:
            return None
        found = Conditions()
        for row in table.to_dict("records"):
            estimate = _estimate(row)
            if minus:
                estimate -= _estimate(row, "_")
            name = ", ".join(_key_label(key, row[f"key {key}"]) for key in keys)
            is_out = row["unsolved"] and not keep_unsolved
            (found.unsolved if is_out else found.estimates)[name] = estimate
        return found

    def source(self, instance: ModelInstance, source: str | None) -> ModelInstance | None:
        """Return the model that `source` names, in the same seed and variant, if it was run."""
        if source is None:
            return instance
        for identity in self.models:
            if (identity.source, identity.study) == (source, instance.identity.study):
                seed = instance.seed if identity.seeds else 0
                return replace(instance, identity=identity, seed=seed, untrained=False)
        return None
