"""How often a corrupted run favours the clean answer more than the clean run does."""

import seaborn as sns

from arithlens.figures.canvas import Drawing, Tables, facets, grid
from arithlens.figures.depth import readout_numbers


def by_layer(tables: Tables) -> Drawing:
    readouts = tables["repair_readouts"].query("readout == 'resid' and rate > 0")
    title = f"{tables.label}: over-correction in the residual (n = {readouts.n.iloc[0]:,} per rate)"
    figure, axes = grid(
        title, readouts.family.nunique(), readouts.regime.nunique(), 0.2, sharex=True, sharey=True
    )
    top = max(1, 100 * readouts.over_correction.max())
    for ax, cell in facets(axes, readouts, "family", "regime"):
        shares = 100 * cell.pivot(index="rate", columns="layer", values="over_correction")
        sns.heatmap(
            shares,
            ax=ax,
            vmin=0,
            vmax=top,
            cmap="cividis",
            cbar=False,
            annot=shares.shape[1] <= 8,
            fmt=".0f",
            annot_kws={"size": "x-small"},
        )
        ax.set(xlabel="layer", ylabel="terms corrupted (%)")
        ax.tick_params(axis="y", rotation=0)
        ax.label_outer()
    figure.colorbar(axes[0, 0].collections[0], ax=axes, label="prompts with RD > 0 (%)", shrink=0.7)
    return figure, readout_numbers(readouts, "over_correction")
