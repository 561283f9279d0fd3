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
from gmm_core.preparation.outliers import outlying_values
from gmm_core.preparation.rounding import SortedColumn, sort_column
from gmm_core.preparation.weights import WeightKind, checked_weights, resolve_weights

SURVEYED_ROWS = 6_000
# A heavy tail is no outlier, but a grid that followed it further would not resolve the bulk.
FARTHEST_QUARTILE_RANGES = 12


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
    counts: Floats | None = None  # how many equal rows each one stands for, in a tally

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
        """The number of equal, independent rows that would make an estimate as steady."""
        if self.weights is None:
            return self.values.shape[1]
        return 1 / np.sum(self.shares**2 / (1 if self.counts is None else self.counts))

    def crop(self, box: Floats) -> "Points":
        if not self.values.size or within(self.extent, box).all():
            return self
        return self.select(within(self.values, box))

    def select(self, mask: Mask) -> "Points":
        if mask.all():
            return self
        kept = self.kept.copy()
        kept[self.kept] = mask
        return replace(self.take(np.flatnonzero(mask)), kept=kept)

    def take(self, rows: Ints) -> "Points":
        weights, stretch, counts = (
            None if part is None else part[rows]
            for part in (self.weights, self.stretch, self.counts)
        )
        values = self.values.take(rows, axis=1)
        return replace(self, values=values, weights=weights, stretch=stretch, counts=counts)


def as_table(rows: ArrayLike, names: Sequence[str] | None = None) -> tuple[Floats, tuple[str, ...]]:
    """Numbers as (rows, columns), and the columns' names: those given, a frame's, or made up."""
    try:
        if hasattr(rows, "to_numpy"):
            table = rows.to_numpy(dtype=float, na_value=np.nan)
        else:
            table = np.ma.filled(np.asanyarray(rows, dtype=float), np.nan)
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
    return table, tuple(name if isinstance(name, str) else str(name) for name in names)


def make_points(
    rows: ArrayLike,
    weights: ArrayLike | None,
    weight_kind: WeightKind | None,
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
    if sample.weights is not None:
        sample = sample.select(sample.weights > 0)
    if not sample.values.size:
        return sample
    recorded = table if sample.kept.all() else table[sample.kept]
    resolved = resolve_weights(recorded, sample.weights, weight_kind)
    if resolved is None:
        return sample
    counts = resolved.values if resolved.kind == "counts" else None
    return replace(sample, weights=resolved.values, counts=counts)


def on_axes(values: Floats, log: ArrayLike) -> Floats:
    """Values (columns, rows) in the axes' units; minus infinity where a log axis has no place."""
    logged = np.asarray(log)
    values = values.copy()
    with np.errstate(divide="ignore"):
        values[logged] = np.log10(np.maximum(values[logged], 0))
    return values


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
    drawn = sample.take(chosen)
    values = drawn.values
    for column in np.flatnonzero(np.ptp(values, axis=1) == 0):
        # The column is nearly constant, and the draw missed the few rows that differ.
        farthest = np.abs(sample.values[column] - values[column, 0]).argmax()
        values[:, column] = sample.values[:, farthest]
    return replace(drawn, weights=weights, kept=np.ones(SURVEYED_ROWS, dtype=bool))


def _one_from_each_stretch(rows: int, rng: np.random.Generator) -> Ints:
    starts = np.arange(SURVEYED_ROWS + 1) * rows // SURVEYED_ROWS
    return starts[:-1] + (np.diff(starts) * rng.random(SURVEYED_ROWS)).astype(np.intp)


def fences(column: Floats, counts: Floats | None) -> tuple[float, float]:
    """The limits past which a value is too far out to set the bandwidth or the grid."""
    values, counts = sort_column(column, counts)
    outliers = outlying_values(SortedColumn(values, counts))
    usual = ~np.isin(values, outliers)
    values = values[usual]
    low, high = _tail_limits(SortedColumn(values, None if counts is None else counts[usual]))
    # Halfway to the nearest outlier, since rows that the survey missed may lie in between.
    below, above = outliers[outliers < values[0]], outliers[outliers > values[-1]]
    return (
        max(low, below.max(initial=-np.inf) / 2 + values[0] / 2),
        min(high, above.min(initial=np.inf) / 2 + values[-1] / 2),
    )


def _tail_limits(column: SortedColumn) -> tuple[float, float]:
    """Far past the quartiles, and also well outside the central 98%, where a small group lies."""
    values, counts = column
    ranks = np.arange(1, len(values) + 1) if counts is None else counts.cumsum()
    total = ranks[-1]
    trimmed = max(total // 100, min(5, (total + 5) // 10))
    wanted = [trimmed, total // 4, total - 1 - total // 4, total - 1 - trimmed]
    low, lower, upper, high = values[np.searchsorted(ranks, wanted, "right")]
    if low == high:
        return -np.inf, np.inf
    margin, far = (high - low) / 4, FARTHEST_QUARTILE_RANGES * (upper - lower)
    return min(low - margin, lower - far), max(high + margin, upper + far)
