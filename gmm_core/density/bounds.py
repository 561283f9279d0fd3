"""Natural bounds: finding them, and folding back the mass that would cross them.

Bounds are (columns, 2) in the axes' units, and infinite on an open side.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Literal

import numpy as np
from scipy.special import ndtr

from gmm_core.arrays import Floats
from gmm_core.density.points import Points, on_axes
from gmm_core.errors import DataError

Ends = tuple[float | None, float | None]
Bounds = Literal["auto"] | Ends | Sequence[Literal["auto"] | Ends | None] | None


def stated_bounds(bounds: Bounds, sample: Points) -> Floats:
    """The caller's bounds, with NaN for a column whose bounds are to be found."""
    columns = len(sample.names)
    each: Sequence = [bounds] * columns if bounds is None or isinstance(bounds, str) else bounds
    if len(each) == 2 and all(end is None or np.isreal(end) is True for end in each):
        each = [each] * columns
    if len(each) != columns:
        raise DataError("Give one pair of bounds for each column.")
    stated = np.array([_ends(ends, name) for ends, name in zip(each, sample.names, strict=True)])
    return on_axes(stated, sample.log)


def _ends(ends: Literal["auto"] | Ends | None, name: str) -> tuple[float, float]:
    if isinstance(ends, str) and ends == "auto":
        return np.nan, np.nan
    low, high = (None, None) if ends is None else ends
    low, high = -np.inf if low is None else float(low), np.inf if high is None else float(high)
    if not low < high:
        raise DataError(f"The lower bound of “{name}” must be below its upper bound.")
    return low, high


def natural_bounds(core: Points, reached: Floats, kernel: Floats) -> Floats:
    """Zero, 1 or 100, where the rows stop short of it but their kernels would spill over.

    `reached` is the extent of all the rows inside the fences, and `core` a survey of them.
    """
    found = np.tile([-np.inf, np.inf], (len(kernel), 1))
    shares, rows = core.shares, core.effective_rows
    for column, (low, high) in enumerate(reached):
        values, width, log = core.values[column], np.sqrt(kernel[column, column]), core.log[column]
        if not log and (low >= 0 or high <= 0) and rows * _spill(values, shares, 0, width) > 0.02:
            found[column, 0 if low >= 0 else 1] = 0
        # Many columns end below 1 or 100 by chance, so these need more evidence than zero does.
        for top in (0, 2) if log else (1, 100):
            if high <= top and (log or low >= 0):
                if _spill(values, shares, top, width) > max(0.002, 1 / rows):
                    found[column, 1] = top
                break
    return found


def _spill(values: Floats, shares: Floats, bound: float, width: float) -> float:
    distances = np.abs(values - bound) / width
    near = distances < 6
    return np.sum(shares[near] * ndtr(-distances[near]))


def with_counts_levelled(sample: Points, bounds: Floats) -> Points:
    """Halve the weight of a whole number that lies on a bound, since it is its own mirror image.

    A count stands for a whole unit, like its neighbours. A rounded measurement on a bound stands
    for half a step, so there the doubled height is right.
    """
    for values, ends, log in zip(sample.values, bounds, sample.log, strict=True):
        if log or np.isinf(ends).all():
            continue
        on_bound = (values == ends[0]) | (values == ends[1])
        if on_bound.any() and (values == np.rint(values)).all():
            weights = np.where(on_bound, 0.5, 1) * (1 if sample.weights is None else sample.weights)
            sample = replace(sample, weights=weights, levelled=True)
    return sample


def mirror_images(points: Sequence[Floats], bounds: Floats, reach: Floats) -> Iterator[tuple]:
    """The points, and each of their reflections that comes within `reach` of the bounds.

    Summing an unbounded density over these folds all its mass inside. The points come as one
    array of coordinates a column.
    """
    return product(*map(_reflections, points, bounds, reach))


def _reflections(coordinates: Floats, ends: Floats, reach: float) -> list[Floats]:
    low, high = ends
    if np.isinf(ends).any():
        return [coordinates, *(2 * end - coordinates for end in ends[np.isfinite(ends)])]
    # Two mirrors face each other, so the images repeat.
    images, below, above = [coordinates], coordinates, coordinates
    for _ in range(int(np.ceil(reach / (high - low)))):
        below, above = 2 * low - above, 2 * high - below
        images += [below, above]
    return images
