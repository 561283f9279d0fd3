"""The bootstrap likelihood-ratio test of K components against K + 1 (McLachlan 1987).

The usual χ² does not hold for mixtures, so the statistic's null distribution is simulated.
"""

from dataclasses import dataclass, replace

import numpy as np

from gmm_core import progress
from gmm_core.arrays import Floats
from gmm_core.families import Family
from gmm_core.fitting.budget import Round
from gmm_core.fitting.constraint import Constraint
from gmm_core.fitting.em import Likelihood
from gmm_core.fitting.optimisation import squarem, successive_halving
from gmm_core.fitting.split_merge import additions
from gmm_core.fitting.starts import varied_starts
from gmm_core.kernel.batch import MixtureBatch, join
from gmm_core.kernel.threads import serial_blas
from gmm_core.mixture import Mixture
from gmm_core.preparation.training import TrainingData

MOST_ROWS = 5_000

# A hundred tables are searched, so each search is short. It is the same for all of them.
_SCHEDULE = (Round(4, 4), Round(6, 2))


@dataclass(frozen=True, eq=False)
class RatioTest:
    statistic: float  # twice the gain in log-likelihood from one more component
    simulated: Floats  # the same, on tables drawn from the K-component fit
    rows: int

    @property
    def p_value(self) -> float:
        return float((1 + (self.simulated >= self.statistic).sum()) / (1 + len(self.simulated)))


@serial_blas()
def ratio_test(
    data: TrainingData,
    mixture: Mixture,
    family: Family,
    *,
    replicates: int = 99,
    standardize: bool = True,
    seed: int = 0,
) -> RatioTest:
    """The observed and simulated tables get the same search, or the test would be unfair."""
    data.check_supports(mixture.n_components + 1, family)
    rng = np.random.default_rng(seed)
    constraint = Constraint.of(data, family, standardize)
    observed = _unweighted(data, rng)
    statistic, null = _gain(observed, data.to_batch(mixture), constraint, rng)
    source = Mixture(*(part[0] for part in null))
    steps = 2 * np.sqrt(data.floor)[:, None]
    simulated = np.empty(replicates)
    for done in range(replicates):
        # Simulated rows are rounded, and miss cells, as the observed ones do.
        columns = (source.sample(observed.n_rows, rng)[0].T / steps).round() * steps
        columns[np.isnan(observed.columns)] = np.nan
        table = replace(observed, columns=np.ascontiguousarray(columns))
        simulated[done] = _gain(table, null, constraint, rng)[0]
        progress.report((done + 1) / replicates)
    return RatioTest(statistic, simulated, observed.n_rows)


def _unweighted(data: TrainingData, rng: np.random.Generator) -> TrainingData:
    """Each row as often as its weight says, and at most MOST_ROWS of them."""
    counts = data.row_weights
    ends = counts.cumsum()
    total = int(ends[-1])
    marks = np.sort(rng.choice(total, min(total, MOST_ROWS), replace=False)) + 0.5
    return data.subset(np.searchsorted(ends, marks), None)


def _gain(
    data: TrainingData, start: MixtureBatch, constraint: Constraint, rng: np.random.Generator
) -> tuple[float, MixtureBatch]:
    objective = Likelihood(data, constraint)
    null = squarem(objective, start, 0.01, 100)
    starts = [
        additions(null.batch, data, 12, rng),
        varied_starts(data, start.n_components + 1, 4, rng, constraint.view),
    ]
    larger = squarem(objective, successive_halving(objective, join(starts), _SCHEDULE), 0.01, 60)
    return 0.0 if larger.degenerate else max(2 * (larger.value - null.value), 0), null.batch
