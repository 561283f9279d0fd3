"""The variational Bayesian mixture as a scikit-learn estimator."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from gmm_core.errors import DataError
from gmm_core.estimators.base import MixtureEstimator
from gmm_core.families import family_named
from gmm_core.fitting.bayesian.inference import default_prior, first_state, infer, posterior_at
from gmm_core.fitting.bayesian.posterior import Posterior
from gmm_core.fitting.bayesian.variational import (
    ELBO,
    FAMILIES,
    TIED,
    Prior,
    log_wishart_normaliser,
)
from gmm_core.fitting.bayesian.weight_priors import Dirichlet, StickBreaking, WeightPrior
from gmm_core.fitting.constraint import Constraint
from gmm_core.fitting.search import MOST_STEPS, TOLERANCE
from gmm_core.kernel.batch import LOG_2PI, MixtureBatch
from gmm_core.linalg import outer
from gmm_core.preparation.training import TrainingData
from gmm_core.preparation.weights import WeightKind


class BayesianGaussianMixture(MixtureEstimator):
    """A mixture of at most `n_components`, which keeps those that the data supports.

    The priors have scikit-learn's names and meanings. Left at None, `covariance_prior` and
    `mean_precision_prior` are fitted to the components. Deleted components come last, with a
    weight of zero; `n_components_in_use_` counts the others, and `posterior_` gives credible
    intervals. `n_init` repeats the whole search, once by default. The other settings are as in
    `GaussianMixture`, and those that ask for plain steps delete no component.
    """

    def __init__(
        self,
        n_components: int = 10,
        *,
        covariance_type: str = "full",
        tol: float = TOLERANCE,
        reg_covar: float = 0.0,
        max_iter: int = MOST_STEPS,
        n_init: int | None = None,
        init_params: str | None = None,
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
        self.warm_start = warm_start
        self.verbose = verbose
        self.verbose_interval = verbose_interval

    def fit(
        self,
        X: ArrayLike,
        y: object = None,
        sample_weight: ArrayLike | None = None,
        *,
        weight_kind: WeightKind | None = None,
    ) -> Self:
        data = self._prepare(X, sample_weight, weight_kind)
        prior = self._prior(data)
        if self._searches():
            posterior, values = self._search(data, prior)
        else:
            posterior, values = self._plain_steps(self._starts(data, prior))
        self._take(posterior)
        omitted = _omitted_constant(prior, data)
        bounds = [value + omitted for value in values]
        if self.covariance_type == "tied":  # as scikit-learn 1.9 gives them on NumPy 2.4
            bounds = list(np.reshape(bounds, (-1, 1)))
        self._adopt(posterior.mixture, data, values, bounds, posterior.converged)._warn_if_short()
        return self

    def _search(self, data: TrainingData, prior: Prior) -> tuple[Posterior, list[float]]:
        """The search ranks by the bound, which a ridge would not climb, so that comes after."""
        with self._announcing_search():
            found = infer(
                data,
                replace(prior, ridge=None),
                seed=self._seed(),
                descents=self.n_init or 1,
                tolerance=self.tol,
                most_steps=self.max_iter,
            )
        if prior.ridge is None:
            return found, [found.lower_bound]
        return self._plain_steps([_continuation(found, data, prior)])

    def _starts(self, data: TrainingData, prior: Prior) -> list[tuple[ELBO, MixtureBatch]]:
        if self._resumes():
            last = getattr(self, "posterior_", None)
            if last and last.mixture is self.mixture_ and last.prior.family == prior.family:
                return [_continuation(last, data, prior)]
            states = [first_state(data, self.mixture_)]
        else:
            data.check_supports(
                1 if self.means_init is not None else self.n_components, prior.family
            )
            states = list(self._partitions(data, data.scale))
            if self._has_start():
                constraint = Constraint.of(data, prior.family)
                states = [first_state(data, self._start(data, s, constraint)) for s in states]
        return [(ELBO(data, prior).retuned(state), state) for state in states]

    def _plain_steps(
        self, starts: list[tuple[ELBO, MixtureBatch]]
    ) -> tuple[Posterior, list[float]]:
        elbo, end, values = self._best_run(starts)
        return posterior_at(elbo, end), values

    def _take(self, posterior: Posterior) -> None:
        prior = posterior.prior
        self.posterior_ = posterior
        self.n_components_in_use_ = len(posterior.in_use)
        self.weight_concentration_ = prior.weights.parameters(posterior.counts)
        self.mean_precision_ = posterior.mean_strengths
        degrees = posterior.degrees / prior.pooled
        self.degrees_of_freedom_ = degrees[0] if prior.family == TIED else degrees
        self.weight_concentration_prior_ = prior.weights.concentration
        self.mean_precision_prior_ = prior.mean_strength
        self.mean_prior_ = prior.mean.copy()
        self.degrees_of_freedom_prior_ = prior.degrees
        scatter = self._compact(prior.scatter[None])
        self.covariance_prior_ = scatter if self.covariance_type == "tied" else scatter[0]

    def _weight_prior(self) -> WeightPrior:
        concentration = self.weight_concentration_prior
        concentration = 1 / self.n_components if concentration is None else concentration
        if not concentration > 0:
            raise DataError("weight_concentration_prior must be above zero.")
        if self.weight_concentration_prior_type == "dirichlet_process":
            return StickBreaking(concentration, by_size=self._searches())
        if self.weight_concentration_prior_type == "dirichlet_distribution":
            return Dirichlet(concentration)
        raise DataError(
            'weight_concentration_prior_type must be "dirichlet_process" or '
            '"dirichlet_distribution".'
        )

    def _prior(self, data: TrainingData) -> Prior:
        family, size = family_named(self.covariance_type), data.n_columns
        if family not in FAMILIES:
            raise DataError("Bayesian covariances are full, tied, diag or spherical.")
        prior = default_prior(data, self.n_components, self._weight_prior(), family)
        prior = replace(prior, ridge=self._ridge(data))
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
            given = np.asarray(self.covariance_prior, dtype=float)
            given = given if self.covariance_type == "tied" else given[None]
            scatter = self._covariances_from("covariance_prior", given, 1, size)[0]
            scatter = prior.in_family(scatter / outer(data.scale))
            prior = replace(prior, scatter=scatter, learn_scatter=False)
        return prior


def _continuation(last: Posterior, data: TrainingData, prior: Prior) -> tuple[ELBO, MixtureBatch]:
    """The bound and the state from which steps go on. The fitted parts of the prior are kept."""
    if last.mixture.n_columns != data.n_columns:
        raise DataError("A warm start cannot change the number of columns.")
    if prior.learn_scatter:
        prior = replace(prior, scatter=last.prior.scatter / outer(data.scale))
    if prior.learn_strength:
        prior = replace(prior, mean_strength=last.prior.mean_strength)
    # Deleted components stay deleted.
    weights, means, scatters = (part[:, last.mixture.weights > 0] for part in last.statistics)
    state = MixtureBatch(weights, (means - data.centre) / data.scale, scatters / outer(data.scale))
    if isinstance(prior.weights, StickBreaking) and isinstance(last.weight_prior, StickBreaking):
        prior = replace(prior, weights=replace(prior.weights, by_size=last.weight_prior.by_size))
    return ELBO(data, prior), state


def _omitted_constant(prior: Prior, data: TrainingData) -> float:
    """What scikit-learn's `lower_bound_` has over the true bound: it leaves out the normalisers."""
    count, size, pooled = prior.most_components, data.n_columns, prior.pooled
    log_scatter = np.linalg.slogdet(pooled * prior.scatter * outer(data.scale))[1]
    wisharts = count / pooled * log_wishart_normaliser(pooled * prior.degrees, log_scatter, size)
    if prior.family == TIED:
        # It also counts the shared Wishart as one for each component, with its share of the rows.
        degrees = count * prior.degrees + data.total
        wisharts += count * log_wishart_normaliser(degrees / count, -size * np.log(count), size)
        wisharts -= log_wishart_normaliser(degrees, 0.0, size)
    normals = size * (data.total * LOG_2PI - count * np.log(prior.mean_strength)) / 2
    return float(wisharts + normals + prior.weights.log_normaliser(count))
