"""The directions in which the rows show groups by themselves.

Standardising shrinks such a direction until, by distances, it looks like noise: the further apart
its groups, the more. Beside a few other columns, no start would then part them. So starts and
splits also look at the rows with these directions stretched.
"""

from typing import NamedTuple

import numpy as np

from gmm_core.arrays import Floats, Ints, Mask
from gmm_core.linalg import outer

_REACH, _BINS = 8, 512  # standard deviations on each side; a bin is half of the finest bandwidth
_BANDWIDTH = 0.8  # over the cube root of the rows, so that chance dips as deep at any size
# The valleys' share of a density once they are filled: 0.1 for an even spread, and 0.3 for groups
# four deviations apart. Chance adds up to this, times √(log lines / rows), to some line.
_DEEP, _BY_CHANCE = 0.2, 0.55
_EMPTY, _SURE_PEAK = 0.05, 8  # of a peak, and its rows: no tail leaves such a gap by chance
_SURE_DEPTH = 1.5  # in the root of the rows within a bandwidth: 2.5 standard errors
_STRETCH = 10.0  # so that even eight groups in a row lie further apart than the noise is wide
_PLANE = 2  # columns: too few for groups to hide among
_FAINT = 1e-9  # a principal axis with less variance is rounding error
_MOST_ROWS = 2_500
_FREQUENCIES = 2 * np.pi * np.fft.rfftfreq(_BINS, 2 * _REACH / _BINS)


class Valleys(NamedTuple):
    likely: Mask  # enough to spend some starts on
    peaks: Ints  # that valleys part beyond chance, in any of the lines

    @property
    def sure(self) -> Mask:
        return self.peaks > 1


class Stretch(NamedTuple):
    matrix: Floats  # a map of standardised rows
    peaks: int  # the most that any direction surely has


def stretch(columns: Floats, weights: Floats, floor: Floats, covariance: Floats) -> Stretch | None:
    """Along any columns, principal axes and first factor that have valleys."""
    if len(columns) <= _PLANE:
        return None
    spectrum, axes = np.linalg.eigh(covariance)
    whitening = (axes / np.sqrt(spectrum.clip(_FAINT))).T
    # Groups in a row lie along the first factor, in which a column counts less for its noise.
    sharpness = np.linalg.norm(whitening, axis=0)
    sizes, factors = np.linalg.eigh(covariance * outer(sharpness))
    directions = np.vstack(
        [np.eye(len(axes)), whitening, factors[:, -1] * sharpness / np.sqrt(sizes[-1])]
    )
    every = slice(None, None, len(weights) // _MOST_ROWS + 1)
    lines = directions @ np.nan_to_num(columns[:, every])
    lines[: len(axes)] = columns[:, every]
    likely, peaks = valleys(lines, weights[every], directions**2 @ floor)
    likely[-1] = peaks[-1] > 1  # it is close to a principal axis, so it must be sure to add much
    if not likely.any():
        return None
    metric = np.eye(len(axes)) + _STRETCH**2 * directions[likely].T @ directions[likely]
    return Stretch(np.linalg.cholesky(metric).T.astype(float), int(peaks.max()))


def valleys(lines: Floats, weights: Floats, floor: Floats) -> Valleys:
    """For each line of standardised values, with NaN for any that do not count.

    Their rounding, of variance `floor`, makes none.
    """
    inside = np.abs(lines) < _REACH
    rows = np.maximum(inside.sum(axis=1), 1)
    bins = ((np.where(inside, lines, 0) / _REACH + 1) * _BINS / 2).astype(np.intp) % _BINS
    bins += _BINS * np.arange(len(lines))[:, None]
    counts = np.bincount(bins.ravel(), (inside * weights).ravel(), _BINS * len(lines))
    variances = (_BANDWIDTH**2 / np.minimum(rows, _MOST_ROWS) ** (2 / 3) + floor)[:, None]
    spectra = np.fft.rfft(counts.reshape(-1, _BINS)) * np.exp(-variances * _FREQUENCIES**2 / 2)
    density = np.fft.irfft(spectra) + 1e-300
    filled, total = rims(density), density.sum(axis=1)
    chance = _BY_CHANCE * np.sqrt(np.log(len(lines)) / rows)
    shares = 1 - total / filled.sum(axis=1)
    # A small group's valley is slight beside the whole, but empty beside its own peak.
    within_a_bandwidth = rows * np.sqrt(2 * np.pi * variances[:, 0]) * _BINS / _REACH / 2 / total
    has_peaks = filled * within_a_bandwidth[:, None] > _SURE_PEAK
    are_empty = (has_peaks & (density < _EMPTY * filled)).any(axis=1)
    sure = are_empty | (shares > _DEEP + chance)
    # A valley's bins all follow the same number of bins that are on a rim.
    depths = np.diff(np.sqrt(np.abs([density, filled]) * within_a_bandwidth[:, None]), axis=0)[0]
    numbers = np.where(depths > _SURE_DEPTH, (density >= filled).cumsum(axis=1), 0)
    deep = np.count_nonzero(np.diff(np.maximum.accumulate(numbers, axis=1)), axis=1)
    return Valleys(are_empty | (shares > _DEEP), np.where(sure, np.maximum(deep, 1) + 1, 1))


def rims(density: Floats) -> Floats:
    """With its valleys filled, each to the lower of the peaks on either side."""
    rising, falling = (np.maximum.accumulate(way, axis=-1) for way in (density, density[..., ::-1]))
    return np.minimum(rising, falling[..., ::-1])
