"""How well groups are found with no count given, beside scikit-learn's methods."""

import time
from collections.abc import Callable, Iterator

import numpy as np
from sklearn import datasets, mixture
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from benchmarks.timing import Figure
from gmm_core import find_groups
from gmm_core.arrays import Floats, Ints
from gmm_core.tables.examples import load_example

Case = tuple[Floats, Ints]

_MOST = 12  # groups that a peer tries
_SEEDS = range(100, 103)


def measure() -> Iterator[Figure]:
    methods: dict[str, Callable[[Floats], Ints]] = {
        "ours": lambda rows: find_groups(rows).labels,
        "mixture by BIC": _by_bic,
        "k-means by silhouette": _by_silhouette,
        "HDBSCAN": lambda rows: HDBSCAN(max(len(rows) // 50, 10), copy=True).fit_predict(
            scale(rows)
        ),
    }
    for title, make in (
        ("Real tables", _real),
        ("Shapes", _shapes),
        ("Skewed, rounded or censored", _recorded),
        ("One population", _single),
    ):
        cases, results = list(make()), []
        for name, method in methods.items():
            start = time.perf_counter()
            # On tables this small, more threads only slow the peers down.
            with threadpool_limits(1):
                scores = [_score(truth, method(rows)) for rows, truth in cases]
            results.append(f"{name} {np.mean(scores):.2f} ({time.perf_counter() - start:.0f} s)")
        yield Figure(f"{title}, {len(cases)}", "; ".join(results))


def _score(truth: Ints, labels: Ints) -> float:
    """The adjusted Rand index or, for one population, whether it was kept as one."""
    if not truth.any():
        return float(labels.max() <= 0)
    return float(adjusted_rand_score(truth, labels))


def _by_bic(rows: Floats) -> Ints:
    rows = scale(rows)
    fits = (
        mixture.GaussianMixture(count, covariance_type=kind, random_state=0).fit(rows)
        for count in range(1, _MOST + 1)
        for kind in ("full", "tied", "diag", "spherical")
    )
    return min(fits, key=lambda fit: fit.bic(rows)).predict(rows)


def _by_silhouette(rows: Floats) -> Ints:
    rows = scale(rows)
    partitions = (KMeans(count, random_state=0).fit_predict(rows) for count in range(2, _MOST + 1))
    return max(partitions, key=lambda labels: silhouette_score(rows, labels))


def _real() -> Iterator[Case]:
    for load in (
        datasets.load_iris,
        datasets.load_wine,
        datasets.load_breast_cancer,
        datasets.load_digits,
    ):
        yield load(return_X_y=True)
    table = load_example("penguins").table
    frame = table.frame.dropna(subset=list(table.measurements))
    yield frame[list(table.measurements)].to_numpy(float), frame["species"].factorize()[0]


def _shapes() -> Iterator[Case]:
    for seed in _SEEDS:
        yield datasets.make_moons(1_000, noise=0.07, random_state=seed)
        yield datasets.make_circles(1_000, noise=0.05, factor=0.5, random_state=seed)
        rows, truth = datasets.make_blobs(
            [600, 300, 100], cluster_std=[1, 2, 0.5], random_state=seed
        )
        yield rows @ np.array([[0.6, -0.6], [-0.4, 0.8]]), truth


def _recorded() -> Iterator[Case]:
    for rng in map(np.random.default_rng, _SEEDS):
        truth = rng.choice(3, 900, p=[0.5, 0.3, 0.2])
        rows = rng.normal(size=(900, 4)) + 4 * np.eye(4)[truth]
        yield np.exp(rows), truth
        yield rng.poisson(np.exp(rows / 2 + 1)).astype(float), truth
        yield rows.clip(0, 4.5).round(1), truth
        yield rng.standard_t(3, rows.shape) + 6 * np.eye(4)[truth], truth


def _single() -> Iterator[Case]:
    for rng in map(np.random.default_rng, _SEEDS):
        shared = rng.normal(size=(900, 1)) + rng.normal(size=(900, 3))
        tables = (
            np.exp(shared),
            (shared + 3).round().clip(1, 5),
            rng.standard_t(3, (900, 3)),
            rng.random((900, 2)),
        )
        yield from ((rows, np.zeros(900, dtype=int)) for rows in tables)
