"""A `Mixture` as scikit-learn's fitted attributes, which a program may read, change or assign."""

import numpy as np
from numpy.typing import ArrayLike

from gmm_core.arrays import Floats
from gmm_core.errors import DataError
from gmm_core.linalg import diagonals, from_diagonals, invert, positive_definite
from gmm_core.mixture import Mixture

# Three forms of one thing. Where several change at once, the first is believed.
_MATRICES = ("covariances_", "precisions_cholesky_", "precisions_")
_NAMES = ("weights_", "means_", *_MATRICES)


class MixtureAttributes:
    covariance_type: str

    @property
    def mixture_(self) -> Mixture:
        """The mixture that the attributes describe at this moment."""
        if not self.__sklearn_is_fitted__():
            raise AttributeError("There is no mixture_ before a fit.")
        seen = getattr(self, "_seen", {})
        changed = [
            name
            for name in _NAMES
            if hasattr(self, name) and not np.array_equal(getattr(self, name), seen.get(name, ()))
        ]
        if changed:
            self._remember(self._assigned(changed))
        return self._mixture

    @mixture_.setter
    def mixture_(self, mixture: Mixture) -> None:
        self.weights_ = mixture.weights.copy()
        self.means_ = mixture.means.copy()
        self.covariances_ = self._compact(mixture.covariances)
        self.precisions_ = self._compact(invert(mixture.covariances)[0])
        roots = np.triu(np.linalg.inv(np.linalg.cholesky(mixture.covariances)).mT)
        self.precisions_cholesky_ = self._compact(roots)
        self._remember(mixture)

    def __sklearn_is_fitted__(self) -> bool:
        has = vars(self).keys()
        return has >= {"weights_", "means_"} and not has.isdisjoint(_MATRICES)

    def _remember(self, mixture: Mixture) -> None:
        """Copies are kept, so that a change made in place shows too."""
        self._mixture = mixture
        self._seen = {name: np.array(getattr(self, name)) for name in _NAMES if hasattr(self, name)}

    def _assigned(self, changed: list[str]) -> Mixture:
        means, weights = np.asarray(self.means_, float), np.asarray(self.weights_, float)
        if means.ndim != 2 or not weights.sum() > 0:
            raise DataError("means_ needs a row for each component, and weights_ a positive sum.")
        source = next((name for name in _MATRICES if name in changed), None)
        if source is None:
            covariances = self._mixture.covariances
        else:
            covariances = self._covariances_from(source, getattr(self, source), *means.shape)
        return Mixture(weights / weights.sum(), means, covariances)

    def _covariances_from(self, name: str, values: ArrayLike, count: int, size: int) -> Floats:
        """Full covariances, from the attribute or setting of this name in its compact shape."""
        matrices = np.asarray(values, dtype=float)
        shape = self._compact(np.zeros((count, size, size))).shape
        if matrices.shape != shape:
            raise DataError(f"{name} must have shape {shape}, not {matrices.shape}.")
        if self.covariance_type in {"diag", "spherical"}:
            matrices = from_diagonals(matrices.reshape(count, -1) * np.ones(size))
        matrices = np.broadcast_to(matrices, (count, size, size))
        if "cholesky" in name:
            matrices = matrices @ matrices.mT
        if not positive_definite(matrices).all():
            raise DataError(f"{name} must be positive definite.")
        return np.linalg.inv(matrices) if name.startswith("precisions") else matrices

    def _compact(self, matrices: Floats) -> Floats:
        """A copy in the shape in which scikit-learn gives this family's matrices."""
        match self.covariance_type:
            case "tied":
                return matrices[0].copy()
            case "diag":
                return diagonals(matrices).copy()
            case "spherical":
                return diagonals(matrices).mean(axis=1)
        return matrices.copy()
