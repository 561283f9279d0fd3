"""The default fit: race many starts, improve the winner by moves, and polish it on all rows."""

from dataclasses import dataclass, replace

import numpy as np

from gmm_core.arrays import Floats, Ints
from gmm_core.families import FULL, Family
from gmm_core.fitting.constraint import Constraint
from gmm_core.fitting.degeneracy import NARROWEST_ON_POINT_MASS
from gmm_core.fitting.em import Likelihood
from gmm_core.fitting.optimisation import (
    Objective,
    Optimum,
    plain_steps,
    squarem,
    successive_halving,
)
from gmm_core.fitting.split_merge import additions, reductions
from gmm_core.fitting.starts import varied_starts
from gmm_core.fitting.subsampling import importance_subsample
from gmm_core.kernel.batch import MixtureBatch, join
from gmm_core.kernel.threads import serial_blas
from gmm_core.linalg import diagonals
from gmm_core.mixture import Mixture
from gmm_core.preparation.floor import clip_eigenvalues
from gmm_core.preparation.training import TrainingData

TOLERANCE = 1e-3
MOST_STEPS = 3_000
STARTS = 48

_START_ROWS = 2_000
_MOVE_ROWS = 8_000
_BRIDGE_ROWS = 100_000
_MOST_ROUNDS = 12


@dataclass(frozen=True)
class Fit:
    mixture: Mixture
    family: Family
    log_likelihood: float
    steps: int  # of the final polish
    converged: bool
    degenerate: bool  # True if every fit found had a component on a heap or on too few rows


@serial_blas()
def search(
    data: TrainingData,
    components: int,
    family: Family,
    *,
    seed: int | None = 0,
    standardize: bool = False,
    starts: int = STARTS,
    tolerance: float = TOLERANCE,
    most_steps: int = MOST_STEPS,
    hint: Mixture | None = None,
) -> Fit:
    """The best mixture that the search finds. A `hint` in the same family joins the finalists."""
    data.check_supports(components, family)
    rng = np.random.default_rng(seed)
    objective = Likelihood(data, Constraint.of(data, family, standardize))
    if components == 1:
        best = objective.step(single_gaussian(data), in_family=False)[0]
    else:
        best = _explore(objective, components, starts, rng, hint)
    return finish(objective, best, tolerance, most_steps)


@serial_blas()
def fit_from(
    data: TrainingData, start: Mixture, constraint: Constraint, tolerance: float, most_steps: int
) -> Fit:
    """Plain EM from `start`, with no search and no leaps."""
    objective, tolerance = Likelihood(data, constraint), scaled_tolerance(tolerance, data)
    batch, value, degenerate, steps, converged = plain_steps(
        objective, data.to_batch(start), tolerance, most_steps
    )
    log_likelihood = value - data.log_jacobian
    return Fit(
        data.to_mixture(batch), constraint.family, log_likelihood, steps, converged, degenerate
    )


def finish(objective: Likelihood, best: MixtureBatch, tolerance: float, most_steps: int) -> Fit:
    """Polish one model on all the rows."""
    data = objective.data
    tolerance = scaled_tolerance(tolerance, data)
    optimum = squarem(objective, best, tolerance, most_steps)
    degenerate = optimum.degenerate
    if degenerate:
        # With only degenerate optima on offer, a blunt component misleads less than a spike.
        floor = np.maximum(
            data.floor, diagonals(optimum.batch.pooled())[0] / NARROWEST_ON_POINT_MASS
        )
        blunted = Likelihood(data, replace(objective.constraint, floor=floor))
        start = optimum.batch._replace(
            covariances=clip_eigenvalues(optimum.batch.covariances, floor)
        )
        optimum = squarem(
            blunted, successive_halving(blunted, start, [(1, 1)]), tolerance, most_steps
        )
    return Fit(
        in_order(data.to_mixture(optimum.batch)),
        objective.constraint.family,
        optimum.value - data.log_jacobian,
        optimum.steps,
        optimum.converged,
        degenerate,
    )


def single_gaussian(data: TrainingData) -> MixtureBatch:
    size = data.n_columns
    return MixtureBatch(np.ones((1, 1)), np.zeros((1, 1, size)), data.covariance[None, None])


def scaled_tolerance(tolerance: float, data: TrainingData) -> float:
    """On many rows, the same accuracy in the parameters leaves more total likelihood to gain.

    By default that is 0.001 up to 30,000 rows and 1 at a million: far less than the half a unit
    per parameter by which the optimum itself overfits.
    """
    millions = data.total / 1e6
    return tolerance * max(1, 1_000 * min(millions, 1) * millions)


def order_by_means(means: Floats) -> Ints:
    return np.lexsort(means.T[::-1])


def in_order(mixture: Mixture) -> Mixture:
    """Sorted by their means, so that colours hold still from one fit to the next."""
    return mixture.take(order_by_means(mixture.means))


def affordable(wanted: int, data: TrainingData, components: int, diagonal: bool = False) -> int:
    """`wanted` models at once on ordinary tables; fewer where each step is dear."""
    size = data.n_columns
    per_row = 1 + (2 * size if diagonal else size**2 / 2) / 20
    per_row += 5 * size * (1 - len(data.blocks[0]) / data.n_rows)
    per_component = data.n_rows * per_row + size**2 * (3 if diagonal else 10 + size / 2)
    return int(np.clip(4e6 / (per_component * components), min(wanted, 4), wanted))


def _explore(
    objective: Likelihood,
    components: int,
    starts: int,
    rng: np.random.Generator,
    hint: Mixture | None,
) -> MixtureBatch:
    data, constraint = objective.data, objective.constraint
    family = constraint.family
    enough = 10 * components * data.n_columns
    sizes = [max(size, enough) for size in (_START_ROWS, _MOVE_ROWS, _BRIDGE_ROWS)]
    small, medium, large = (objective.on(rows) for rows in importance_subsample(data, sizes, rng))
    count = affordable(starts, small.data, components, family.diagonal)
    opening = varied_starts(small.data, components, count, rng, constraint.units)
    finalists = successive_halving(small, opening, [(8, max(count // 4, 2)), (12, 4)])
    if hint is not None:
        finalists = join([finalists, data.to_batch(hint)])
    optimum = squarem(medium, finalists, rough_tolerance(medium), 90)
    if components * family.rows_needed(data.n_columns) <= data.total:  # or every fit is degenerate
        optimum = improve(medium, optimum, rng, family, _MOST_ROUNDS + components)
    if medium.data is data:
        return optimum.batch
    # A winner on thinned rows may owe its lead to their noise, so its rivals get a second hearing.
    contenders = successive_halving(large, join([optimum.batch, finalists]), [(3, 2)])
    return squarem(large, contenders, 3 * rough_tolerance(large), 60).batch


def rough_tolerance(objective: Objective) -> float:
    """A tolerance good enough to rank models by."""
    return 0.03 * objective.data.total / objective.data.n_rows


def improve(
    objective: Objective, optimum: Optimum, rng: np.random.Generator, family: Family, rounds: int
) -> Optimum:
    """Move one component at a time, for as long as that leads higher.

    Rounds alternate: add a component and take away the least useful, or the other way round.
    """
    components = optimum.batch.n_components
    breadth = affordable(2 * components + 12, objective.data, components, family.diagonal)

    def grown(models: MixtureBatch, count: int) -> MixtureBatch:
        each = (models.pick([n]) for n in range(models.n_models))
        return join([additions(model, objective.data, count, rng) for model in each])

    def shrunk(models: MixtureBatch, count: int) -> MixtureBatch:
        each = (models.pick([n]) for n in range(models.n_models))
        return join([reductions(model, count, family.diagonal) for model in each])

    # On thinned rows, some clump can always be found that gains this much by chance.
    noise = FULL.n_parameters(1, objective.data.n_columns) * 2 * (objective.data.row_worth - 1)
    failures = 0
    for round_ in range(rounds):
        if round_ % 2 == 0:
            larger = successive_halving(objective, grown(optimum.batch, breadth), [(4, 6), (8, 3)])
            neighbours = shrunk(larger, max(breadth // 3, 2))
        else:
            smaller = successive_halving(objective, shrunk(optimum.batch, breadth // 2), [(3, 3)])
            neighbours = grown(smaller, max(breadth // 2, 3))
        finalists = successive_halving(objective, neighbours, [(4, 8), (8, 3)])
        challenger = squarem(objective, finalists, rough_tolerance(objective), 60)
        failures = (
            0 if challenger.beats(optimum, noise + 3 * rough_tolerance(objective)) else failures + 1
        )
        if challenger.beats(optimum, noise):
            optimum = challenger
        if failures == 2:
            break
    return optimum
