"""Columns with uneven steps: dilutions, pay brackets, price lists, one significant figure.

Neighbouring steps differ too much for a value to lie in the middle of its own, so each is a bin.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gmm_core.arrays import Floats

_FEWEST_RUNGS, _ROWS_ON_A_RUNG = 4, 5  # with fewer, measured values could look like a ladder
_MOST_STEADY_RUNGS = 24  # a longer series is fine enough to be judged as rounding
_MOST_RUNGS = 90  # one figure, over ten decades
MOST_LEVELS = 11  # a column with no more distinct values is a rating, and keeps to their range
_STEADY = 2.5  # times its usual rise, so that one rung may be empty
_UNEVEN = 4  # times the narrowest gap
_WIDER = 1.25  # likewise, for the middle gap, which among counts is the narrowest too
_FILLED = 0.03  # of the rows
_LEAST_REACH = 1.5  # as a ratio: with one figure, 100 stands for anything up to 150
_LEAST_SHARE = 1e-9  # of an empty bin, so that the quantiles rise strictly


@dataclass(frozen=True, eq=False)
class Ladder:
    rungs: Floats  # the positive values that are recorded, ascending
    counts: Floats
    is_steady: bool  # each rung is about the same multiple of the last

    @cached_property
    def ends(self) -> Floats:
        """Shape (2, rungs). Each reaches halfway to the next, but not far into a real gap."""
        rungs = self.rungs
        reach = max(float(np.median(rungs[1:] / rungs[:-1])), _LEAST_REACH)
        padded = np.r_[rungs[0] ** 2 / rungs[1], rungs, rungs[-1] ** 2 / rungs[-2]]
        middles = (padded[1:] + padded[:-1]) / 2
        return np.array([middles[:-1], middles[1:]]).clip(rungs / reach, rungs * reach)

    def nearest(self, values: Floats) -> np.ndarray:
        """The number of each value's rung."""
        return np.searchsorted((self.rungs[1:] + self.rungs[:-1]) / 2, values)

    def past(self, typed: Floats) -> tuple[float, float]:
        """The ratios that put a typed `<10` below the whole bin of 10, and `>640` above its own."""
        outermost = self.rungs[[0, -1]]
        is_typed = (typed[:, ::-1] == outermost).any(axis=0)
        below, above = np.where(is_typed, self.ends[[0, 1], [0, -1]] / outermost, 1).tolist()
        return below, above

    def spread(self, values: Floats, shares: Floats) -> Floats:
        """Each value moved to where that share of its own bin's rows lie below it."""
        ends = np.log(self.ends)
        return np.exp(within_bins(ends, self.counts, self.nearest(values), shares))


def find_ladder(values: Floats, counts: np.ndarray) -> Ladder | None:
    """From a column's distinct values, ascending."""
    if values[0] < 0 or len(values) > min(_MOST_RUNGS, counts.sum() / _ROWS_ON_A_RUNG):
        return None
    rungs, counts = values[values > 0], counts[values > 0].astype(float)
    if len(values) < _FEWEST_RUNGS:
        return None
    is_steady = _is_steady(rungs)
    is_ladder = is_steady or _is_uneven_list(rungs, counts) or _has_one_figure(rungs, counts)
    return Ladder(rungs, counts, is_steady) if is_ladder else None


def within_bins(ends: Floats, weights: Floats, bins: np.ndarray | slice, shares: Floats) -> Floats:
    """Quantiles within these `bins`, of a density that has no steps and gives each its weight."""
    from scipy.interpolate import PchipInterpolator  # slow to import, and few tables need it

    edges = np.unique(ends)
    below = np.histogram(ends.mean(axis=0), edges, weights=weights)[0].cumsum()
    below = np.r_[0, below / below[-1]] + _LEAST_SHARE * np.arange(len(edges))
    low, high = np.interp(ends[:, bins], edges, below)
    return PchipInterpolator(below, edges)(low + shares * (high - low))


def _is_steady(rungs: Floats) -> bool:
    """Whether a few values grow by about the same factor."""
    gaps = np.diff(rungs)
    # Counts have wide gaps too, but in their tail alone.
    grows = gaps[-1] > _UNEVEN * gaps.min() and np.median(gaps) > _WIDER * gaps.min()
    if len(rungs) > _MOST_STEADY_RUNGS or not grows:
        return False
    return are_dilutions(rungs) or bool(np.abs(np.log(_rises(rungs))).max() < np.log(_STEADY))


def are_dilutions(rungs: Floats) -> bool:
    """Whether they grow by exactly one factor. Between two groups, several may be empty."""
    rises = _rises(rungs)
    return np.allclose(rises, np.maximum(rises.round(), 1), rtol=0.01)


def _rises(rungs: Floats) -> Floats:
    rises = np.diff(np.log(rungs[1:]))
    return np.asarray(rises / np.median(rises))


def _is_uneven_list(rungs: Floats, counts: Floats) -> bool:
    """A few values, with no step so wide that it would part two groups."""
    gaps = np.diff(rungs)
    # As in 15, 30, 45, 60, 90. A count may skip a value too, but only where it is thin.
    leaps = counts[-1] > _FILLED * counts.sum()
    is_uneven = _WIDER * gaps.min() < max(np.median(gaps), gaps[-1] * leaps)
    return bool(len(rungs) <= MOST_LEVELS and is_uneven and np.median(gaps) > gaps.max() / _UNEVEN)


def _has_one_figure(rungs: Floats, counts: Floats) -> bool:
    """In two decades or more. A power of ten belongs to either, as it does on a scale up to 10."""
    decades = np.floor(np.log10(rungs) + 1e-9)
    figures = rungs / 10**decades
    if np.abs(figures - figures.round()).max() > 1e-6:
        return False
    decades = (decades - decades[0]).astype(int)
    held = np.bincount(decades, counts * (figures.round() > 1)) >= _ROWS_ON_A_RUNG
    return bool(np.count_nonzero(held & (np.bincount(decades) > 1)) > 1)
