"""The default Bayesian fit: start with every component, and delete while the bound improves.

Variational steps alone leave spare components standing wherever the start put them, so the count
would depend on the seed.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.families import FULL, Family
from gmm_core.fitting.bayesian.posterior import Posterior
from gmm_core.fitting.bayesian.variational import (
    ELBO,
    IN_USE,
    STRONGEST_MEAN_PRIOR,
    Prior,
    expectations,
)
from gmm_core.fitting.bayesian.weight_priors import StickBreaking, WeightPrior
from gmm_core.fitting.budget import BUDGET, Run
from gmm_core.fitting.optimisation import Optimum, run_roughly, squarem, successive_halving
from gmm_core.fitting.search import (
    MOST_STEPS,
    TOLERANCE,
    improve,
    order_by_means,
    scaled_tolerance,
)
from gmm_core.fitting.split_merge import additions, reductions
from gmm_core.fitting.starts import varied_starts
from gmm_core.fitting.subsampling import Subsampler, design_effect
from gmm_core.kernel.accumulation import accumulate
from gmm_core.kernel.batch import MixtureBatch, gaussian_terms
from gmm_core.kernel.threads import serial_blas
from gmm_core.linalg import invert, outer
from gmm_core.mixture import Mixture
from gmm_core.preparation.checks import check_count
from gmm_core.preparation.floor import clip_eigenvalues
from gmm_core.preparation.training import TrainingData

_EFFORT = BUDGET.descent
_WORTH_KEEPING = 2.0  # the least gain in the bound for which a component stays; a tie goes to fewer


class _Stage(NamedTuple):
    elbo: ELBO
    optimum: Optimum


@dataclass(frozen=True)
class VariationalStep:
    mixture: Mixture  # with the posterior's expected weights
    effective_weights: Floats  # with these in their place, the mixture gives the E-step's r_nk
    counts: Floats
    lower_bound: float


def default_prior(
    data: TrainingData,
    most_components: int,
    weights: WeightPrior | None = None,
    family: Family = FULL,
) -> Prior:
    """Weak, and about to be fitted to the components by `ELBO.retuned`."""
    check_count(most_components)
    degrees = data.n_columns + 1.0
    prior = Prior(
        most_components,
        weights or StickBreaking(1 / most_components),
        np.zeros(data.n_columns),
        STRONGEST_MEAN_PRIOR,
        degrees,
        degrees * data.covariance / most_components,
        family,
        data.scale,
    )
    return replace(prior, scatter=prior.in_family(prior.scatter))


@serial_blas()
def infer(
    data: TrainingData,
    prior: Prior,
    *,
    seed: int | None = 0,
    descents: int = 1,
    tolerance: float = TOLERANCE,
    most_steps: int = MOST_STEPS,
) -> Posterior:
    """The posterior that the best of several independent `descents` leads to."""
    data.check_supports(1, prior.family)
    rng = np.random.default_rng(seed)
    enough = BUDGET.subsamples.rows_for_each_mean * prior.most_components * data.n_columns
    subsampler = Subsampler(data, seed)
    small = subsampler.complete_rows(max(_EFFORT.rows, enough))
    medium = subsampler.rows(max(_EFFORT.adjusting_rows, enough))
    descended = (_descend(ELBO(small, prior), data, rng) for _ in range(descents))
    adjusted = (
        _adjust(_settle(stage.elbo.on(medium), stage.optimum.batch, _EFFORT.settling), data, rng)
        for stage in descended
    )
    stage = max(adjusted, key=lambda stage: _standing(stage, data))
    elbo, model = stage.elbo.on(data), stage.optimum.batch
    optimum = squarem(elbo, model, scaled_tolerance(tolerance, data), most_steps)
    order = order_by_means(optimum.batch.means[0])
    optimum = optimum._replace(batch=MixtureBatch(*(part[:, order] for part in optimum.batch)))
    return posterior_at(elbo, optimum)


def variational_steps(data: TrainingData, start: Mixture) -> Iterator[VariationalStep]:
    """Steps from `start`, without end. Now and then one empties a component, if that pays."""
    state = first_state(data, start)
    elbo = ELBO(data, default_prior(data, start.n_components)).retuned(state)
    # The first state is the start's own parameters, so that the first step shows the start.
    state = data.to_batch(start)
    for number in count(1):
        following, bound = elbo.step(state)
        posteriors = elbo.posteriors(state)
        offsets = expectations(elbo.prior, posteriors)[0].offsets[0]
        log_weights = offsets + invert(posteriors.covariances[0])[1] / 2
        effective = np.exp(log_weights - log_weights.max())
        expected = elbo.prior.weights.expected(posteriors.counts[0])
        yield VariationalStep(
            data.to_mixture(MixtureBatch(expected[None], posteriors.means, posteriors.covariances)),
            effective / effective.sum(),
            following.weights[0] * data.total,
            float(bound[0]) - data.log_jacobian,
        )
        state = following
        if number % _EFFORT.steps_between_deletions == 0:
            live = state.weights[0] * data.total >= IN_USE
            elbo = elbo.retuned(MixtureBatch(*(part[:, live] for part in state)))
            state = _emptied_if_better(elbo, state)


def first_state(data: TrainingData, start: Mixture) -> MixtureBatch:
    """The statistics of the responsibilities under `start`."""
    state = accumulate(data.blocks, gaussian_terms(data.to_batch(start))).as_batch()
    return state._replace(covariances=clip_eigenvalues(state.covariances, data.floor))


def _emptied_if_better(elbo: ELBO, state: MixtureBatch) -> MixtureBatch:
    live = np.flatnonzero(state.weights[0] * elbo.data.total >= IN_USE)
    if len(live) < 2:
        return state
    emptied = live[np.argsort(state.weights[0, live])][
        : BUDGET.affordable(_EFFORT.models, elbo.data, state.n_components)
    ]
    trials = state.pick([0] * (len(emptied) + 1))
    trials.weights[np.arange(1, trials.n_models), emptied] = 1e-12
    trials.weights[:] /= trials.weights.sum(axis=1, keepdims=True)
    for _ in range(4):
        trials, bounds = elbo.step(trials)
    best = int(bounds.argmax())
    return trials.pick([best]) if bounds[best] > bounds[0] else state


def _settle(elbo: ELBO, contenders: MixtureBatch, run: Run) -> _Stage:
    """Optimise, drop what has emptied, and fit the prior to what is left."""
    model = run_roughly(elbo, contenders, run).batch
    live = model.weights[0] * elbo.data.total >= IN_USE
    model = MixtureBatch(*(part[:, live] for part in model))
    model.weights[:] /= model.weights.sum()
    elbo = elbo.retuned(model)
    return _Stage(elbo, run_roughly(elbo, model, _EFFORT.after_retuning))


def _standing(stage: _Stage, whole: TrainingData) -> tuple[bool, float]:
    prior, size = stage.elbo.prior, whole.n_columns
    components = stage.optimum.batch.n_components
    parameters = prior.family.n_parameters(components, size)
    value = stage.optimum.value - _WORTH_KEEPING * components
    if prior.family.diagonal:
        # A Wishart charges for every entry of a matrix, at the rate of BIC. Refund the unused.
        unused = FULL.n_parameters(1, size) - prior.family.n_parameters(1, size)
        counts = stage.optimum.batch.weights * stage.elbo.data.total
        value += unused * np.log1p(counts / (prior.degrees - size / 2)).sum() / 2
    # On a subsample, each parameter also fits noise that the whole table does not have.
    overfit = _EFFORT.chance_gain * (design_effect(stage.elbo.data, whole) - 1) * parameters
    return not stage.optimum.degenerate, value - overfit


def _most_supported(elbo: ELBO) -> int:
    """Each component needs a row more than determines its covariance, and at least three."""
    data, prior = elbo.data, elbo.prior
    needed = max(prior.family.rows_needed(data.n_columns) + 1, 3)
    return int(np.clip(data.total // needed, 1, prior.most_components))


def _one_fewer(stage: _Stage, run: Run) -> _Stage:
    model = stage.optimum.batch
    trials = reductions(
        model, BUDGET.affordable(_EFFORT.models, stage.elbo.data, model.n_components)
    )
    return _settle(stage.elbo, successive_halving(stage.elbo, trials, _EFFORT.after_removing), run)


def _descend(elbo: ELBO, whole: TrainingData, rng: np.random.Generator) -> _Stage:
    """The best count on a greedy path from all the components down to one."""
    data = elbo.data
    most = _most_supported(elbo)
    most = min(most, data.count_distinct(most))
    starts = varied_starts(data, most, BUDGET.affordable(_EFFORT.models, data, most), rng, None)
    elbo = elbo.retuned(starts.pick([0]))
    path = [_settle(elbo, successive_halving(elbo, starts, _EFFORT.opening), _EFFORT.on_the_way)]
    while path[-1].optimum.batch.n_components > 1:
        path.append(_one_fewer(path[-1], _EFFORT.on_the_way))
    return max(path, key=lambda stage: _standing(stage, whole))


def _adjust(stage: _Stage, whole: TrainingData, rng: np.random.Generator) -> _Stage:
    """Try one component fewer, one more, and one moved, until none of them helps."""

    def neighbours(stage: _Stage) -> Iterator[_Stage]:
        elbo, optimum = stage
        components = optimum.batch.n_components
        if components > 1:
            yield _one_fewer(stage, _EFFORT.neighbour)
        if components < _most_supported(elbo):
            breadth = BUDGET.affordable(components + BUDGET.search.moves, elbo.data, components)
            trials = additions(optimum.batch, elbo.data, breadth, rng)
            yield _settle(
                elbo, successive_halving(elbo, trials, _EFFORT.after_adding), _EFFORT.neighbour
            )
        if components > 1:
            yield _settle(
                elbo,
                improve(elbo, optimum, rng, elbo.prior.family, rounds=1).batch,
                _EFFORT.after_retuning,
            )

    for _ in range(2 * stage.elbo.prior.most_components):
        regular, value = _standing(stage, whole)
        bar = (regular, value + _EFFORT.real_gain * whole.total / stage.elbo.data.n_rows)
        better = next((other for other in neighbours(stage) if _standing(other, whole) > bar), None)
        if better is None:
            break
        stage = better
    return stage


def posterior_at(elbo: ELBO, optimum: Optimum) -> Posterior:
    data, prior = elbo.data, elbo.prior
    spare = prior.most_components - optimum.batch.n_components
    state = MixtureBatch(
        *(np.pad(part, [(0, 0), (0, spare)] + [(0, 0)] * (part.ndim - 2)) for part in optimum.batch)
    )
    posteriors = elbo.posteriors(state)
    weights = prior.weights.expected(posteriors.counts[0]) * (state.weights > 0)
    return Posterior(
        data.to_mixture(
            MixtureBatch(weights / weights.sum(), posteriors.means, posteriors.covariances)
        ),
        posteriors.counts[0],
        posteriors.mean_strengths[0],
        posteriors.degrees[0],
        replace(
            prior,
            mean=prior.mean * data.scale + data.centre,
            scatter=prior.scatter * outer(data.scale),
            ridge=None if prior.ridge is None else prior.ridge * data.scale**2,
            units=np.ones(data.n_columns),
        ),
        MixtureBatch(
            state.weights,
            state.means * data.scale + data.centre,
            state.covariances * outer(data.scale),
        ),
        optimum.value - data.log_jacobian,
        optimum.steps,
        optimum.converged,
    )
