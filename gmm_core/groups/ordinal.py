"""The continuous traits that ratings may stand for.

A short scale squeezes everyone past its ends onto them. Where the items go together, rows then pile
up in two corners, and one population looks like two. So groups must show in the traits as well.
"""

import numpy as np
from scipy.special import ndtr, ndtri

from gmm_core.arrays import Floats
from gmm_core.groups.skew import gain_over_skew

_MOST_ROWS = 2_000  # on more, the slightest misfit would look decisive
_SWEEPS = 15  # enough for yes-or-no items, whose correlations rise the slowest
_RIDGE = 0.01  # of each variance, so that few rows can be inverted
_SURE = 1e-9  # how near 0 or 1 a drawn quantile may come


def gain_in_traits(
    columns: Floats, ratings: list[int], sides: Floats, rng: np.random.Generator
) -> float:
    """What two groups gain over one population there. `sides` has each row's weight in each."""
    weights = sides.sum(axis=0)
    rows = rng.random(len(weights)) * max(weights.max(), weights.sum() / _MOST_ROWS) < weights
    if np.count_nonzero(rows) <= len(columns):
        return 0.0
    traits, shares = latent_traits(columns[:, rows], ratings, rng), sides[:, rows] / weights[rows]
    shares += _SURE
    within = sum(np.cov(traits, aweights=own, ddof=0) * own.mean() for own in shares)
    within += _RIDGE * np.eye(len(traits))
    first, second = shares @ traits.T / shares.sum(axis=1, keepdims=True)
    direction = np.linalg.solve(within, second - first)
    width = np.sqrt(direction @ within @ direction) + _SURE
    return gain_over_skew(direction @ traits / width, shares, may_be_flat=False)


def latent_traits(columns: Floats, ratings: list[int], rng: np.random.Generator) -> Floats:
    """`columns` with each rating drawn as if all were one Gaussian, cut where the levels change.

    This is Gibbs sampling for an ordinal probit model. The draws lean towards one population, but
    each stays within its level, and so real groups stay apart.
    """
    cuts = {j: _cuts(columns[j]) for j in ratings}
    columns = np.nan_to_num(columns)
    columns = columns - columns.mean(axis=1, keepdims=True)
    columns /= columns.std(axis=1, keepdims=True) + _SURE
    precision: np.ndarray = np.eye(len(columns))
    for _ in range(_SWEEPS):
        for j, ends in cuts.items():
            spread = precision[j, j] ** -0.5
            mean = columns[j] - spread**2 * precision[j] @ columns
            shares = rng.uniform(*ndtr((ends - mean) / spread)).clip(_SURE, 1 - _SURE)
            columns[j] = (mean + spread * ndtri(shares)).clip(*ends)
        precision = np.linalg.inv(np.cov(columns) + _RIDGE * np.eye(len(columns)))
    return columns


def _cuts(rating: Floats) -> Floats:
    """The ends of each cell's level on a standard normal trait. A missing cell may be anywhere."""
    given = ~np.isnan(rating)
    _, levels, counts = np.unique(rating[given], return_inverse=True, return_counts=True)
    ends = np.tile([[-np.inf], [np.inf]], len(rating))
    ends[:, given] = ndtri(np.r_[0, counts.cumsum() / counts.sum()])[[levels, levels + 1]]
    return ends
