"""Aligned UMAP of the same rows at every layer.

These are the steps of `umap.AlignedUMAP`, from its own parts and with its defaults. That class lays
out each layer alone and discards the result, builds its graphs anew for each dimension, and hands
its optimiser a list of layouts, which numba reads far more slowly than one array.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numba.typed import List
from scipy.sparse import csr_matrix
from umap import UMAP
from umap.aligned_umap import build_neighborhood_similarities, expand_relations, procrustes_align
from umap.layouts import optimize_layout_aligned_euclidean
from umap.spectral import spectral_layout
from umap.umap_ import INT32_MAX, INT32_MIN, make_epochs_per_sample

NEIGHBOURS = 15
# AlignedUMAP's n_epochs, alignment_window_size, alignment_regularisation and transform_seed.
EPOCHS, WINDOW, REGULARISATION, LAYOUT_SEED = 200, 3, 0.01, 42


def _graph(states: np.ndarray, seed: int) -> csr_matrix:
    umap = UMAP(
        n_neighbors=min(NEIGHBOURS, len(states) - 1),
        metric="cosine",
        transform_mode="graph",
        random_state=seed,
        n_jobs=1,
        compatibility_layout=True,
    )
    graph = umap.fit(states).graph_
    # An edge this weak would never be sampled.
    graph.data[graph.data < graph.data.max() / EPOCHS] = 0
    return graph


def _first_layout(
    layers: Sequence[np.ndarray],
    graphs: Sequence[csr_matrix],
    dimensions: int,
    rng: np.random.RandomState,
) -> np.ndarray:
    """Each layer's spectral layout, turned to match the layer before."""
    same_rows = np.tile(np.arange(len(layers[0])), (2, 1))
    layouts: list[np.ndarray] = []
    for states, graph in zip(layers, graphs, strict=True):
        layout = spectral_layout(states, graph, dimensions, rng, compatibility_layout=True)
        layout = (layout * (10 / np.abs(layout).max())).astype(np.float32, order="C")
        layouts.append(procrustes_align(layouts[-1], layout, same_rows) if layouts else layout)
    return np.stack(layouts)


def aligned_umap(
    layers: Sequence[np.ndarray], dimensions: Sequence[int], seed: int
) -> Iterator[np.ndarray]:
    """From each layer's [rows, width] states, a [layers, rows, d] layout per d in `dimensions`."""
    graphs = [_graph(states, seed) for states in layers]
    edges = [graph.tocoo() for graph in graphs]
    same_rows = dict(enumerate(range(len(layers[0]))))
    relations = expand_relations([same_rows] * (len(layers) - 1), WINDOW)
    weights = build_neighborhood_similarities(
        List(graph.indptr for graph in graphs), List(graph.indices for graph in graphs), relations
    )
    for count in dimensions:
        rng = np.random.RandomState(LAYOUT_SEED)
        layout = _first_layout(layers, graphs, count, rng)
        yield optimize_layout_aligned_euclidean(
            head_embeddings=layout,
            tail_embeddings=layout,
            heads=List(edge.row for edge in edges),
            tails=List(edge.col for edge in edges),
            n_epochs=EPOCHS,
            epochs_per_sample=List(make_epochs_per_sample(edge.data, EPOCHS) for edge in edges),
            regularisation_weights=weights,
            relations=relations,
            rng_state=rng.randint(INT32_MIN, INT32_MAX, 3).astype(np.int64),
            lambda_=REGULARISATION,
            parallel=False,
            move_other=True,
        )
