"""The bootstrap likelihood-ratio test of K components against K + 1 (McLachlan 1987).

The usual χ² does not hold for mixtures, so the statistic's null distribution is simulated.
"""

from dataclasses import dataclass, replace

import numpy as np

from gmm_core import progress
from gmm_core.arrays import Floats
from gmm_core.families import Family
from gmm_core.fitting.constraint import Constraint
from gmm_core.fitting.em import Likelihood
from gmm_core.fitting.optimisation import polish, race
from gmm_core.fitting.split_merge import additions
from gmm_core.fitting.starts import varied_starts
from gmm_core.kernel.batch import Batch, join
from gmm_core.kernel.threads import serial_blas
from gmm_core.mixture import Mixture
from gmm_core.preparation.training import Sample

MOST_ROWS = 5_000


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
    sample: Sample,
    mixture: Mixture,
    family: Family,
    *,
    replicates: int = 99,
    standardize: bool = True,
    seed: int = 0,
) -> RatioTest:
    """The observed and simulated tables get the same search, or the test would be unfair."""
    sample.check_supports(mixture.n_components + 1, family)
    rng = np.random.default_rng(seed)
    constraint = Constraint.of(sample, family, standardize)
    observed = _unweighted(sample, rng)
    statistic, null = _gain(observed, sample.to_batch(mixture), constraint, rng)
    source = Mixture(*(part[0] for part in null))
    steps = 2 * np.sqrt(sample.floor)[:, None]
    simulated = np.empty(replicates)
    for done in range(replicates):
        # Simulated rows are rounded, and miss cells, as the observed ones do.
        columns = (source.sample(observed.n_rows, rng)[0].T / steps).round() * steps
        columns[np.isnan(observed.columns)] = np.nan
        table = replace(observed, columns=np.ascontiguousarray(columns))
        simulated[done] = _gain(table, null, constraint, rng)[0]
        progress.report((done + 1) / replicates)
    return RatioTest(statistic, simulated, observed.n_rows)


def _unweighted(sample: Sample, rng: np.random.Generator) -> Sample:
    """Each row as often as its weight says, and at most MOST_ROWS of them."""
    counts = np.ones(sample.n_rows) if sample.weights is None else sample.weights
    ends = counts.cumsum()
    total = int(ends[-1])
    marks = np.sort(rng.choice(total, min(total, MOST_ROWS), replace=False)) + 0.5
    return sample.subset(np.searchsorted(ends, marks), None)


def _gain(
    sample: Sample, start: Batch, constraint: Constraint, rng: np.random.Generator
) -> tuple[float, Batch]:
    objective = Likelihood(sample, constraint)
    null = polish(objective, start, 0.01, 100)
    starts = [
        additions(null.batch, sample, 12, rng),
        varied_starts(sample, start.n_components + 1, 4, rng, constraint.units),
    ]
    larger = polish(objective, race(objective, join(starts), [(4, 4), (6, 2)]), 0.01, 60)
    return max(2 * (larger.height - null.height), 0) if larger.sound else 0.0, null.batch
