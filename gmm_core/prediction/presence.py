"""Which columns a component's rows have values in.

Where they have none, as a machine that is off has no speed, its place there comes from no row.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from gmm_core.arrays import Floats, some_of
from gmm_core.mixture import Mixture

_MOST_ROWS, _STEPS, _SURE = 5_000, 4, 1e-6
_EXPECTED = 3  # values; a component with rows for fewer may lack them all by chance
_HARDLY = 0.02  # of the whole table's share; so few belong to other components' tails


def presence(mixture: Mixture, rows: Floats, weights: Floats | None) -> Floats:
    """Shape (components, columns): the share with a value, or 0 if hardly any have one."""
    some = some_of(len(rows), _MOST_ROWS)
    some = some[~np.isnan(rows[some]).all(axis=1)]
    if (given := ~np.isnan(rows[some])).all():
        return np.ones(mixture.means.shape)
    by_values = shares = mixture.responsibilities(rows[some]).T + 1e-300
    # Which cells a row has tells its component too, so rows that overlap in values are told apart.
    for _ in range(_STEPS):
        shares = shares * (1 if weights is None else weights[some])
        counts, totals = shares @ given, shares.sum(axis=1, keepdims=True)
        chances = (counts / (totals + 1e-300)).clip(_SURE, 1 - _SURE)
        terms = np.log(by_values) + np.log(chances) @ given.T + np.log1p(-chances) @ ~given.T
        shares = softmax(terms, axis=0)
    overall = counts.sum(axis=0) / totals.sum()
    own = np.where(totals * overall > _EXPECTED, counts / (totals + 1e-300), overall)
    return np.where(own < _HARDLY * overall, 0, own)


def weights_among_present(mixture: Mixture, shares: Floats, columns: Sequence[int]) -> Floats:
    """The components' weights among the rows that have these columns, by their `presence`."""
    weights = mixture.weights * shares[:, columns].min(axis=1)
    return weights / weights.sum() if weights.any() else mixture.weights
