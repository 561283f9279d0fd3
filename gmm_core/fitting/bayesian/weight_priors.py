"""The two priors on a Bayesian mixture's weights. `counts` has shape (..., components)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, gammaln

from gmm_core.arrays import Floats


def _divergence(posterior: Floats, prior: Floats) -> Floats:
    """KL divergence between Dirichlet distributions, along the last axis."""
    gap = ((posterior - prior) * _expected_logs(posterior)).sum(axis=-1)
    return _log_normaliser(prior) - _log_normaliser(posterior) + gap


def _log_normaliser(parameters: Floats) -> Floats:
    return gammaln(parameters).sum(axis=-1) - gammaln(parameters.sum(axis=-1))


def _expected_logs(parameters: Floats) -> Floats:
    return digamma(parameters) - digamma(parameters.sum(axis=-1, keepdims=True))


@dataclass(frozen=True)
class Dirichlet:
    """Every component starts with `concentration` imaginary rows."""

    concentration: float

    def expected_logs(self, counts: Floats) -> Floats:
        return _expected_logs(counts + self.concentration)

    def divergence(self, counts: Floats) -> Floats:
        return _divergence(counts + self.concentration, np.full_like(counts, self.concentration))

    def parameters(self, counts: Floats) -> Floats:
        return counts + self.concentration

    def log_normaliser(self, components: int) -> float:
        return float(_log_normaliser(np.full(components, self.concentration)))

    def expected(self, counts: Floats) -> Floats:
        return (counts + self.concentration) / (counts + self.concentration).sum()

    def draw(self, counts: Floats, n: int, rng: np.random.Generator) -> Floats:
        return rng.dirichlet(counts + self.concentration, n)


@dataclass(frozen=True)
class StickBreaking:
    """The Dirichlet process: each component in turn breaks a Beta(1, α) share off what is left.

    The bound is highest with the largest component first, so `by_size` takes them in that order.
    """

    concentration: float
    by_size: bool = True

    def expected_logs(self, counts: Floats) -> Floats:
        taken, left = np.moveaxis(_expected_logs(self._betas(counts)), -1, 0)
        return self._unsorted(taken + left.cumsum(axis=-1) - left, counts)

    def divergence(self, counts: Floats) -> Floats:
        return _divergence(self._betas(counts), np.array([1, self.concentration])).sum(axis=-1)

    def parameters(self, counts: Floats) -> tuple[Floats, Floats]:
        """Of each component's Beta posterior."""
        taken, left = self._betas(counts).T
        return self._unsorted(taken, counts), self._unsorted(left, counts)

    def log_normaliser(self, components: int) -> float:
        return components * float(_log_normaliser(np.array([1, self.concentration])))

    def expected(self, counts: Floats) -> Floats:
        betas = self._betas(counts)
        return self._weights(betas[:, 0] / betas.sum(axis=1), counts)

    def draw(self, counts: Floats, n: int, rng: np.random.Generator) -> Floats:
        taken, left = self._betas(counts).T
        return self._weights(rng.beta(taken, left, (n, len(counts))), counts[None])

    def _betas(self, counts: Floats) -> Floats:
        if self.by_size:
            counts = -np.sort(-counts, axis=-1)
        later = counts[..., ::-1].cumsum(axis=-1)[..., ::-1] - counts
        return np.stack([1 + counts, self.concentration + later], axis=-1)

    def _weights(self, shares: Floats, counts: Floats) -> Floats:
        weights = shares.copy()
        weights[..., 1:] *= (1 - shares).cumprod(axis=-1)[..., :-1]
        return self._unsorted(weights / weights.sum(axis=-1, keepdims=True), counts)

    def _unsorted(self, values: Floats, counts: Floats) -> Floats:
        if not self.by_size:
            return values
        ranks = np.argsort(np.argsort(-counts, axis=-1, kind="stable"), axis=-1)
        return np.take_along_axis(values, ranks, axis=-1)


WeightPrior = Dirichlet | StickBreaking
