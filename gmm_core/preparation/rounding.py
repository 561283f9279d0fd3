"""How finely a column was recorded: its rounding step where each value lies, and its point masses.

A point mass is a value that far more rows share than rounding explains: a default, a limit, a zero.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gmm_core.arrays import Floats, Ints
from gmm_core.preparation.heaps import heap_widths, stands_out
from gmm_core.preparation.ladders import Ladder, find_ladder

_NEIGHBOURS = 12  # distinct values on each side: enough to reach the next ten among units
_COMPARABLE = 4  # values on one grid differ in count by less than this factor
_TIED = 1.5  # rows for each distinct value, from which the gaps between them show the grid
_FEWEST_VALUES = 12  # a column with fewer is a rating or a code, and has no point mass
_LEAST_MASS_ROWS, _LEAST_MASS_SHARE = 10, 0.01  # less could be chance, and is too slight to matter
_LEVEL = 1.3  # times the counts that follow it; a count any higher is on a slope
_MOST_VALUES = 20_000  # with more, rounding is too fine to matter, and one step will do


class SortedColumn(NamedTuple):
    """A column's values in ascending order, each with its weight (None when all count once)."""

    values: Floats
    weights: Floats | None

    def part(self, rows: slice) -> "SortedColumn":
        return SortedColumn(self.values[rows], None if self.weights is None else self.weights[rows])


class PointMass(NamedTuple):
    value: float
    share: float
    width: float  # about the interval that its rows would fill, were they spread as their nearest
    is_amid: bool  # other rows lie within that width, on both sides


@dataclass(frozen=True, eq=False)
class Resolution:
    places: Floats  # ascending; between them the step is interpolated, and beyond them it holds
    steps: Floats  # zero where no value repeats
    point_masses: tuple[PointMass, ...] = ()
    counted: SortedColumn | None = None  # the distinct values, and how many rows have each
    ladder: Ladder | None = None

    def step_at(self, values: Floats, between: bool = True) -> Floats:
        """Unless it may lie `between` those of two places, it is that of the nearer."""
        if not between:
            return self.steps[self._nearest(values)]
        return np.interp(values, self.places, self.steps)

    def _nearest(self, values: Floats) -> np.ndarray:
        return np.searchsorted((self.places[1:] + self.places[:-1]) / 2, values)

    def width_at(self, values: Floats) -> Floats:
        """The step or, near a point mass, what remains of its width at that distance."""
        widths = self.step_at(values)
        if self.counted:
            widths = np.maximum(widths, np.interp(values, self.counted.values, self._heap_widths))
        for mass in self.point_masses:
            widths = np.maximum(widths, mass.width - np.abs(values - mass.value))
        return widths

    @cached_property
    def _heap_widths(self) -> Floats:
        assert self.counted and self.counted.weights is not None
        return heap_widths(self.counted.values, self.counted.weights)

    def spread(self, values: Floats, offsets: Floats) -> Floats:
        """Each value moved by an offset, in widths of its interval: on a ladder, up to a half."""
        moved = values + offsets * self.width_at(values)
        if self.ladder is None:
            return moved
        return np.where(values > 0, self.ladder.spread(values, offsets + 0.5), moved)

    def rounded(self, values: Floats, origin: float) -> Floats:
        """To the grid, on which `origin` lies."""
        if self.ladder:
            # Where zero is a rung, it is the first of the places.
            return self.places[self._nearest(values)]
        if not self.steps.any():
            return values
        steps = self.step_at(values, between=False)
        values = origin + np.round((values - origin) / steps) * steps
        # Steps are found by subtraction, which leaves noise in their last digits.
        return np.round(values, int(3 - np.floor(np.log10(self.steps.min())))) + 0.0

    @property
    def is_even(self) -> bool:
        return len(self.steps) == 1 and not self.point_masses

    def standardised(self, centre: float, scale: float) -> "Resolution":
        """For the floor, which needs only the steps and the point masses."""
        masses = (
            PointMass((value - centre) / scale, share, width / scale, is_amid)
            for value, share, width, is_amid in self.point_masses
        )
        return Resolution((self.places - centre) / scale, self.steps / scale, tuple(masses))


def sort_column(column: Floats, weights: Floats | None) -> SortedColumn:
    present = len(column) - np.count_nonzero(np.isnan(column))  # NaN sorts last
    if weights is None:
        return SortedColumn(np.sort(column)[:present], None)
    order = np.argsort(column)[:present]
    return SortedColumn(column[order], weights[order])


def running_counts(column: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """A column's distinct values, and the weight of the rows up to and with each."""
    given = ~np.isnan(column)
    levels, places = np.unique(column[given], return_inverse=True)
    return levels, np.bincount(places, None if weights is None else weights[given]).cumsum(
        dtype=float
    )


def resolution_of(column: SortedColumn) -> Resolution:
    """Weights count as rows here, so give none unless they are counts."""
    ordered, weights = column
    opens = np.concatenate([[True], ordered[1:] != ordered[:-1]])
    if len(ordered) < 2 or (weights is None and opens.all()):
        return Resolution(np.zeros(1), np.zeros(1))
    starts = np.flatnonzero(opens)
    values = ordered[starts]
    counts = (
        np.diff(starts, append=len(ordered))
        if weights is None
        else np.add.reduceat(weights, starts)
    )
    if len(values) < 2 or counts.max() < 2:
        return Resolution(np.zeros(1), np.zeros(1))
    heavy = _point_masses(counts)
    if ladder := find_ladder(values, counts):
        # A wide bin holds many rows, and is no point mass. Zero is, unless it is the next rung.
        is_mass = values[0] == 0 and (0 in heavy or values[1] > 2 * (values[2] - values[1]))
        zero = (_point_mass(values, counts, 0),) if is_mass else ()
        steps = np.r_[2 * ladder.ends[0, 0], np.ptp(ladder.ends, axis=0)]
        return Resolution(values, steps[-len(values) :], zero, ladder=ladder)
    masses = tuple(_point_mass(values, counts, at) for at in heavy.tolist())
    steps = _steps(np.delete(values, heavy), np.delete(counts, heavy))
    counted = (
        SortedColumn(values, counts) if _FEWEST_VALUES <= len(values) <= _MOST_VALUES else None
    )
    return Resolution(*steps, masses, counted)


def _around(values: np.ndarray, padding: float) -> Floats:
    """Each value amid its neighbours, shape (values, 2 × _NEIGHBOURS + 1)."""
    padded = np.full(len(values) + 2 * _NEIGHBOURS, float(padding))
    padded[_NEIGHBOURS:-_NEIGHBOURS] = values
    return np.ndarray((len(values), 2 * _NEIGHBOURS + 1), float, padded, 0, padded.strides * 2)


def _medians(values: Floats, weights: np.ndarray) -> Floats:
    """Weighted, of each line."""
    lines, order = np.arange(len(values)), values.argsort(axis=1)
    below = weights[lines[:, None], order].cumsum(axis=1)
    return values[lines, order[lines, (below >= below[:, -1:] / 2).argmax(axis=1)]]


def _point_masses(counts: np.ndarray) -> Ints:
    least = max(_LEAST_MASS_ROWS, _LEAST_MASS_SHARE * counts.sum())
    common = np.flatnonzero((counts >= least) & (len(counts) >= _FEWEST_VALUES))
    if not len(common):
        return common
    others = np.delete(_around(counts, 0)[common], _NEIGHBOURS, axis=1)
    # Among values that do not repeat there is no grid, so a neighbouring mass explains nothing.
    untied = np.median(others, axis=1) == 1
    untied &= np.count_nonzero(others > 1, axis=1) <= _NEIGHBOURS // 4
    piles = (common == 0) & _is_piled(counts)
    piles |= (common == len(counts) - 1) & _is_piled(counts[::-1])
    return common[untied | piles | (counts[common] > _COMPARABLE * others.max(axis=1))]


def _is_piled(counts: np.ndarray) -> bool:
    """Whether the first count stands above level ones. Those of a low rate fall away instead."""
    first, second, rest = counts[0], counts[1], counts[2:6].mean()
    return bool(second < _LEVEL * rest and stands_out(first, max(second, rest)))


def _point_mass(values: Floats, counts: np.ndarray, at: int) -> PointMass:
    width, gaps = _width(values, counts, at), np.diff(values, prepend=-np.inf, append=np.inf)
    is_amid = bool(gaps[at : at + 2].max() < width)
    return PointMass(float(values[at]), float(counts[at] / counts.sum()), width, is_amid)


def _width(values: Floats, counts: np.ndarray, at: int) -> float:
    """From the spread of as many other rows, the nearest: their distance says nothing of it."""
    nearest = np.argsort(np.abs(values - values[at]))[1:]
    reached = counts[nearest].cumsum()
    nearest = nearest[: np.searchsorted(reached, min(counts[at], reached[-1] / 2)) + 1]
    # Rows beyond a valley are another group's.
    following = _around(counts[nearest], np.inf)[:, _NEIGHBOURS + 1 : _NEIGHBOURS + 3].sum(axis=1)
    valleys = np.flatnonzero(_COMPARABLE * following < np.maximum.accumulate(counts[nearest]))
    nearest = nearest[: valleys[0] + 2] if len(valleys) else nearest
    return float(np.sqrt(12 * np.cov(values[nearest], aweights=counts[nearest], ddof=0)))


def _steps(values: Floats, counts: np.ndarray) -> tuple[Floats, Floats]:
    """Near each value, the typical row's distance to the next value that is about as common.

    So a few cells off the grid, such as imputed ones, do not hide it.
    """
    gaps = np.diff(values)
    if counts.sum() < _LEAST_MASS_ROWS and not (values % 1).any():
        # A handful of rows cannot show a grid, beyond what the numbers themselves share.
        return np.zeros(1), np.array([float(math.gcd(*map(int, values)))])
    if not _FEWEST_VALUES <= len(values) <= _MOST_VALUES:
        return np.zeros(1), gaps.min(keepdims=True)
    near_counts = _around(counts, 0)
    tied = near_counts.sum(axis=1) >= _TIED * np.count_nonzero(near_counts, axis=1)
    if not tied.any():
        return np.zeros(1), gaps.min(keepdims=True)
    distances = np.abs(_around(values, np.inf) - values[:, None])
    distances[:, _NEIGHBOURS] = np.inf
    spacing = np.where(_COMPARABLE * near_counts >= counts[:, None], distances, np.inf).min(axis=1)
    spacing = np.where(np.isfinite(spacing), spacing, distances.min(axis=1))
    medians = _medians(_around(spacing, np.inf)[tied], near_counts[tied])
    # Where rows are too sparse to tie, the grid is that of the nearest ties, or else finer.
    steps = np.interp(values, values[tied], medians)
    finest = _around(distances.min(axis=1), np.inf).min(axis=1)
    steps = np.where(tied, steps, np.minimum(steps, finest))
    # Chance gaps in a thin tail are two or three steps wide, so less than this is one even grid.
    usual = _medians(steps[None], counts[None])
    if (steps < _COMPARABLE * usual).all() and (_COMPARABLE * steps > usual).all():
        return np.zeros(1), usual
    changes = np.abs(np.diff(np.log(steps))) > 1e-6
    corners = np.r_[True, changes] | np.r_[changes, True]
    return values[corners], steps[corners]
