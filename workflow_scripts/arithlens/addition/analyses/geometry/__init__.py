"""The shape of the states that digits are read from, at the end and at every layer."""

from arithlens.spec.declarations import Analysis, Figure, Table, TableJob, with_nulls
from arithlens.spec.units import Unit, each_task

AT = "model operands digits selection position"
POINT = (
    "problem expression digit emitted previous raw_sum carry potential error "
    "umap_x umap_y umap3_x umap3_y umap3_z"
)
DIMENSION = "trajectory estimator n"
JUDGED = "addition_table4 addition_geometry addition_trajectories addition_dimensions"
FINAL_STATE = [
    Table("addition_points", f"{AT} {POINT} anchor pca_x pca_y tsne_x tsne_y pooled_x pooled_y"),
    Table(
        "addition_table4",
        f"{AT} method n neighbours",
        "trustworthiness explained_variance",
        title="Table 4: trustworthiness of the projections",
        shown="model task selection method trustworthiness explained_variance n",
    ),
    Table("addition_geometry", f"{AT} statistic n chance", "value", main="value"),
    Table(
        "addition_distances",
        f"{AT} problem digit emitted carry potential error trajectory distance",
    ),
    Table(
        "addition_trajectories",
        f"{AT} trajectory n n_arm",
        "v_rho",
        main="v_rho",
        sizes={"v_rho": "n_arm"},
    ),
    Table("addition_dimensions", f"{AT} {DIMENSION}", "dimension"),
]


def _has_four_operands(unit: Unit) -> bool:
    return unit.task is not None and unit.task.operands == 4


ANALYSIS = Analysis(
    study="addition",
    title="The shape of the final state",
    opening="Each digit of a sum is a raw column sum plus a carry, and the carry is the floor of "
    "a continuous potential. The paper finds basins by digit, threaded by trajectories "
    "of equal raw sum.",
    jobs=[
        TableJob("map_geometry", each_task("geometry"), with_nulls(FINAL_STATE, JUDGED)),
        TableJob(
            "map_layers",
            each_task("layers"),
            [
                Table("addition_aligned", f"{AT} layers layer {POINT}"),
                Table(
                    "addition_layer_clusters",
                    f"{AT} layers layer statistic n chance",
                    "value",
                    main="value",
                ),
                Table("addition_layer_dimensions", f"{AT} layers layer {DIMENSION}", "dimension"),
            ],
        ),
    ],
    figures=[
        Figure(
            "addition_fig01",
            "schematics:worked_example",
            [],
            "The quantities that the study probes for, worked out column by column for one sum.",
        ),
        Figure(
            "addition_fig02",
            "figures:basins",
            ["addition_points"],
            "UMAP of the final state, by emitted digit, with the digits' unembeddings as anchors, "
            "and by what splits the basins. Below, the same without those differences, and one "
            "basin by incoming carry.",
            each="model",
        ),
        Figure(
            "addition_fig03",
            "figures:trajectories",
            ["addition_points"],
            "Rows of one raw sum pass through neighbouring basins as the carry grows: in the "
            "UMAP, as measured and pooled, and as arithmetic predicts.",
            each="model",
        ),
        Figure(
            "addition_fig04",
            "figures:unfolding",
            ["addition_points"],
            "One trajectory in the UMAP, coloured by carry potential.",
            each="model",
        ),
        Figure(
            "addition_fig07",
            "figures:other_projections",
            ["addition_points", "addition_table4"],
            "The same states under PCA and t-SNE, with each method's trustworthiness.",
            each="model",
        ),
        Figure(
            "addition_fig08",
            "native_figures:distances",
            ["addition_distances", "addition_trajectories"],
            "Carry potential against cosine distance from each trajectory's middle node, before "
            "any projection. A V needs both arms, so a panel gives the weaker one's correlation.",
            each="model",
        ),
        Figure(
            "addition_fig09",
            "native_figures:dimensions",
            ["addition_dimensions"],
            "Three estimates of intrinsic dimension, for each trajectory and for all together. An "
            "estimate rises with its sample, so any mixed one is as large as a trajectory.",
            each="model",
        ),
        Figure(
            "addition_fig14",
            "figures:models",
            ["addition_points"],
            "The manifold in each model, by emitted digit, with errors marked.",
        ),
        Figure(
            "addition_fig17",
            "figures:four_operands",
            ["addition_points"],
            "Four operands: the manifold in two and three dimensions and pooled, and the three "
            "trajectories that join each pair of basins.",
            keep=_has_four_operands,
            each="model",
        ),
        Figure(
            "addition_fig10",
            "native_figures:dimensions_by_layer",
            ["addition_layer_dimensions"],
            "Intrinsic dimension by layer, for one trajectory and for all together.",
            each="model",
        ),
        Figure(
            "addition_fig21",
            "layer_figures:aligned",
            ["addition_aligned", "addition_layer_clusters"],
            "Aligned UMAP across layers, coloured by the previous digit and by the emitted one, "
            "with the clustering measured in the native space.",
            each="model",
        ),
        Figure(
            "addition_layers",
            "layer_figures:animation",
            ["addition_aligned"],
            "The aligned UMAP as an animation through the layers.",
            each="model",
            suffix=".gif",
        ),
    ],
)
