"""EM with equal weights and one fixed, round variance. As that goes to zero, it is k-means."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.fitting.em import Step
from gmm_core.kernel.accumulation import accumulate
from gmm_core.kernel.batch import (
    MixtureBatch,
    SufficientStatistics,
    expected_log_joint,
    gaussian_terms,
)
from gmm_core.linalg import diagonals
from gmm_core.mixture import Mixture
from gmm_core.preparation.training import TrainingData

_VANISHING = 1e-12


@dataclass(frozen=True)
class HardStep:
    mixture: Mixture  # so narrow that each row goes wholly to its nearest mean
    counts: Floats
    squares: float  # from each row to its nearest mean, in standardised units


def shared_variance_steps(data: TrainingData, start: Mixture, variance: float) -> Iterator[Step]:
    """`variance` is in standardised units. Only the means are learnt."""
    for model, statistics, moved in _mean_steps(data, start, variance):
        log_likelihood = float(statistics.log_likelihood[0]) - data.log_jacobian
        before, after = (
            expected_log_joint(statistics, gaussian_terms(m))[0] for m in (model, moved)
        )
        bound = log_likelihood + float(after - before)
        yield Step(data.to_mixture(model), statistics.counts[0], log_likelihood, bound)


def kmeans_steps(data: TrainingData, start: Mixture) -> Iterator[HardStep]:
    for model, statistics, _ in _mean_steps(data, start, _VANISHING):
        counts = statistics.counts[0]
        within = float(counts @ diagonals(statistics.scatters[0]).sum(axis=1))
        offset = float(counts @ ((statistics.means - model.means)[0] ** 2).sum(axis=1))
        yield HardStep(data.to_mixture(model), counts, within + offset)


def _mean_steps(
    data: TrainingData, start: Mixture, variance: float
) -> Iterator[tuple[MixtureBatch, SufficientStatistics, MixtureBatch]]:
    count = start.n_components
    covariances = np.tile(variance * np.eye(data.n_columns), (1, count, 1, 1))
    model = MixtureBatch(np.full((1, count), 1 / count), data.to_batch(start).means, covariances)
    while True:
        statistics = accumulate(data.blocks, gaussian_terms(model, diagonal=True))
        has_rows = statistics.counts[..., None] > 1e-9
        moved = model._replace(means=np.where(has_rows, statistics.means, model.means))
        yield model, statistics, moved
        model = moved
