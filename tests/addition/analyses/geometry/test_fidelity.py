import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness

from arithlens.addition.analyses.geometry.fidelity import table4


def of_a_cloud(rng):
    states = 1 + rng.normal(size=(200, 12)) / np.arange(1, 13) ** 0.5
    pca = PCA(2).fit(states)
    return states, pca, table4(states, {"pca": pca.transform(states)}, pca, 0).iloc[0]


def test_the_values_are_scikit_learns(rng):
    states, pca, row = of_a_cloud(rng)
    assert row.explained_variance == pytest.approx(pca.explained_variance_ratio_.sum())
    assert row.trustworthiness == pytest.approx(
        trustworthiness(states, pca.transform(states), n_neighbors=50, metric="cosine")
    )


def test_the_intervals_are_as_wide_as_the_values_vary_between_samples(rng):
    rows = pd.DataFrame([of_a_cloud(rng)[2] for _ in range(40)])
    for name in ("explained_variance", "trustworthiness"):
        width = (rows[f"{name}_high"] - rows[f"{name}_low"]).mean()
        assert width == pytest.approx(2 * 1.96 * rows[name].std(), rel=0.3), name
