"""One call to draw each public result. None touches matplotlib's own settings."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from arithlens.addition.bathtub import warn_of_note
from arithlens.diagnosis.bathtub_plots import bathtub_axes, frequency_axes
from arithlens.diagnosis.error_models.bathtub import bathtub, fit_with_chances
from arithlens.diagnosis.error_models.bins import binned_rates
from arithlens.errors import InputError
from arithlens.plotting.canvas import GREY, band, shades, shared_legend, use_style
from arithlens.plotting.maps import (
    RECOVERED,
    STRONGEST,
    effect_map,
    head_names,
    label_tokens,
    sample_note,
    strongest,
)
from arithlens.settings.figures import SCREEN_STYLE
from arithlens.stats.grouping import tabulate
from arithlens.stats.intervals import mean_summary, summary, unit_means
from arithlens.stats.patch_effects import pooled_effects, with_offsets


class _Shown(Figure):
    """A figure that Jupyter shows even if pyplot has not been used."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


@contextmanager
def shown_figure(title: str, height: float = 3.6) -> Iterator[Figure]:
    with mpl.rc_context():
        use_style(SCREEN_STYLE)
        figure = _Shown(figsize=(SCREEN_STYLE.width, height))
        figure.suptitle(title)
        yield figure


def _require(table: pd.DataFrame, columns: str, source: str) -> None:
    if not isinstance(table, pd.DataFrame) or table.empty or {*columns.split()} - {*table}:
        raise InputError(f"Pass rows of what {source} gives, with the columns {columns}.")


def _means(table: pd.DataFrame, keys: list[str], column: str) -> pd.DataFrame:
    def mean(rows: pd.DataFrame) -> dict[str, float]:
        # Logits that are all 0 are no share.
        if rows[column].dtype == bool:
            return mean_summary(column, rows.example, rows[column])
        return summary(column, unit_means(rows.example, rows[column]))

    return tabulate(table, keys, lambda rows: [mean(rows)])


def _sample(table: pd.DataFrame) -> str:
    return f"n = {table.example.nunique():,}; 95 % intervals over examples"


def plot_readouts(table: pd.DataFrame) -> Figure:
    """Plot Repair Difference and Token Agreement by layer, from `repair_readouts`' `table`."""
    _require(table, "example layer readout rd agrees", "repair_readouts")
    axis = {"rd": "Repair Difference (logits)", "agrees": "Token Agreement"}
    with shown_figure(f"Corrupted against clean prompts ({_sample(table)})") as figure:
        for ax, (column, label) in zip(figure.subplots(1, 2), axis.items(), strict=True):
            for readout, means in _means(table, ["readout", "layer"], column).groupby(
                "readout", sort=False
            ):
                band(ax, means, "layer", column, label=readout)
            ax.set(xlabel="layer", ylabel=label)
        figure.axes[1].set_ylim(-0.03, 1.03)
        shared_legend(figure, "readout")
    return figure


def plot_linearity(table: pd.DataFrame) -> Figure:
    """Plot actual against predicted changes, and their gap, from `linearity_test`'s `table`."""
    _require(table, "example layer alpha predicted actual", "linearity_test")
    rows = table.assign(residual=(table.actual - table.predicted).abs())
    with shown_figure(f"The linearity test ({_sample(table)})") as figure:
        against, by_layer = figure.subplots(1, 2)
        against.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
        for alpha, colour in shades(rows.alpha).items():
            at_alpha = rows[rows.alpha == alpha]
            against.scatter(at_alpha.predicted, at_alpha.actual, s=8, color=colour, linewidths=0)
            band(
                by_layer,
                _means(at_alpha, ["layer"], "residual"),
                "layer",
                "residual",
                color=colour,
                label=f"{alpha:g}",
            )
        against.set(xlabel="predicted change (logits)", ylabel="actual change (logits)")
        by_layer.set(xlabel="layer", ylabel="|actual - predicted| (logits)")
        shared_legend(figure, "step size α")
    return figure


def plot_patching(table: pd.DataFrame, tokens: Sequence[str] | None = None) -> Figure:
    """Plot what is recovered in the `table` of `patch`, by layer and by head or position.

    As in the workflow, that is the mean of `recovered`, weighted by the size of each pair's `gap`.
    Prompts are lined up at their last token. `tokens`, such as `subject.tokens(base[0])`, names
    the positions. Examples whose `recovered` is NaN are left out.
    """
    _require(table, "example layer position recovered", "patch")
    if "component" in table:
        if table.component.nunique() > 1:
            raise InputError("Draw one component at a time: table[table.component == 'head'].")
        table = table.dropna(axis="columns", how="all")
    if "neuron" in table:
        return _strongest_neurons(table)
    rows = with_offsets(table).dropna(subset="recovered")
    if rows.empty:
        raise InputError("recovered is NaN in every row. Patch with donors that change the answer.")
    has_heads, has_positions = "head" in rows, rows.offset.min() < 0
    gap = rows.get("gap", 1.0)
    keys = ["layer", "offset", "head"] if has_heads else ["layer", "offset"]
    effects = pooled_effects(rows.assign(change=rows.recovered * gap, gap=gap), keys)
    if not has_heads and not has_positions:
        with shown_figure(f"Patching the last position ({_sample(rows)})") as figure:
            ax = figure.subplots()
            band(ax, effects, "layer", "recovered")
            ax.set(xlabel="layer", ylabel=RECOVERED)
        return figure

    offsets = np.unique(effects.offset)
    if tokens is not None and len(tokens) <= -offsets[0]:
        raise InputError(
            f"Pass a token for each of the {1 - offsets[0]} positions, not {len(tokens)}."
        )
    with shown_figure(f"Patching ({sample_note(rows.example.nunique())})", 4.8) as figure:
        whole, top = figure.subplots(1, 2, width_ratios=[3, 1])
        names = head_names(effects) if has_heads else effects.layer.astype(str)
        what = "layer.head" if has_heads else "layer"
        if not has_positions:
            effect_map(whole, effects, "head")
        else:
            if has_heads:
                leading = effects.recovered.abs().groupby(names).max().nlargest(STRONGEST).index
                order = pd.CategoricalDtype(names[names.isin(leading)].unique(), ordered=True)
                shown = effects[names.isin(leading)].assign(
                    head=names[names.isin(leading)].astype(order)
                )
                effect_map(whole, shown, "offset", "head")
            else:
                effect_map(whole, effects, "offset")
            whole.set(xlabel="position, from the last", ylabel=what)
            if tokens is not None:
                label_tokens(whole, [tokens[offset - 1] for offset in offsets])
            names, what = (
                names + " at " + effects.offset.astype(str),
                f"{what}, at position from the last",
            )
        strongest(top, effects, names, what)
    return figure


def _strongest_neurons(table: pd.DataFrame) -> Figure:
    """Draw only the neurons that matter most, since a layer has too many for a map."""
    rows, site = with_offsets(table).dropna(subset="recovered"), ["layer", "offset", "neuron"]
    if rows.empty:
        raise InputError("recovered is NaN in every row. Patch with donors that change the answer.")
    rows["change"] = rows.recovered * rows.gap
    totals = (rows.recovered * rows.gap.abs()).groupby([rows[name] for name in site]).sum()
    effects = pooled_effects(rows.merge(totals.abs().nlargest(STRONGEST).reset_index()[site]), site)
    names = effects.apply(
        lambda row: "{:.0f}.{:.0f} at {:.0f}".format(*row[["layer", "neuron", "offset"]]), axis=1
    )
    with shown_figure(f"Patching neurons ({_sample(rows)})") as figure:
        strongest(figure.subplots(), effects, names, "layer.neuron, at position from the last")
    return figure


def plot_bathtub(
    potential: ArrayLike, is_error: ArrayLike, problem: ArrayLike | None = None
) -> Figure:
    """Plot error rates by `potential`, with the curve that `fit_bathtub` fits to them.

    `is_error` says which rows were off by one, and `problem` which belong together.
    """
    fit, chances = fit_with_chances(potential, is_error, problem)
    phi = np.asarray(potential, dtype=float)
    warn_of_note(fit)
    if not fit.n:
        raise InputError("There are no rows to draw.")
    rows = pd.DataFrame(
        {
            "digits_at": "interior",
            "potential": phi,
            "is_error": np.asarray(is_error),
            "problem": np.arange(fit.n) if problem is None else np.asarray(problem),
            "fitted": chances,
            "fitted_ls": bathtub(phi, fit.sigma_ls),
        }
    )
    bins, operands = binned_rates(rows), int(phi.max()) + 1
    described = pd.Series(
        asdict(fit) | {"note": fit.note or None, "operands": operands, "rests_on_tens": False}
    )
    with shown_figure(f"Off-by-one errors by carry potential (n = {fit.n:,} digits)") as figure:
        left, right = figure.subplots(1, 2, width_ratios=[2, 3])
        frequency_axes(left, bins, operands)
        bathtub_axes(right, bins, described)
        shared_legend(figure)
    return figure
