"""Maps of what patches recover, a row for each model and component."""

from ast import literal_eval

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from arithlens.plotting.canvas import GREY, ORANGE, Drawing, Tables, shared_legend, some, whiskers
from arithlens.plotting.layout import grid
from arithlens.plotting.maps import (
    RECOVERED,
    effect_map,
    head_names,
    label_tokens,
    sample_note,
    strongest,
)

NAMES = {
    "resid": "the residual",
    "attention": "attention",
    "mlp": "the MLP",
    "head": "heads",
    "neuron": "neurons",
}
NO_PAIR = "No pair's two plain runs differ."


def _rows(tables: Tables) -> tuple[Figure, list[tuple[Axes, Axes, pd.DataFrame]]]:
    effects = some(tables.optional("patching_effects"), NO_PAIR)
    groups, pairs = effects.groupby(["model", "component"], sort=False), tables["patching_pairs"]
    title = f"{tables.label}: patching from the clean run into the corrupted one"
    figure, axes = grid(title, len(groups), 2, 0.42, least=26, together="rows", width_ratios=[3, 1])
    rows = []
    for (whole, top), ((model, component), cells) in zip(axes, groups, strict=True):
        counts = pairs[(pairs.model == model) & (pairs.component == component)].set_index("fate")
        used = counts.loc["used"]
        lines = [
            f"{model}, {NAMES[component]} ({sample_note(int(used.n))})",
            f"Rows left out: {counts.n.sum() - used.n:.0f}. Size of the gap between the plain "
            f"runs: {used.gap:.2f} logits [{used.gap_low:.2f}, {used.gap_high:.2f}]",
        ]
        if count := used.get("reversed", 0):
            lines.append(f"In {count:.0f} of the pairs, corruption favours the clean answer.")
        whole.set_title("\n".join(lines))
        rows.append((whole, top, cells))
    return figure, rows


def by_position(tables: Tables) -> Drawing:
    figure, rows = _rows(tables)
    for whole, top, effects in rows:
        effect_map(whole, effects, "offset")
        tokens = effects.groupby("offset").token.first()
        label_tokens(
            whole, [f"{literal_eval(token)}\u2002({offset})" for offset, token in tokens.items()]
        )
        whole.set_xlabel("token, and its position from the last")
        strongest(
            top,
            effects,
            effects.layer.astype(str) + " at " + effects.offset.astype(str),
            "layer, at position",
        )
    return figure, tables["patching_effects"]


def by_head(tables: Tables) -> Drawing:
    figure, rows = _rows(tables)
    for whole, top, effects in rows:
        effect_map(whole, effects, "head")
        strongest(top, effects, head_names(effects), "layer.head")
    return figure, tables["patching_effects"]


def attribution(tables: Tables) -> Drawing:
    table = some(tables["attribution_effects"].dropna(subset="recovered"), NO_PAIR)
    groups = table.groupby(["model", "component"], sort=False)
    figure, axes = grid(
        f"{tables.label}: the sites that gradients rank highest", len(groups), 1, 0.4
    )
    for ax, ((model, component), sites) in zip(axes[:, 0], groups, strict=True):
        sites = sites.sort_values("recovered", ascending=False)
        units = sites[component].map(".{:.0f}".format) if component in sites else ""
        names = sites.layer.astype(str) + units + " at " + sites.offset.astype(str)
        whiskers(ax, sites, "recovered", names.tolist(), label="patched exactly")
        ax.plot(
            sites.estimated, range(len(sites)), "|", color=ORANGE, markersize=8, label="estimated"
        )
        ax.axvline(0, color=GREY, linewidth=0.8)
        what = f"layer.{component}" if component in sites else "layer"
        ax.set(xlabel=RECOVERED, ylabel=f"{what}, at position from the last")
        ax.set_title(f"{model}, {NAMES[component]} (n = {sites.n.max():,} pairs)")
    shared_legend(figure)
    return figure, table


def subspaces(tables: Tables) -> Drawing:
    table = tables["subspace_accuracy"]
    groups = table.groupby(["model", "layer"], sort=False)
    title = f"{tables.label}: interchange in a subspace of rank {table['rank'].iloc[0]}"
    figure, axes = grid(title, len(groups), 1, 0.2, sharex=True)
    for ax, ((model, layer), rows) in zip(axes[:, 0], groups, strict=True):
        whiskers(ax, rows, "accuracy", rows.control.tolist())
        ax.set(
            xlim=(-0.02, 1.02),
            title=f"{model}, after layer {layer} (n = {rows.n.iloc[0]:,} held out)",
        )
    axes[-1, 0].set_xlabel("share of pairs that give the wanted token")
    return figure, table
