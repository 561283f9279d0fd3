"""Variational inference for a Gaussian mixture with a Normal-Wishart prior (Bishop 2006, §10.2).

The posterior follows from the same statistics as EM's M-step, and its E-step is EM's with other
coefficients. So the state is a batch of statistics, and the search treats it as it treats EM.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import digamma, gammaln

from gmm_core.arrays import Floats, Mask
from gmm_core.fitting.bayesian.weight_priors import WeightPrior
from gmm_core.fitting.degeneracy import on_floor, on_point_mass
from gmm_core.kernel.accumulation import accumulate
from gmm_core.kernel.batch import LOG_2PI, LogJointTerms, MixtureBatch
from gmm_core.linalg import invert, outer
from gmm_core.preparation.floor import clip_eigenvalues
from gmm_core.preparation.training import TrainingData

STRONGEST_MEAN_PRIOR = 0.05  # in rows


@dataclass(frozen=True)
class Prior:
    """In standardised units. Each precision Λ is Wishart; each mean is N(mean, (strength Λ)⁻¹)."""

    most_components: int
    weights: WeightPrior
    mean: Floats
    mean_strength: float
    degrees: float
    scatter: Floats  # the inverse of the Wishart's scale matrix
    learn_strength: bool = True
    learn_scatter: bool = True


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
    strengths, degrees = prior.mean_strength + counts, prior.degrees + counts
    away = state.means - prior.mean
    means = prior.mean + away * (counts / strengths)[..., None]
    spread = state.covariances + outer(away) * (prior.mean_strength / strengths)[..., None, None]
    scatters = prior.scatter + counts[..., None, None] * spread
    covariances = clip_eigenvalues(scatters / degrees[..., None, None], np.zeros(away.shape[-1]))
    return NormalWishart(counts, strengths, degrees, means, covariances)


def expectations(prior: Prior, posteriors: NormalWishart) -> tuple[LogJointTerms, Floats]:
    """The terms of the variational E-step, and each model's KL divergence from the prior."""
    size = posteriors.means.shape[-1]
    models, components = posteriors.counts.shape
    precisions, log_determinants = invert(posteriors.covariances)
    log_scatters = log_determinants + size * np.log(posteriors.degrees)
    halves = (posteriors.degrees[..., None] - np.arange(size)) / 2
    digammas = digamma(halves).sum(axis=-1)
    # Deleted components hold the prior, and show only in the weights.
    counts = np.zeros((models, max(prior.most_components, components)))
    counts[:, :components] = posteriors.counts
    offsets = (
        prior.weights.expected_logs(counts)[:, :components]
        + (digammas + size * (np.log(2) - LOG_2PI - 1 / posteriors.mean_strengths) - log_scatters)
        / 2
    )
    shrinkage = prior.mean_strength / posteriors.mean_strengths
    spread = prior.scatter + prior.mean_strength * outer(posteriors.means - prior.mean)
    divergences = (
        size * (shrinkage - 1 - np.log(shrinkage) - posteriors.degrees)
        + (precisions * spread).sum(axis=(-2, -1))
        + prior.degrees * (log_scatters - np.linalg.slogdet(prior.scatter)[1])
        + posteriors.counts * digammas
    ) / 2 + (gammaln((prior.degrees - np.arange(size)) / 2) - gammaln(halves)).sum(axis=-1)
    divergence = divergences.sum(axis=1) + prior.weights.divergence(counts)
    return LogJointTerms(offsets, posteriors.means, precisions), divergence


@dataclass(frozen=True)
class ELBO:
    """The lower bound on the log evidence, with its step."""

    data: TrainingData
    prior: Prior

    def step(self, batch: MixtureBatch, in_family: bool = True) -> tuple[MixtureBatch, Floats]:
        terms, divergence = expectations(self.prior, self.posteriors(batch))
        statistics = accumulate(self.data.blocks, terms)
        state = statistics.as_batch()
        lifted = clip_eigenvalues(state.covariances, self.data.floor)
        return state._replace(covariances=lifted), statistics.log_likelihood - divergence

    def posteriors(self, batch: MixtureBatch) -> NormalWishart:
        return update(self.prior, batch, self.data.total)

    def degenerate(self, batch: MixtureBatch) -> Mask:
        """The prior steadies a small component, but not one stray row, nor a heap of many."""
        counts = batch.weights * self.data.total
        strays = (counts >= 0.5) & (counts < 2.5) & (batch.weights < 0.5)
        many = counts > self.data.n_columns + 4
        spikes = on_floor(batch, self.data.floor, many) | (many & on_point_mass(batch, self.data))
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
                typical = clip_eigenvalues(
                    invert(precisions.mean(axis=0)[None])[0], self.data.floor
                )[0]
                prior = replace(prior, scatter=prior.degrees * typical)
            if prior.learn_strength:
                distance = (precisions * outer(posteriors.means[0] - prior.mean)).sum() / len(
                    precisions
                )
                strength = len(prior.mean) / max(distance, len(prior.mean) / STRONGEST_MEAN_PRIOR)
                prior = replace(prior, mean_strength=strength)
        return ELBO(self.data, prior)
