"""How well mixtures of one to three components fit one column, on each of several scales."""

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.kernel.truncation import standard_moments

_MOST_COMPONENTS = 3
_STEPS = 20
_NARROWEST = 1e-3  # of the column's variance; a component on fewer quantiles would be a spike
_NO_END = 1e30  # standard deviations


def small_mixtures_bic(points: Floats, rows: float, above: float) -> Floats:
    """Shape (lines of ascending `points`, counts).

    If some share of the rows lies `above` a ceiling, that is each line's last point. All the
    mixtures take their few EM steps together, from equal stretches of the points.
    """
    spread, size = points.std(axis=1, keepdims=True), points.shape[1]
    places = ((points - points.mean(axis=1, keepdims=True)) / spread)[:, None, None]
    masses = np.full(size, (1 - above) / (size - bool(above)))
    masses[-1] = above or masses[-1]
    counts = np.arange(1, _MOST_COMPONENTS + 1)
    stretches = np.arange(size) * counts[:, None, None] // size
    shares = (stretches == counts[:, None] - 1) * masses + 1e-300  # (mixtures, components, points)
    # In each component, the rows above the ceiling have a mean and a variance of their own.
    x, hidden = np.broadcast_to(places, (len(points), *shares.shape)).copy(), np.zeros(1)
    for _ in range(_STEPS):
        weights = shares.sum(axis=-1, keepdims=True)
        means = np.vecdot(shares, x)[..., None] / weights
        squares = np.vecdot(shares, (x - means) ** 2)[..., None] + shares[..., -1:] * hidden
        deviations = np.sqrt(np.maximum(squares / weights, _NARROWEST))
        scores = (places - means) / deviations
        terms = -np.minimum(scores**2, 600) / 2 - np.log(np.sqrt(2 * np.pi) * deviations)
        if above:
            logs, shift, kept = standard_moments(scores[..., -1:], np.full(means.shape, _NO_END))
            terms[..., -1:], x[..., -1:] = logs.clip(-300), means + deviations * shift
            hidden = deviations**2 * kept
        shares = weights * np.exp(terms)
        density = shares.sum(axis=-2, keepdims=True)
        shares = shares * (masses / density) + 1e-300
    log_density = np.log(density[:, :, 0]) @ masses - (1 - above) * np.log(spread)
    return np.asarray(3 * counts * np.log(rows) - 2 * rows * log_density)
