"""A sample's density on a regular grid, by whichever route is less work."""

from dataclasses import replace

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.density.bounds import mirror_images
from gmm_core.density.lattice import REACH, node_count, smooth
from gmm_core.density.points import Points

Axes = tuple[Floats, ...]
# How many kernel values can be computed in the time that one node of a lattice takes.
VALUES_PER_NODE = 2
BLOCK_VALUES = 50_000


def window_of(axes: Axes) -> Floats:
    return np.array([axis[[0, -1]] for axis in axes])


def grown(box: Floats, kernel: Floats, bandwidths: float) -> Floats:
    return box + bandwidths * np.outer(np.sqrt(np.diag(kernel)), [-1, 1])


def rows_in_reach(axes: Axes, sample: Points, kernel: Floats) -> tuple[Points, float]:
    """The rows whose kernels touch the grid, and their share of the mass."""
    near = sample.crop(grown(window_of(axes), kernel, REACH))
    if near is sample:
        return near, float(near.values.size > 0)
    return near, float(sample.shares[near.kept[sample.kept]].sum())


def density_on(axes: Axes, sample: Points, kernel: Floats, bounds: Floats) -> Floats:
    if sample.stretch is not None:
        return _stretched(axes, sample, sample.stretch, kernel, bounds)
    near, mass = rows_in_reach(axes, sample, kernel)
    if not mass:
        return np.zeros([len(axis) for axis in axes])
    if len(axes) == 2:
        # A narrow kernel needs a huge lattice, but touches few points of a coarse grid.
        reach = REACH * np.sqrt(np.diag(kernel))
        touched = np.prod(2 * reach / [np.ptp(axis) / (len(axis) - 1) for axis in axes] + 1)
        if touched * near.values.shape[1] < VALUES_PER_NODE * node_count(near, kernel):
            images = mirror_images(axes, bounds, reach)
            return mass * np.sum([_stamp(image, near, kernel) for image in images], axis=0)
    return smooth(near, kernel, mass).at(np.ix_(*axes), bounds)


def _stretched(
    axes: Axes, sample: Points, stretch: Floats, kernel: Floats, bounds: Floats
) -> Floats:
    """One pass for each of the few widths."""
    plain, shares = replace(sample, stretch=None), sample.shares
    total = np.zeros([len(axis) for axis in axes])
    for width in np.unique(stretch):
        rows = stretch == width
        total += shares[rows].sum() * density_on(
            axes, plain.select(rows), kernel * width**2, bounds
        )
    return total


def _stamp(axes: Axes, sample: Points, kernel: Floats) -> Floats:
    """Add each row's kernel to the patch of the grid around it. An axis may run backwards."""
    near = sample.crop(grown(np.sort(window_of(axes)), kernel, REACH))
    shares = sample.shares[near.kept[sample.kept]]
    widths = np.sqrt(np.diag(kernel))
    correlation = kernel[0, 1] / widths.prod()
    (columns, across), (lines, up) = map(_patches, axes, near.values, widths)
    total = np.zeros(len(axes[0]) * len(axes[1]))
    block = 1 + max(BLOCK_VALUES, len(total)) // (across.shape[1] * up.shape[1])
    for start in range(0, len(shares), block):
        rows = slice(start, start + block)
        first = across[rows, :, None]
        exponent = (up[rows, None, :] - correlation * first) ** 2 / (2 * correlation**2 - 2)
        heights = np.exp(np.maximum(exponent, -200, out=exponent), out=exponent)
        heights *= shares[rows, None, None] * np.exp(-np.minimum(first**2 / 2, 200))
        cells = columns[rows, :, None] * len(axes[1]) + lines[rows, None, :]
        total += np.bincount(cells.ravel(), heights.ravel(), len(total))
    return total.reshape(len(axes[0]), -1) / (
        2 * np.pi * widths.prod() * (1 - correlation**2) ** 0.5
    )


def _patches(axis: Floats, values: Floats, width: float) -> tuple[np.ndarray, Floats]:
    """For each value, the indices of the points in reach, and their offsets in bandwidths."""
    step = (axis[-1] - axis[0]) / (len(axis) - 1)
    reach = REACH * width / abs(step)
    length = min(len(axis), int(2 * reach) + 1)
    starts = np.clip(np.ceil((values - axis[0]) / step - reach), 0, len(axis) - length)
    indices = starts.astype(np.intp)[:, None] + np.arange(length)
    return indices, (axis[indices] - values[:, None]) / width
