"""How far a fit would move with other rows from the same source."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gmm_core import progress
from gmm_core.analysis.agreement import match_components
from gmm_core.arrays import Floats
from gmm_core.families import Family
from gmm_core.fitting.bayesian.posterior import Intervals
from gmm_core.fitting.constraint import Constraint
from gmm_core.fitting.em import Likelihood
from gmm_core.fitting.optimisation import squarem
from gmm_core.fitting.search import scaled_tolerance
from gmm_core.kernel.threads import serial_blas
from gmm_core.mixture import Mixture
from gmm_core.preparation.training import TrainingData

RESAMPLES = 200


@dataclass(frozen=True, eq=False)
class Bootstrap:
    intervals: Intervals
    stability: Floats  # for each row given, the share of refits that keep it in its component
    resamples: int


@serial_blas()
def bootstrap(
    data: TrainingData,
    mixture: Mixture,
    family: Family,
    rows: ArrayLike,
    *,
    resamples: int = RESAMPLES,
    level: float = 0.95,
    standardize: bool = True,
    seed: int = 0,
) -> Bootstrap:
    """Percentile intervals from refits to resampled rows, each started at `mixture`."""
    rng = np.random.default_rng(seed)
    constraint, start = Constraint.of(data, family, standardize), data.to_batch(mixture)
    chances = data.row_weights
    assigned = mixture.scores(rows).component
    kept = np.zeros(len(assigned))
    refits = []
    for done in range(resamples):
        counts = rng.multinomial(round(data.total), chances / chances.sum())
        drawn = np.flatnonzero(counts)
        resample = data.subset(drawn, counts[drawn].astype(float))
        optimum = squarem(
            Likelihood(resample, constraint), start, scaled_tolerance(0.01, data), 200
        )
        refit = data.to_mixture(optimum.batch)
        refit = refit.take(np.argsort(match_components(mixture, refit)))
        kept += refit.scores(rows).component == assigned
        refits.append((refit.weights, refit.means, refit.deviations))
        progress.report((done + 1) / resamples)
    tails = [(1 - level) / 2, (1 + level) / 2]
    ends = (
        np.quantile(part, tails, axis=0, method="weibull") for part in zip(*refits, strict=True)
    )
    return Bootstrap(Intervals(*ends), kept / resamples, resamples)
