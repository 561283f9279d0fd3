"""An estimate's log density at new rows, for comparing it with a fitted model."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from gmm_core.arrays import Floats
from gmm_core.density.bounds import mirror_images
from gmm_core.density.estimate import Estimate
from gmm_core.density.grid import rows_in_reach, window_of
from gmm_core.density.lattice import REACH, smooth
from gmm_core.density.points import as_table, finite, on_axes, within
from gmm_core.errors import DataError

# The lattice's error is a share of its peak, so below this share it is no guide to a logarithm.
TRUSTED_SHARE = 1e-4
# The kernels left out of a direct sum add up to less than this share of it.
NEGLECTED_SHARE = 1e-4


def log_density(estimate: Estimate, rows: ArrayLike) -> Floats:
    """The natural log of the density at each row, per unit of the data even on a log axis.

    It is minus infinity past a bound, and NaN for a row with an empty cell.
    """
    table, _ = as_table(rows)
    sample = estimate.sample
    if table.shape[1] != len(sample.names):
        raise DataError(f"The rows have {table.shape[1]} columns, not {len(sample.names)}.")
    values = on_axes(table.T, sample.log)
    possible = finite(values) & within(values, estimate.bounds)
    values = values[:, possible]
    stretch = np.sum(values[list(sample.log)] * np.log(10) + np.log(np.log(10)), axis=0)
    scores = np.where(np.isnan(table).any(axis=1), np.nan, -np.inf)
    scores[possible] = _log_density_on_axes(estimate, values) - stretch + np.log(estimate.share)
    return scores


def _log_density_on_axes(estimate: Estimate, values: Floats) -> Floats:
    near, mass = rows_in_reach(estimate.axes, estimate.sample, estimate.kernel_covariance)
    if not mass:
        return _direct_sum(estimate, values)
    lattice = smooth(near, estimate.kernel_covariance, mass)
    density = lattice.at(list(values), estimate.bounds)
    trusted = within(values, window_of(estimate.axes)) & (density > TRUSTED_SHARE * lattice.peak)
    scores = np.log(np.where(trusted, density, 1))
    if not trusted.all():
        scores[~trusted] = _direct_sum(estimate, values[:, ~trusted])
    return scores


def _direct_sum(estimate: Estimate, values: Floats) -> Floats:
    """Sum in logarithms over the kernels that are near enough to matter."""
    lower = np.linalg.cholesky(estimate.kernel_covariance)
    whiten = np.linalg.inv(lower).T
    origin = window_of(estimate.axes).mean(axis=1)
    farthest = 1e50 * estimate.bandwidths  # Clipping there keeps squared distances finite.
    centres = np.clip(estimate.sample.values.T - origin, -farthest, farthest) @ whiten
    log_shares = np.log(estimate.sample.shares)
    tree = KDTree(centres, balanced_tree=False)
    images = mirror_images(list(values), estimate.bounds, REACH * estimate.bandwidths)
    offsets = np.array([np.column_stack(image) for image in images]) - origin
    places = np.clip(offsets, -farthest, farthest) @ whiten
    distances, nearest = tree.query(places)
    largest_term = (log_shares[nearest] - distances**2 / 2).max(axis=0)
    radii = np.sqrt(-2 * (largest_term + np.log(NEGLECTED_SHARE))) * (1 + 1e-12)
    sums = np.full(values.shape[1], -np.inf)
    for image, row in zip(*np.nonzero(distances <= radii), strict=True):
        near = np.array(tree.query_ball_point(places[image, row], radii[row]), dtype=np.intp)
        terms = log_shares[near] - ((centres[near] - places[image, row]) ** 2).sum(axis=1) / 2
        sums[row] = np.logaddexp.reduce(terms, initial=sums[row])
    return sums - np.log(np.sqrt(2 * np.pi) * np.diag(lower)).sum()
