"""States in two and three dimensions: UMAP with digit anchors, PCA, t-SNE and aligned UMAP."""

import warnings

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE, trustworthiness
from sklearn.neighbors import NearestNeighbors
from umap import UMAP

from arithlens.addition.geometry.alignment import aligned_umap
from arithlens.seeds import stream
from arithlens.settings.addition import Geometry

FEWEST_POINTS = 10
LABELS = [
    "problem",
    "expression",
    "digit",
    "emitted",
    "previous",
    "raw_sum",
    "carry",
    "potential",
    "error",
]
TRUST_NEIGHBOURS = 50
# Trustworthiness holds every pair's rank in memory, so it is scored on a sample.
TRUST_SAMPLE = 3000


def umap_embeddings(
    states: np.ndarray, settings: Geometry, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """[rows, 2] and [rows, 3]. Equal rows get one point: UMAP would spread them into islands."""
    distinct, index = np.unique(states, axis=0, return_inverse=True)
    neighbours = min(settings.neighbours, len(distinct) - 1)
    # Exact neighbours take less time than compiling UMAP's approximate search does.
    search = NearestNeighbors(n_neighbors=neighbours, metric="cosine").fit(distinct)
    distances, nearest = search.kneighbors(distinct)
    # The warning is about embedding new points later, which nothing here does.
    warnings.filterwarnings("ignore", message=r"precomputed_knn\[2\]")
    flat, solid = (
        UMAP(
            n_components=dimensions,
            n_neighbors=neighbours,
            min_dist=settings.min_dist,
            metric="cosine",
            precomputed_knn=(nearest.copy(), distances.astype(np.float32)),
            force_approximation_algorithm=True,
            random_state=seed,
            n_jobs=1,
            compatibility_layout=True,
        ).fit_transform(distinct)[index]
        for dimensions in (2, 3)
    )
    return flat, solid


def _columns(name: str, points: np.ndarray) -> dict[str, np.ndarray]:
    return {
        f"{name}_{axis}": values.astype(float).round(3)
        for axis, values in zip("xyz", points.T, strict=False)
    }


def projection_tables(
    rows: pd.DataFrame, states: np.ndarray, anchors: np.ndarray, settings: Geometry, seed: int
) -> dict[str, pd.DataFrame]:
    """Every row's coordinates, then the anchors' (with `anchor` true), and Table 4."""
    distinct, index = np.unique(states, axis=0, return_inverse=True)
    if len(distinct) < FEWEST_POINTS:
        return {"addition_points": pd.DataFrame(), "addition_table4": pd.DataFrame()}
    flat, solid = umap_embeddings(np.vstack([states, anchors]), settings, seed)
    pca = PCA(2, random_state=seed).fit(distinct)
    tsne = TSNE(metric="cosine", perplexity=min(30, (len(distinct) - 1) / 3), random_state=seed)
    views = {
        "umap": flat,
        "umap3": solid,
        "pca": pca.transform(states),
        "tsne": tsne.fit_transform(distinct)[index],
    }

    points = pd.concat(
        [rows[LABELS].assign(anchor=False), pd.DataFrame({"digit": range(10), "anchor": True})],
        ignore_index=True,
    )
    points = points.join([pd.DataFrame(_columns(name, view)) for name, view in views.items()])
    sample = stream(seed, "trust").permutation(len(states))[:TRUST_SAMPLE]
    neighbours = min(TRUST_NEIGHBOURS, (len(sample) - 1) // 2)
    scores = pd.DataFrame(
        {
            "method": title,
            "n": len(sample),
            "neighbours": neighbours,
            "trustworthiness": trustworthiness(
                states[sample], views[name][sample], n_neighbors=neighbours, metric="cosine"
            ),
            "explained_variance": pca.explained_variance_ratio_.sum() if name == "pca" else np.nan,
        }
        for name, title in {
            "pca": "PCA",
            "tsne": "t-SNE",
            "umap": "UMAP",
            "umap3": "UMAP 3-D",
        }.items()
    )
    return {"addition_points": points, "addition_table4": scores}


def aligned_points(
    rows: pd.DataFrame, layers: dict[int, np.ndarray], settings: Geometry, seed: int
) -> pd.DataFrame:
    """The same rows at each layer, placed so that they move as little as the geometry allows."""
    kept = np.arange(len(rows))[: settings.aligned_points]
    for states in layers.values():
        kept = np.sort(kept[np.unique(states[kept], axis=0, return_index=True)[1]])
    if len(kept) < FEWEST_POINTS or len(layers) < 2:
        return pd.DataFrame()
    slices = [states[kept] for states in layers.values()]
    flat, solid = aligned_umap(slices, (2, 3), seed)
    return pd.concat(
        rows.iloc[kept][LABELS].assign(
            layer=layer, **_columns("umap", two), **_columns("umap3", three)
        )
        for layer, two, three in zip(layers, flat, solid, strict=True)
    )
