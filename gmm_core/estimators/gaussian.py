"""The maximum-likelihood mixture as a scikit-learn estimator."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from gmm_core.estimators.base import MixtureEstimator
from gmm_core.families import family_named
from gmm_core.fitting.constraint import Constraint
from gmm_core.fitting.em import Likelihood, e_step
from gmm_core.fitting.search import MOST_STEPS, STARTS, TOLERANCE, Fit, search
from gmm_core.kernel.threads import serial_blas
from gmm_core.mixture import Mixture
from gmm_core.preparation.training import TrainingData
from gmm_core.preparation.weights import WeightKind, resolve_weights
from gmm_core.selection.criteria import Criteria, criteria_from_scores


class GaussianMixture(MixtureEstimator):
    """A Gaussian mixture, fitted by a search for the best optimum. NaN marks a missing cell.

    covariance_type: "full", "tied", "diag", "spherical", or an mclust code such as "VEE".
    tol: stop when the total log-likelihood has less than this left to gain (more beyond 30,000
        rows: 1,000 times as much at a million).
    reg_covar: added to every variance in each M-step, in the data's units.
    max_iter: the most steps in the final convergence, or from each start of plain EM.
    n_init: the number of starts: by default up to 48 in the search, and one for plain EM.
    standardize: hold the family on standardised columns, so that no family depends on the units.
    set_aside_outliers: leave outliers out of the fit, and mark them in `outliers_`.

    Any of these asks for plain EM in place of the search. `tol=0` then runs exactly `max_iter`
    steps, and components keep their order.

    init_params: start from "kmeans", "k-means++", "random" or "random_from_data".
    weights_init, means_init, precisions_init: any parts of the start.
    warm_start: go on from the last fit, if there is one.
    """

    def __init__(
        self,
        n_components: int = 1,
        *,
        covariance_type: str = "full",
        tol: float = TOLERANCE,
        reg_covar: float = 0.0,
        max_iter: int = MOST_STEPS,
        n_init: int | None = None,
        init_params: str | None = None,
        standardize: bool = False,
        set_aside_outliers: bool = True,
        weights_init: ArrayLike | None = None,
        means_init: ArrayLike | None = None,
        precisions_init: ArrayLike | None = None,
        random_state: Any = 0,
        warm_start: bool = False,
        verbose: int = 0,
        verbose_interval: int = 10,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.tol = tol
        self.reg_covar = reg_covar
        self.max_iter = max_iter
        self.n_init = n_init
        self.init_params = init_params
        self.standardize = standardize
        self.set_aside_outliers = set_aside_outliers
        self.weights_init = weights_init
        self.means_init = means_init
        self.precisions_init = precisions_init
        self.random_state = random_state
        self.warm_start = warm_start
        self.verbose = verbose
        self.verbose_interval = verbose_interval

    @serial_blas()
    def fit(
        self,
        X: ArrayLike,
        y: object = None,
        sample_weight: ArrayLike | None = None,
        *,
        weight_kind: WeightKind | None = None,
    ) -> Self:
        """`weight_kind` is "counts" or "relative". By default only a tally's weights are counts."""
        family = family_named(self.covariance_type)
        data = self._prepare(X, sample_weight, weight_kind)
        data.check_supports(self.n_components, family)
        constraint = Constraint.of(data, family, self.standardize)
        objective = Likelihood(data, replace(constraint, ridge=self._ridge(data)))
        if self._searches():
            fit, values = self._search(objective)
        else:
            fit, values = self._plain_em(objective, self._starts(objective))
        self._take(fit, data, values)._warn_if_short()
        return self

    @classmethod
    def from_fit(cls, fit: Fit, data: TrainingData, X: ArrayLike, **settings: Any) -> Self:
        """An estimator that holds a fit already made on `X`."""
        model = cls(fit.mixture.n_components, covariance_type=fit.family.code, **settings)
        model._rows(X, reset=True)  # records the columns' number and names
        return model._take(fit, data, [fit.log_likelihood])

    def bic(
        self,
        X: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        weight_kind: WeightKind | None = None,
    ) -> float:
        """Lower is better, here and in `aic` and `icl`. What was set aside does not count."""
        return self._criteria(X, sample_weight, weight_kind).bic

    def aic(
        self,
        X: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        weight_kind: WeightKind | None = None,
    ) -> float:
        return self._criteria(X, sample_weight, weight_kind).aic

    def icl(
        self,
        X: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        weight_kind: WeightKind | None = None,
    ) -> float:
        """BIC, plus a penalty for rows whose component is in doubt."""
        return self._criteria(X, sample_weight, weight_kind).icl

    @property
    def n_parameters_(self) -> int:
        return family_named(self.covariance_type).n_parameters(*self.mixture_.means.shape)

    def _search(self, objective: Likelihood) -> tuple[Fit, list[float]]:
        """The search ranks by likelihood, which a ridge would not climb, so that comes after."""
        data, constraint = objective.data, objective.constraint
        with self._announcing_search():
            fit = search(
                data,
                self.n_components,
                constraint.family,
                seed=self._seed(),
                standardize=self.standardize,
                starts=self.n_init or STARTS,
                tolerance=self.tol,
                most_steps=self.max_iter,
            )
        if constraint.ridge is None:
            return fit, [fit.log_likelihood]
        if not fit.degenerate:
            return self._plain_em(objective, [fit.mixture])
        # More steps would undo the widening that keeps this fit from being a spike.
        found = data.to_batch(fit.mixture)
        covariances = constraint.covariances(found, found.covariances, in_family=False)
        widened = data.to_mixture(found._replace(covariances=covariances))
        return replace(fit, mixture=widened), [e_step(data, widened).log_likelihood]

    def _starts(self, objective: Likelihood) -> list[Mixture]:
        if self._resumes():
            return [self.mixture_]
        data = objective.data
        units = np.ones(data.n_columns) if self.standardize else data.scale
        return [
            self._start(data, parts, objective.constraint)
            for parts in self._partitions(data, units)
        ]

    def _plain_em(self, objective: Likelihood, starts: list[Mixture]) -> tuple[Fit, list[float]]:
        data = objective.data
        _, end, values = self._best_run([(objective, data.to_batch(start)) for start in starts])
        fit = Fit(
            data.to_mixture(end.batch),
            objective.constraint.family,
            end.value - data.log_jacobian,
            end.steps,
            end.converged,
            end.degenerate,
        )
        return fit, values

    def _take(self, fit: Fit, data: TrainingData, values: list[float]) -> Self:
        self.degenerate_ = fit.degenerate
        self._set_aside = data.set_aside
        per_row = [value / data.total for value in values]
        return self._adopt(fit.mixture, data, values, per_row, fit.converged)

    def _criteria(
        self, X: ArrayLike, sample_weight: ArrayLike | None, weight_kind: WeightKind | None
    ) -> Criteria:
        rows = self._rows_to_score(X)
        weights = resolve_weights(rows, sample_weight, weight_kind)
        if hasattr(self, "_set_aside"):
            rows = np.where(self._set_aside.cells(rows), np.nan, rows)
        counted = ~np.isnan(rows).all(axis=1) * (1.0 if weights is None else weights.values)
        return criteria_from_scores(self.mixture_.scores(rows), counted, self.n_parameters_)
