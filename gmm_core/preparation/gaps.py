"""Principal components of rows with gaps, if what the components leave is even noise.

Such a row gets the scores that its other cells predict. With few cells those are vague, and rows
with like gaps would form groups of their own. So a mixture judges them by the cells themselves.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from gmm_core.arrays import Floats, Ints, Mask
from gmm_core.linalg import diagonals, invert, outer
from gmm_core.mixture import Mixture

LEAST_SHARE = 1e-6  # of noise in a component, so that one which a row's cells miss can be solved

_VAGUE = 0.6  # of what the fullest rows have of some axis; with more, scores are nearly as good
_BLOCK_CELLS = 200_000


class Noise(NamedTuple):
    variance: float  # of one cell, over its column's spread
    shares: Floats  # of each component's variance
    share_seen: float  # of their cells, by the fullest rows


@dataclass(frozen=True, eq=False)
class Gaps:
    """A row's sums are the scores that it would have with each missing cell at its mean."""

    axes: Floats  # (components, columns), orthonormal
    noise: Noise

    def predict(self, sums: Floats, missing: Mask) -> Mask:
        """Turn the sums into scores, in place. Gives the rows whose scores are vague."""
        vague = np.zeros(len(sums), dtype=bool)
        for rows, lost in self._lost(missing):
            sums[rows] = np.linalg.solve(self._to_sums(lost), sums[rows, :, None])[..., 0]
            vague[rows] = 1 - diagonals(lost).max(axis=1) < _VAGUE * self.noise.share_seen
        return vague

    def log_terms(self, mixture: Mixture, scores: Floats, missing: Mask) -> Floats:
        """Of each component, but for a constant in each row that misses any cell."""
        distances, volumes = self.distances(mixture, scores, missing)
        terms = np.log(mixture.weights) - (distances + volumes) / 2
        return np.where(missing.any(axis=1, keepdims=True), terms, mixture.log_terms(scores))

    def distances(self, mixture: Mixture, scores: Floats, missing: Mask) -> Floats:
        """Of the rows with gaps from each component, squared; and the log volumes of those."""
        found = np.zeros((2, len(scores), mixture.n_components))
        for rows, lost in self._lost(missing):
            sums, kept, errors = self._seen(scores[rows], lost)
            for k, covariance in enumerate(mixture.covariances):
                precisions, found[1, rows, k] = invert(kept @ covariance @ kept + errors)
                away = sums - kept @ mixture.means[k]
                found[0, rows, k] = np.vecdot(np.matvec(precisions, away), away)
        return found

    def drawn(
        self, mixture: Mixture, scores: Floats, missing: Mask, rng: np.random.Generator
    ) -> Floats:
        """The scores that the rows might have had with no gaps."""
        chances = softmax(self.log_terms(mixture, scores, missing), axis=1).cumsum(axis=1)
        owners = (chances[:, :-1] < rng.random((len(scores), 1))).sum(axis=1)
        roots, scores = np.linalg.cholesky(mixture.covariances), scores.copy()
        for rows, lost in self._lost(missing):
            sums, kept, errors = self._seen(scores[rows], lost)
            own, normals = owners[rows], rng.standard_normal((2, *sums.shape))
            # A free draw, corrected by regression on how far its own sums are from the row's.
            free = mixture.means[own] + np.matvec(roots[own], normals[0])
            away = sums - np.matvec(kept, free) - np.matvec(np.linalg.cholesky(errors), normals[1])
            shared = mixture.covariances[own] @ kept
            scores[rows] = free + np.matvec(shared @ invert(kept @ shared + errors)[0], away)
        return scores

    def _lost(self, missing: Mask) -> Iterator[tuple[Ints, Floats]]:
        """Blocks of the rows with gaps, and the products of the axes over their missing cells."""
        gappy, count = np.flatnonzero(missing.any(axis=1)), len(self.axes)
        products = outer(self.axes.T).reshape(-1, count**2)
        step = _BLOCK_CELLS // count**2 + 1
        for rows in (gappy[start : start + step] for start in range(0, len(gappy), step)):
            yield rows, (missing[rows] @ products).reshape(-1, count, count)

    def _to_sums(self, lost: Floats) -> Floats:
        return np.eye(len(self.axes)) - lost * (1 - self.noise.shares)

    def _seen(self, scores: Floats, lost: Floats) -> tuple[Floats, Floats, Floats]:
        """The sums; the matrix that gives them from a whole row's scores; and their errors."""
        identity = np.eye(len(self.axes))
        errors = self.noise.variance * (lost - lost @ lost + LEAST_SHARE * identity)
        return np.matvec(self._to_sums(lost), scores), identity - lost, errors
