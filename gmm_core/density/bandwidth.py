"""Rules for the kernel's covariance."""

from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from scipy.fft import dct

from gmm_core.arrays import Floats
from gmm_core.density.points import Points
from gmm_core.preparation.rounding import SortedColumn, resolution_of
from gmm_core.preparation.weights import discount_copies

Rule = Literal["auto", "scott", "silverman", "plugin"]

BINS = 4096
FREQUENCIES = np.pi * np.arange(BINS) / BINS
# The bandwidths that the default rule tries, in bins.
LADDER = np.geomspace(1, BINS / 4, 61)
KERNEL_ROUGHNESS = 1 / (2 * np.sqrt(np.pi))
# A kernel of this many rounding steps leaves a ripple of 0.2%.
STEPS_PER_BANDWIDTH = 0.6
# With fewer values than this, they are categories, and each keeps its own peak.
FEWEST_ROUNDED_VALUES = 4
# The kernel hides the rounding of this share of the rows, so mixed precisions follow the coarser.
SMOOTHED_SHARE = 0.7
# With fewer values than this, a column is a rating or a count, whose repeats are no copies.
FEWEST_COPIED_VALUES = 20


class _Column(NamedTuple):
    values: Floats  # distinct and ascending
    shares: Floats
    rows: float  # the evidence that they hold
    floor: float  # the narrowest kernel that hides their rounding


def reference_kernel(sample: Points, rule: Rule) -> Floats:
    """Scott's or Silverman's multiple of the covariance, as in SciPy and seaborn."""
    columns, rows = len(sample.values), sample.effective_rows
    if rule == "silverman":
        rows *= (columns + 2) / 4
    covariance = np.atleast_2d(np.cov(sample.values, aweights=sample.weights, ddof=0))
    return covariance / (1 - 1 / sample.effective_rows) * rows ** (-2 / (columns + 4))


def plugin_kernel(core: Points, rows: float, bounds: Floats, rule: Rule) -> Floats:
    """A kernel for `rows` rows, from the curvature of `core`: a survey with no outliers."""
    width_of = _self_consistent_width if rule == "auto" else _two_stage_width
    columns = [
        _summarise(values, core, log) for values, log in zip(core.values, core.log, strict=True)
    ]
    widths = np.array([width_of(*pair) for pair in zip(columns, bounds, strict=True)])
    kernel = np.diag(widths**2)
    if len(widths) == 2:
        # The 45° lines of standardised columns are their principal axes. Whichever pair of
        # directions needs the smaller kernel is the pair along which the data has its detail.
        scales = np.array([_deviation(values, core.shares) for values in core.values])
        turn = np.array([[1, 1], [1, -1]]) / np.sqrt(2)
        turned = turn @ ((core.values - core.extent[:, :1]) / scales[:, None])
        unbounded = np.array([-np.inf, np.inf])
        # Rounding restores the ties that arithmetic has split.
        evidence = min(column.rows for column in columns)
        diagonals = [_summarise(values, core) for values in turned.round(10)]
        # Two grids make a comb along a diagonal, which is no detail either.
        floor = np.hypot(*([column.floor for column in columns] / scales)) / np.sqrt(2)
        diagonals = [d._replace(rows=evidence, floor=max(d.floor, floor)) for d in diagonals]
        slanted = np.array([width_of(diagonal, unbounded) for diagonal in diagonals])
        if slanted.prod() < (widths / scales).prod():
            kernel = turn @ np.diag(slanted**2) @ turn * np.outer(scales, scales)
        # The ratio of the best widths for a Gaussian in two dimensions and in one.
        kernel *= (core.effective_rows ** (1 / 30) / (4 / 3) ** 0.2) ** 2
    kernel *= min(1, core.effective_rows / rows) ** (2 / (len(widths) + 4))
    if rule == "plugin":
        return kernel
    return at_least(kernel, np.array([column.floor for column in columns]))


def conditional_widths(kernel: Floats) -> Floats:
    """The kernel's standard deviation along each axis, with the other held fixed."""
    widths = np.sqrt(np.diag(kernel))
    correlation = kernel[0, 1] / widths.prod() if len(kernel) == 2 else 0
    return widths * np.sqrt(max(0, 1 - correlation**2))


def at_least(kernel: Floats, widths: Floats) -> Floats:
    """The kernel, widened along any axis where it is thinner than `widths`."""
    return kernel + np.diag(np.maximum(0, widths**2 - conditional_widths(kernel) ** 2))


def _summarise(column: Floats, core: Points, log: bool = False) -> _Column:
    """One direction of `core`, without the repeats that would pass for infinitely fine detail."""
    values, places = np.unique(column, return_inverse=True)

    def summed(amounts: Floats | None) -> Floats:
        return np.bincount(places, amounts).astype(float)

    shares = summed(core.shares)
    squares = summed(core.shares**2 / (1 if core.counts is None else core.counts))
    if len(values) < FEWEST_ROUNDED_VALUES:
        return _Column(values, shares, 1 / squares.sum(), np.diff(values).min() / 6)
    resolution = resolution_of(SortedColumn(values, summed(core.counts)))
    spread = ~np.isin(values, [mass.value for mass in resolution.point_masses])
    shares, squares = shares[spread], squares[spread]
    rows, shares = shares.sum() ** 2 / squares.sum(), shares / shares.sum()
    if core.weights is None and FEWEST_COPIED_VALUES <= len(values) < len(column):
        recorded = column[spread[places], None]
        if copies := discount_copies(10**recorded if log else recorded):
            rows = min(rows, copies.values.sum())
    floor = STEPS_PER_BANDWIDTH * _quantile(
        resolution.step_at(values[spread]), shares, SMOOTHED_SHARE
    )
    return _Column(values[spread], shares, rows, floor)


def _quantile(values: Floats, shares: Floats, share: float) -> float:
    share -= 1e-9  # so that rounding does not decide an exact tie
    if np.ptp(shares) == 0:
        rank = int(share * len(values))
        return np.partition(values, rank)[rank]
    order = np.argsort(values)
    return values[order[np.searchsorted(np.cumsum(shares[order]), share)]]


def _deviation(values: Floats, shares: Floats) -> float:
    return np.sqrt(np.sum(shares * (values - np.sum(shares * values)) ** 2))


def _spectrum(values: Floats, shares: Floats, bounds: Floats) -> tuple[Floats, float]:
    """The power at each frequency, and the bin's width. Cosines mirror the data at a bound."""
    margin = 2 * _deviation(values, shares)
    low, high = max(bounds[0], values[0] - margin), min(bounds[1], values[-1] + margin)
    step = (high - low) / BINS
    places = np.clip((values - low) / step - 0.5, 0, BINS - 1.000001)
    left = places.astype(np.intp)
    passed = shares * (places - left)
    masses = np.bincount(left, shares - passed, BINS) + np.bincount(left + 1, passed, BINS)
    return dct(masses, norm="ortho") ** 2, step


def _roughness_weights(order: int, pilot: float | Floats) -> Floats:
    """Times the spectrum, this is the integral of the density's squared derivative of `order`."""
    return FREQUENCIES ** (2 * order) * np.exp(np.maximum(-((pilot * FREQUENCIES) ** 2) / 2, -200))


@cache
def _ladder_weights() -> Floats:
    return _roughness_weights(2, LADDER[:, None])


def _two_stage_width(column: _Column, bounds: Floats) -> float:
    """Sheather and Jones's direct plug-in rule."""
    values, shares, rows, _ = column
    power, step = _spectrum(values, shares, bounds)
    quartiles = _quantile(values, shares, 0.75) - _quantile(values, shares, 0.25)
    scale = min(_deviation(values, shares), quartiles / 1.349 or np.inf) / step
    third = _roughness_weights(3, 1.23 * scale * rows ** (-1 / 9)) @ power
    second = _roughness_weights(2, (2.394 / (rows * third)) ** (1 / 7)) @ power
    return step * min((KERNEL_ROUGHNESS / (rows * second)) ** 0.2, BINS / 4)


def _self_consistent_width(column: _Column, bounds: Floats) -> float:
    """The narrowest bandwidth that the plug-in formula gives back when it sets the pilot.

    No step assumes that the data is one Gaussian, so distant peaks do not widen the kernel.
    """
    values, shares, rows, floor = column
    if len(values) < FEWEST_ROUNDED_VALUES:
        return floor
    power, step = _spectrum(values, shares, bounds)
    # The pilot's ratio to the bandwidth is a Gaussian's. Below 1.6, noise passes for detail.
    tried = step * LADDER / max(1.171 * rows ** (2 / 35), 1.6)
    roughness = np.vecdot(_ladder_weights(), power) + 1e-300
    excess = np.log(step * (KERNEL_ROUGHNESS / (rows * roughness)) ** 0.2 / tried)
    widest = 1.144 * _deviation(values, shares) * rows**-0.2  # Terrell's: no density needs more.
    floor = max(floor, tried[0])
    for rung in np.flatnonzero((excess[:-1] > 0) & (excess[1:] <= 0)):
        fraction = excess[rung] / (excess[rung] - excess[rung + 1])
        width = tried[rung] + fraction * (tried[rung + 1] - tried[rung])
        if width >= floor:
            return max(floor, min(width, widest))
    return max(floor, widest) if np.interp(widest, tried, excess) > 0 else floor
