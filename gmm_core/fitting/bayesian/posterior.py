"""A fitted Bayesian mixture, in the data's units."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import stats

from gmm_core.arrays import Floats, Ints
from gmm_core.fitting.bayesian.variational import IN_USE, SPHERICAL, Prior
from gmm_core.fitting.bayesian.weight_priors import WeightPrior
from gmm_core.kernel.batch import MixtureBatch
from gmm_core.mixture import Mixture


class Intervals(NamedTuple):
    """Each has a first axis of two: the low ends, then the high ends."""

    weights: Floats  # (2, components)
    means: Floats  # (2, components, columns)
    deviations: Floats  # (2, components, columns)


@dataclass(frozen=True, eq=False)
class Posterior:
    mixture: Mixture  # every component allowed; a deleted one has a weight of exactly zero
    counts: Floats  # N_k
    mean_strengths: Floats
    degrees: Floats
    prior: Prior  # as fitted
    statistics: MixtureBatch  # the components' shares, means and scatters, which update the prior
    lower_bound: float
    steps: int
    converged: bool

    @property
    def weight_prior(self) -> WeightPrior:
        return self.prior.weights

    @property
    def in_use(self) -> Ints:
        """The components that account for at least half a row."""
        return np.flatnonzero(self.counts >= IN_USE)

    @property
    def expected_weights(self) -> Floats:
        """Posterior means, in which a deleted component keeps a sliver from the prior."""
        return self.weight_prior.expected(self.counts)

    def credible_intervals(self, level: float = 0.95) -> Intervals:
        """Central intervals. A variational posterior understates them where components overlap."""
        tails = np.array([1 - level, 1 + level]) / 2
        draws = self.weight_prior.draw(self.counts, 20_000, np.random.default_rng(0))
        family, size = self.prior.family, self.mixture.n_columns
        # Every column informs a spherical variance, and correlations take degrees from a full one.
        degrees = self.degrees[:, None] * (size if family == SPHERICAL else 1)
        freedom = degrees if family.diagonal else degrees - size + 1
        scatters = self.mixture.deviations**2 * degrees
        errors = np.sqrt(scatters / (freedom * self.mean_strengths[:, None]))
        return Intervals(
            np.quantile(draws, tails, axis=0),
            self.mixture.means + stats.t.ppf(tails[:, None, None], freedom) * errors,
            np.sqrt(scatters / stats.chi2.isf(tails[:, None, None], freedom)),
        )
