"""Summaries of a predictive distribution that stay honest when it has several peaks."""

from collections.abc import Mapping

import numpy as np
from scipy.special import chdtrc

from gmm_core.arrays import Floats
from gmm_core.linalg import invert, outer
from gmm_core.mixture import Mixture


def covering_grid(mixture: Mixture, points: int = 201) -> Floats:
    """For one column: values that resolve every component, however narrow."""
    live = mixture.weights > 1e-6
    spread = np.linspace(-4.5, 4.5, points)
    return np.unique(mixture.means[live] + mixture.deviations[live] * spread)


def highest_density_intervals(mixture: Mixture, mass: float = 0.95) -> list[tuple[float, float]]:
    """For one column: the shortest set of intervals that holds this share of the probability."""
    grid = covering_grid(mixture, 1_001)
    density = np.exp(mixture.log_density(grid[:, None]))
    order = np.argsort(-density)
    held = (density * np.gradient(grid))[order].cumsum()
    inside = density >= density[order[np.searchsorted(held, mass * held[-1])]]
    edges = np.flatnonzero(np.diff(inside, prepend=False, append=False))
    return [(float(grid[a]), float(grid[b - 1])) for a, b in edges.reshape(-1, 2)]


def highest_density_levels(mixture: Mixture, masses: list[float]) -> Floats:
    """The densities whose contours enclose these shares of the probability (Hyndman 1996)."""
    draws = mixture.sample(20_000, np.random.default_rng(0))[0]
    return np.exp(np.quantile(mixture.log_density(draws), 1 - np.array(masses)))


def tail_probability(mixture: Mixture, observed: Mapping[int, float]) -> float:
    """The chance of lying at least this far out, under the component that the values suit best."""
    seen = mixture.marginal(list(observed))
    gaps = (np.fromiter(observed.values(), float) - seen.means) / seen.deviations
    precisions = invert(seen.covariances / outer(seen.deviations))[0]
    distances = np.einsum("ki,kij,kj->k", gaps, precisions, gaps)[seen.weights > 0]
    return float(chdtrc(len(observed), distances.min()))
