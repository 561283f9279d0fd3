"""A small stand-in for a large table, which keeps the rare rows that a plain sample would lose."""

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.families import FULL, Family
from gmm_core.fitting.constraint import Constraint
from gmm_core.fitting.em import Likelihood
from gmm_core.fitting.optimisation import successive_halving
from gmm_core.fitting.starts import varied_starts
from gmm_core.kernel.batch import gaussian_terms
from gmm_core.kernel.scoring import log_densities
from gmm_core.preparation.training import TrainingData

_PILOT_ROWS = 2_000
_PILOT_COMPONENTS = 6
_BLOCK_ROWS = 100_000


def importance_subsample(
    data: TrainingData, sizes: list[int], rng: np.random.Generator
) -> list[TrainingData]:
    """For each size, about that many rows, weighted so that sums over them estimate the table's.

    A rough pilot model marks the least likely rows. The very rarest are all kept, the next
    rarest are drawn generously, and the rest are drawn evenly.
    """
    if min(sizes) * 1.25 >= data.n_rows:
        return [data] * len(sizes)
    log_density = _pilot_log_density(data, rng)
    return [
        data if size * 1.25 >= data.n_rows else _draw(data, log_density, size, rng)
        for size in sizes
    ]


def _pilot_log_density(data: TrainingData, rng: np.random.Generator) -> np.ndarray:
    rows = np.sort(rng.choice(data.n_rows, min(_PILOT_ROWS, data.n_rows), replace=False))
    pilot = data.subset(rows, None if data.weights is None else data.weights[rows])
    family = FULL if data.n_columns <= 20 else Family("VVI")
    starts = varied_starts(pilot, _PILOT_COMPONENTS, 4, rng, None)
    model = successive_halving(Likelihood(pilot, Constraint.of(pilot, family)), starts, [(6, 1)])
    terms = gaussian_terms(model, family.diagonal)
    return log_densities(data.blocks, terms).astype(np.float32)


def _draw(
    data: TrainingData, log_density: Floats, size: int, rng: np.random.Generator
) -> TrainingData:
    rarest = size // 10
    rare = max(data.n_rows // 50, 2 * rarest)
    limits = np.partition(log_density, [rarest, rare])[[rarest, rare]]
    common = 0.8 * size / (data.n_rows - rare)
    rates = np.array([1.0, max(rarest / (rare - rarest), common), common])
    kept, chances = [], []
    for start in range(0, data.n_rows, _BLOCK_ROWS):
        block = log_density[start : start + _BLOCK_ROWS]
        chance = rates[(block >= limits[0]).astype(np.int8) + (block >= limits[1])]
        if data.weights is not None:
            worth = data.weights[start : start + _BLOCK_ROWS] * data.n_rows / data.total
            chance = np.where(chance < 1, np.minimum(chance * worth, 1), 1)
        drawn = np.flatnonzero(rng.random(len(block)) < chance)
        kept.append(start + drawn)
        chances.append(chance[drawn])
    rows = np.concatenate(kept)
    weights = (1 if data.weights is None else data.weights[rows]) / np.concatenate(chances)
    return data.subset(rows, weights * data.total / weights.sum(), 1 / min(common, 1))


def design_effect(thinned: TrainingData, whole: TrainingData) -> float:
    """How many times noisier a sum over the thinned rows is than one over all (Kish 1965)."""
    if thinned is whole or thinned.weights is None:
        return 1.0
    # A row of weight w that was kept as it stood is w rows, and adds no noise of its own.
    own = whole.total if whole.weights is None else whole.weights @ whole.weights
    return max(float(thinned.weights @ thinned.weights / own), 1.0)
