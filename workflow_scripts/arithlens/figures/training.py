"""Both trained models over their training."""

from arithlens.figures.canvas import Drawing, Tables, band, grid


def sequence(tables: Tables) -> Drawing:
    table = tables["repair_training"]
    first = table.iloc[0]
    sample = f"{first.regime} regime, n = {first.n} per family and rate"
    figure, axes = grid(f"The sequence model over training ({sample})", 1, 3, 0.26)
    clean, tau, mean = axes[0]
    clean.plot(
        "step", "validation_accuracy", "o-", color="black", data=table.drop_duplicates("step")
    )
    for family, own in table.groupby("family", sort=False):
        band(tau, own, "step", "tau50", label=family)
        band(mean, own, "step", "mean_accuracy")
    for ax, label in zip(
        axes[0],
        ("clean validation accuracy", "τ50 (% corrupted)", "mean accuracy over the sweep"),
        strict=True,
    ):
        ax.set(xlabel="training step", ylabel=label)
    tau.legend()
    return figure, table


def adder(tables: Tables) -> Drawing:
    table = tables["addition_training"]
    figure, axes = grid(
        f"The adder over training (n = {table.problems.iloc[0]:,} problems per checkpoint)",
        1,
        3,
        0.26,
        sharex=True,
    )
    accuracy, noise, fit = axes[0]
    band(accuracy, table, "step", "digit_accuracy", label="digits, up to the first error")
    band(accuracy, table, "step", "off_by_one", label="errors that are off by one")
    accuracy.legend()
    band(noise, table[table.note.isna()], "step", "sigma")
    fit.plot(table.step, table.r2.clip(lower=0), "o-")
    for ax, label in zip(
        axes[0],
        ("share", "σ, where the bathtub beats a flat rate", "R² of the bathtub (at least 0)"),
        strict=True,
    ):
        ax.set(xlabel="training step", ylabel=label)
    noise.set_ylim(0, min(1, noise.get_ylim()[1]))
    return figure, table
