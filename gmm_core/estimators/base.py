"""What both estimators do with their fitted `Mixture`."""

from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from gmm_core.arrays import Floats, Ints
from gmm_core.errors import DataError
from gmm_core.linalg import diagonals, from_diagonals, invert, outer
from gmm_core.mixture import Mixture
from gmm_core.prediction.imputation import Imputation, impute
from gmm_core.preparation.checks import check_finite, check_numeric, column_labels
from gmm_core.preparation.training import TrainingData, prepare


class MixtureEstimator(DensityMixin, BaseEstimator):
    n_components: int
    covariance_type: str
    tol: float
    max_iter: int
    random_state: Any
    set_aside_outliers: bool
    weights_init: ArrayLike | None
    means_init: ArrayLike | None
    precisions_init: ArrayLike | None

    def fit_predict(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Ints:
        return self.fit(X, sample_weight=sample_weight).predict(X)

    def predict(self, X: ArrayLike) -> Ints:
        """Each row's most probable component."""
        rows = self._rows_to_score(X)
        return self.mixture_.scores(rows).component

    def predict_proba(self, X: ArrayLike) -> Floats:
        rows = self._rows_to_score(X)
        return self.mixture_.responsibilities(rows)

    def score_samples(self, X: ArrayLike) -> Floats:
        """Each row's log density, over the cells that it has."""
        rows = self._rows_to_score(X)
        return self.mixture_.log_density(rows)

    def score(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """The mean log density."""
        weights = None if sample_weight is None else np.asarray(sample_weight, dtype=float)
        return float(np.average(self.score_samples(X), weights=weights))

    def sample(self, n_samples: int = 1) -> tuple[Floats, Ints]:
        check_is_fitted(self)
        return self.mixture_.sample(n_samples, np.random.default_rng(self._seed()))

    def impute(self, X: ArrayLike) -> Imputation:
        """The rows with each missing cell at its conditional mean, and its standard deviation."""
        rows = self._rows_to_score(X)
        return impute(self.mixture_, rows)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "mixture_")

    def _rows(self, X: ArrayLike, reset: bool) -> np.ndarray:
        check_numeric(X)
        try:
            return validate_data(
                self, X, reset=reset, dtype=[np.float64, np.float32], ensure_all_finite=False
            )
        except ValueError as error:
            raise DataError(str(error)) from error

    def _rows_to_score(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        rows = self._rows(X, reset=False)
        check_finite(rows, column_labels(getattr(X, "columns", None), rows.shape[1]))
        return rows

    def _prepare(
        self, X: ArrayLike, sample_weight: ArrayLike | None
    ) -> tuple[np.ndarray, TrainingData]:
        if not (isinstance(self.tol, Real) and self.tol >= 0 and self.max_iter >= 1):
            raise ValueError("tol must be at least 0, and max_iter at least 1.")
        rows = self._rows(X, reset=True)
        set_aside = self.set_aside_outliers and not self._has_start()
        names = getattr(X, "columns", None)
        return rows, prepare(rows, sample_weight, names=names, set_aside=set_aside)

    def _seed(self) -> int | None:
        if isinstance(self.random_state, np.random.RandomState):
            return int(self.random_state.randint(2**31))
        return self.random_state

    def _has_start(self) -> bool:
        parts = (self.weights_init, self.means_init, self.precisions_init)
        return any(part is not None for part in parts)

    def _start(self, data: TrainingData) -> Mixture:
        """The given start. Weights default to equal ones, and covariances to the data's own."""
        if self.means_init is None:
            raise DataError("A start needs means_init.")
        count, size = self.n_components, data.n_columns
        if self.precisions_init is None:
            covariances = (data.covariance * outer(data.scale))[None].repeat(count, axis=0)
        else:
            precisions = np.asarray(self.precisions_init, dtype=float)
            if precisions.shape != self._compact(np.zeros((count, size, size))).shape:
                raise DataError(f"precisions_init has the wrong shape, {precisions.shape}.")
            if self.covariance_type in {"diag", "spherical"}:
                precisions = from_diagonals(precisions.reshape(count, -1) * np.ones(size))
            covariances = np.linalg.inv(np.broadcast_to(precisions, (count, size, size)))
        weights = np.full(count, 1 / count) if self.weights_init is None else self.weights_init
        return Mixture(np.asarray(weights), np.asarray(self.means_init), covariances)

    def _compact(self, matrices: Floats) -> Floats:
        """The shape in which scikit-learn gives this family's matrices."""
        match self.covariance_type:
            case "tied":
                return matrices[0]
            case "diag":
                return diagonals(matrices)
            case "spherical":
                return diagonals(matrices).mean(axis=1)
        return matrices

    def _adopt(
        self, mixture: Mixture, data: TrainingData, value: float, steps: int, converged: bool
    ) -> Self:
        self.mixture_ = mixture
        self.weights_ = mixture.weights.copy()
        self.means_ = mixture.means.copy()
        self.covariances_ = self._compact(mixture.covariances).copy()
        self.precisions_ = self._compact(invert(mixture.covariances)[0]).copy()
        roots = np.triu(np.linalg.inv(np.linalg.cholesky(mixture.covariances)).mT)
        self.precisions_cholesky_ = self._compact(roots).copy()
        self.outliers_ = data.outliers
        self.lower_bound_ = value / data.total
        self.n_iter_ = steps
        self.converged_ = converged
        return self
