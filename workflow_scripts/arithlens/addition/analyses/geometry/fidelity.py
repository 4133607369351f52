"""How much of the states a projection keeps, with intervals over the points that it was given."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit
from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness

from arithlens.stats.intervals import summary, unit_means
from arithlens.stats.seeds import stream

TRUST_NEIGHBOURS = 50
PARTS, PART_SIZE = 20, 400
METHODS = {"pca": "PCA", "tsne": "t-SNE", "umap": "UMAP", "umap3": "UMAP 3-D"}


def _trustworthiness(
    states: np.ndarray, points: np.ndarray, neighbours: int, seed: int
) -> dict[str, float]:
    """Return the trustworthiness of a projection, with an interval from random parts of the rows.

    A resample's repeated rows would be each other's neighbours, so there is no bootstrap. A part
    that holds a share s of the rows varies 1/s - 1 times as much as the whole does.
    UMAP's seed is not covered: in an adder it moved the score a third as much as the sample did.
    """

    def score(rows: np.ndarray) -> float:
        count = max(1, min(neighbours * len(rows) // len(states), (len(rows) - 1) // 2))
        return float(
            trustworthiness(states[rows], points[rows], n_neighbors=count, metric="cosine")
        )

    rng, size = stream(seed, "trust", "parts"), min(PART_SIZE, len(states) // 2)
    parts = [score(rng.permutation(len(states))[:size]) for _ in range(PARTS)]
    half = stdtrit(PARTS - 1, 0.975) * np.sqrt(np.var(parts, ddof=1) / (len(states) / size - 1))
    value = score(np.arange(len(states)))
    bounds = {"trustworthiness_low": value - half, "trustworthiness_high": min(1, value + half)}
    return {"trustworthiness": value, **bounds}


def _explained_variance(states: np.ndarray, pca: PCA) -> np.ndarray:
    distinct = np.unique(states, axis=0)
    kept, whole = (
        unit_means(np.arange(len(distinct)), np.square(points).sum(1))
        for points in (pca.transform(distinct), distinct - pca.mean_)
    )
    return np.asarray(kept / whole)


def table4(states: np.ndarray, views: dict[str, np.ndarray], pca: PCA, seed: int) -> pd.DataFrame:
    """Score each projection in `views`. `pca` must have been fitted to the distinct states."""
    neighbours = min(TRUST_NEIGHBOURS, (len(states) - 1) // 2)
    explained = {"pca": summary("explained_variance", _explained_variance(states, pca))}
    return pd.DataFrame(
        {"method": title, "n": len(states), "neighbours": neighbours}
        | _trustworthiness(states, views[name][: len(states)], neighbours, seed)
        | explained.get(name, {})
        for name, title in METHODS.items()
        if name in views
    )
