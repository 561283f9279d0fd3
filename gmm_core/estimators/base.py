"""What both estimators share: the settings of a fit, and the uses of the fitted `Mixture`."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any, Self, TypeGuard

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from gmm_core import progress
from gmm_core.arrays import Floats, Ints
from gmm_core.errors import DataError
from gmm_core.estimators.attributes import MixtureAttributes
from gmm_core.estimators.partitions import METHODS, partition
from gmm_core.estimators.stepping import Log, take_steps
from gmm_core.fitting.constraint import Constraint
from gmm_core.fitting.optimisation import Objective, Optimum
from gmm_core.fitting.search import scaled_tolerance
from gmm_core.kernel.batch import MixtureBatch
from gmm_core.mixture import Mixture
from gmm_core.prediction.imputation import Imputation, impute
from gmm_core.preparation.checks import check_count, check_finite, check_numeric, column_labels
from gmm_core.preparation.training import TrainingData, prepare
from gmm_core.preparation.weights import WeightKind


class MixtureEstimator(MixtureAttributes, DensityMixin, BaseEstimator):
    n_components: int
    tol: float
    reg_covar: float
    max_iter: int
    n_init: int | None
    init_params: str | None
    random_state: Any
    warm_start: bool
    verbose: int
    verbose_interval: int
    set_aside_outliers: bool
    weights_init: ArrayLike | None
    means_init: ArrayLike | None
    precisions_init: ArrayLike | None

    def fit_predict(
        self,
        X: ArrayLike,
        y: object = None,
        sample_weight: ArrayLike | None = None,
        *,
        weight_kind: WeightKind | None = None,
    ) -> Ints:
        return self.fit(X, sample_weight=sample_weight, weight_kind=weight_kind).predict(X)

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
        """New rows and their components. Calls continue one stream, which `random_state` seeds."""
        check_is_fitted(self)
        _check_number("n_samples", n_samples, Integral, 1)
        stream = getattr(self, "_stream", None)
        if stream is None or stream[0] != self.random_state:
            stream = (self.random_state, np.random.default_rng(self._seed()))
        self._stream: tuple[Any, np.random.Generator] | None = stream
        return self.mixture_.sample(n_samples, stream[1])

    def impute(self, X: ArrayLike) -> Imputation:
        """The rows with each missing cell at its conditional mean, and its standard deviation."""
        rows = self._rows_to_score(X)
        return impute(self.mixture_, rows)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _rows(self, X: ArrayLike, reset: bool) -> np.ndarray:
        check_numeric(X)
        if isinstance(X, np.ma.MaskedArray):
            X = np.where(np.ma.getmaskarray(X), np.nan, X.data)
        try:
            return validate_data(
                self, X, reset=reset, dtype=[np.float64, np.float32], ensure_all_finite=False
            )
        except ValueError as error:
            raise DataError(str(error)) from error

    def _rows_to_score(self, X: ArrayLike) -> np.ndarray:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        rows = X if self._is_valid(X) else self._rows(X, reset=False)
        if np.isinf(rows).any():
            check_finite(rows, column_labels(getattr(X, "columns", None), rows.shape[1]))
        return rows

    def _is_valid(self, X: ArrayLike) -> TypeGuard[np.ndarray]:
        """As it stands. On a few hundred rows, validating takes longer than scoring."""
        return (
            type(X) is np.ndarray
            and X.dtype == float
            and X.size > 0
            and X.shape[1:] == (getattr(self, "n_features_in_", None),)
            and not hasattr(self, "feature_names_in_")
        )

    def _prepare(
        self, X: ArrayLike, sample_weight: ArrayLike | None, weight_kind: WeightKind | None
    ) -> TrainingData:
        self._check_settings()
        rows = self._rows(X, reset=True)
        set_aside = self.set_aside_outliers and not self._has_start()
        names = getattr(X, "columns", None)
        return prepare(
            rows,
            sample_weight,
            weight_kind=weight_kind,
            names=names,
            set_aside=set_aside,
            ridge=self.reg_covar,
        )

    def _check_settings(self) -> None:
        check_count(self.n_components)
        _check_number("tol", self.tol, Real, 0)
        _check_number("reg_covar", self.reg_covar, Real, 0)
        _check_number("max_iter", self.max_iter, Integral, 0)
        _check_number("n_init", 1 if self.n_init is None else self.n_init, Integral, 1)
        _check_number("verbose", self.verbose, Integral, 0)
        _check_number("verbose_interval", self.verbose_interval, Integral, 1)
        if self.init_params not in (None, *METHODS):
            raise DataError(f"init_params must be None or one of {', '.join(METHODS)}.")
        if self._resumes() and self.mixture_.n_components != self.n_components:
            raise DataError("A warm start cannot change n_components.")

    def _seed(self) -> int:
        """With None, `np.random.seed` decides, as in scikit-learn."""
        if self.random_state is None or isinstance(self.random_state, np.random.RandomState):
            return int(check_random_state(self.random_state).randint(2**31))
        return self.random_state

    def _has_start(self) -> bool:
        parts = (self.weights_init, self.means_init, self.precisions_init)
        return any(part is not None for part in parts)

    def _searches(self) -> bool:
        """Whether the way to the optimum is left to us. Otherwise, a fit takes plain steps."""
        directed = self._has_start() or self.init_params is not None or self.warm_start
        return not directed and self.max_iter > 0

    def _resumes(self) -> bool:
        return bool(self.warm_start) and self.__sklearn_is_fitted__()

    def _ridge(self, data: TrainingData) -> Floats | None:
        return self.reg_covar / data.scale**2 if self.reg_covar else None

    @contextmanager
    def _announcing_search(self) -> Iterator[None]:
        log = Log(self.verbose, self.verbose_interval)
        log.say("Searching")
        with progress.watching(log.count_pass):
            yield
        log.say("Search finished")

    def _partitions(self, data: TrainingData, units: Floats) -> Iterator[MixtureBatch]:
        """For each start, the statistics that stand in for the parts that were not given."""
        count = self.n_components
        if self.means_init is not None and self.init_params is None:
            means = np.zeros((1, count, data.n_columns))
            covariances = np.tile(data.covariance, (1, count, 1, 1))
            yield MixtureBatch(np.full((1, count), 1 / count), means, covariances)
            return
        seed: Any = self._seed()
        is_generator = isinstance(seed, np.random.Generator)
        rng = np.random.RandomState(seed.bit_generator if is_generator else seed)
        for _ in range(1 if self.warm_start else self.n_init or 1):
            yield partition(data, count, self.init_params or "kmeans", units, rng)

    def _start(self, data: TrainingData, parts: MixtureBatch, constraint: Constraint) -> Mixture:
        """An M-step on `parts`, with what was given in its place."""
        previous = np.broadcast_to(data.covariance, parts.covariances.shape)
        covariances = constraint.covariances(parts, previous, in_family=False)
        drawn = data.to_mixture(parts._replace(covariances=covariances))
        covariances = drawn.covariances
        if self.precisions_init is not None:
            covariances = self._covariances_from(
                "precisions_init", self.precisions_init, *drawn.means.shape
            )
        return Mixture(
            _given("weights_init", self.weights_init, drawn.weights),
            _given("means_init", self.means_init, drawn.means),
            covariances,
        )

    def _best_run(
        self, starts: Sequence[tuple[Objective, MixtureBatch]]
    ) -> tuple[Any, Optimum, list[float]]:
        """Plain steps from each start: the best one's objective, end, and values on the way."""
        log = Log(self.verbose, self.verbose_interval)
        earlier = getattr(self, "_last_values", []) if self._resumes() else []
        runs = []
        for number, (objective, start) in enumerate(starts, 1):
            log.say(f"Start {number} of {len(starts)}")
            tolerance = scaled_tolerance(self.tol, objective.data)
            end, values = take_steps(objective, start, tolerance, self.max_iter, earlier, log)
            log.say("Converged" if end.converged else "Did not converge")
            runs.append((objective, end, values))
        # A run that was cut short may only be passing through a degenerate state.
        return max(
            runs, key=lambda run: (not (run[1].degenerate and run[1].converged), run[1].value)
        )

    def _adopt(
        self,
        mixture: Mixture,
        data: TrainingData,
        values: list[float],
        bounds: list[float],
        converged: bool,
    ) -> Self:
        """`values` are the objective at each step, and `bounds` those on scikit-learn's scale."""
        earlier = getattr(self, "_last_values", []) if self._resumes() else []
        self._last_values: list[float] = [*earlier, *values][-2:]
        self._stream = None
        self.mixture_ = mixture
        self.outliers_ = data.outliers
        self.lower_bounds_ = bounds
        self.lower_bound_ = bounds[-1] if bounds else -np.inf
        self.n_iter_ = len(bounds)
        self.converged_ = converged
        return self

    def _warn_if_short(self) -> None:
        if self.max_iter and not self.converged_:
            message = f"The fit did not converge with max_iter={self.max_iter}. Raise it, or tol."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)


def _check_number(name: str, value: Any, kind: type, least: int) -> None:
    if not (isinstance(value, kind) and least <= float(value) < np.inf):  # type: ignore[arg-type]
        noun = "a whole number" if kind is Integral else "a number"
        raise DataError(f"{name} must be {noun} of at least {least}, not {value!r}.")


def _given(name: str, value: ArrayLike | None, default: Floats) -> Floats:
    if value is not None and np.shape(value) != default.shape:
        raise DataError(f"{name} must have shape {default.shape}, not {np.shape(value)}.")
    return default if value is None else np.asarray(value, dtype=float)
