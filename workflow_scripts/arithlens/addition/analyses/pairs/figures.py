"""What each column does to the digit, and the carry's path."""

import pandas as pd

from arithlens.addition.analyses.pairs.summary import LAST
from arithlens.plotting.canvas import (
    GREY,
    ORANGE,
    Drawing,
    Tables,
    band,
    blank,
    subject_of,
    whiskers,
)
from arithlens.plotting.layout import grid, page, per_line, sections
from arithlens.plotting.maps import effect_map, head_names, sample_note, strongest

PANELS = {
    "slope": ("One column is drawn afresh", "slope of the logit gap,\nper unit of the column"),
    "change": ("One column decides the carry", "change in the logit gap"),
    "flipped": ("The same pairs", "net share of pairs in which\nthe digit follows the carry"),
}


def columns(tables: Tables) -> Drawing:
    pairs = tables["addition_pairs"]
    title = f"{subject_of(pairs)}: minimal pairs at position {pairs.position.iloc[0]}"
    figure, (axes,) = grid(title, 1, 3, 0.3, least=18)
    for ax, (estimate, (heading, label)) in zip(axes, PANELS.items(), strict=True):
        ax.set_title(heading)
        if estimate not in pairs or pairs[estimate].isna().all():
            blank(ax, "No such pair exists\nat this position.")
            continue
        rows = pairs.dropna(subset=estimate)
        names = rows.column.map("{} to the right".format).mask(
            rows.kind == "same sum", "null: same sum"
        )
        whiskers(ax, rows, estimate, names + rows.n.map("\n(n = {:,})".format))
        ax.axvline(0, color=GREY, linewidth=0.8)
        ax.set_xlabel(label)
    slopes = pairs[pairs.kind == "redrawn"].reset_index()
    if len(slopes) > 1:
        expected = slopes.slope[0] * 10.0 ** (1 - slopes.column[1:])
        label = "a reader of the potential: a tenth as much for each further column"
        axes[0].plot(expected, expected.index + 0.15, "x", color=ORANGE, markersize=5, label=label)
        figure.legend(loc="outside lower center")
    return figure, pairs


def path(tables: Tables) -> Drawing:
    effects = tables["addition_carry_path"]
    resid, heads, mlps = (effects[effects.component == name] for name in ("resid", "head", "mlp"))
    figure = page(f"{subject_of(effects)}: the carry's path ({sample_note(effects.n.max())})", 0.8)
    # Each line is a section, so that the tokens' long names take no room from the other lines.
    widths = [3, 2][: per_line(2, 26)]
    tokens, last, grid_of_heads, top = (
        ax
        for part in sections(figure, [1] * (4 // len(widths)))
        for ax in part.subplots(1, len(widths), squeeze=False, width_ratios=widths).flat
    )
    earlier = resid[resid.role != LAST]
    shown = resid[resid.layer.isin(earlier.layer)]
    effect_map(tokens, shown, "layer", "offset")
    roles = shown.groupby("offset").role.first()
    tokens.set_yticks(range(len(roles)), roles, fontsize="small")
    tokens.invert_yaxis()
    tokens.set(title="The residual, by token", ylabel="")

    band(last, resid[resid.role == LAST], "layer", "recovered", label="residual")
    if len(mlps):
        band(last, mlps, "layer", "recovered", label="one MLP")
    last.axhline(0, color=GREY, linewidth=0.8)
    last.set(title="At the last token", xlabel="layer", ylabel="share recovered")
    last.legend()

    effect_map(grid_of_heads, heads.astype({"head": int}), "layer", "head")
    grid_of_heads.set_title("Heads, at the last token")
    strongest(top, heads, head_names(heads), "layer.head")
    return figure, pd.concat([resid, heads, mlps])
