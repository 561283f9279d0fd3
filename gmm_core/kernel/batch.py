"""The values that pass through the kernel. Each holds many models, so that starts run together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gmm_core.arrays import Floats, Ints, Mask
from gmm_core.linalg import invert, outer

LOG_2PI = float(np.log(2 * np.pi))
LOWEST_EXPONENT = -300.0  # lower ones would breed subnormal numbers, which are slow


class MixtureBatch(NamedTuple):
    """Mixtures of one size, in standardised units."""

    weights: Floats  # (models, components)
    means: Floats  # (models, components, columns)
    covariances: Floats  # (models, components, columns, columns)

    @property
    def n_models(self) -> int:
        return self.weights.shape[0]

    @property
    def n_components(self) -> int:
        return self.weights.shape[1]

    def pick(self, models: Ints | Mask | list[int] | slice) -> "MixtureBatch":
        models = np.array(models, dtype=np.intp) if isinstance(models, list) else models
        return MixtureBatch(self.weights[models], self.means[models], self.covariances[models])

    def flattened(self) -> Floats:
        """Each model's parameters in one line."""
        return np.concatenate([part.reshape(len(part), -1) for part in self], axis=1)

    def unflattened(self, lines: Floats) -> "MixtureBatch":
        """Models of this shape, from such lines."""
        means, covariances = self.n_components, self.n_components + self.means[0].size
        return MixtureBatch(
            lines[:, :means],
            lines[:, means:covariances].reshape(self.means.shape),
            lines[:, covariances:].reshape(self.covariances.shape),
        )

    def pooled(self) -> Floats:
        """The average covariance within components, shape (models, columns, columns)."""
        return np.einsum("sk,skij->sij", self.weights, self.covariances)


class LogJointTerms(NamedTuple):
    """log(π_k N(x | μ_k, Σ_k)) written as offset − ½ (x − mean)ᵀ precision (x − mean)."""

    offsets: Floats  # (models, components)
    means: Floats
    precisions: Floats
    diagonal: bool = False

    def pick(self, models: Mask) -> "LogJointTerms":
        return LogJointTerms(
            self.offsets[models], self.means[models], self.precisions[models], self.diagonal
        )


class SufficientStatistics(NamedTuple):
    """All that an M-step needs to know of the rows and their responsibilities r_nk."""

    counts: Floats  # N_k = Σ_n r_nk
    means: Floats  # Σ_n r_nk x_n / N_k
    scatters: Floats  # Σ_n r_nk (x_n − mean)(x_n − mean)ᵀ / N_k
    log_likelihood: Floats  # (models,)
    doubt: Floats  # −Σ_n log max_k r_nk, which ICL charges for

    def as_batch(self) -> MixtureBatch:
        weights = self.counts / self.counts.sum(axis=1, keepdims=True)
        return MixtureBatch(weights, self.means, self.scatters)


def join(batches: Sequence[MixtureBatch]) -> MixtureBatch:
    return MixtureBatch(*(np.concatenate(parts) for parts in zip(*batches, strict=True)))


def choose(where: Mask, chosen: MixtureBatch, otherwise: MixtureBatch) -> MixtureBatch:
    """Each model from `chosen` where the mask holds, and from `otherwise` elsewhere."""
    if where.all():
        return chosen
    merged = MixtureBatch(*(part.copy() for part in otherwise))
    for target, source in zip(merged, chosen, strict=True):
        target[where] = source[where]
    return merged


def gaussian_terms(batch: MixtureBatch, diagonal: bool = False) -> LogJointTerms:
    precisions, log_determinants = invert(batch.covariances)
    size = batch.means.shape[-1]
    offsets = np.log(np.maximum(batch.weights, 1e-300)) - (log_determinants + size * LOG_2PI) / 2
    return LogJointTerms(offsets, batch.means, precisions, diagonal)


def expected_log_joint(statistics: SufficientStatistics, terms: LogJointTerms) -> Floats:
    """Q = Σ_nk r_nk log(π_k N(x_n | μ_k, Σ_k)), for each model."""
    spread = statistics.scatters + outer(statistics.means - terms.means)
    distances = (terms.precisions * spread).sum(axis=(-2, -1))
    return (statistics.counts * (terms.offsets - distances / 2)).sum(axis=1)
