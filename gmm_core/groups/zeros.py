"""Zeros that mean "none": each component has its own chance of one, in each such column."""

from dataclasses import replace

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.mixture import Mixture
from gmm_core.tables.features import Cells

_STEPS = 15
_PRIOR_ROWS = 0.5  # of each outcome, so that no chance is quite 0 or 1


def fit_zero_chances(
    mixture: Mixture, cells: Cells, columns: list[int], weights: Floats
) -> tuple[Mixture, Floats]:
    """The mixture with its weights refitted, and the chances, shape (components, `columns`).

    The Gaussians stay as they are: to them, such a zero is a missing cell.
    """
    if not columns:
        return mixture, np.zeros((mixture.n_components, 0))
    densities = mixture.responsibilities(cells.rows, cells.intervals) / mixture.weights
    zeros, present = cells.zeros.astype(float), ~np.isnan(cells.rows[:, columns])
    shares = densities * mixture.weights
    for _ in range(_STEPS):
        shares *= (weights / shares.sum(axis=1))[:, None]
        chances = (shares.T @ zeros + _PRIOR_ROWS) / (
            shares.T @ (zeros + present) + 2 * _PRIOR_ROWS
        )
        totals = shares.sum(axis=0) + _PRIOR_ROWS
        terms = zeros @ np.log(chances).T + present @ np.log1p(-chances).T
        shares = densities * totals * np.exp(terms - terms.max(axis=1, keepdims=True)) + 1e-300
    return replace(mixture, weights=totals / totals.sum()), chances
