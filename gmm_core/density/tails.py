"""Smoothing a long tail, where one bandwidth for the whole range gives each row its own bump."""

from dataclasses import replace

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.signal import find_peaks

from gmm_core.arrays import Ints
from gmm_core.density.estimate import Estimate
from gmm_core.density.grid import density_on

STRETCHES = np.sqrt(2) ** np.arange(11)
# A bump is a peak below this share of the highest, and a tail is bumpy from this many of them.
BUMP_SHARE = 0.1
FEWEST_BUMPS = 5
SMALLEST_GROUP = 5


def with_smooth_tails(estimate: Estimate) -> Estimate:
    """For one bumpy column, widen each kernel until it covers enough rows. Others are unchanged.

    The result can be split into groups and drawn, but not scored or taken apart into kernels.
    """
    if len(estimate.axes) > 1:
        return estimate
    (axis,), density, sample = estimate.axes, estimate.density, estimate.sample
    tops = find_peaks(density, prominence=1e-4 * density.max())[0]
    if np.sum(density[tops] < BUMP_SHARE * density.max()) < FEWEST_BUMPS:
        return estimate
    rungs = _rungs(estimate)
    stretch = STRETCHES[np.interp(sample.values[0], axis, rungs).round().astype(np.intp)]
    if stretch.max() == 1:
        return estimate
    sample = replace(sample, stretch=stretch)
    density = density_on(estimate.axes, sample, estimate.kernel_covariance, estimate.bounds)
    return replace(estimate, sample=sample, density=density)


def _rungs(estimate: Estimate) -> Ints:
    """At each point, the first stretch that covers enough rows, or the whole of a small group."""
    (axis,), rows = estimate.axes, estimate.sample.effective_rows
    below = rows * cumulative_trapezoid(estimate.density, axis, initial=0)
    widths = estimate.bandwidths[0] * STRETCHES
    widths = widths[: max(1, np.sum(widths < np.ptp(axis) / 8)), None]
    near, around = (
        np.interp(axis + reach, axis, below) - np.interp(axis - reach, axis, below)
        for reach in (1.5 * widths, 4.5 * widths)
    )
    enough = (near >= np.sqrt(rows)) | ((near >= SMALLEST_GROUP) & (around < 1.5 * near))
    enough[-1] = True
    return enough.argmax(axis=0)
