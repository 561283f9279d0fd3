"""The default fit: try many starts, improve the best by split and merge, converge on all rows."""

from dataclasses import dataclass, replace

import numpy as np

from gmm_core.arrays import Floats, Ints
from gmm_core.families import FULL, Family
from gmm_core.fitting.budget import BUDGET, Round
from gmm_core.fitting.constraint import Constraint
from gmm_core.fitting.em import Likelihood
from gmm_core.fitting.optimisation import (
    Objective,
    Optimum,
    run_roughly,
    squarem,
    successive_halving,
)
from gmm_core.fitting.split_merge import additions, reductions
from gmm_core.fitting.starts import single_gaussian, varied_starts
from gmm_core.fitting.subsampling import Subsampler
from gmm_core.kernel.batch import MixtureBatch, join
from gmm_core.kernel.threads import serial_blas
from gmm_core.linalg import diagonals
from gmm_core.mixture import Mixture
from gmm_core.preparation.floor import clip_eigenvalues
from gmm_core.preparation.training import TrainingData

TOLERANCE = 1e-3
MOST_STEPS = 3_000
STARTS = BUDGET.search.starts

_NARROWEST_SPIKE = 16  # times less variance than components have on average
_ROWS_AT_UNIT_TOLERANCE = 1e6


@dataclass(frozen=True)
class Fit:
    mixture: Mixture
    family: Family
    log_likelihood: float
    steps: int  # of the final run
    converged: bool
    degenerate: bool  # True if every fit found rested on one repeated value or on too few rows

    def __post_init__(self) -> None:
        if self.mixture.family != self.family:
            object.__setattr__(self, "mixture", replace(self.mixture, family=self.family))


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
) -> Fit:
    """The best mixture that the search finds."""
    data.check_supports(components, family)
    objective = Likelihood(data, Constraint.of(data, family, standardize))
    best = explore(
        objective, components, Subsampler(data, seed), np.random.default_rng(seed), starts
    )
    return finish(objective, best, tolerance, most_steps)


def explore(
    objective: Likelihood,
    components: int,
    subsampler: Subsampler,
    rng: np.random.Generator,
    starts: int = STARTS,
    hints: MixtureBatch | None = None,
    rounds: int | None = None,
    to_beat: float = -np.inf,
) -> MixtureBatch:
    """One model near the best optimum. `hints`, in the same family, join the finalists.

    There are at most `rounds` of moves, and `to_beat` is as for `finish`.
    """
    data, constraint, effort = objective.data, objective.constraint, BUDGET.search
    if components == 1:
        return objective.step(single_gaussian(data), in_family=False)[0]
    objective = replace(objective, rough=True)
    family, sizes = constraint.family, BUDGET.subsamples
    enough = sizes.rows_for_each_mean * components * data.n_columns
    small, medium = (
        objective.on(subsampler.complete_rows(max(size, enough)))
        for size in (sizes.starts, sizes.moves)
    )
    count = BUDGET.affordable(starts, small.data, components, family.diagonal)
    opening = Round(effort.opening_steps, max(int(effort.opening_share * count), 2))
    seeded = varied_starts(small.data, components, count, rng, constraint.view)
    finalists = successive_halving(small, seeded, [opening, effort.semifinal])
    if hints is not None:
        finalists = join([finalists, hints])
    optimum = run_roughly(medium, finalists, effort.final)
    if components * family.rows_needed(data.n_columns) <= data.total:  # or every fit is degenerate
        most = effort.most_rounds + components
        optimum = improve(
            medium, optimum, rng, family, most if rounds is None else min(rounds, most)
        )
    if medium.data is data:
        return optimum.batch
    # A winner on a stand-in may owe its lead to the noise there, so its rivals are heard again.
    large = objective.on(subsampler.rows(max(sizes.rivals, enough)))
    rivals = successive_halving(large, join([optimum.batch, finalists]), effort.second_hearing)
    bar = to_beat + data.log_jacobian if large.data is data else -np.inf
    return run_roughly(large, rivals, effort.on_more_rows, bar).batch


def improve(
    objective: Objective, optimum: Optimum, rng: np.random.Generator, family: Family, rounds: int
) -> Optimum:
    """Move one component at a time, for as long as that leads higher.

    Rounds alternate: add a component and take away the least useful, or the other way round.
    """
    data, components, effort = objective.data, optimum.batch.n_components, BUDGET.search
    wanted = effort.moves + effort.moves_for_each_component * components
    breadth = BUDGET.affordable(wanted, data, components, family.diagonal)

    def grown(models: MixtureBatch, count: int) -> MixtureBatch:
        each = (models.pick([n]) for n in range(models.n_models))
        needed = family.rows_needed(data.n_columns)
        return join([additions(model, data, count, rng, needed) for model in each])

    def shrunk(models: MixtureBatch, count: int) -> MixtureBatch:
        each = (models.pick([n]) for n in range(models.n_models))
        return join([reductions(model, count, family.diagonal) for model in each])

    noise = effort.chance_gain * FULL.n_parameters(1, data.n_columns) * (data.row_worth - 1)
    real_gain = noise + effort.real_gain * data.total / data.n_rows
    failures = 0
    for round_ in range(rounds):
        # The survivors of the first half of a move share the breadth of its second half.
        if round_ % 2 == 0:
            halfway = successive_halving(
                objective, grown(optimum.batch, breadth), effort.after_adding
            )
            neighbours = shrunk(halfway, max(breadth // 3, 2))
        else:
            fewer = shrunk(optimum.batch, breadth // 2)
            halfway = successive_halving(objective, fewer, effort.after_removing)
            neighbours = grown(halfway, max(breadth // 2, 3))
        finalists = successive_halving(objective, neighbours, effort.after_moving)
        to_beat = -np.inf if optimum.degenerate else optimum.value + real_gain
        challenger = run_roughly(objective, finalists, effort.challenge, to_beat)
        failures = 0 if challenger.beats(optimum, real_gain) else failures + 1
        if challenger.beats(optimum, noise):
            optimum = challenger
        if failures == effort.patience:
            break
    return optimum


def finish(
    objective: Likelihood,
    best: MixtureBatch,
    tolerance: float = TOLERANCE,
    most_steps: int = MOST_STEPS,
    to_beat: float = -np.inf,
    sound_only: bool = False,
) -> Fit:
    """Converge one model on all the rows, unless it cannot reach the log-likelihood `to_beat`.

    With `sound_only`, one that turns degenerate is left unconverged too.
    """
    data, floor = objective.data, objective.constraint.floor
    tolerance = scaled_tolerance(tolerance, data)
    effort, cost = BUDGET.search, best.n_components * BUDGET.cost.of_step(data)
    calm = effort.sure_calm_cycles if cost < effort.sure_cost else effort.calm_cycles
    bar = to_beat + data.log_jacobian
    optimum = squarem(objective, best, tolerance, most_steps, bar, calm, sound_only)
    if degenerate := optimum.degenerate:
        # With only degenerate optima on offer, a blunt component misleads less than a spike.
        least = np.maximum(floor.least, diagonals(optimum.batch.pooled())[0] / _NARROWEST_SPIKE)
        blunted = Likelihood(data, replace(objective.constraint, floor=replace(floor, least=least)))
        start = optimum.batch._replace(
            covariances=clip_eigenvalues(optimum.batch.covariances, least)
        )
        start = blunted.step(start, in_family=False)[0]
        optimum = squarem(blunted, start, tolerance, 0 if sound_only else most_steps, bar)
    fit = _as_fit(objective, optimum, degenerate)
    return replace(fit, mixture=in_order(fit.mixture))


def scaled_tolerance(tolerance: float, data: TrainingData) -> float:
    """On many rows, the same accuracy in the parameters leaves more total likelihood to gain.

    By default that is 0.001 up to 30,000 rows and 1 at a million: far less than the half a unit
    per parameter by which the optimum itself overfits.
    """
    size = data.total / _ROWS_AT_UNIT_TOLERANCE
    return tolerance * max(1, min(size, 1) * size / TOLERANCE)


def order_by_means(means: Floats) -> Ints:
    return np.lexsort(means.T[::-1])


def in_order(mixture: Mixture) -> Mixture:
    """Sorted by their means, so that colours hold still from one fit to the next."""
    return mixture.take(order_by_means(mixture.means))


def _as_fit(objective: Likelihood, optimum: Optimum, degenerate: bool) -> Fit:
    data, family = objective.data, objective.constraint.family
    mixture, log_likelihood = data.to_mixture(optimum.batch), optimum.value - data.log_jacobian
    return Fit(mixture, family, log_likelihood, optimum.steps, optimum.converged, degenerate)
