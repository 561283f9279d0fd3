"""An outcome's cells that are only known to lie beyond a limit. Left out, they bias its mean."""

import numpy as np
from scipy.special import ndtr, ndtri

from gmm_core.arrays import Floats, Ints
from gmm_core.families import FULL
from gmm_core.fitting.search import search
from gmm_core.preparation.training import prepare
from gmm_core.tables.features import find_features
from gmm_core.tables.table import Table

_FEWEST_EXACT = 5  # distinct values; a group with fewer borrows the curve of all the rows
_FINITE = (1e-12, 1 - 1e-12)
_MARKS = (np.arange(40) + 0.5) / 40


def expected_cells(
    table: Table, name: str, positions: Ints, labels: Ints, weights: Floats
) -> tuple[Floats, Floats]:
    """Each cell's mean and variance, by one censored Gaussian for its group, on a found scale."""
    means = table.frame[name].to_numpy(float, na_value=np.nan)[positions]
    variances, is_open = np.zeros(len(means)), np.isnan(means)
    if not is_open.any():
        return means, variances
    features = find_features(table, [name], {}, None, 0, set_aside=False)
    cells = features.read(table).take(positions)
    assert cells.intervals is not None
    usable = ~np.isnan(cells.rows[:, 0])
    for group in np.unique(labels[is_open]):
        own = labels == group
        fitted = usable & (own | (len(np.unique(means[own & ~is_open])) < _FEWEST_EXACT))
        data = prepare(
            cells.rows[fitted],
            weights[fitted],
            set_aside=False,
            intervals=cells.intervals[:, fitted],
        )
        curve = search(data, 1, FULL).mixture
        centre, spread = curve.means[0, 0], curve.deviations[0, 0]
        ends, which = np.unique(cells.intervals[:, own & is_open, 0], axis=1, return_inverse=True)
        low, high = ndtr((ends - centre) / spread)
        places = centre + spread * ndtri((low + _MARKS[:, None] * (high - low)).clip(*_FINITE))
        places = places.clip(*ends)
        values = features.scales[0].back(places)
        means[own & is_open], variances[own & is_open] = values.mean(0)[which], values.var(0)[which]
    return means, variances
