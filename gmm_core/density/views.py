"""What is drawn from an estimate: contours, marginals, groups and each row's own kernel."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from gmm_core.arrays import Floats
from gmm_core.density.bounds import mirror_images
from gmm_core.density.estimate import Estimate
from gmm_core.density.grid import density_on, window_of
from gmm_core.density.lattice import REACH
from gmm_core.density.sample import Sample, checked_weights, group_labels, within
from gmm_core.errors import DataError

MAX_KERNEL_VALUES = 10_000_000


def contour_levels(estimate: Estimate, shares: Sequence[float]) -> Floats:
    """For each share, the density whose contour encloses that share of the mass on the grid."""
    if not all(0 < share < 1 for share in shares):
        raise DataError("A contour encloses a share between 0 and 1.")
    trapezoids = [np.r_[0.5, np.ones(len(axis) - 2), 0.5] for axis in estimate.axes]
    order = np.argsort(estimate.density, axis=None)[::-1]
    heights = estimate.density.ravel()[order]
    masses = heights * reduce(np.multiply.outer, trapezoids).ravel()[order]
    return np.interp(np.multiply(shares, masses.sum()), np.cumsum(masses) - masses / 2, heights)


def marginal(estimate: Estimate, column: int) -> Estimate:
    """The estimate with its other column integrated out, on the same axis."""
    one, sample = [column], estimate.sample
    narrowed = replace(
        estimate,
        axes=(estimate.axes[column],),
        kernel_covariance=estimate.kernel_covariance[np.ix_(one, one)],
        bounds=estimate.bounds[one],
    )
    names, log = (sample.names[column],), (sample.log[column],)
    alone = replace(sample, values=sample.values[one], names=names, log=log)
    return _redrawn(narrowed, alone, estimate.share)


def split_by_label(estimate: Estimate, labels: ArrayLike) -> dict[Hashable, Estimate]:
    """One estimate a label, scaled by its share. They add up to the whole, on its axes.

    There is a label for each row given to `kde`. Rows with an empty label come under None.
    """
    sample = estimate.sample
    shares = estimate.share * sample.shares
    return {
        name: _redrawn(estimate, sample.select(mask), shares[mask].sum())
        for name, mask in group_labels(labels, sample.kept).items()
    }


def split_by_component(estimate: Estimate, responsibilities: Floats) -> list[Estimate]:
    """Likewise, sharing each row out by its responsibilities, (rows, components)."""
    sample, parts = estimate.sample, []
    for column in responsibilities.T:
        weights = checked_weights(np.nan_to_num(column), len(sample.kept))[sample.kept]
        weights = weights * sample.shares
        members = replace(sample, weights=weights).select(weights > 0)
        parts.append(_redrawn(estimate, members, estimate.share * weights.sum()))
    return parts


def row_kernels(estimate: Estimate) -> Floats:
    """Each row's own bump, (rows, *grid), in the order of the sample. They sum to the density."""
    sample, kernel = estimate.sample, estimate.kernel_covariance
    most = MAX_KERNEL_VALUES // estimate.density.size
    if sample.values.shape[1] > most:
        raise DataError(f"Each row's own kernel can be drawn for at most {most:,} rows.")
    lower = np.linalg.cholesky(kernel)
    whiten = np.linalg.inv(lower)
    centres = sample.values.reshape(len(kernel), -1, *[1] * len(kernel))
    bumps = np.zeros((centres.shape[1], *estimate.density.shape))
    grid = np.meshgrid(*estimate.axes, indexing="ij")
    for image in mirror_images(grid, estimate.bounds, REACH * estimate.bandwidths):
        offsets = np.tensordot(whiten, np.array(image)[:, None] - centres, axes=1)
        bumps += np.exp(-(offsets**2).sum(axis=0) / 2)
    peak = estimate.share / np.prod(np.sqrt(2 * np.pi) * np.diag(lower))
    return bumps * peak * sample.shares.reshape(centres.shape[1:])


def _redrawn(estimate: Estimate, sample: Sample, share: float) -> Estimate:
    """The estimate's kernel, bounds and axes, applied to other rows."""
    density = density_on(estimate.axes, sample, estimate.kernel_covariance, estimate.bounds)
    return replace(
        estimate,
        density=share * density,
        sample=sample,
        beyond=int(np.count_nonzero(~within(sample.values, window_of(estimate.axes)))),
        share=float(share),
    )
