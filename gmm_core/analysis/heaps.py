"""Values that many rows share in a finely measured column: a default, a limit of detection, a zero.

A density can only chase such a heap with ever more and narrower components, so heaps are
smoothed away before models are compared.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.fitting.layout import reorder_in_place, sort_by_pattern
from gmm_core.fitting.sample import Sample

_FEWEST_VALUES = 20  # a column with fewer is coarse, and its rounding step protects it
_TIMES_NEIGHBOURS = 6
_EXAMINED_ROWS = 50_000


class Heap(NamedTuple):
    column: int
    value: float  # in the data's units
    share: float
    standardised: float
    blur: float  # for a heap that stands apart as a group, the spread that it is given; else 0


def find_heaps(sample: Sample) -> tuple[Heap, ...]:
    rows = slice(None, None, sample.n_rows // _EXAMINED_ROWS + 1)
    weights = np.ones(sample.n_rows) if sample.weights is None else sample.weights
    heaps = []
    for j, column in enumerate(sample.columns[:, rows]):
        present = ~np.isnan(column)
        values, inverse, repeats = np.unique(
            column[present], return_inverse=True, return_counts=True
        )
        if len(values) < _FEWEST_VALUES:
            continue
        counts = np.bincount(inverse, weights[rows][present])
        for at in np.flatnonzero(counts >= max(10, 0.03 * counts.sum())):
            around = np.r_[counts[max(at - 3, 0) : at], counts[at + 1 : at + 4]]
            # One heavy row in a weighted table is a heap only if the values lie on a grid.
            repeated = repeats[at] > 1 or sample.floor[j] > 1e-12
            if repeated and counts[at] >= _TIMES_NEIGHBOURS * (np.median(around) + 1):
                value = float(f"{values[at] * sample.scale[j] + sample.centre[j]:.12g}")
                value = 0.0 if abs(value) < 1e-12 * sample.scale[j] else value
                share = float(counts[at] / counts.sum())
                heaps.append(Heap(j, value, share, values[at], _blur(values, at)))
    return tuple(heaps)


def without_heaps(sample: Sample, heaps: tuple[Heap, ...], rng: np.random.Generator) -> Sample:
    """Cells on a heap among other values count as missing. A heap that stands apart is blurred."""
    if not heaps:
        return sample
    columns = sample.columns.copy()
    for heap in heaps:
        cells = np.flatnonzero(columns[heap.column] == heap.standardised)
        blurred = rng.normal(heap.standardised, heap.blur, len(cells))
        columns[heap.column, cells] = blurred if heap.blur else np.nan
    kept = ~np.isnan(columns).all(axis=0)
    columns = columns.compress(kept, axis=1)
    weights = None if sample.weights is None else sample.weights[kept]
    order = sort_by_pattern(columns)
    reorder_in_place(columns, order)
    if weights is not None and order is not None:
        weights = weights[order]
    return replace(sample, columns=columns, weights=weights)


def _blur(values: Floats, at: int) -> float:
    distances = np.sort(np.abs(np.delete(values, at) - values[at]))
    nearest = distances[: len(distances) // 2]
    spread = float(nearest.std())
    return spread if nearest[0] > 2 * spread else 0.0
