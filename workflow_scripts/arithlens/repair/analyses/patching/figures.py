"""Maps of what patches recover, a row for each model and component."""

from ast import literal_eval

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from arithlens.plotting.canvas import Drawing, Tables, some
from arithlens.plotting.layout import grid
from arithlens.plotting.maps import effect_map, head_names, label_tokens, sample_note, strongest

NAMES = {"resid": "the residual", "attention": "attention", "mlp": "the MLP", "head": "heads"}


def _rows(tables: Tables) -> tuple[Figure, list[tuple[Axes, Axes, pd.DataFrame]]]:
    effects = some(tables.optional("patching_effects"), "No pair's two plain runs differ.")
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
