"""The maximum-likelihood mixture as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from gmm_core.estimators.base import MixtureEstimator
from gmm_core.families import family_named
from gmm_core.fitting.constraint import Constraint
from gmm_core.fitting.search import MOST_STEPS, STARTS, TOLERANCE, Fit, fit_from, search
from gmm_core.preparation.checks import checked_weights
from gmm_core.preparation.training import TrainingData
from gmm_core.selection.criteria import Criteria, criteria_from_scores


class GaussianMixture(MixtureEstimator):
    """A Gaussian mixture, fitted by a search for the best optimum. NaN marks a missing cell.

    covariance_type: "full", "tied", "diag", "spherical", or an mclust code such as "VEE".
    tol: stop when the total log-likelihood has less than this left to gain (more beyond 30,000
        rows: 1,000 times as much at a million).
    max_iter: the most steps in the final polish.
    n_init: the number of starts; fewer are run where each is dear.
    standardize: hold the family on standardised columns, so that no family depends on the units.
    set_aside_outliers: leave wild rows out of the fit, and mark them in `outliers_`.
    weights_init, means_init, precisions_init: run plain EM from this start and nothing else.
        `tol=0` then runs exactly `max_iter` steps, and components keep their order.
    """

    def __init__(
        self,
        n_components: int = 1,
        *,
        covariance_type: str = "full",
        tol: float = TOLERANCE,
        max_iter: int = MOST_STEPS,
        n_init: int = STARTS,
        standardize: bool = False,
        set_aside_outliers: bool = True,
        weights_init: ArrayLike | None = None,
        means_init: ArrayLike | None = None,
        precisions_init: ArrayLike | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.tol = tol
        self.max_iter = max_iter
        self.n_init = n_init
        self.standardize = standardize
        self.set_aside_outliers = set_aside_outliers
        self.weights_init = weights_init
        self.means_init = means_init
        self.precisions_init = precisions_init
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """`sample_weight` counts rows: a weight of 3 is the same as the row three times."""
        family = family_named(self.covariance_type)
        rows, data = self._prepare(X, sample_weight)
        data.check_supports(self.n_components, family)
        if self._has_start():
            constraint = Constraint.of(data, family, self.standardize)
            fit = fit_from(data, self._start(data), constraint, self.tol, self.max_iter)
        else:
            fit = search(
                data,
                self.n_components,
                family,
                seed=self._seed(),
                standardize=self.standardize,
                starts=max(self.n_init, 1),
                tolerance=self.tol,
                most_steps=self.max_iter,
            )
        return self._take(fit, data, rows)

    @classmethod
    def from_fit(cls, fit: Fit, data: TrainingData, X: ArrayLike, **settings: Any) -> Self:
        """An estimator that holds a fit already made on `X`."""
        model = cls(fit.mixture.n_components, covariance_type=fit.family.code, **settings)
        return model._take(fit, data, model._rows(X, reset=True))

    def bic(self, X: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Lower is better, here and in `aic` and `icl`. Rows that were set aside do not count."""
        return self._criteria(X, sample_weight).bic

    def aic(self, X: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        return self._criteria(X, sample_weight).aic

    def icl(self, X: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """BIC, plus a penalty for rows whose component is in doubt."""
        return self._criteria(X, sample_weight).icl

    def _take(self, fit: Fit, data: TrainingData, rows: np.ndarray) -> Self:
        self.degenerate_ = fit.degenerate
        self.n_parameters_ = fit.family.n_parameters(fit.mixture.n_components, data.n_columns)
        self._outlier_rows = _as_keys(rows[data.outliers])
        return self._adopt(fit.mixture, data, fit.log_likelihood, fit.steps, fit.converged)

    def _criteria(self, X: ArrayLike, sample_weight: ArrayLike | None) -> Criteria:
        rows = self._rows_to_score(X)
        weights = checked_weights(sample_weight, len(rows))
        counted = ~np.isnan(rows).all(axis=1)
        if len(self._outlier_rows):
            counted &= ~np.isin(_as_keys(rows), self._outlier_rows)
        weights = counted * (1.0 if weights is None else weights)
        return criteria_from_scores(self.mixture_.scores(rows), weights, self.n_parameters_)


def _as_keys(rows: np.ndarray) -> np.ndarray:
    """Each row as one value, so that whole rows can be compared."""
    cells = np.ascontiguousarray(np.nan_to_num(rows, nan=np.inf), dtype=float)
    return cells.view(f"S{8 * rows.shape[1]}").ravel()
