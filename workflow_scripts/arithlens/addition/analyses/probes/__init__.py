"""What probes can read from the states, beside their controls."""

from collections.abc import Iterator

from arithlens.settings.study import Study
from arithlens.spec.declarations import Analysis, Figure, Table, TableJob, with_nulls
from arithlens.spec.units import Unit, each_task, is_any, is_main

TASK = "model operands digits"


def _scores(name: str, keys: str, more: str, title: str | None = None, counts: str = "") -> Table:
    """Declare a table of `Experiment.report` rows. A probe with too few rows has only a note."""
    columns = f"n_train chance n_errors note {counts}"
    estimates = f"accuracy shuffled on_errors {more}"
    by_kind = [name for name in more.split() if "carry_" in name]
    sizes = {name: f"n_{name.partition('carry')[0]}carry" for name in by_kind}
    return Table(
        name,
        f"{TASK} {keys} n {columns}",
        estimates,
        main="accuracy",
        optional=f"{columns} {estimates}",
        title=title,
        sizes={"on_errors": "n_errors"} | sizes,
        shown="model selection target accuracy chance shuffled untrained n n_train"
        if title
        else "",
    )


def _each_target(study: Study) -> Iterator[Unit]:
    for unit in filter(is_main, each_task()(study)):
        has_states = unit.model not in study.models or unit.model in study.with_weights
        for target in study.addition.probe_targets if has_states else ():
            yield Unit(f"{unit.key}/{target}", unit.model, task=unit.task)


ANALYSIS = Analysis(
    study="addition",
    title="What the states hold, and where",
    opening="Probes read the arithmetic from each layer, beside shuffled labels and an untrained "
    "network.",
    jobs=[
        TableJob(
            "probe_final",
            each_task("probes"),
            with_nulls(
                [
                    _scores(
                        "addition_table1",
                        "selection position target",
                        "untrained without_probe absolute_error",
                        "Table 1: linear probes on the final state",
                    ),
                    _scores(
                        "addition_raw_sum",
                        "selection position classes",
                        "untrained auc carry_boundary_distance carry_off_by_one "
                        "non_carry_boundary_distance non_carry_off_by_one",
                        counts="n_carry n_non_carry fits",
                    ),
                    Table(
                        "addition_error_kinds",
                        f"{TASK} selection position problem digit emitted raw_sum potential error "
                        "kind boundary_distance",
                    ),
                ],
                "addition_raw_sum",
            ),
        ),
        TableJob(
            "probe_layers",
            each_task("layers"),
            [
                _scores(
                    "addition_layer_probes",
                    "layers layer target component",
                    "untrained absolute_error shuffles",
                    counts="n_shuffles fits",
                )
            ],
        ),
        TableJob(
            "probe_lens",
            each_task("lens"),
            [_scores("addition_lens", "layers layer target", "untrained lens")],
        ),
        TableJob(
            "probe_custom",
            _each_target,
            [
                _scores(
                    "addition_custom_probes",
                    "target state layer kind",
                    "untrained absolute_error constant_error "
                    "r2 shuffled_r2 untrained_r2 on_errors_r2",
                )
            ],
        ),
    ],
    figures=[
        Figure(
            "addition_fig11",
            "figures:error_kinds",
            ["addition_error_kinds", "addition_points"],
            "Wrong test digits whose raw sum a probe still reads (carry errors), against those "
            "where it does not.",
            each="model",
        ),
        Figure(
            "addition_fig19",
            "figures:by_layer",
            ["addition_layer_probes"],
            "MLP probes for six targets at every layer, over all positions, with their controls. "
            "The grey band is the range of the probes of shuffled labels, from all layers.",
            each="model",
        ),
        Figure(
            "addition_fig20",
            "figures:components",
            ["addition_layer_probes"],
            "The incoming carry read from each layer's attention output and MLP output.",
            each="model",
        ),
        Figure(
            "addition_fig22",
            "figures:against_lens",
            ["addition_lens"],
            "Linear probes against the logit lens, for the true digit and the emitted one.",
            keep=is_any,
            each="model",
        ),
        Figure(
            "addition_custom_probes",
            "figures:custom",
            ["addition_custom_probes"],
            "Linear probes for your own targets, by layer: accuracy, or for numbers, R².",
            each="model",
        ),
    ],
)
