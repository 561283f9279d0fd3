"""A Gaussian over a row's missing cells, cut down to the intervals that they are known to lie in.

One cell at a time: the chance of its interval and its truncated moments are exact, and the other
cells follow it by regression and are taken to be Gaussian again. So one bounded cell in a row is
exact, and several are an approximation.
"""

import numpy as np
from scipy.special import log_ndtr

from gmm_core.arrays import Floats
from gmm_core.kernel.batch import LOG_2PI
from gmm_core.linalg import outer

_LEAST_VARIANCE_KEPT = 1e-12  # far out in a tail, the formula for it cancels
_OPEN = 1e15  # standard deviations: an end this far out is no end


def truncate(means: Floats, covariances: Floats, low: Floats, high: Floats) -> Floats:
    """Update means (..., cells) and covariances in place, and give the log chance of the box."""
    log_chance = np.zeros(means.shape[:-1])
    for j in range(means.shape[-1]):
        deviation = np.sqrt(covariances[..., j, j])
        ends = ((end[..., j] - means[..., j]) / deviation for end in (low, high))
        log_mass, shift, variance = standard_moments(*ends)
        slopes = covariances[..., j] / deviation[..., None]
        means += slopes * shift[..., None]
        covariances -= outer(slopes * (1 - variance)[..., None], slopes)
        log_chance += log_mass
    return log_chance


def standard_moments(low: Floats, high: Floats) -> tuple[Floats, Floats, Floats]:
    """The log mass, mean and variance of a standard normal between finite ends."""
    # Only the lower tail of the distribution function keeps its digits.
    sign = np.where(low + high > 0, -1.0, 1.0)
    low, high = np.minimum(sign * low, sign * high), np.maximum(sign * low, sign * high)

    def density(end: Floats) -> Floats:
        return np.exp((-(end**2 + LOG_2PI) / 2 - log_mass).clip(-300, 60))

    log_mass, at_low = log_ndtr(high), np.zeros(low.shape)
    if low.max() > -_OPEN:  # as it seldom is: a cell at a limit is bounded on one side
        log_mass += np.log(np.maximum(-np.expm1(log_ndtr(low) - log_mass), 1e-300))
        at_low = density(low)
    at_high = density(high)
    mean = at_low - at_high
    variance = 1 + low * at_low - high * at_high - mean**2
    return log_mass, sign * mean, variance.clip(_LEAST_VARIANCE_KEPT, 1)
