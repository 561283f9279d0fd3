"""The rows that an estimate is made from, and the range in which most of them lie."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gmm_core.arrays import Floats, Ints, Mask
from gmm_core.errors import DataError
from gmm_core.limits import MAX_COMPONENTS, MAX_ROWS

SURVEYED_ROWS = 6_000


@dataclass(frozen=True)
class Points:
    values: Floats  # (columns, rows), as base-10 logarithms where `log` says so
    weights: Floats | None
    names: tuple[str, ...]
    log: tuple[bool, ...]
    kept: Mask  # which of the given rows these are
    missing: int = 0  # rows left out for an empty or infinite cell
    nonpositive: int = 0  # rows left out because a log axis cannot show them
    levelled: bool = False  # whether counts on a bound have had their weights halved
    stretch: Floats | None = None  # how many times wider than the rest each row's kernel is

    @cached_property
    def extent(self) -> Floats:
        """The smallest box around the rows, (columns, 2)."""
        return np.column_stack([self.values.min(axis=1), self.values.max(axis=1)])

    @property
    def shares(self) -> Floats:
        """Each row's share of the mass."""
        weights = np.ones(self.values.shape[1]) if self.weights is None else self.weights
        return weights / weights.sum()

    @property
    def effective_rows(self) -> float:
        return self.values.shape[1] if self.weights is None else 1 / np.sum(self.shares**2)

    def crop(self, box: Floats) -> "Points":
        if not self.values.size or within(self.extent, box).all():
            return self
        return self.select(within(self.values, box))

    def select(self, mask: Mask) -> "Points":
        if mask.all():
            return self
        kept = self.kept.copy()
        kept[self.kept] = mask
        weights = None if self.weights is None else self.weights[mask]
        stretch = None if self.stretch is None else self.stretch[mask]
        values = self.values.compress(mask, axis=1)
        return replace(self, values=values, weights=weights, kept=kept, stretch=stretch)


def as_table(rows: ArrayLike, names: Sequence[str] | None = None) -> tuple[Floats, tuple[str, ...]]:
    """Numbers as (rows, columns), and the columns' names: those given, a frame's, or made up."""
    try:
        if hasattr(rows, "to_numpy"):
            table = rows.to_numpy(dtype=float, na_value=np.nan)
        else:
            table = np.asarray(rows, dtype=float)
    except (TypeError, ValueError) as error:
        raise DataError("Choose columns that hold only numbers.") from error
    if table.ndim == 1:
        table = table[:, None]
    if table.ndim != 2 or not table.size:
        raise DataError("This needs a table with at least one row and one column of numbers.")
    if len(table) > MAX_ROWS:
        raise DataError(f"The table has {len(table):,} rows; the limit is {MAX_ROWS:,}.")
    if names is None:
        series_name = getattr(rows, "name", None) if np.ndim(rows) == 1 else None
        numbered = [f"column {position + 1}" for position in range(table.shape[1])]
        names = getattr(rows, "columns", numbered) if series_name is None else [series_name]
    if len(names) != table.shape[1]:
        raise DataError(f"There are {len(names)} names for {table.shape[1]} columns.")
    return table, tuple(map(str, names))


def make_points(
    rows: ArrayLike,
    weights: ArrayLike | None,
    names: Sequence[str] | None,
    log: bool | Sequence[bool],
) -> Points:
    table, names = as_table(rows, names)
    if len(names) > 2:
        raise DataError(f"A density takes one or two columns, not {len(names)}.")
    logged = np.broadcast_to(log, len(names)).astype(bool)
    values = np.ascontiguousarray(table.T)
    sample = Points(
        on_axes(values, logged) if logged.any() else values,
        None if weights is None else checked_weights(weights, len(table)),
        names,
        tuple(logged.tolist()),
        kept=np.ones(len(table), dtype=bool),
    )
    if not np.isfinite(sample.extent).all():
        complete, usable = finite(values), finite(sample.values)
        missing, nonpositive = int(np.sum(~complete)), int(np.sum(complete & ~usable))
        sample = replace(sample, missing=missing, nonpositive=nonpositive).select(usable)
    return sample if sample.weights is None else sample.select(sample.weights > 0)


def on_axes(values: Floats, log: ArrayLike) -> Floats:
    """Values (columns, rows) in the axes' units; minus infinity where a log axis has no place."""
    logged = np.asarray(log)
    values = values.copy()
    with np.errstate(divide="ignore"):
        values[logged] = np.log10(np.maximum(values[logged], 0))
    return values


def checked_weights(weights: ArrayLike, rows: int) -> Floats:
    weights = np.asarray(weights, dtype=float)
    if weights.shape != (rows,) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise DataError("Each row needs one weight, of zero or more.")
    return weights


def group_labels(labels: ArrayLike, kept: Mask) -> dict[Hashable, Mask]:
    """Which of the kept rows have each label, in sorted order, and then None for empty labels."""
    if np.shape(labels) != kept.shape:
        raise DataError(f"There are {np.size(labels):,} labels for {len(kept):,} rows.")
    codes, names = pd.factorize(pd.Series(labels)[kept], sort=True)
    if len(names) > MAX_COMPONENTS:
        raise DataError(
            f"There are {len(names):,} different labels; the rows can be split into at most "
            f"{MAX_COMPONENTS} groups."
        )
    masks = {name: codes == code for code, name in [*enumerate(names.tolist()), (-1, None)]}
    return {name: mask for name, mask in masks.items() if mask.any()}


def finite(values: Floats) -> Mask:
    return np.logical_and.reduce(np.isfinite(values))


def within(values: Floats, box: Floats) -> Mask:
    """Which of the values (columns, rows) lie in a box, (columns, 2)."""
    return np.logical_and.reduce((values >= box[:, :1]) & (values <= box[:, 1:]))


def survey(sample: Points) -> Points:
    """Enough rows to judge the shape by, drawn with a fixed seed."""
    rows = sample.values.shape[1]
    if rows <= 2 * SURVEYED_ROWS:
        return sample
    rng = np.random.default_rng(0)
    if sample.weights is None:
        chosen, weights = _one_from_each_stretch(rows, rng), None
    else:
        # Priority sampling: heavy rows are all kept, and light ones stand in for each other.
        priority = sample.weights / (1 - rng.random(rows))
        order = np.argpartition(-priority, SURVEYED_ROWS)
        chosen = order[:SURVEYED_ROWS]
        weights = np.maximum(sample.weights[chosen], priority[order[SURVEYED_ROWS]])
    values = sample.values.take(chosen, axis=1)
    for column in np.flatnonzero(np.ptp(values, axis=1) == 0):
        # The column is nearly constant, and the draw missed the few rows that differ.
        farthest = np.abs(sample.values[column] - values[column, 0]).argmax()
        values[:, column] = sample.values[:, farthest]
    return replace(sample, values=values, weights=weights, kept=np.ones(SURVEYED_ROWS, dtype=bool))


def _one_from_each_stretch(rows: int, rng: np.random.Generator) -> Ints:
    starts = np.arange(SURVEYED_ROWS + 1) * rows // SURVEYED_ROWS
    return starts[:-1] + (np.diff(starts) * rng.random(SURVEYED_ROWS)).astype(np.intp)


def fences(column: Floats) -> tuple[float, float]:
    """The limits past which a value is too far out to set the bandwidth or the grid."""
    ordered = np.sort(column)
    low, high = _fences_of(ordered)
    # A code for "missing" can fill many rows, yet it is one wild value among the distinct ones.
    distinct_low, distinct_high = _fences_of(ordered[np.r_[True, ordered[1:] > ordered[:-1]]])
    tenth = len(ordered) // 10
    if distinct_low <= ordered[tenth]:
        low = max(low, distinct_low)
    if distinct_high >= ordered[-1 - tenth]:
        high = min(high, distinct_high)
    return low, high


def _fences_of(ordered: Floats) -> tuple[float, float]:
    count = len(ordered)
    trimmed = max(count // 100, min(5, (count + 5) // 10))
    low, high = ordered[trimmed], ordered[-1 - trimmed]
    if low == high:
        return -np.inf, np.inf
    lower, upper = ordered[count // 4], ordered[-1 - count // 4]
    margin, far = (high - low) / 4, 12 * (upper - lower)
    return min(low - margin, lower - far), max(high + margin, upper + far)
