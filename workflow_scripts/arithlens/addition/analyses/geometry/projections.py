"""States in two and three dimensions: UMAP, PCA, t-SNE and aligned UMAP."""

import warnings
from collections.abc import Sequence

import numba
import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize
from umap import UMAP, AlignedUMAP

from arithlens.addition.analyses.geometry.fidelity import table4
from arithlens.addition.analyses.geometry.fragments import pooled_states
from arithlens.settings.analyses import Geometry
from arithlens.stats.seeds import stream

FEWEST_POINTS = 10
LABELS = [
    "problem",
    "position",
    "expression",
    "digit",
    "emitted",
    "previous",
    "raw_sum",
    "carry",
    "potential",
    "error",
]
ANCHOR_NEIGHBOURS = 20
ALIGNED_NEIGHBOURS = 15
CLOUD_POINTS = 1000
# The projections of the final state take a selection's first so many rows.
MOST_PROJECTED = 2000


def umap_embeddings(
    states: np.ndarray, settings: Geometry, seed: int, dimensions: Sequence[int] = (2, 3)
) -> tuple[np.ndarray, ...]:
    """Return a [rows, d] UMAP for each d in `dimensions`.

    Equal rows get one point, since UMAP would spread them into islands.
    """
    distinct, index = np.unique(states, axis=0, return_inverse=True)
    neighbours = min(settings.neighbours, len(distinct) - 1)
    # Exact neighbours take less time than compiling UMAP's approximate search does.
    search = NearestNeighbors(n_neighbors=neighbours, metric="cosine").fit(distinct)
    distances, nearest = search.kneighbors(distinct)
    # The warning is about embedding new points later, which nothing here does.
    warnings.filterwarnings("ignore", message=r"precomputed_knn\[2\]")
    return tuple(
        UMAP(
            n_components=count,
            n_neighbors=neighbours,
            min_dist=settings.min_dist,
            metric="cosine",
            precomputed_knn=(nearest.copy(), distances.astype(np.float32)),
            force_approximation_algorithm=True,
            random_state=seed,
            n_jobs=1,
            compatibility_layout=True,
        ).fit_transform(distinct)[index]
        for count in dimensions
    )


def with_anchors(points: np.ndarray, states: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """Return the states' `points`, then one for each anchor, amid the states most like it.

    A language model's digit unembeddings are far more like each other than like any state, so UMAP
    would heap them up. What they share moves every digit's logit alike, and is taken off first.
    """
    likeness = normalize(anchors - anchors.mean(0)) @ normalize(states - states.mean(0)).T
    nearest = points[np.argsort(-likeness, axis=1)[:, :ANCHOR_NEIGHBOURS]]
    # The most central of them, since their mean can lie between two islands.
    apart = np.linalg.norm(nearest[:, :, None] - nearest[:, None], axis=-1).sum(-1)
    return np.vstack([points, nearest[np.arange(len(anchors)), apart.argmin(1)]])


def _columns(name: str, points: np.ndarray) -> dict[str, np.ndarray]:
    return {
        f"{name}_{axis}": values.astype(float).round(3)
        for axis, values in zip("xyz", points.T, strict=False)
    }


def projection_tables(
    rows: pd.DataFrame, states: np.ndarray, anchors: np.ndarray, settings: Geometry, seed: int
) -> dict[str, pd.DataFrame]:
    """Return every row's coordinates, then the anchors' (with `anchor` true), and Table 4."""
    distinct, index = np.unique(states, axis=0, return_inverse=True)
    if len(distinct) < FEWEST_POINTS:
        return {"addition_points": pd.DataFrame(), "addition_table4": pd.DataFrame()}
    flat, solid = umap_embeddings(states, settings, seed)
    pooled = pooled_states(rows, states)
    (joined,) = umap_embeddings(pooled, settings, seed, [2])
    pca = PCA(2, random_state=seed).fit(distinct)
    tsne = TSNE(metric="cosine", perplexity=min(30, (len(distinct) - 1) / 3), random_state=seed)
    views = {
        "umap": with_anchors(flat, states, anchors),
        "umap3": with_anchors(solid, states, anchors),
        "pca": pca.transform(states),
        "tsne": tsne.fit_transform(distinct)[index],
        "pooled": with_anchors(joined, pooled, anchors),
    }

    points = pd.concat(
        [rows[LABELS].assign(anchor=False), pd.DataFrame({"digit": range(10), "anchor": True})],
        ignore_index=True,
    )
    points = points.join([pd.DataFrame(_columns(name, view)) for name, view in views.items()])
    return {"addition_points": points, "addition_table4": table4(states, views, pca, seed)}


def umap_against_pca(states: np.ndarray, settings: Geometry, seed: int) -> pd.DataFrame:
    """Return the two rows of Table 4 that claims read."""
    if len(distinct := np.unique(states, axis=0)) < FEWEST_POINTS:
        return pd.DataFrame()
    pca = PCA(2, random_state=seed).fit(distinct)
    views = {"pca": pca.transform(states), "umap": umap_embeddings(states, settings, seed, [2])[0]}
    return table4(states, views, pca, seed)


def table4_of_a_cloud(states: np.ndarray, settings: Geometry, seed: int) -> pd.DataFrame:
    """Return Table 4's null, from a normal cloud with the states' mean and covariance."""
    if len(states) < FEWEST_POINTS:
        return pd.DataFrame()
    mixing = stream(seed, "cloud").normal(size=(min(len(states), CLOUD_POINTS), len(states)))
    cloud = states.mean(0) + mixing @ (states - states.mean(0)) / np.sqrt(len(states))
    return umap_against_pca(cloud, settings, seed)


def aligned_umap(layers: Sequence[np.ndarray], dimensions: int, seed: int) -> list[np.ndarray]:
    """Return a [rows, dimensions] layout for each layer's [rows, width] states of the same rows."""
    rows = len(layers[0])
    # The optimiser's threads race, so a seed fixes the layout only if there is one.
    numba.set_num_threads(1)
    umap = AlignedUMAP(
        n_neighbors=min(ALIGNED_NEIGHBOURS, rows - 1),
        n_components=dimensions,
        metric="cosine",
        # This starts only the separate layout of each layer, which the class discards.
        init="random",
        random_state=seed,
        compatibility_layout=True,
    )
    same_rows = [dict(enumerate(range(rows)))] * (len(layers) - 1)
    warnings.filterwarnings("ignore", message="n_jobs value")
    return list(umap.fit_transform(layers, relations=same_rows))


def aligned_points(
    rows: pd.DataFrame, layers: dict[int, np.ndarray], settings: Geometry, seed: int
) -> pd.DataFrame:
    """Place the same rows at each layer, so that they move as little as the geometry allows."""
    kept = np.arange(len(rows))[: settings.aligned_points]
    for states in layers.values():
        kept = np.sort(kept[np.unique(states[kept], axis=0, return_index=True)[1]])
    if len(kept) < FEWEST_POINTS or len(layers) < 2:
        return pd.DataFrame()
    slices = [states[kept] for states in layers.values()]
    flat, solid = (aligned_umap(slices, dimensions, seed) for dimensions in (2, 3))
    return pd.concat(
        rows.iloc[kept][LABELS].assign(
            layer=layer, **_columns("umap", two), **_columns("umap3", three)
        )
        for layer, two, three in zip(layers, flat, solid, strict=True)
    )
