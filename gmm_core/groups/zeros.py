"""Zeros that mean "none": each component has its own chance of one, in each such column."""

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.groups.yes_no import PRIOR_ROWS, log_chances
from gmm_core.mixture import Mixture
from gmm_core.tables.features import Cells

_STEPS = 15


def fit_zero_chances(mixture: Mixture, cells: Cells, columns: list[int], weights: Floats) -> Floats:
    """Shape (components, `columns`).

    The Gaussians stay as they are: to them, such a zero is a missing cell.
    """
    densities = mixture.responsibilities(cells.rows, cells.intervals) / mixture.weights
    zeros, present = cells.zeros, ~np.isnan(cells.rows[:, columns])
    shares = densities * mixture.weights
    for _ in range(_STEPS):
        shares *= (weights / shares.sum(axis=1))[:, None]
        chances = (shares.T @ zeros + PRIOR_ROWS) / (shares.T @ (zeros | present) + 2 * PRIOR_ROWS)
        totals = shares.sum(axis=0) + PRIOR_ROWS
        terms = log_chances(zeros, present, chances)
        shares = densities * totals * np.exp(terms - terms.max(axis=1, keepdims=True)) + 1e-300
    return np.asarray(chances)
