"""The default fit: race many starts, improve the winner by moves, and polish it on all rows."""

from dataclasses import dataclass, replace

import numpy as np

from gmm_core.arrays import Floats, Ints
from gmm_core.families import FULL, Family
from gmm_core.fitting.constraint import Constraint
from gmm_core.fitting.degeneracy import NARROWEST_ON_HEAP
from gmm_core.fitting.em import Likelihood
from gmm_core.fitting.optimisation import Objective, Summit, polish, race, walk
from gmm_core.fitting.split_merge import additions, reductions
from gmm_core.fitting.starts import varied_starts
from gmm_core.fitting.subsampling import thin
from gmm_core.kernel.batch import Batch, join
from gmm_core.kernel.threads import serial_blas
from gmm_core.linalg import diagonals
from gmm_core.mixture import Mixture
from gmm_core.preparation.floor import lift
from gmm_core.preparation.training import Sample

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
    sound: bool  # False if every fit found had a component on a heap or on too few rows


@serial_blas()
def search(
    sample: Sample,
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
    sample.check_supports(components, family)
    rng = np.random.default_rng(seed)
    objective = Likelihood(sample, Constraint.of(sample, family, standardize))
    if components == 1:
        best = objective.step(single_gaussian(sample), in_family=False)[0]
    else:
        best = _explore(objective, components, starts, rng, hint)
    return finish(objective, best, tolerance, most_steps)


@serial_blas()
def fit_from(
    sample: Sample, start: Mixture, constraint: Constraint, tolerance: float, most_steps: int
) -> Fit:
    """Plain EM from `start`, with no search and no leaps."""
    objective, tolerance = Likelihood(sample, constraint), scaled_tolerance(tolerance, sample)
    batch, height, sound, steps, converged = walk(
        objective, sample.to_batch(start), tolerance, most_steps
    )
    log_likelihood = height - sample.log_jacobian
    return Fit(sample.to_mixture(batch), constraint.family, log_likelihood, steps, converged, sound)


def finish(objective: Likelihood, best: Batch, tolerance: float, most_steps: int) -> Fit:
    """Polish one model on all the rows."""
    sample = objective.sample
    tolerance = scaled_tolerance(tolerance, sample)
    summit = polish(objective, best, tolerance, most_steps)
    sound = summit.sound
    if not sound:
        # With no sound optimum on offer, a blunt component misleads less than a spike.
        floor = np.maximum(sample.floor, diagonals(summit.batch.pooled())[0] / NARROWEST_ON_HEAP)
        blunted = Likelihood(sample, replace(objective.constraint, floor=floor))
        start = summit.batch._replace(covariances=lift(summit.batch.covariances, floor))
        summit = polish(blunted, race(blunted, start, [(1, 1)]), tolerance, most_steps)
    return Fit(
        in_order(sample.to_mixture(summit.batch)),
        objective.constraint.family,
        summit.height - sample.log_jacobian,
        summit.steps,
        summit.converged,
        sound,
    )


def single_gaussian(sample: Sample) -> Batch:
    size = sample.n_columns
    return Batch(np.ones((1, 1)), np.zeros((1, 1, size)), sample.covariance[None, None])


def scaled_tolerance(tolerance: float, sample: Sample) -> float:
    """On many rows, the same accuracy in the parameters leaves more total likelihood to gain.

    By default that is 0.001 up to 30,000 rows and 1 at a million: far less than the half a unit
    per parameter by which the optimum itself overfits.
    """
    millions = sample.total / 1e6
    return tolerance * max(1, 1_000 * min(millions, 1) * millions)


def order_by_means(means: Floats) -> Ints:
    return np.lexsort(means.T[::-1])


def in_order(mixture: Mixture) -> Mixture:
    """Sorted by their means, so that colours hold still from one fit to the next."""
    return mixture.take(order_by_means(mixture.means))


def affordable(wanted: int, sample: Sample, components: int, diagonal: bool = False) -> int:
    """`wanted` models at once on ordinary tables; fewer where each step is dear."""
    size = sample.n_columns
    per_row = 1 + (2 * size if diagonal else size**2 / 2) / 20
    per_row += 5 * size * (1 - len(sample.layout[0]) / sample.n_rows)
    per_component = sample.n_rows * per_row + size**2 * (3 if diagonal else 10 + size / 2)
    return int(np.clip(4e6 / (per_component * components), min(wanted, 4), wanted))


def _explore(
    objective: Likelihood,
    components: int,
    starts: int,
    rng: np.random.Generator,
    hint: Mixture | None,
) -> Batch:
    sample, constraint = objective.sample, objective.constraint
    family = constraint.family
    enough = 10 * components * sample.n_columns
    sizes = [max(size, enough) for size in (_START_ROWS, _MOVE_ROWS, _BRIDGE_ROWS)]
    small, medium, large = (objective.on(rows) for rows in thin(sample, sizes, rng))
    count = affordable(starts, small.sample, components, family.diagonal)
    opening = varied_starts(small.sample, components, count, rng, constraint.units)
    finalists = race(small, opening, [(8, max(count // 4, 2)), (12, 4)])
    if hint is not None:
        finalists = join([finalists, sample.to_batch(hint)])
    summit = polish(medium, finalists, rough_tolerance(medium), 90)
    if components * family.rows_needed(sample.n_columns) <= sample.total:  # or no fit is sound
        summit = improve(medium, summit, rng, family, _MOST_ROUNDS + components)
    if medium.sample is sample:
        return summit.batch
    # A winner on thinned rows may owe its lead to their noise, so its rivals get a second hearing.
    contenders = race(large, join([summit.batch, finalists]), [(3, 2)])
    return polish(large, contenders, 3 * rough_tolerance(large), 60).batch


def rough_tolerance(objective: Objective) -> float:
    """A tolerance good enough to rank models by."""
    return 0.03 * objective.sample.total / objective.sample.n_rows


def improve(
    objective: Objective, summit: Summit, rng: np.random.Generator, family: Family, rounds: int
) -> Summit:
    """Move one component at a time, for as long as that leads higher.

    Rounds alternate: add a component and take away the least useful, or the other way round.
    """
    components = summit.batch.n_components
    breadth = affordable(2 * components + 12, objective.sample, components, family.diagonal)

    def grown(models: Batch, count: int) -> Batch:
        each = (models.pick([n]) for n in range(models.n_models))
        return join([additions(model, objective.sample, count, rng) for model in each])

    def shrunk(models: Batch, count: int) -> Batch:
        each = (models.pick([n]) for n in range(models.n_models))
        return join([reductions(model, count, family.diagonal) for model in each])

    # On thinned rows, some clump can always be found that gains this much by chance.
    noise = FULL.n_parameters(1, objective.sample.n_columns) * 2 * (objective.sample.row_worth - 1)
    failures = 0
    for round_ in range(rounds):
        if round_ % 2 == 0:
            larger = race(objective, grown(summit.batch, breadth), [(4, 6), (8, 3)])
            neighbours = shrunk(larger, max(breadth // 3, 2))
        else:
            smaller = race(objective, shrunk(summit.batch, breadth // 2), [(3, 3)])
            neighbours = grown(smaller, max(breadth // 2, 3))
        finalists = race(objective, neighbours, [(4, 8), (8, 3)])
        challenger = polish(objective, finalists, rough_tolerance(objective), 60)
        failures = (
            0 if challenger.beats(summit, noise + 3 * rough_tolerance(objective)) else failures + 1
        )
        if challenger.beats(summit, noise):
            summit = challenger
        if failures == 2:
            break
    return summit
