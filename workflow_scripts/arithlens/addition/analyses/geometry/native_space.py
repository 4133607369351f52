"""A number for each thing that the pictures seem to show, measured before any projection."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from arithlens.addition.analyses.geometry.fragments import pooled_states, with_causes
from arithlens.addition.nodes import Nodes, possible_carries, stable_nodes
from arithlens.arithmetic.columns import OFF_BY_ONE
from arithlens.stats.draws import draw_columns
from arithlens.stats.grouping import Row, tabulate
from arithlens.stats.intervals import (
    correlation,
    mean_summary,
    means,
    resample,
    summary,
    unit_means,
)
from arithlens.stats.seeds import stream

NEIGHBOURS = 10
FEWEST_ROWS = 5
# A state lies between two nodes if it is in the middle third of the way from one to the other.
MIDDLE = (1 / 3, 2 / 3)
SHUFFLES = 200
# (rows, states) -> an estimate and its resamples
Statistic = Callable[[pd.DataFrame, np.ndarray], np.ndarray]


def cosine_distance(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return np.asarray(
            1 - (a * b).sum(-1) / (np.linalg.norm(a, axis=-1) * np.linalg.norm(b, axis=-1))
        )


def progress(states: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Return how far states lie along the line from `start` (0) to `end` (1)."""
    return np.asarray((states - start) @ (end - start) / np.square(end - start).sum())


def purities(rows: pd.DataFrame, states: np.ndarray, labels: list[str]) -> Iterator[Row]:
    """Yield the share of a row's nearest neighbours that have its label, and that by chance."""
    if len(rows) <= NEIGHBOURS:
        return
    nearest = NearestNeighbors(n_neighbors=NEIGHBOURS, metric="cosine").fit(states).kneighbors()[1]
    for label in labels:
        values = rows[label].to_numpy()
        alike = (values[nearest] == values[:, None]).mean(1)
        yield {
            "statistic": f"{label}_purity",
            "n": len(rows),
            **mean_summary("value", rows.problem, alike),
            "chance": np.square(rows[label].value_counts(normalize=True)).sum(),
            **draw_columns({"value": unit_means(rows.problem, alike)}, "value"),
        }


def _basins(rows: pd.DataFrame) -> np.ndarray:
    """Return, for each digit, which rows are right answers with it."""
    return np.array([(rows.digit == digit) & (rows.error == "none") for digit in range(10)])


def _neighbour_gaps(centroids: np.ndarray) -> np.ndarray:
    return cosine_distance(centroids, np.roll(centroids, -1, axis=1))


def _wrap_ratio(gaps: np.ndarray) -> np.ndarray:
    return np.asarray(gaps[:, 9] / gaps[:, :9].mean(1))


def wrap_gap(rows: pd.DataFrame, states: np.ndarray) -> np.ndarray:
    """Return the distance between the basins of 9 and 0, over the mean between other neighbours."""
    weights = resample(rows.problem)
    centroids = np.stack([means(weights[:, at], states[at]) for at in _basins(rows)], 1)
    return _wrap_ratio(_neighbour_gaps(centroids))


def shuffled_wrap_gap(rows: pd.DataFrame, states: np.ndarray, seed: int) -> np.ndarray:
    """Return `wrap_gap` as the basins' sizes alone would make it, with shuffles as the units.

    In one shuffle it is noise over noise, which no number of rows narrows.
    """
    rng, basins = stream(seed, "basins"), _basins(rows)
    shuffles = np.concatenate([rng.permutation(basins, axis=1) for _ in range(SHUFFLES)])
    centroids = means(shuffles, states).reshape(SHUFFLES, 10, -1)
    return _wrap_ratio(means(resample(range(SHUFFLES)), _neighbour_gaps(centroids)))


def _error_progress(rows: pd.DataFrame, states: np.ndarray, nodes: Nodes) -> pd.Series:
    """Return how far each off-by-one error lies from its true node towards the emitted one."""
    problems, slid = [], []
    for index, row in rows[rows.error.isin(OFF_BY_ONE)].iterrows():
        true = (row.raw_sum % 10, row.carry)
        emitted = (true[0], row.carry + (1 if row.error == "hallucination" else -1))
        if true in nodes and emitted in nodes:
            problems.append(row.problem)
            slid.append(float(progress(states[index], nodes[true], nodes[emitted])))
    return pd.Series(slid, problems, float)


def between_basins(rows: pd.DataFrame, states: np.ndarray, nodes: Nodes) -> pd.Series:
    """Return, by problem, whether each row of two neighbouring nodes lies between them.

    If the states follow the potential evenly, a sixth do. If the basins are isolated, none does.
    """
    found = [pd.Series(dtype=float)]
    for (trajectory, carry), start in nodes.items():
        if (end := nodes.get((trajectory, carry + 1))) is not None:
            pair = rows[(rows.raw_sum % 10 == trajectory) & rows.carry.isin([carry, carry + 1])]
            along = pd.Series(progress(states[pair.index], start, end), pair.problem)
            found.append(along.between(*MIDDLE).astype(float))
    return pd.concat(found)


def _ordering(rows: pd.DataFrame, states: np.ndarray, nodes: Nodes) -> pd.DataFrame:
    """Return the ranks of potential and of progress along the trajectory, within each stable node.

    Within a node the digit and the carry are fixed, so only a continuous code can order the rows.
    """
    parts = [pd.DataFrame({"problem": [], "potential": [], "progress": []})]
    right = rows[rows.error == "none"]
    for (trajectory, carry), group in right.groupby([right.raw_sum % 10, "carry"]):
        start, end = (
            nodes.get((trajectory, carry + step), nodes[trajectory, carry]) for step in (-1, 1)
        )
        if start is not end and len(group) >= FEWEST_ROWS:
            along = group[["problem", "potential"]].assign(
                progress=progress(states[group.index], start, end)
            )
            ranks = (along.rank() - 0.5) / len(along)
            parts.append(ranks.assign(problem=group.problem))
    return pd.concat(parts)


def geometry_statistics(
    rows: pd.DataFrame, states: np.ndarray, anchors: np.ndarray, gap: Statistic = wrap_gap
) -> pd.DataFrame:
    if len(rows) <= NEIGHBOURS:
        return pd.DataFrame()
    nodes = stable_nodes(rows, states)
    at_anchor = (states @ normalize(anchors).T).argmax(1) == rows.emitted
    slid, order = _error_progress(rows, states, nodes), _ordering(rows, states, nodes)
    ordering = correlation(order.problem, order.potential, order.progress)
    between = between_basins(rows, states, nodes)
    pooled = purities(rows, pooled_states(rows, states), ["emitted", "carry"])

    def row(name: str, n: int, value: Row, chance: float = np.nan) -> Row:
        return {"statistic": name, "n": n, **value, "chance": chance}

    return pd.DataFrame(
        [
            *purities(rows, states, ["emitted", "carry"]),
            row("nearest_anchor", len(rows), mean_summary("value", rows.problem, at_anchor), 0.1),
            row("error_progress", len(slid), mean_summary("value", slid.index, slid)),
            row("potential_ordering", len(order), summary("value", ordering), 0),
            row("between_basins", len(between), mean_summary("value", between.index, between)),
            row("wrap_gap", len(rows), summary("value", gap(rows, states)), 1),
            *purities(with_causes(rows), states, ["column", "handed_on"]),
            *({**purity, "statistic": f"pooled_{purity['statistic']}"} for purity in pooled),
        ]
    )


def v_table(distances: pd.DataFrame, vertex: float) -> pd.DataFrame:
    """Return how well each trajectory's `distance` makes a V round the potential `vertex`.

    Each arm has the rank correlation of the distance with how far the potential is from the vertex,
    and `v_rho` is the lower of the two. So a line, which falls along one arm, is negative.
    """

    def arm(weights: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
        x, y = rankdata(rows.distance), rankdata((rows.potential - vertex).abs())
        mx, my, mxx, myy, mxy = means(weights, np.c_[x, y, x * x, y * y, x * y]).T
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.asarray((mxy - mx * my) / np.sqrt((mxx - mx**2) * (myy - my**2)))

    def row(group: pd.DataFrame) -> Iterator[Row]:
        weights, below = resample(group.problem), (group.potential < vertex).to_numpy()
        draws, shorter = np.full(len(weights), np.nan), int(min(below.sum(), (~below).sum()))
        if shorter >= FEWEST_ROWS:
            draws = np.minimum(*(arm(weights[:, at], group[at]) for at in (below, ~below)))
        yield {
            "n": len(group),
            "n_arm": shorter,
            **summary("v_rho", draws),
            **draw_columns({"v_rho": draws}, "v_rho"),
        }

    return tabulate(distances, ["trajectory"], row)


def trajectory_tables(
    rows: pd.DataFrame, states: np.ndarray, operands: int
) -> dict[str, pd.DataFrame]:
    """Return each row's cosine distance to its trajectory's middle node, and the test for a V."""
    least = possible_carries(rows).start if len(rows) else 0
    middle, nodes = least + (operands - 1) // 2, stable_nodes(rows, states)
    missing = np.full(states.shape[1], np.nan)
    centres = np.array([nodes.get((t, middle), missing) for t in range(10)])[rows.raw_sum % 10]
    distances = rows[
        ["problem", "position", "digit", "emitted", "carry", "potential", "error"]
    ].assign(trajectory=rows.raw_sum % 10, distance=cosine_distance(states, centres))
    distances = distances.dropna().sort_values("trajectory", kind="stable")
    return {
        "addition_distances": distances,
        "addition_trajectories": v_table(distances, middle + 0.5),
    }
