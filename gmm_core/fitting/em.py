"""Expectation-maximisation, as the textbook gives it.

1. Start from some weights π, means μ and covariances Σ.
2. E-step: each row's responsibilities, r_nk ∝ π_k N(x_n | μ_k, Σ_k).
3. M-step: N_k = Σ_n r_nk; π_k = N_k / N; μ_k and Σ_k are the r-weighted mean and covariance.
4. Repeat. The log-likelihood never falls.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gmm_core.arrays import Floats, Ints, Mask
from gmm_core.families import FULL, Family, family_named
from gmm_core.fitting.constraint import Constraint
from gmm_core.fitting.degeneracy import degenerate
from gmm_core.kernel.accumulation import accumulate
from gmm_core.kernel.batch import (
    MixtureBatch,
    SufficientStatistics,
    expected_log_joint,
    gaussian_terms,
)
from gmm_core.linalg import are_diagonal
from gmm_core.mixture import Mixture
from gmm_core.preparation.training import TrainingData


@dataclass(frozen=True)
class Expectation:
    """The responsibilities under `mixture`, summed into what the M-step needs."""

    mixture: Mixture
    statistics: SufficientStatistics  # in the sample's standardised units
    log_likelihood: float


@dataclass(frozen=True)
class Step:
    """One E-step at `mixture`, and the M-step after it, which gives the next step's mixture."""

    mixture: Mixture
    counts: Floats  # N_k
    log_likelihood: float  # of `mixture`; the E-step lifts the lower bound up to it
    lower_bound: float  # after the M-step: at least `log_likelihood`, at most the next one


def e_step(data: TrainingData, mixture: Mixture) -> Expectation:
    statistics = accumulate(data.tallied, gaussian_terms(data.to_batch(mixture)))
    log_likelihood = float(statistics.log_likelihood[0]) - data.log_jacobian
    return Expectation(mixture, statistics, log_likelihood)


def m_step(
    data: TrainingData,
    expectation: Expectation,
    family: Family | str = FULL,
    *,
    standardize: bool = False,
    in_family: bool = False,
) -> Mixture:
    """`in_family` says that the expectation's own mixture came from an M-step of this family."""
    observed = expectation.statistics.as_batch()
    previous = data.to_batch(expectation.mixture).covariances
    constraint = Constraint.of(data, family_named(family), standardize)
    covariances = constraint.covariances(observed, previous, in_family)
    return data.to_mixture(observed._replace(covariances=covariances))


def lower_bound(data: TrainingData, expectation: Expectation, mixture: Mixture) -> float:
    """Q at `mixture`, plus the entropy of the responsibilities."""

    def q(model: Mixture) -> float:
        terms = gaussian_terms(data.to_batch(model))
        return float(expected_log_joint(expectation.statistics, terms)[0])

    # The bound is tight at the mixture that gave the responsibilities, which tells their entropy.
    entropy = expectation.log_likelihood - q(expectation.mixture)
    return q(mixture) + entropy


def em_steps(
    data: TrainingData, start: Mixture, family: Family | str = FULL, *, standardize: bool = False
) -> Iterator[Step]:
    """Plain EM from `start`, without end."""
    mixture = start
    while True:
        expectation = e_step(data, mixture)
        improved = m_step(
            data, expectation, family, standardize=standardize, in_family=mixture is not start
        )
        bound = lower_bound(data, expectation, improved)
        yield Step(mixture, expectation.statistics.counts[0], expectation.log_likelihood, bound)
        mixture = improved


@dataclass(frozen=True)
class Likelihood:
    """The same two steps for a whole batch of mixtures: what the search climbs."""

    data: TrainingData
    constraint: Constraint
    rough: bool = False  # as the kernel takes it
    fewest_rows: int = 0  # for a component with a spread of its own, whatever its family needs

    def step(self, batch: MixtureBatch, in_family: bool = True) -> tuple[MixtureBatch, Floats]:
        """The improved mixtures, and the log-likelihoods of the given ones."""
        diagonal = self.constraint.diagonal and (in_family or are_diagonal(batch.covariances))
        statistics = accumulate(self.data.tallied, gaussian_terms(batch, diagonal), self.rough)
        observed = statistics.as_batch()
        covariances = self.constraint.covariances(observed, batch.covariances, in_family)
        return MixtureBatch(
            observed.weights, observed.means, covariances
        ), statistics.log_likelihood

    def degenerate(self, batch: MixtureBatch) -> Mask:
        each = self.constraint.families.each
        if len(each) == 1:
            return degenerate(batch, self.data, self.constraint, self.fewest_rows)
        # Families that need as many rows are judged alike.
        needed = np.array([family.rows_needed(self.data.n_columns) for family in each])
        found = np.empty(len(each), dtype=bool)
        for alike in (np.flatnonzero(needed == rows) for rows in set(needed)):
            found[alike] = self.pick(alike[:1]).degenerate(batch.pick(alike))
        return found

    def pick(self, models: Ints | Mask) -> "Likelihood":
        return replace(self, constraint=self.constraint.pick(models))

    def on(self, data: TrainingData) -> "Likelihood":
        return replace(self, data=data)
