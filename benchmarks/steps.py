"""Time per EM step against scikit-learn, from the same start, with full covariances."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn import mixture as peer
from sklearn.exceptions import ConvergenceWarning

from benchmarks.timing import Figure, fastest, overlapping_groups
from gmm_core import BayesianGaussianMixture, GaussianMixture, Mixture, prepare
from gmm_core.arrays import Floats
from gmm_core.kernel.batch import gaussian_terms
from gmm_core.kernel.expanded import Expanded
from gmm_core.kernel.threads import CORES, serial_blas

CASES = [(100_000, 2, 5, 25), (1_000_000, 2, 8, 40), (100_000, 10, 10, 20), (20_000, 50, 10, 12)]


def seconds_per_step(kind: type, rows: Floats, steps: int, **settings: Any) -> float:
    """A long fit less a one-step fit, so that checking and standardising the rows cancel."""

    def fit(count: int) -> float:
        return fastest(lambda: kind(**settings, tol=0, max_iter=count).fit(rows), repeats=3)

    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        return (fit(1 + steps) - fit(1)) / steps


def start_on_rows(rows: Floats, components: int) -> dict[str, Any]:
    return {
        "n_components": components,
        "weights_init": np.full(components, 1 / components),
        "means_init": rows[:components],
        "precisions_init": np.stack([np.linalg.inv(np.cov(rows.T))] * components),
    }


@serial_blas()
def arithmetic_limit(rows: Floats, start: dict[str, Any]) -> float:
    """Seconds for a step's two products and `exp` alone in NumPy, shared evenly by the cores."""
    sample = prepare(rows)
    covariances = np.linalg.inv(start["precisions_init"])
    mixture = Mixture(start["weights_init"], start["means_init"], covariances)
    route = Expanded(gaussian_terms(sample.to_batch(mixture)))
    block = sample.blocks[0].cut(0, route.block_rows)
    log_terms, features = route.log_joint(block)

    def arithmetic() -> None:
        np.matmul(route.coefficients, features, out=log_terms)
        np.exp(log_terms, out=log_terms)
        log_terms @ features.T

    return fastest(arithmetic, repeats=50) * len(rows) / len(block) / CORES


def measure() -> Iterator[Figure]:
    for n, columns, components, target in CASES:
        rows = overlapping_groups(n, columns, components)
        start = start_on_rows(rows, components)
        ours = seconds_per_step(GaussianMixture, rows, 40, **start)
        theirs = seconds_per_step(
            peer.GaussianMixture, rows, 4, **start, init_params="random_from_data"
        )
        yield Figure(
            f"EM step, {n:,} × {columns}, K = {components}",
            f"{theirs / ours:.0f}× scikit-learn ({ours * 1e3:.1f} ms); "
            f"{arithmetic_limit(rows, start) / ours:.0%} of the speed of products and `exp` alone",
            f"{target}×",
        )
    rows = overlapping_groups(100_000, 4, 10)
    ours = seconds_per_step(BayesianGaussianMixture, rows, 40, **start_on_rows(rows, 10))
    theirs = seconds_per_step(
        peer.BayesianGaussianMixture, rows, 4, n_components=10, init_params="random_from_data"
    )
    yield Figure(
        "Variational step, 100,000 × 4, K ≤ 10", f"{theirs / ours:.0f}× scikit-learn", "15×"
    )
