"""The floor under covariances: none is narrower than the data's resolution.

Nothing is added to a covariance, so an ordinary fit is untouched and the units do not matter.
"""

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.linalg import compose, diagonals, from_diagonals, outer, positive_definite

FLATTEST = 1e-11  # of a component's own variances; a flatter one could not be inverted


def clip_eigenvalues(covariances: Floats, floor: Floats, diagonal: bool = False) -> Floats:
    """Clip the eigenvalues, in units of the floor, at one."""
    if diagonal:
        return from_diagonals(np.maximum(diagonals(covariances), floor))
    floors = own_floors(covariances, floor)
    low = ~positive_definite(covariances - from_diagonals(floors))
    if not low.any():
        return covariances
    spectra, axes = spectra_in_floors(covariances[low], floor)
    lifted = covariances.copy()
    lifted[low] += compose(axes, np.maximum(1 - spectra, 0)) * outer(np.sqrt(floors[low]))
    return lifted


def in_floors(matrices: Floats, covariances: Floats, floor: Floats) -> Floats:
    """`matrices` in units of the floor that holds for `covariances`."""
    return matrices / outer(np.sqrt(own_floors(covariances, floor)))


def spectra_in_floors(covariances: Floats, floor: Floats) -> tuple[Floats, Floats]:
    spectra, axes = np.linalg.eigh(in_floors(covariances, covariances, floor))
    return spectra, axes


def own_floors(covariances: Floats, floor: Floats) -> Floats:
    return np.maximum(floor, FLATTEST * diagonals(covariances))
