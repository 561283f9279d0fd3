"""Whether some components only follow the skew or the long tails of one population.

A column's scale straightens skew along that column. The same is tried here along any direction:
an asinh with any centre and width, or a logit between any bounds. Those are Johnson's curves, which
take in the logarithm and the values as they are. An even spread is tried too.
"""

import numpy as np
from scipy.special import ndtr

from gmm_core.arrays import Floats

_BINS = 8  # to a standard deviation: finer than any width below
_WIDTHS = np.geomspace(0.125, 8, 7)[:, None]  # in standard deviations
_CENTRES = np.array([0.01, 0.05, 0.15, 0.3, 0.4, 0.5, 0.6, 0.7, 0.85, 0.95, 0.99])  # quantiles
_BEYOND = np.array([0, 1, 3])  # standard deviations outside the rows, where asinh is a logarithm
_MARGINS = np.geomspace(0.1, 25, 7)[:, None]  # from the rows to a logit's bounds
_ONE_PEAK = 2.0  # a Gaussian with more variance than this, in logits, has two peaks
_TIGHT_BOUNDS = 3.0  # in log-likelihood: bounds that hug the outermost rows flatter a fit
_BLURS = np.array([0.06, 0.15, 0.35])[:, None, None]  # with more, a plateau mimics two bells
_INSETS = np.array([-2, 0, 1, 2, 3])[:, None]  # in blurs, from the outermost row to an edge
_PAST_EDGES, _GRID = 2, 200  # for a plateau's area: standard deviations, and points
_STRAY = 0.5  # rows at each end: other groups' rows have slight shares, but would move the bounds
_STEPS = 5
_PRIOR_ROWS = 2  # of unit variance, so that no component narrows onto a bin
_SKEWED_PARAMETERS = 4


def gain_over_skew(places: Floats, shares: Floats, may_be_flat: bool) -> float:
    """The log-likelihood that the components gain, beyond chance, over the best such scale.

    `places` are in standard deviations of a component, and `shares` is (components, rows).
    """
    bins, which = np.unique(np.round(places * _BINS), return_inverse=True)
    places, shares = bins / _BINS, np.array([np.bincount(which, own) for own in shares])
    counts = shares.sum(axis=0)
    held = np.minimum(counts.cumsum(), counts[::-1].cumsum()[::-1]) > min(_STRAY, counts.max() / 2)
    places, shares = places[held], shares[:, held]
    scales = (_as_skewed, _as_bounded, _as_level) if may_be_flat else (_as_skewed,)
    gain = _as_mixture(places, shares) - max(fit(places, shares.sum(axis=0)) for fit in scales)
    return gain - (3 * len(shares) - 1 - _SKEWED_PARAMETERS) / 2


def _as_mixture(places: Floats, shares: Floats) -> float:
    """The log-likelihood after a few EM steps. All of these leave out log 2π."""
    counts = shares.sum(axis=0)
    for _ in range(_STEPS):
        sizes = shares.sum(axis=1, keepdims=True) + 1e-9
        squares = (places - shares @ places[:, None] / sizes) ** 2
        variances = (np.vecdot(shares, squares)[:, None] + _PRIOR_ROWS) / (sizes + _PRIOR_ROWS)
        terms = sizes / np.sqrt(variances) * np.exp(-squares / variances / 2) + 1e-300
        shares = terms * (counts / terms.sum(axis=0))
    return float(counts @ np.log(terms.sum(axis=0) / counts.sum()))


def _as_skewed(places: Floats, counts: Floats) -> float:
    inside = places[np.searchsorted(counts.cumsum(), _CENTRES * counts.sum())]
    gaps = places - np.r_[inside, places[0] - _BEYOND, places[-1] + _BEYOND][:, None, None]
    values, _ = _on_scales(np.arcsinh(gaps / _WIDTHS), np.hypot(_WIDTHS, gaps), counts)
    return float(values.max())


def _as_bounded(places: Floats, counts: Floats) -> float:
    above, below = places - places[0] + _MARGINS, (places[-1] - places + _MARGINS)[:, None]
    values, variances = _on_scales(np.log(above / below), above * below / (above + below), counts)
    return float(values[variances < _ONE_PEAK].max(initial=-np.inf)) - _TIGHT_BOUNDS


def _as_level(places: Floats, counts: Floats) -> float:
    """A plateau, as of ages or months. Other columns in the direction blur its edges."""

    def edges(inward: Floats) -> Floats:
        return np.asarray(ndtr(inward / _BLURS - _INSETS).reshape(-1, len(inward)) + 1e-300)

    low, high = places[[0, -1]]
    grid = np.linspace(low - _PAST_EDGES, high + _PAST_EDGES, _GRID)
    areas = edges(grid - low) @ edges(high - grid).T * (grid[1] - grid[0]) / np.sqrt(2 * np.pi)
    left, right = (np.log(edges(inward)) @ counts for inward in (places - low, high - places))
    return float((left[:, None] + right - counts.sum() * np.log(areas)).max())


def _on_scales(bent: Floats, stretch: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """One Gaussian's log-likelihood and variance on each scale, whose slope is 1 / `stretch`."""
    total = counts.sum()
    variances = (bent - (bent @ counts / total)[..., None]) ** 2 @ counts / total + 1e-300
    return -total / 2 * (np.log(variances) + 1) - np.log(stretch) @ counts, variances
