"""The variational Bayesian mixture as a scikit-learn estimator."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from gmm_core.errors import DataError
from gmm_core.estimators.base import MixtureEstimator
from gmm_core.families import FULL, family_named
from gmm_core.fitting.bayesian.inference import default_prior, infer, infer_from
from gmm_core.fitting.bayesian.variational import Prior
from gmm_core.fitting.bayesian.weight_priors import Dirichlet, StickBreaking, WeightPrior
from gmm_core.fitting.search import MOST_STEPS, TOLERANCE
from gmm_core.linalg import outer, positive_definite
from gmm_core.preparation.checks import check_count
from gmm_core.preparation.training import TrainingData


class BayesianGaussianMixture(MixtureEstimator):
    """A mixture of at most `n_components`, which keeps those that the data supports.

    The priors have scikit-learn's names and meanings. Left at None, `covariance_prior` and
    `mean_precision_prior` are fitted to the components. Deleted components come last, with a
    weight of zero; `n_components_in_use_` counts the others, and `posterior_` gives credible
    intervals. The other settings are as in `GaussianMixture`.
    """

    def __init__(
        self,
        n_components: int = 10,
        *,
        covariance_type: str = "full",
        tol: float = TOLERANCE,
        max_iter: int = MOST_STEPS,
        weight_concentration_prior_type: str = "dirichlet_process",
        weight_concentration_prior: float | None = None,
        mean_precision_prior: float | None = None,
        mean_prior: ArrayLike | None = None,
        degrees_of_freedom_prior: float | None = None,
        covariance_prior: ArrayLike | None = None,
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
        self.weight_concentration_prior_type = weight_concentration_prior_type
        self.weight_concentration_prior = weight_concentration_prior
        self.mean_precision_prior = mean_precision_prior
        self.mean_prior = mean_prior
        self.degrees_of_freedom_prior = degrees_of_freedom_prior
        self.covariance_prior = covariance_prior
        self.set_aside_outliers = set_aside_outliers
        self.weights_init = weights_init
        self.means_init = means_init
        self.precisions_init = precisions_init
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        check_count(self.n_components)
        if family_named(self.covariance_type) != FULL:
            raise DataError("The Bayesian mixture has full covariances only.")
        data = self._prepare(X, sample_weight)[1]
        prior = self._prior(data)
        if self._has_start():
            posterior = infer_from(data, prior, self._start(data), self.tol, self.max_iter)
        else:
            posterior = infer(
                data, prior, seed=self._seed(), tolerance=self.tol, most_steps=self.max_iter
            )
        self.posterior_ = posterior
        self.n_components_in_use_ = len(posterior.in_use)
        self.mean_precision_ = posterior.mean_strengths
        self.degrees_of_freedom_ = posterior.degrees
        return self._adopt(
            posterior.mixture, data, posterior.lower_bound, posterior.steps, posterior.converged
        )

    def _weight_prior(self) -> WeightPrior:
        concentration = self.weight_concentration_prior
        concentration = 1 / self.n_components if concentration is None else concentration
        if not concentration > 0:
            raise DataError("weight_concentration_prior must be above zero.")
        if self.weight_concentration_prior_type == "dirichlet_process":
            return StickBreaking(concentration, by_size=not self._has_start())
        if self.weight_concentration_prior_type == "dirichlet_distribution":
            return Dirichlet(concentration)
        raise DataError(
            'weight_concentration_prior_type must be "dirichlet_process" or '
            '"dirichlet_distribution".'
        )

    def _prior(self, data: TrainingData) -> Prior:
        prior, size = (
            default_prior(data, self.n_components, self._weight_prior()),
            data.n_columns,
        )
        if self.mean_prior is not None:
            if np.shape(self.mean_prior) != (size,):
                raise DataError(f"mean_prior needs {size} values.")
            prior = replace(prior, mean=(np.asarray(self.mean_prior) - data.centre) / data.scale)
        if self.mean_precision_prior is not None:
            if not self.mean_precision_prior > 0:
                raise DataError("mean_precision_prior must be above zero.")
            prior = replace(prior, mean_strength=self.mean_precision_prior, learn_strength=False)
        if self.degrees_of_freedom_prior is not None:
            if not self.degrees_of_freedom_prior > size - 1:
                raise DataError(f"degrees_of_freedom_prior must be above {size - 1}.")
            prior = replace(prior, degrees=self.degrees_of_freedom_prior)
        if self.covariance_prior is not None:
            scatter = np.asarray(self.covariance_prior, dtype=float)
            if scatter.shape != (size, size) or not positive_definite(scatter):
                raise DataError(f"covariance_prior must be {size} × {size} and positive definite.")
            prior = replace(prior, scatter=scatter / outer(data.scale), learn_scatter=False)
        return prior
