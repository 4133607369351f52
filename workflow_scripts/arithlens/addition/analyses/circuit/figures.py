"""The carry's circuit, and the function of the digits that is its noise."""

import pandas as pd
from matplotlib.axes import Axes

from arithlens.plotting.canvas import GREY, Drawing, Tables, band, blank, subject_of, whiskers
from arithlens.plotting.layout import grid

SHOWN_HEADS = 6
COLUMN_NAMES = {1: "next", 2: "second"}


def _named(units: pd.DataFrame, unit: str) -> list[str]:
    return [f"{layer}.{number}" for layer, number in zip(units.layer, units[unit], strict=True)]


def circuit(tables: Tables) -> Drawing:
    kept, heads = tables["addition_circuit"], tables.optional("addition_heads")[:SHOWN_HEADS]
    digits, neurons = tables["addition_head_digits"].query("rank == 1"), tables["addition_neurons"]
    title = f"{subject_of(kept)} (n = {kept.n.iloc[0]:,} held-out digits)"
    figure, [[bringing, reading], [rounding, keeping]] = grid(title, 2, 2, 0.34, least=28)
    if heads.empty:
        blank(bringing, "No pair of right digits\ndiffers in its carry.")
    else:
        whiskers(bringing, heads, "recovered", _named(heads, "head"))
        bringing.set(xlabel="share of the carry's effect", ylabel="layer.head")
        bringing.set_title(f"Heads, patched in {heads.n.iloc[0]:,} pairs")

    digits = digits[digits.column > 0]
    for _, weights in digits.groupby(["column", "operand"]):
        label = f"{COLUMN_NAMES[weights.column.iloc[0]]} column, operand {weights.operand.iloc[0]}"
        band(reading, weights, "place", "weight", label=label)
    for exact in (0.1, 1):
        reading.axhline(exact, color=GREY, linewidth=0.8)
    reading.set(xlabel="place of the digit (1 is the tens)", ylabel="weight (exact: 1 and 0.1)")
    reading.set(xticks=digits.place.unique(), title=f"What head {_named(digits, 'head')[0]} reads")
    figure.legend(*reading.get_legend_handles_labels(), loc="outside lower center", ncols=2)

    _neurons(rounding, neurons)
    for chosen, curve in kept.groupby("chosen", sort=False):
        band(
            keeping,
            curve,
            "neurons",
            "kept",
            label=chosen,
            color=None if chosen != "random" else GREY,
        )
    keeping.set(xscale="log", xlabel="neurons kept", ylabel="share of the behaviour kept")
    keeping.xaxis.set_major_formatter("{x:,.0f}")
    keeping.minorticks_off()
    keeping.set_title(f"{kept.heads.iloc[0]} heads, and all else at its mean")
    keeping.legend()
    return figure, pd.concat([heads, digits, neurons, kept], ignore_index=True)


def _neurons(ax: Axes, neurons: pd.DataFrame) -> None:
    curves = neurons.pivot_table("activation", ["layer", "neuron"], "total", dropna=True)
    curves = curves.reindex(columns=[(step + 0.5) / 2 for step in range(20)])
    curves = curves.loc[curves.abs().idxmax(axis=1).sort_values().index]
    most, extent = curves.abs().max(axis=None), (0, 10, len(curves) - 0.5, -0.5)
    image = ax.imshow(curves, "RdBu_r", aspect="auto", vmin=-most, vmax=most, extent=extent)
    ax.set_yticks(range(len(curves)), _named(curves.reset_index(), "neuron"), fontsize="small")
    ax.set(
        xlabel="raw sum + potential, mod 10", ylabel="layer.neuron", title="The strongest neurons"
    )
    ax.figure.colorbar(image, ax=ax, label="standard deviations")


def noise(tables: Tables) -> Drawing:
    auc, heads = tables["addition_noise_auc"], tables["addition_head_noise"]
    pairs = tables.optional("addition_noise_pairs")[:1]
    title = f"{subject_of(auc)} ({auc.errors.iloc[0]:,} missed carries in {auc.n.iloc[0]:,} digits)"
    figure, [[telling], [asking], [mending]] = grid(title, 3, 1, 0.17)
    is_added = auc.terms.notna() & (auc.index > auc.index[0])
    whiskers(telling, auc, "auc", auc.predictor.mask(is_added, "+ " + auc.predictor))
    telling.axvline(0.5, color=GREY, linewidth=0.8)
    least = min(0.45, auc.auc_low.min() - 0.02)
    telling.set(xlabel="held-out AUC at equal potential", xlim=(least, 1))
    if pairs.empty:
        blank(asking, "The function tells no pair apart.")
    else:
        rates = pd.DataFrame(
            [pairs.filter(regex=f"^{name}").iloc[0].tolist() for name in ("risky", "safe")],
            columns=["missed", "missed_low", "missed_high"],
        )
        whiskers(asking, rates, "missed", ["written to fail", "written to pass"])
        asking.set(xlabel=f"share missed, in {pairs.n.iloc[0]:,} pairs", xlim=(-0.02, 1.02))
    whiskers(mending, heads, "removed", [f"head {name}" for name in _named(heads, "head")])
    mending.axvline(0, color=GREY, linewidth=0.8)
    mending.set_xlabel("share of misses removed by an exact signal")
    return figure, pd.concat([auc, pairs, heads], ignore_index=True)
