"""Variational inference for a Gaussian mixture with a Normal-Wishart prior (Bishop 2006, §10.2).

The posterior follows from the same statistics as EM's M-step, and its E-step is EM's with other
coefficients. So the state is a batch of statistics, and the search treats it as it treats EM.

With diagonal or round covariances, the Wishart's scale is held to that form, and the bound stays a
true one. With tied ones, the components share one Wishart, which pools all their priors.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import digamma, gammaln

from gmm_core.arrays import Floats, Mask
from gmm_core.families import FULL, Family, family_named
from gmm_core.fitting.bayesian.weight_priors import WeightPrior
from gmm_core.fitting.degeneracy import chance_rows, on_floor, on_one_value
from gmm_core.kernel.accumulation import accumulate
from gmm_core.kernel.batch import LOG_2PI, LogJointTerms, MixtureBatch
from gmm_core.linalg import diagonals, from_diagonals, invert, outer
from gmm_core.preparation.floor import clip_eigenvalues
from gmm_core.preparation.training import TrainingData

STRONGEST_MEAN_PRIOR = 0.05  # in rows
TIED, DIAGONAL, SPHERICAL = map(family_named, ("tied", "diag", "spherical"))
FAMILIES = (FULL, TIED, DIAGONAL, SPHERICAL)
IN_USE = 0.5  # rows: a component with less has emptied
_STRAYS = 2.5  # rows: one or two are no component


@dataclass(frozen=True)
class Prior:
    """In standardised units. Each precision Λ is Wishart; each mean is N(mean, (strength Λ)⁻¹)."""

    most_components: int
    weights: WeightPrior
    mean: Floats
    mean_strength: float
    degrees: float
    scatter: Floats  # the inverse of the Wishart's scale matrix
    family: Family
    units: Floats  # the columns' scales: a spherical component is round in the data's own units
    ridge: Floats | None = None  # added to each column's variance within a component
    learn_strength: bool = True
    learn_scatter: bool = True

    @property
    def pooled(self) -> int:
        """How many components' priors each Wishart holds."""
        return self.most_components if self.family == TIED else 1

    def in_family(self, matrices: Floats) -> Floats:
        """Each matrix made diagonal or round, if the family is."""
        if not self.family.diagonal:
            return matrices
        variances = diagonals(matrices)
        if self.family == SPHERICAL:
            variances = (variances * self.units**2).mean(axis=-1, keepdims=True) / self.units**2
        return from_diagonals(variances)


class NormalWishart(NamedTuple):
    """The Normal-Wishart posterior of every component of every model."""

    counts: Floats
    mean_strengths: Floats
    degrees: Floats
    means: Floats
    covariances: Floats  # the inverse of the expected precision


def update(prior: Prior, state: MixtureBatch, total: float) -> NormalWishart:
    """The variational M-step."""
    counts = state.weights * total
    strengths = prior.mean_strength + counts
    means = prior.mean + (state.means - prior.mean) * (counts / strengths)[..., None]
    rows, scatters = _evidence(prior, state, total)
    degrees = prior.pooled * prior.degrees + rows
    covariances = (prior.pooled * prior.scatter + scatters) / degrees[..., None, None]
    covariances = clip_eigenvalues(covariances, np.zeros(len(prior.mean)))
    return NormalWishart(counts, strengths, degrees, means, covariances)


def _evidence(prior: Prior, state: MixtureBatch, total: float) -> tuple[Floats, Floats]:
    """What the rows add to each component's Wishart: to its degrees, and to its scatter."""
    counts = state.weights * total
    shrinkage = prior.mean_strength / (prior.mean_strength + counts)
    spread = state.covariances + outer(state.means - prior.mean) * shrinkage[..., None, None]
    if prior.ridge is not None:
        spread += from_diagonals(prior.ridge)
    scatters = counts[..., None, None] * prior.in_family(spread)
    if prior.family == TIED:
        counts, scatters = (
            part.sum(axis=1, keepdims=True).repeat(state.n_components, axis=1)
            for part in (counts, scatters)
        )
    return counts, scatters


def log_wishart_normaliser(
    degrees: Floats | float, log_scatter: Floats | float, size: int
) -> Floats:
    """From the scatter's log determinant, and without a power of π that always cancels."""
    halves = (np.asarray(degrees)[..., None] - np.arange(size)) / 2
    return degrees * (size * np.log(2) - log_scatter) / 2 + gammaln(halves).sum(axis=-1)


def expectations(prior: Prior, posteriors: NormalWishart) -> tuple[LogJointTerms, Floats]:
    """The terms of the variational E-step, and each model's KL divergence from the prior."""
    size = posteriors.means.shape[-1]
    models, components = posteriors.counts.shape
    precisions, log_determinants = invert(posteriors.covariances)
    log_scatters = log_determinants + size * np.log(posteriors.degrees)
    digammas = digamma((posteriors.degrees[..., None] - np.arange(size)) / 2).sum(axis=-1)
    log_precisions = digammas + size * np.log(2) - log_scatters
    # Deleted components hold the prior, and show only in the weights.
    counts = np.zeros((models, max(prior.most_components, components)))
    counts[:, :components] = posteriors.counts
    offsets = (
        prior.weights.expected_logs(counts)[:, :components]
        + (log_precisions - size * (LOG_2PI + 1 / posteriors.mean_strengths)) / 2
    )
    shrinkage = prior.mean_strength / posteriors.mean_strengths
    distances = (precisions * outer(posteriors.means - prior.mean)).sum(axis=(-2, -1))
    of_means = (size * (shrinkage - 1 - np.log(shrinkage)) + prior.mean_strength * distances) / 2
    degrees, scatter = prior.pooled * prior.degrees, prior.pooled * prior.scatter
    traces = (precisions * scatter).sum(axis=(-2, -1))
    of_precisions = (
        ((posteriors.degrees - degrees) * log_precisions + traces - size * posteriors.degrees) / 2
        + log_wishart_normaliser(degrees, np.linalg.slogdet(scatter)[1], size)
        - log_wishart_normaliser(posteriors.degrees, log_scatters, size)
    )
    divergence = (
        of_means.sum(axis=1)
        + (of_precisions[:, 0] if prior.family == TIED else of_precisions.sum(axis=1))
        + prior.weights.divergence(counts)
    )
    return LogJointTerms(offsets, posteriors.means, precisions, prior.family.diagonal), divergence


@dataclass(frozen=True)
class ELBO:
    """The lower bound on the log evidence, with its step."""

    data: TrainingData
    prior: Prior

    def step(self, batch: MixtureBatch, in_family: bool = True) -> tuple[MixtureBatch, Floats]:
        terms, divergence = expectations(self.prior, self.posteriors(batch))
        statistics = accumulate(self.data.tallied, terms)
        state = statistics.as_batch()
        lifted = clip_eigenvalues(state.covariances, self.data.floor, terms.diagonal)
        return state._replace(covariances=lifted), statistics.log_likelihood - divergence

    def posteriors(self, batch: MixtureBatch) -> NormalWishart:
        return update(self.prior, batch, self.data.total)

    def degenerate(self, batch: MixtureBatch) -> Mask:
        """The prior steadies a small component, but not one stray row, nor a point mass."""
        counts = batch.weights * self.data.total
        strays = (counts >= IN_USE) & (counts < _STRAYS) & (batch.weights < 0.5)
        many = (counts > self.data.n_columns + 4) & (self.prior.family != TIED)
        batch = batch._replace(covariances=self.prior.in_family(batch.covariances))
        few = counts < chance_rows(self.data.n_columns + 1, self.data) * self.data.row_worth
        spikes = many & on_one_value(batch, self.data.floors)
        spikes |= on_floor(batch, self.data.floor, many & few)
        return np.asarray((strays | spikes).any(axis=1))

    def on(self, data: TrainingData) -> "ELBO":
        return ELBO(data, self.prior)

    def retuned(self, model: MixtureBatch) -> "ELBO":
        """With the prior's scale and strength moved to where they raise this model's bound.

        That scale is the harmonic mean of the components' covariances, so the prior widens
        neither a tight group among wide ones, nor groups that lie far apart.
        """
        prior = self.prior
        for _ in range(3):
            posteriors = update(prior, model, self.data.total)
            precisions = invert(posteriors.covariances[0])[0]
            if prior.learn_scatter:
                typical = invert(precisions.mean(axis=0)[None])[0]
                if prior.family == TIED:  # the same point, which iterating nears only slowly
                    typical = _evidence(prior, model, self.data.total)[1][:, 0] / self.data.total
                typical = prior.in_family(clip_eigenvalues(typical, self.data.floor)[0])
                prior = replace(prior, scatter=prior.degrees * typical)
            if prior.learn_strength:
                distance = (precisions * outer(posteriors.means[0] - prior.mean)).sum() / len(
                    precisions
                )
                strength = len(prior.mean) / max(distance, len(prior.mean) / STRONGEST_MEAN_PRIOR)
                prior = replace(prior, mean_strength=strength)
        return ELBO(self.data, prior)
