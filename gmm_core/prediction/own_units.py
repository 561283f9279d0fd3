"""Summaries in the data's own units, of a mixture that is fitted on the columns' scales."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

from gmm_core.arrays import Floats
from gmm_core.mixture import Mixture
from gmm_core.prediction.imputation import Imputation, impute
from gmm_core.prediction.predictive import covering_grid
from gmm_core.preparation.recording import Recording

_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(40)


def share_below(mixture: Mixture, column: int, places: Floats) -> Floats:
    gaps = (places[:, None] - mixture.means[:, column]) / mixture.deviations[:, column]
    return ndtr(gaps) @ mixture.weights


def quantiles(mixture: Mixture, chances: Sequence[float]) -> Floats:
    """For one column, on its scale, which keeps the order of values and so carries them back."""
    grid = covering_grid(mixture, 401)
    return np.interp(chances, share_below(mixture, 0, grid), grid)


def impute_in_own_units(
    mixture: Mixture, recordings: Sequence[Recording], rows: Floats, intervals: Floats | None
) -> Imputation:
    """A scale is undone, and limits are kept, within each component, before they are pooled.

    Undoing it afterwards would give too low a mean for a logarithm.
    """
    shares = mixture.responsibilities(rows, intervals)
    mean, squares, total = np.zeros(rows.shape), np.zeros(rows.shape), np.zeros((len(rows), 1))
    for k in np.flatnonzero(mixture.weights).tolist():
        centre, deviation = impute(mixture.take([k]), rows, intervals)
        variance, share = deviation**2, shares[:, [k]]
        for j, recording in enumerate(recordings):
            if recording.scale.kind != "none" or np.isfinite(recording.bounds).any():
                # A component that has no share in a row may place it beyond what a float can hold.
                nodes = np.where(share > 0, centre[:, [j]] + deviation[:, [j]] * _NODES, 0)
                values = recording.scale.back(nodes).clip(*recording.bounds).clip(-1e150, 1e150)
                centre[:, j] = np.average(values, axis=1, weights=_NODE_WEIGHTS)
                variance[:, j] = np.average(
                    (values - centre[:, [j]]) ** 2, axis=1, weights=_NODE_WEIGHTS
                )
        total += share
        gap = centre - mean
        mean += gap * (share / np.where(total > 0, total, 1))
        squares += share * (variance + gap * (centre - mean))
    return Imputation(mean, np.sqrt(squares.clip(min=0)))
