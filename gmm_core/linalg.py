"""Linear algebra on stacks of small symmetric matrices, shape (..., size, size)."""

import math

import numpy as np
from scipy.linalg.lapack import dpotrf

from gmm_core.arrays import Floats, Mask

_SMALL = 10


def diagonals(matrices: Floats) -> Floats:
    return matrices.diagonal(0, -2, -1)


def from_diagonals(values: Floats) -> Floats:
    return values[..., None] * np.eye(values.shape[-1])


def outer(left: Floats, right: Floats | None = None) -> Floats:
    return left[..., :, None] * (left if right is None else right)[..., None, :]


def compose(axes: Floats, variances: Floats) -> Floats:
    """The matrices with these eigenvectors (in columns) and eigenvalues."""
    return (axes * variances[..., None, :]) @ axes.mT


def invert(matrices: Floats) -> tuple[Floats, Floats]:
    """Inverses and log determinants of positive definite matrices."""
    if _many_and_small(matrices):
        inverses, pivots = _sweep(matrices)
        return inverses, np.log(np.abs(pivots)).sum(axis=-1)
    if matrices.shape[-1] > _SMALL and np.count_nonzero(matrices) == diagonals(matrices).size:
        return from_diagonals(1 / diagonals(matrices)), np.log(diagonals(matrices)).sum(axis=-1)
    inverses = np.asarray(np.linalg.inv(matrices), dtype=float)
    return (inverses + inverses.mT) / 2, np.linalg.slogdet(matrices)[1]


def positive_definite(matrices: Floats) -> Mask:
    if _many_and_small(matrices):
        with np.errstate(all="ignore"):
            return np.asarray((_sweep(matrices)[1] > 0).all(axis=-1))
    # NumPy's Cholesky would not say which of the matrices failed.
    factors = map(dpotrf, matrices.reshape(-1, *matrices.shape[-2:]))
    found = [not failed and math.isfinite(root[-1, -1]) for root, failed in factors]
    return np.array(found, dtype=bool).reshape(matrices.shape[:-2])


def _many_and_small(matrices: Floats) -> bool:
    """Whether LAPACK's cost per call would outweigh the arithmetic."""
    size = matrices.shape[-1]
    return size <= _SMALL and matrices.size >= 8 * size**3


def _sweep(matrices: Floats) -> tuple[Floats, Floats]:
    """Inverses and pivots by Gauss-Jordan elimination of all the matrices at once."""
    size = matrices.shape[-1]
    work = matrices.reshape(-1, size, size).transpose(1, 2, 0).copy()
    pivots = np.empty(work.shape[1:])
    for j in range(size):
        row = work[j].copy()
        pivots[j] = row[j]
        scaled = row / row[j]
        work -= scaled[:, None] * row
        scaled[j] = -1 / row[j]
        work[j] = work[:, j] = scaled
    inverses = np.negative(work.transpose(2, 0, 1), order="C")
    return inverses.reshape(matrices.shape), pivots.T.reshape(matrices.shape[:-1])
