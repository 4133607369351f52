"""A run's statistics by training step."""

from arithlens.io.tables import blank_noted
from arithlens.plotting.canvas import Drawing, Tables, band, shades, shared_legend, task_words
from arithlens.plotting.layout import grid


def sums(tables: Tables) -> Drawing:
    table = tables["checkpoint_sums"]
    first = table.iloc[0]
    sample = f"{task_words(first)} (n = {first.problems:,} problems)"
    figure, ((accuracy, kinds, noise),) = grid(
        f"{tables.label}: {sample}, 95 % intervals", 1, 3, 0.26, sharex=True
    )
    band(accuracy, table, "step", "digit_accuracy", label="digits, up to the first error")
    band(accuracy, table, "step", "whole_sums", label="whole sums")
    accuracy.legend()
    band(kinds, table, "step", "off_by_one")
    band(noise, blank_noted(table, ["sigma"]), "step", "sigma")
    accuracy.set(ylabel="accuracy", ylim=(-0.03, 1.03))
    kinds.set(ylabel="share of errors that are off by one", ylim=(-0.03, 1.03))
    noise.set(ylabel="noise level σ", ylim=(0, None))
    if unfitted := table.note.notna().sum():
        noise.set_title(f"No curve at {unfitted} of {len(table)} steps")
    for ax in figure.axes:
        ax.set_xlabel("training step")
    return figure, table


def prompts(tables: Tables) -> Drawing:
    table = tables["checkpoint_prompts"]
    tasks, colours = table.groupby("family", sort=False), shades(table.rate)
    figure, axes = grid(
        f"{tables.label}: your prompts, 95 % intervals",
        len(tasks),
        tasks.regime.nunique().max(),
        0.26,
        together="rows",
        sharex=True,
        sharey=True,
    )
    for line, (task, rows) in zip(axes, tasks, strict=True):
        for ax, (regime, condition) in zip(line, rows.groupby("regime", sort=False), strict=False):
            for rate, points in condition.groupby("rate"):
                label = "as given" if regime == "given" and rate else f"{rate} %"
                band(ax, points, "step", "accuracy", color=colours[rate], label=label)
            title = f"{task}, {regime} (n = {condition.n.iloc[0]:,})"
            ax.set(
                title=title,
                xlabel="training step",
                ylabel=condition.measure.iloc[0],
                ylim=(-0.03, 1.03),
            )
        for ax in line[rows.regime.nunique() :]:
            ax.set_visible(False)
    shared_legend(figure, "corrupted")
    return figure, table
