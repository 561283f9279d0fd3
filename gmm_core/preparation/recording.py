"""What a cell tells us, given how its column was recorded.

A cell is an interval on its column's scale: narrow if rounded, open-ended at a limit, and
everything if it is missing or a slip. A zero that means "none" is an event, not a position.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gmm_core.arrays import Floats, Mask
from gmm_core.preparation.ladders import MOST_LEVELS, are_dilutions
from gmm_core.preparation.outliers import NARROW_BULK, outlying_values
from gmm_core.preparation.piles import OPEN, past_limits, piled_limits, rows_above, typed_limits
from gmm_core.preparation.rounding import Resolution, SortedColumn, resolution_of, sort_column
from gmm_core.preparation.scales import (
    QUANTILES,
    Ceiling,
    Scale,
    ScaleKind,
    find_scale,
    scale_of_kind,
)

_SHORT_SCALE = 7  # levels; a count with more has a tail worth shortening
_SLIP_MARGIN = 0.5  # a fence stands this far across the gap between the bulk and the slips


class Reading(NamedTuple):
    """One column's cells, on its scale."""

    values: Floats  # a cell at a limit holds the limit; one with no position holds NaN
    intervals: Floats | None  # (2, rows), for the cells at a limit or in a bin; NaN for others
    zeros: Mask  # those that mean "none"
    unusable: Mask  # slips, and values off the scale


@dataclass(frozen=True, eq=False)
class Recording:
    """Everything but `scale` itself is in the data's units."""

    scale: Scale = field(default_factory=Scale)
    resolution: Resolution = field(default_factory=lambda: Resolution(np.zeros(1), np.zeros(1)))
    limits: tuple[float, float] = OPEN  # values piled here lie at or beyond them
    zero_is_none: bool = False
    fences: tuple[float, float] = OPEN  # a value beyond them is a slip
    span: tuple[float, float] = OPEN  # that a value can have at all, as a count or rating has
    origin: float = 0.0  # some value on the grid
    reads_limits: bool = False  # whether a cell typed as a limit is one, or else missing
    past_limits: tuple[float, float] = (1.0, 1.0)  # times a limit: where its cells' interval ends

    @property
    def is_rating(self) -> bool:
        """Whether its values are a few steps, which need not stand for true differences."""
        if ladder := self.resolution.ladder:
            return len(ladder.rungs) <= (
                _SHORT_SCALE if are_dilutions(ladder.rungs) else MOST_LEVELS
            )
        return bool(self.span[1] - self.span[0] < MOST_LEVELS * self.resolution.steps.min())

    @property
    def is_yes_no(self) -> bool:
        return bool(self.span[1] - self.span[0] < 1.5 * self.resolution.steps.min())

    @property
    def bounds(self) -> Floats:
        """Of what can be recorded: no count is negative, and no value is past a limit."""
        return np.clip(self.span, *self.limits)

    @property
    def plain_step(self) -> float:
        """Its rounding step, or 0 on a scale that bends the steps."""
        return float(self.resolution.steps.min()) * (self.scale.kind == "none")

    def read(self, values: Floats, typed: Floats | None = None) -> Reading:
        """`typed`, shape (rows, 2), gives the ends of cells written as limits or bins."""
        zeros = (values == 0) & self.zero_is_none
        ends = self._piled(values)
        if typed is not None and self.reads_limits:
            finite = np.where(np.isinf(typed[:, 0]), typed[:, 1], typed[:, 0])
            values = np.where(np.isnan(values), finite, values)
            typed = np.where(np.isinf(typed[:, ::-1]), typed * self.past_limits[::-1], typed)
            ends = typed.T if ends is None else np.where(np.isnan(typed.T), ends, typed.T)
        fitted = self.scale.forward(values)
        inside = np.isfinite(fitted) & (self.fences[0] <= values) & (values <= self.fences[1])
        intervals = None
        if ends is not None:
            intervals = self._on_scale(ends)
            bounded = intervals[0] < intervals[1]
            intervals[:, ~bounded] = np.nan
            nearest = np.where(np.isinf(intervals[0]), intervals[1], intervals[0])
            fitted = np.where(bounded & ~np.isfinite(fitted), nearest, fitted)
            inside |= bounded & np.isfinite(fitted)
        unusable = ~np.isnan(values) & ~inside & ~zeros
        if unusable.any() or zeros.any():
            fitted = np.where(unusable | zeros, np.nan, fitted)
        return Reading(fitted, intervals, zeros, unusable)

    def unrounded(self, fitted: Floats, offsets: Floats) -> Floats:
        """Each value moved by the sum of its offsets, each up to half of its rounding interval."""
        # Draws on a ladder are smooth as they are.
        offset = offsets[0] if self.resolution.ladder else offsets.sum(axis=0)
        values = self.scale.back(fitted)
        moved = self.scale.forward(self.resolution.spread(values, offset))
        # A cell that would leave the scale goes the other way. Left in place, those would pile up.
        if (off := ~np.isfinite(moved) & np.isfinite(fitted)).any():
            moved[off] = self.scale.forward(self.resolution.spread(values[off], -offset[off]))
        return np.where(np.isfinite(moved), moved, fitted)

    def write(self, fitted: Floats) -> Floats:
        """What would have been recorded for these true values on the scale."""
        values = self.resolution.rounded(self.scale.back(fitted), self.origin)
        is_below = values <= self.limits[0] * self.past_limits[0]
        return np.where(is_below, self.limits[0], values).clip(*self.bounds)

    def _piled(self, values: Floats) -> Floats | None:
        if self.limits == OPEN:
            return None
        limits = np.array(self.limits)
        low, high = limits * self.past_limits + self.resolution.step_at(limits) * [0.5, -0.5]
        ends = np.full((2, len(values)), np.nan)
        ends[:, (values <= self.limits[0]) & (values >= self.fences[0])] = [[-np.inf], [low]]
        ends[:, (values >= self.limits[1]) & (values <= self.fences[1])] = [[high], [np.inf]]
        return ends

    def _on_scale(self, ends: Floats) -> Floats:
        low, high = self.scale.domain
        return np.where(
            ends <= low, -np.inf, np.where(ends >= high, np.inf, self.scale.forward(ends))
        )


def find_recording(
    values: Floats,
    counts: Floats | None,
    kind: ScaleKind | None = None,
    set_aside: bool = True,
    find_piles: bool = True,
    typed: Floats | None = None,
) -> Recording:
    """From a column's cells. Its scale is found too, unless its `kind` is given."""
    column = sort_column(values if counts is None else np.where(counts > 0, values, np.nan), counts)
    if len(column.values) < 2 or column.values[0] == column.values[-1]:
        scale = scale_of_kind(kind, column.values, 1.0) if kind and len(column.values) else Scale()
        return Recording(scale, reads_limits=True)
    resolution = resolution_of(column)
    limits, zero_is_none, rest = (
        piled_limits(column, resolution) if find_piles else (OPEN, False, column)
    )
    resolution = resolution_of(rest) if rest is not column else resolution
    distinct = np.unique(rest.values)
    nearest = distinct[-1:] if distinct[-1] <= 0 else distinct[:1]
    step = float(resolution.step_at(nearest)[0] or np.abs(distinct[distinct != 0]).min())
    past = past_limits(rest.values, resolution, limits, typed)
    typed_below, typed_above = typed_limits(typed)
    has_bins = typed is not None and bool(np.isfinite(typed).all(axis=1).any())
    if kind is None and len(distinct) <= _SHORT_SCALE and not (resolution.ladder or has_bins):
        scale = Scale()  # any other would only bend the few values' rounding intervals
    elif kind is None and resolution.ladder and resolution.ladder.is_steady:
        scale = scale_of_kind("log", rest.values, step)  # its steps are ratios
    elif kind is None:
        total = len(rest.values) if rest.weights is None else rest.weights.sum()
        floored = limits[0] not in (-np.inf, 0) or not np.isnan(typed_below).all()
        place, above = rows_above(column, limits[1], typed_above, counts)
        # With a pile at zero too, the rows at the ceiling alone would look like skew.
        ceiling = Ceiling(place * past[1], above / (total + above) * (0 not in limits))
        scale = find_scale(rest.values, _quantiles(rest, resolution), step, total, ceiling, floored)
    else:
        scale = scale_of_kind(kind, rest.values, step)
    if 0 in limits and scale.kind != "none":
        # On such a scale the density has no place at zero, so nothing lies beyond it.
        limits, zero_is_none = (limits[0] or -np.inf, limits[1] or np.inf), True
    span = (distinct[0], distinct[-1]) if len(distinct) <= MOST_LEVELS else OPEN
    least = step * (zero_is_none or bool(column.values.all()))  # in size: no animal weighs 0
    if column.values[0] >= 0 and span == OPEN:
        span = (least, np.inf)
    elif column.values[-1] <= 0 and span == OPEN:
        span = (-np.inf, -least)
    fences = _fences(rest, scale) if set_aside else OPEN
    if typed is not None:
        # Synthetic rows stop at a typed limit that no measured value passes.
        low, high = np.fmin.reduce(typed_below), np.fmax.reduce(typed_above)
        span = (low if low <= distinct[0] else span[0], high if high >= distinct[-1] else span[1])
    origin = float(rest.values[len(rest.values) // 2])
    return Recording(
        scale,
        resolution,
        limits,
        zero_is_none,
        fences,
        span,
        origin,
        reads_limits=True,
        past_limits=past,
    )


def _quantiles(column: SortedColumn, resolution: Resolution) -> Floats:
    """With each tied value spread over its rounding interval, and without the extreme rows."""
    values, starts = np.unique(column.values, return_index=True)
    weights = np.ones(len(column.values)) if column.weights is None else column.weights
    counts = np.add.reduceat(weights, starts)
    ends = counts.cumsum()
    count = int(min(QUANTILES, ends[-1]))
    marks = (np.arange(1, count - 1) + 0.5) / count * ends[-1]
    at = np.searchsorted(ends, marks)
    offsets = 0.5 - (ends[at] - marks) / counts[at]
    return np.sort(resolution.spread(values[at], offsets)) if count > 3 else values


def _fences(column: SortedColumn, scale: Scale) -> tuple[float, float]:
    """Judged on the scale, where a skewed column's own tail is nothing unusual."""
    low, high = column.values[[len(column.values) // 10, -1 - len(column.values) // 10]]
    if high < NARROW_BULK * low:  # so it has no skew, and only slips can have earned it a scale
        scale = Scale()
    fitted = scale.forward(column.values)
    usable = np.isfinite(fitted)
    fitted = fitted[usable]
    far = outlying_values(
        SortedColumn(fitted, None if column.weights is None else column.weights[usable])
    )
    if not len(far):
        return OPEN
    kept = fitted[~np.isin(fitted, far)]
    fences = list(OPEN)
    for side, (edge, beyond) in enumerate(
        [(kept[0], far[far < kept[0]][-1:]), (kept[-1], far[far > kept[-1]][:1])]
    ):
        if len(beyond):
            fences[side] = float(scale.back(edge + _SLIP_MARGIN * (beyond - edge))[0])
    return fences[0], fences[1]
