"""UMAP is imported late: its first import compiles for a minute, in each process that collects."""

import numpy as np
import pytest

from workspaces import study


def test_umap_gives_duplicate_rows_one_point_and_repeats_itself():
    from arithlens.addition.analyses.geometry.projections import umap_embeddings

    states = np.random.default_rng(0).normal(size=(10, 8)).astype(np.float32).repeat(20, axis=0)
    first, second = (umap_embeddings(states, study().addition.geometry, 0)[0] for _ in range(2))
    assert len(np.unique(first, axis=0)) == 10
    assert (first == second).all()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:n_jobs value")
def test_the_alignment_is_that_of_umaps_defaults():
    from umap import AlignedUMAP

    from arithlens.addition.analyses.geometry.projections import aligned_umap

    rng = np.random.default_rng(0)
    layers = list(rng.normal(size=(5, 60, 12)).cumsum(0).astype(np.float32))
    for dimensions in (2, 3):
        ours = aligned_umap(layers, dimensions, 0)
        theirs = AlignedUMAP(
            n_components=dimensions, metric="cosine", random_state=0, compatibility_layout=True
        ).fit_transform(layers, relations=[dict(enumerate(range(60)))] * 4)
        np.testing.assert_allclose(ours, list(theirs), atol=1e-3)


def test_anchors_that_are_nearly_alike_each_land_in_their_own_basin(rng):
    from arithlens.addition.analyses.geometry.projections import with_anchors

    digits, basins = np.arange(300) % 10, rng.normal(size=(10, 40))
    states = 20 * rng.normal(size=40) + basins[digits] + rng.normal(0, 0.3, (300, 40))
    points = np.column_stack([digits, -digits]) + rng.normal(0, 0.01, (300, 2))
    placed = with_anchors(points, states, 20 * rng.normal(size=40) + basins)
    assert (placed[:300] == points).all()
    assert placed[300:, 0].round().tolist() == list(range(10))
