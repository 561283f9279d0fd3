"""Columns that lie on a straight line as they are, which scales chosen one by one would bend."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components

from gmm_core.arrays import Floats
from gmm_core.preparation.scales import Scale
from gmm_core.preparation.weights import some_rows

_CLOSE = 0.9  # in correlation; a wider band hides any bend that a scale gives it
_CLEARLY = 0.1  # in log-likelihood for each row: more than rounding or a few slips would decide
_FEWEST_ROWS, _MOST_ROWS = 30, 2_000
_RIDGE = 1e-12


def bent_columns(values: Floats, scales: Sequence[Scale]) -> list[int]:
    """Those in a set of close columns that one Gaussian fits better with no scales at all."""
    if all(scale.kind == "none" for scale in scales) or len(scales) == 1:
        return []
    values = some_rows(values, _MOST_ROWS)
    fitted = np.column_stack([*map(Scale.forward, scales, values.T)])
    usable = np.isfinite(fitted).all(axis=1)
    if usable.sum() < _FEWEST_ROWS:
        return []
    values, fitted = values[usable], fitted[usable]
    scores = (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-300)
    count, sets = connected_components(np.abs(scores.T @ scores) > _CLOSE * len(scores))
    bent = []
    for own in (np.flatnonzero(sets == number) for number in range(count)):
        scaled = [j for j in own.tolist() if scales[j].kind != "none"]
        if scaled and len(own) > 1:
            slopes = sum(scales[j].log_slope(values[:, j]).mean() for j in scaled)
            if _log_volume(fitted[:, own]) - slopes > _log_volume(values[:, own]) + _CLEARLY:
                bent += scaled
    return bent


def _log_volume(rows: Floats) -> float:
    """Minus one Gaussian's mean log density, but for a constant."""
    covariance = np.cov(rows.T)
    return float(np.linalg.slogdet(covariance + _RIDGE * np.diag(np.diag(covariance)))[1] / 2)
