"""Rows drawn from a mixture, written down as the table would have recorded them."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from gmm_core.arrays import Floats, Mask
from gmm_core.mixture import Mixture
from gmm_core.tables.features import Cells, Features


def as_recorded(
    rows: Floats,
    zeros: Mask | None,
    mixture: Mixture,
    features: Features,
    observed: Cells,
    weights: Floats | None,
) -> pd.DataFrame:
    """Each rating is cut where that gives its levels their `observed` shares, under `mixture`.

    Rounding would not: no Gaussian is narrow enough to keep to a level, or leave one nearly empty.
    """
    rows = rows.copy()
    for j in features.ratings:
        given = ~np.isnan(observed.rows[:, j])
        levels, places = np.unique(observed.rows[given, j], return_inverse=True)
        below = np.bincount(places, None if weights is None else weights[given]).cumsum()
        ranks = ndtr((rows[:, j, None] - mixture.means[:, j]) / mixture.deviations[:, j])
        rows[:, j] = levels[np.searchsorted(below[:-1] / below[-1], ranks @ mixture.weights)]
    return features.restore(rows, zeros)
