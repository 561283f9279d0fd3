"""How well mixtures of one to three components fit one column, on each of several scales."""

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.kernel.truncation import standard_moments

_MOST_COMPONENTS = 3
_STEPS = 20
_NARROWEST = 1e-3  # of the column's variance; a component on fewer quantiles would be a spike
_NO_END = 1e30  # standard deviations


def small_mixtures_bic(points: Floats, rows: float, limits: Floats, beyond: Floats) -> Floats:
    """Shape (lines of ascending `points`, counts), but for a constant.

    Besides the points, these shares of the rows lie `beyond` each line's lower and upper `limits`.
    All the mixtures take their few EM steps together, from equal stretches of the points.
    """
    centre, spread = points.mean(axis=1, keepdims=True), points.std(axis=1, keepdims=True)
    exact, sides = points.shape[1], np.flatnonzero(beyond)
    places = ((np.c_[points, limits[:, sides]] - centre) / spread)[:, None, None]
    masses = np.r_[np.full(exact, (1 - beyond.sum()) / exact), beyond[sides]]
    counts = np.arange(1, _MOST_COMPONENTS + 1)
    stretches = np.r_[np.arange(exact), sides * (exact - 1)] * counts[:, None, None] // exact
    shares = (stretches == counts[:, None] - 1) * masses + 1e-300  # (mixtures, components, points)
    # In each component, the rows beyond a limit have a mean and a variance of their own.
    x = np.broadcast_to(places, (len(points), *shares.shape)).copy()
    own_variances, outward = np.zeros(x.shape), (2 * sides - 1) * _NO_END
    for _ in range(_STEPS):
        weights = shares.sum(axis=-1, keepdims=True)
        means = np.vecdot(shares, x)[..., None] / weights
        variances = np.vecdot(shares, (x - means) ** 2 + own_variances)[..., None] / weights
        deviations = np.sqrt(np.maximum(variances, _NARROWEST))
        scores = (places - means) / deviations
        terms = -np.minimum(scores**2, 600) / 2 - np.log(np.sqrt(2 * np.pi) * deviations)
        if len(sides):
            ends = scores[..., exact:]
            logs, shift, kept = standard_moments(
                np.minimum(ends, outward), np.maximum(ends, outward)
            )
            terms[..., exact:], x[..., exact:] = logs.clip(-300), means + deviations * shift
            own_variances[..., exact:] = deviations**2 * kept
        shares = weights * np.exp(terms)
        density = shares.sum(axis=-2, keepdims=True)
        shares = shares * (masses / density) + 1e-300
    log_density = np.log(density[:, :, 0]) @ masses - (1 - beyond.sum()) * np.log(spread)
    return np.asarray(3 * counts * np.log(rows) - 2 * rows * log_density)
