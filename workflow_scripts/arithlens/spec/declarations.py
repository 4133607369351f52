"""What an analysis declares: its tables, the jobs that write them, and its figures.

The Snakefile reads these on hosts that have only Snakemake and pydantic. So the `__init__.py` that
holds an analysis's declarations imports no other library.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Literal

from arithlens.settings.study import Study
from arithlens.spec.units import Unit, is_main

# The prefix of a null table, which holds another table's statistics on data without the effect.
NULL = "null_"
# The suffix of a column that holds an estimate's bootstrap draws. Only the verdicts read these.
DRAWS = "_draws"
# The values of an addition table's column `selection`. A row without one is from the paper's.
INTERIOR_ROWS, PAPER_ROWS = "interior positions", "paper"


def with_intervals(estimates: Iterable[str]) -> list[str]:
    """Return each estimate's name, followed by those of its interval's two columns."""
    return [name + end for name in estimates for end in ("", "_low", "_high")]


@dataclass(frozen=True)
class Table:
    """`tables/<name>.csv`. Each field that lists columns is one string, with spaces between them.

    `columns` hold plain values. Its `keys`, by default the columns before `n`, tell its rows apart
    and name a claim's conditions. Each of the `estimates` comes with `<name>_low` and
    `<name>_high`, and perhaps the `<name>_draws` of `draw_columns`, to resample a mean over rows.
    Those named in `optional` may be absent, and those in `void_if_noted` mean nothing in a row that
    has a `note`. In published files, the interval of the estimate `main` is `ci_low` and `ci_high`.
    A table with a `title` is shown in the report and exported as LaTeX, with the columns that
    `shown` lists, or else the first few that vary. A verdict gives the column `n` as its sample
    size, unless `sizes` has another for its statistic: a column, an expression in the columns, or a
    list of them, whose smallest counts. A table with the columns `operands` and `digits` may also
    have `task`, without declaring it.
    """

    name: str
    columns: str
    estimates: str = ""
    main: str | None = None
    optional: str = ""
    void_if_noted: str = ""
    title: str | None = None
    sizes: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    shown: str = ""
    keys: str = ""

    @property
    def null(self) -> "Table":
        """Its null table, which is not gathered into `tables/` and may lack any column."""
        return replace(self, name=NULL + self.name, title=None, optional=" ".join(self.all_columns))

    @property
    def all_columns(self) -> list[str]:
        columns = self.columns.split()
        if {"operands", "digits"} <= {*columns} and "task" not in columns:
            columns.insert(columns.index("digits") + 1, "task")
        estimates = self.estimates.split()
        return [*columns, *with_intervals(estimates), *(name + DRAWS for name in estimates)]

    @property
    def key_columns(self) -> list[str]:
        ends = {"n", *self.estimates.split()}
        return self.keys.split() or list(takewhile(lambda name: name not in ends, self.all_columns))

    @property
    def required_columns(self) -> list[str]:
        optional = with_intervals(self.optional.split())
        declared = [*self.columns.split(), *with_intervals(self.estimates.split())]
        return [name for name in declared if name not in optional]

    def sizes_of(self, statistic: str) -> list[str]:
        sizes = self.sizes[statistic]
        return [sizes] if isinstance(sizes, str) else list(sizes)


def with_nulls(tables: Sequence[Table], names: str) -> list[Table]:
    """Return the tables, and the null table of each one that `names` lists."""
    return [*tables, *(table.null for table in tables if table.name in names.split())]


@dataclass(frozen=True)
class TableJob:
    """The function and rule `name`, which write a part of each of `tables` for each of `units`.

    `units` takes the checked config and gives the `Unit`s to run, as `each_task()` does.
    """

    name: str
    units: Callable[[Study], Iterable[Unit]]
    tables: Sequence[Table]


@dataclass(frozen=True)
class Figure:
    """`figures/<name>.png`, drawn by `draw`: a `module:function` in the analysis's folder.

    The function is given `Tables` with the tables named in `reads`, over the units that pass
    `keep`: by default each model's first task. It returns a matplotlib figure and a data frame of
    the numbers shown. With `each="model"`, every model in the first table gets a file of its own.
    """

    name: str
    draw: str
    reads: Sequence[str]
    caption: str
    keep: Callable[[Unit], bool] = is_main
    each: Literal["model", "prompts"] | None = None
    suffix: str = ".png"

    def draws(self, unit: Unit) -> bool:
        """Return whether the figure shows `unit`. Of a trained network, only seed 0 is shown."""
        return self.keep(unit) and not unit.seed


@dataclass(frozen=True)
class Analysis:
    """What a folder's `__init__.py` names `ANALYSIS`. Its claims are in `claims.yaml` beside it.

    It is one chapter of the report, headed by `title` and `opening`, and part of the target named
    by `study`. If it has a `section` of the config to itself, a model's tables of it are published
    apart from the rest of that study.
    """

    study: Literal["repair", "addition"]
    title: str
    opening: str
    jobs: Sequence[TableJob] = ()
    figures: Sequence[Figure] = ()
    section: str | None = None
