"""The four ways in which `init_params` first shares the rows among the components."""

import numpy as np
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.metrics import pairwise_distances_argmin

from gmm_core.arrays import Floats
from gmm_core.kernel.batch import MixtureBatch
from gmm_core.preparation.training import TrainingData

METHODS = ("kmeans", "k-means++", "random", "random_from_data")

_SLIVER = 1e-12  # of every row, in every component: two seeds on equal rows would leave one empty


def partition(
    data: TrainingData, components: int, method: str, units: Floats, rng: np.random.RandomState
) -> MixtureBatch:
    """Each component's share, mean and scatter. Distances are between columns times `units`."""
    rows = data.filled.T
    weights = np.ones(data.n_rows) if data.weights is None else data.weights
    parts = []
    for responsibilities in _responsibilities(rows * units, weights, components, method, rng).T:
        shares = weights * (responsibilities + _SLIVER)
        mean = shares @ rows / shares.sum()
        away = rows - mean
        parts.append((shares.sum() / data.total, mean, (shares * away.T) @ away / shares.sum()))
    return MixtureBatch(*(np.array(part)[None] for part in zip(*parts, strict=True)))


def _responsibilities(
    rows: Floats, weights: Floats, components: int, method: str, rng: np.random.RandomState
) -> np.ndarray:
    if method == "random":
        draws = rng.uniform(size=(len(rows), components))
        return draws / draws.sum(axis=1, keepdims=True)
    if method == "kmeans":
        kmeans = KMeans(components, n_init=1, random_state=rng)
        seeds = kmeans.fit(rows, sample_weight=weights).cluster_centers_
    elif method == "k-means++":
        seeds = kmeans_plusplus(rows, components, sample_weight=weights, random_state=rng)[0]
    else:
        seeds = rows[rng.choice(len(rows), components, replace=False, p=weights / weights.sum())]
    return pairwise_distances_argmin(rows, seeds)[:, None] == np.arange(components)
