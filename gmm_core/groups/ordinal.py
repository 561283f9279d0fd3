"""Whether two groups are more than short scales make of one population.

A short scale squeezes everyone past its ends onto them. Where the items go together, rows then pile
up in two corners, and one population looks like two. So the rows between the groups are counted
against those of a simulated population with the same answers and correlations.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from gmm_core.arrays import Floats
from gmm_core.groups.borders import shortfall
from gmm_core.linalg import compose
from gmm_core.preparation.rounding import running_counts

_SIMULATED = 5_000  # rows: enough to know a valley's share to within about 3%
_ROUNDS = 10  # each mends about half of what the correlations still lack
_LEAST = 0.01  # of a column's variance, in any direction, so that few rows can be inverted
_IN_NEITHER = 0.01  # of the heaviest row: a row with less weight in the two groups is left out
_VALLEY = np.linspace(0.3, 0.7, 9)[:, None]  # of the way from one group's centre to the other's
_BANDWIDTH, _LEAST_BANDWIDTH = 0.6, 0.08  # in standard deviations, and of that way
_MOSTLY = 0.7  # of a value's rows are drawn back onto it
_TINY = 1e-9


class Valley(NamedTuple):
    ratio: float  # of its rows to the simulated ones
    depth: float  # in standard errors


def valley(columns: Floats, ratings: list[int], sides: Floats, rng: np.random.Generator) -> Valley:
    """Where it is deepest. `sides` has each row's weight in each of the two groups."""
    held = sides.sum(axis=0) > _IN_NEITHER * sides.max()
    sides = sides[:, held] + _TINY
    weights = sides.sum(axis=0)
    columns = _standardised(columns[:, held], weights)
    simulated = one_population(columns, ratings, weights, rng)
    # A missing answer draws its row to the middle, and so must a simulated one.
    gaps = np.isnan(columns)
    simulated[gaps[:, rng.choice(len(weights), _SIMULATED, p=weights / weights.sum())]] = 0
    columns[gaps] = 0

    centres = sides @ columns.T / sides.sum(axis=1, keepdims=True)
    within = sum(np.cov(columns, aweights=own, ddof=0) * own.sum() for own in sides) / weights.sum()
    within += _LEAST * np.eye(len(columns))
    for j in ratings:
        within[j, j] += min(np.diff(np.unique(columns[j, ~gaps[j]])), default=0) ** 2 / 12
    direction = np.linalg.solve(within, centres[1] - centres[0])
    start, end = centres @ direction
    bandwidth = max(_BANDWIDTH / np.sqrt(end - start + _TINY), _LEAST_BANDWIDTH)

    def kernels(rows: Floats) -> Floats:
        places = (direction @ rows - start) / (end - start + _TINY)
        return np.exp(-(((places - _VALLEY) / bandwidth) ** 2) / 2) + _TINY

    found, expected = kernels(columns) @ weights, kernels(simulated).mean(1) * weights.sum()
    depths = shortfall(found, expected)
    return Valley(float((found / expected)[depths.argmax()]), float(depths.max()))


def is_one_level(rating: Floats, sides: Floats) -> bool:
    """Whether either group keeps to a single value, such as the top step of a list."""
    levels = np.unique(rating, return_inverse=True)[1]
    counts = np.array([np.bincount(levels, side) for side in sides])
    return bool((counts.max(axis=1) > _MOSTLY * counts.sum(axis=1)).any())


def one_population(
    columns: Floats, ratings: list[int], weights: Floats, rng: np.random.Generator
) -> Floats:
    """One Gaussian, with each rating cut into its levels at their shares: an ordinal probit model.

    Cutting weakens correlations, so those of the Gaussian are raised until the cut rows match the
    standardised `columns`.
    """
    given, filled = ~np.isnan(columns), np.nan_to_num(columns)
    wanted = (filled * weights) @ filled.T / ((given * weights) @ given.T + _TINY)
    cuts = {j: _cuts(columns[j], weights) for j in ratings if given[j].any()}
    noise, correlations = rng.standard_normal((len(columns), _SIMULATED)), wanted
    for _ in range(_ROUNDS):
        np.fill_diagonal(correlations := correlations.copy(), 1)
        spectrum, axes = np.linalg.eigh(correlations)
        root = compose(axes, np.sqrt(spectrum.clip(_LEAST**2)))
        root /= np.linalg.norm(root, axis=1, keepdims=True)
        rows = root @ noise
        for j, (levels, ends) in cuts.items():
            rows[j] = levels[np.searchsorted(ends, rows[j])]
        correlations = root @ root.T + wanted - rows @ rows.T / _SIMULATED
    return np.asarray(rows)


def _cuts(rating: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The levels, and where they meet on a standard normal."""
    levels, below = running_counts(rating, weights)
    return levels, ndtri(below[:-1] / below[-1])


def _standardised(columns: Floats, weights: Floats) -> Floats:
    totals = (~np.isnan(columns) @ weights + _TINY)[:, None]
    columns = columns - np.nan_to_num(columns) @ weights[:, None] / totals
    return columns / np.sqrt(np.nan_to_num(columns) ** 2 @ weights[:, None] / totals + _TINY)
