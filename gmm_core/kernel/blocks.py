"""Rows laid out for the kernel: column-major, and grouped by how many cells they miss.

A cell that is known only to lie in an interval, such as below a limit of detection, is a missing
cell with bounds. `intervals` holds the low ends and then the high ends, NaN for any other cell.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gmm_core.arrays import Floats, Ints

_UNBOUNDED = 1e30  # stands in for infinity, which would breed NaN in 0 × ∞


@dataclass(frozen=True)
class Block:
    """Rows that all miss the same number of cells, sorted by which ones they miss."""

    columns: Floats  # (columns, rows), NaN where missing
    weights: Floats | None
    positions: Ints | range  # where the rows stood before sorting
    patterns: np.ndarray | None = None  # (patterns, missing cells): the columns that each lacks
    pattern_of: Ints | None = None  # (rows,), ascending from 0
    bounds: Floats | None = None  # (2, missing cells, rows)

    def __len__(self) -> int:
        return self.columns.shape[1]

    @property
    def destination(self) -> Ints | slice:
        """An index that puts results for these rows back in the original order."""
        if isinstance(self.positions, range):
            return slice(self.positions.start, self.positions.stop)
        return self.positions

    @cached_property
    def gaps(self) -> Ints:
        """The columns that each row lacks, shape (missing cells, rows)."""
        assert self.patterns is not None and self.pattern_of is not None
        return self.patterns.T.take(self.pattern_of, axis=1).astype(np.intp)

    @cached_property
    def cells(self) -> Ints:
        """The places of those cells in the flattened `columns`."""
        return self.gaps * len(self) + np.arange(len(self))

    def cut(self, start: int, stop: int) -> "Block":
        if stop - start == len(self):
            return self
        part = slice(start, stop)
        weights = None if self.weights is None else self.weights[part]
        if self.patterns is None or self.pattern_of is None:
            return Block(self.columns[:, part], weights, self.positions[part])
        first, last = self.pattern_of[start], self.pattern_of[stop - 1]
        return Block(
            self.columns[:, part],
            weights,
            self.positions[part],
            self.patterns[first : last + 1],
            self.pattern_of[part] - first,
            None if self.bounds is None else self.bounds[..., part],
        )


Blocks = tuple[Block, ...]


def sort_by_pattern(columns: Floats, intervals: Floats | None = None) -> Ints | None:
    """A stable order of the rows by their missing cells, or None when no cell is missing."""
    missing = np.isnan(columns)
    if not missing.any():
        return None
    return np.lexsort((*np.packbits(missing, axis=0), _block_keys(missing, intervals)))


def lay_out(
    columns: Floats, weights: Floats | None, order: Ints | None, intervals: Floats | None = None
) -> Blocks:
    """Group `columns`, whose rows have already been put in the `order` of `sort_by_pattern`."""
    if order is None:
        return (Block(columns, weights, range(columns.shape[1])),)
    missing = np.isnan(columns)
    keys = _block_keys(missing, intervals)
    edges = np.r_[0, np.flatnonzero(np.diff(keys)) + 1, len(keys)]
    blocks = []
    for part in map(slice, edges[:-1], edges[1:]):
        patterns = pattern_of = bounds = None
        count, bounded = divmod(int(keys[part.start]), 2)
        if count:
            gaps = missing[:, part]
            opens = np.r_[True, (gaps[:, 1:] != gaps[:, :-1]).any(axis=0)]
            patterns = np.nonzero(gaps[:, opens].T)[1].reshape(-1, count).astype(np.int16)
            pattern_of = np.cumsum(opens) - 1
        if bounded and intervals is not None:
            low, high = intervals[:, :, part].mT[:, gaps.T].reshape(2, -1, count)
            bounds = np.array([np.fmax(low, -_UNBOUNDED), np.fmin(high, _UNBOUNDED)]).mT.copy()
        shares = None if weights is None else weights[part]
        blocks.append(Block(columns[:, part], shares, order[part], patterns, pattern_of, bounds))
    return tuple(blocks)


def reorder_in_place(columns: np.ndarray | None, order: Ints | None) -> None:
    """Along the last axis, and one column at a time, so that the table is never held twice."""
    if columns is not None and order is not None:
        for place in np.ndindex(columns.shape[:-1]):
            columns[place] = columns[place][order]


def _block_keys(missing: np.ndarray, intervals: Floats | None) -> np.ndarray:
    """Twice the number of missing cells, and one more if any of them has bounds."""
    keys = 2 * missing.sum(axis=0, dtype=np.int16)
    return keys if intervals is None else keys + ~np.isnan(intervals[0]).all(axis=0)
