"""Values that many rows share in a finely measured column: a default, a limit of detection, a zero.

A density can only chase such a heap with ever more and narrower components. So no
component may narrow onto one, and heaps are smoothed away before models are compared.
"""

from typing import NamedTuple

import numpy as np

from gmm_core.arrays import Floats

_FEWEST_VALUES = 20  # a column with fewer is coarse, and its rounding step protects it
_TIMES_NEIGHBOURS = 6
_EXAMINED_ROWS = 50_000


class PointMass(NamedTuple):
    column: int
    value: float  # in the data's units
    share: float
    standardised: float
    blur: float  # for a heap that stands apart as a group, the spread that it is given; else 0


def find_point_masses(
    columns: Floats, weights: Floats | None, centre: Floats, scale: Floats
) -> tuple[PointMass, ...]:
    """Among standardised `columns`, shape (columns, rows)."""
    rows = slice(None, None, columns.shape[1] // _EXAMINED_ROWS + 1)
    point_masses = []
    for j, column in enumerate(columns[:, rows]):
        present = ~np.isnan(column)
        values, inverse = np.unique(column[present], return_inverse=True)
        if len(values) < _FEWEST_VALUES:
            continue
        counts = np.bincount(inverse, None if weights is None else weights[rows][present])
        for at in np.flatnonzero(counts >= max(10, 0.03 * counts.sum())):
            around = np.r_[counts[max(at - 3, 0) : at], counts[at + 1 : at + 4]]
            if counts[at] >= _TIMES_NEIGHBOURS * (np.median(around) + 1):
                value = float(f"{values[at] * scale[j] + centre[j]:.12g}")
                value = 0.0 if abs(value) < 1e-12 * scale[j] else value
                share = float(counts[at] / counts.sum())
                point_masses.append(PointMass(j, value, share, values[at], _blur(values, int(at))))
    return tuple(point_masses)


def _blur(values: Floats, at: int) -> float:
    distances = np.sort(np.abs(np.delete(values, at) - values[at]))
    nearest = distances[: len(distances) // 2]
    spread = float(nearest.std())
    return spread if nearest[0] > 2 * spread else 0.0
