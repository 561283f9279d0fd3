"""What one column's sorted values tell: the step it was rounded to, and its wild values."""

from typing import NamedTuple

import numpy as np

from gmm_core.arrays import Floats

_TAIL_SHARE = 0.1  # more rows than this are never wild
_FEWEST_ROWS = 10
_SMALLEST_GROUP = 5
_RARE_JUMP = 6.0
_STEP_SAMPLE = 200_000


class Tally(NamedTuple):
    """A column's values in ascending order, each with its weight (None when all count once)."""

    values: Floats
    weights: Floats | None

    def part(self, rows: slice) -> "Tally":
        return Tally(self.values[rows], None if self.weights is None else self.weights[rows])


def tally(column: Floats, weights: Floats | None) -> Tally:
    present = len(column) - np.count_nonzero(np.isnan(column))  # NaN sorts last
    if weights is None:
        return Tally(np.sort(column)[:present], None)
    order = np.argsort(column)[:present]
    return Tally(column[order], weights[order])


def rounding_step(column: Tally) -> float:
    """The spacing of the grid that the values lie on, or zero if no value repeats.

    Gaps count by how often the values on both sides repeat, so a few cells off the grid, such as
    imputed ones, do not hide it.
    """
    values, weights = column
    opens = np.r_[True, values[1:] != values[:-1]]
    if weights is None and opens.all():
        return 0.0
    starts = np.flatnonzero(opens)[:_STEP_SAMPLE]
    if len(starts) < 2:
        return 0.0
    gaps = np.diff(values[starts])
    if len(starts) == _STEP_SAMPLE:
        return float(gaps.min())
    counts = (
        np.diff(starts, append=len(values)) if weights is None else np.add.reduceat(weights, starts)
    )
    if counts.max() < 2:
        return 0.0
    support = np.maximum(np.minimum(counts[1:], counts[:-1]) - 1, 0)
    if support.sum() < 0.1 * counts.sum():
        return float(gaps.min())
    fine, coarse = np.quantile(gaps, [0.25, 0.9], weights=support, method="inverted_cdf")
    on_grid = abs(coarse / fine - np.round(coarse / fine)) < 0.01
    # The logarithm of a count has no grid, and its coarse end would hold the spikes.
    return float(fine if on_grid else min(coarse, 3 * fine))


def wild_values(column: Tally) -> Floats:
    """Values cut off from the rest by a gap that neither the bulk nor its tail can explain."""
    values, weights = column
    total = len(values) if weights is None else weights.sum()
    if total < _FEWEST_ROWS or len(values) < 4:
        return np.empty(0)
    if weights is None:
        low = max(int(_TAIL_SHARE * total), 1)
        middle, high = len(values) // 2, len(values) - 1 - low
    else:
        marks = total * np.array([_TAIL_SHARE, 0.5, 1 - _TAIL_SHARE])
        low, middle, high = np.searchsorted(weights.cumsum(), marks)
    core = values[high] - values[low]
    if core <= 0:
        return np.empty(0)
    upper, lower = values[middle:] - values[middle], values[middle] - values[middle::-1]
    # Each tail is judged against the range of the bulk, which the other tail's verdict sets.
    last, first = high - middle, middle - low
    for _ in range(2):
        last, first = (
            _bulk_end(upper, high - middle, lower[first], core, total),
            _bulk_end(lower, middle - low, upper[last], core, total),
        )
    tails = (slice(middle + last + 1, None), slice(0, middle - first))
    span = upper[last] + lower[first]
    return np.concatenate([_strays(column.part(tail), span, total) for tail in tails])


def _bulk_end(reach: Floats, tail: int, other_side: float, core: float, total: float) -> int:
    """Where the bulk ends among ascending distances from the median, looking from `tail` on."""
    for end in tail + np.flatnonzero(np.diff(reach[tail:]) > core / 2):
        span = reach[end] + other_side
        heaviness = max(span / core / 2.5, 1) ** 1.5  # about 1 for a normal column
        if reach[end + 1] - reach[end] < span * heaviness * (0.55 + 10 / total):
            continue
        # In a power-law tail, the mean log excess (Hill 1975) says how far a next value can jump.
        inner = reach[max(end - 20, end // 2) : end + 1]
        inner = np.log(inner[inner > 0])
        excess = (inner[1:] - inner[0]).mean() if len(inner) > 1 else 0
        usual_jump = max(excess, 1 / np.sqrt(total))  # tied values hide the tail of a few rows
        beyond = min(len(reach) - 1 - end, 3)
        if reach[end + 1] > reach[end] * np.exp(min(_RARE_JUMP * usual_jump / beyond, 50)):
            return int(end)
    return len(reach) - 1


def _strays(beyond: Tally, span: float, total: float) -> Floats:
    """Of the values beyond the bulk, those that are no group: a repeated code, or a few slips."""
    values, weights = beyond
    if not len(values):
        return values
    starts = np.r_[0, np.flatnonzero(np.diff(values) > span) + 1]
    lengths = np.diff(starts, append=len(values))
    sizes = lengths if weights is None else np.add.reduceat(weights, starts)
    slips = sizes < _SMALLEST_GROUP
    codes = ~slips & (values[starts] == values[starts + lengths - 1])
    if sizes[slips].sum() > np.clip(total / 50, _SMALLEST_GROUP, 50):
        slips[:] = False  # too many to be accidents: a wide group
    return values[np.repeat(slips | codes, lengths)]
