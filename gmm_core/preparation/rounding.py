"""One column's sorted values, and the step that they were rounded to."""

from typing import NamedTuple

import numpy as np

from gmm_core.arrays import Floats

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
    if np.count_nonzero(opens) > _STEP_SAMPLE:
        middle = values[len(values) // 2 :][:_STEP_SAMPLE]
        return float(np.diff(np.unique(middle)).min()) if np.ptp(middle) else 0.0
    starts = np.flatnonzero(opens)
    if len(starts) < 2:
        return 0.0
    gaps = np.diff(values[starts])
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
