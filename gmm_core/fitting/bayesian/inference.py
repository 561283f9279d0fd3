"""The default Bayesian fit: start with every component, and delete while the bound improves.

Variational steps alone leave spare components standing wherever the start put them, so the count
would depend on the seed.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.families import FULL
from gmm_core.fitting.bayesian.posterior import Posterior
from gmm_core.fitting.bayesian.variational import (
    STRONGEST_MEAN_PRIOR,
    Evidence,
    Prior,
    expectations,
)
from gmm_core.fitting.bayesian.weight_priors import StickBreaking, WeightPrior
from gmm_core.fitting.optimisation import Summit, polish, race, walk
from gmm_core.fitting.search import (
    MOST_STEPS,
    TOLERANCE,
    affordable,
    improve,
    order_by_means,
    rough_tolerance,
    scaled_tolerance,
)
from gmm_core.fitting.split_merge import additions, reductions
from gmm_core.fitting.starts import varied_starts
from gmm_core.fitting.subsampling import dilution, thin
from gmm_core.kernel.accumulation import accumulate
from gmm_core.kernel.batch import Batch, gaussian_terms
from gmm_core.kernel.threads import serial_blas
from gmm_core.linalg import invert
from gmm_core.mixture import Mixture
from gmm_core.preparation.checks import check_count
from gmm_core.preparation.floor import lift
from gmm_core.preparation.training import Sample

_DESCENT_ROWS = 2_500
_MOVE_ROWS = 16_000
_WORTH_KEEPING = 2.0  # the least gain in the bound for which a component stays; a tie goes to fewer


class _Rung(NamedTuple):
    evidence: Evidence
    summit: Summit


@dataclass(frozen=True)
class VariationalStep:
    mixture: Mixture  # with the posterior's expected weights
    effective_weights: Floats  # with these in their place, the mixture gives the E-step's r_nk
    counts: Floats
    lower_bound: float


def default_prior(
    sample: Sample, most_components: int, weights: WeightPrior | None = None
) -> Prior:
    """Weak, and about to be fitted to the components by `Evidence.retuned`."""
    check_count(most_components)
    degrees = sample.n_columns + 1.0
    return Prior(
        most_components,
        weights or StickBreaking(1 / most_components),
        np.zeros(sample.n_columns),
        STRONGEST_MEAN_PRIOR,
        degrees,
        degrees * sample.covariance / most_components,
    )


@serial_blas()
def infer(
    sample: Sample,
    prior: Prior,
    *,
    seed: int | None = 0,
    tolerance: float = TOLERANCE,
    most_steps: int = MOST_STEPS,
) -> Posterior:
    sample.check_supports(1, FULL)
    rng = np.random.default_rng(seed)
    enough = 10 * prior.most_components * sample.n_columns
    small, medium = thin(sample, [max(_DESCENT_ROWS, enough), max(_MOVE_ROWS, enough)], rng)
    rung = _descend(Evidence(small, prior), sample, rng)
    rung = _adjust(_settle(rung.evidence.on(medium), rung.summit.batch, 60), sample, rng)
    evidence, model = rung.evidence.on(sample), rung.summit.batch
    summit = polish(evidence, model, scaled_tolerance(tolerance, sample), most_steps)
    order = order_by_means(summit.batch.means[0])
    summit = summit._replace(batch=Batch(*(part[:, order] for part in summit.batch)))
    return _posterior(evidence, summit)


@serial_blas()
def infer_from(
    sample: Sample, prior: Prior, start: Mixture, tolerance: float, most_steps: int
) -> Posterior:
    """Plain variational steps from the responsibilities of `start`, and nothing else."""
    state = _first_state(sample, start)
    evidence = Evidence(sample, prior).retuned(state)
    return _posterior(evidence, walk(evidence, state, tolerance, most_steps))


def variational_steps(sample: Sample, start: Mixture) -> Iterator[VariationalStep]:
    """Steps from `start`, without end. Now and then one empties a component, if that pays."""
    state = _first_state(sample, start)
    evidence = Evidence(sample, default_prior(sample, start.n_components)).retuned(state)
    # The first state is the start's own parameters, so that the first step shows the start.
    state = sample.to_batch(start)
    for number in count(1):
        following, bound = evidence.step(state)
        beliefs = evidence.beliefs(state)
        offsets = expectations(evidence.prior, beliefs)[0].offsets[0]
        log_weights = offsets + invert(beliefs.covariances[0])[1] / 2
        effective = np.exp(log_weights - log_weights.max())
        expected = evidence.prior.weights.expected(beliefs.counts[0])
        yield VariationalStep(
            sample.to_mixture(Batch(expected[None], beliefs.means, beliefs.covariances)),
            effective / effective.sum(),
            following.weights[0] * sample.total,
            float(bound[0]) - sample.log_jacobian,
        )
        state = following
        if number % 6 == 0:
            live = state.weights[0] * sample.total >= 0.5
            evidence = evidence.retuned(Batch(*(part[:, live] for part in state)))
            state = _emptied_if_better(evidence, state)


def _first_state(sample: Sample, start: Mixture) -> Batch:
    state = accumulate(sample.layout, gaussian_terms(sample.to_batch(start))).as_batch()
    return state._replace(covariances=lift(state.covariances, sample.floor))


def _emptied_if_better(evidence: Evidence, state: Batch) -> Batch:
    live = np.flatnonzero(state.weights[0] * evidence.sample.total >= 0.5)
    if len(live) < 2:
        return state
    emptied = live[np.argsort(state.weights[0, live])][
        : affordable(8, evidence.sample, state.n_components)
    ]
    trials = state.pick([0] * (len(emptied) + 1))
    trials.weights[np.arange(1, trials.n_models), emptied] = 1e-12
    trials.weights[:] /= trials.weights.sum(axis=1, keepdims=True)
    for _ in range(4):
        trials, bounds = evidence.step(trials)
    best = int(bounds.argmax())
    return trials.pick([best]) if bounds[best] > bounds[0] else state


def _settle(evidence: Evidence, contenders: Batch, most_steps: int) -> _Rung:
    """Climb, drop what has emptied, and fit the prior to what is left."""
    model = polish(evidence, contenders, rough_tolerance(evidence), most_steps).batch
    live = model.weights[0] * evidence.sample.total >= 0.5
    model = Batch(*(part[:, live] for part in model))
    model.weights[:] /= model.weights.sum()
    evidence = evidence.retuned(model)
    return _Rung(evidence, polish(evidence, model, rough_tolerance(evidence), 4))


def _standing(rung: _Rung, whole: Sample) -> tuple[bool, float]:
    components = rung.summit.batch.n_components
    parameters = FULL.n_parameters(components, whole.n_columns)
    # On thinned rows, each parameter also fits noise that the whole table does not have.
    overfit = 3 * (dilution(rung.evidence.sample, whole) - 1) * parameters
    return rung.summit.sound, rung.summit.height - overfit - _WORTH_KEEPING * components


def _most_supported(evidence: Evidence) -> int:
    """Each component needs more rows than there are columns."""
    sample = evidence.sample
    return int(np.clip(sample.total // (sample.n_columns + 2), 1, evidence.prior.most_components))


def _one_fewer(rung: _Rung, most_steps: int) -> _Rung:
    model = rung.summit.batch
    trials = reductions(model, affordable(8, rung.evidence.sample, model.n_components))
    return _settle(rung.evidence, race(rung.evidence, trials, [(3, 1)]), most_steps)


def _descend(evidence: Evidence, whole: Sample, rng: np.random.Generator) -> _Rung:
    """The best count on a greedy path from all the components down to one."""
    sample = evidence.sample
    most = _most_supported(evidence)
    most = min(most, sample.count_distinct(most))
    starts = varied_starts(sample, most, affordable(8, sample, most), rng, None)
    evidence = evidence.retuned(starts.pick([0]))
    path = [_settle(evidence, race(evidence, starts, [(5, 1)]), 13)]
    while path[-1].summit.batch.n_components > 1:
        path.append(_one_fewer(path[-1], 13))
    return max(path, key=lambda rung: _standing(rung, whole))


def _adjust(rung: _Rung, whole: Sample, rng: np.random.Generator) -> _Rung:
    """Try one component fewer, one more, and one moved, until none of them helps."""

    def neighbours(rung: _Rung) -> Iterator[_Rung]:
        evidence, summit = rung
        components = summit.batch.n_components
        if components > 1:
            yield _one_fewer(rung, 40)
        if components < _most_supported(evidence):
            breadth = affordable(components + 12, evidence.sample, components)
            trials = additions(summit.batch, evidence.sample, breadth, rng)
            yield _settle(evidence, race(evidence, trials, [(4, 4), (6, 2)]), 40)
        if components > 1:
            yield _settle(evidence, improve(evidence, summit, rng, FULL, rounds=1).batch, 4)

    for _ in range(2 * rung.evidence.prior.most_components):
        sound, height = _standing(rung, whole)
        bar = (sound, height + 10 * rough_tolerance(rung.evidence))
        better = next((other for other in neighbours(rung) if _standing(other, whole) > bar), None)
        if better is None:
            break
        rung = better
    return rung


def _posterior(evidence: Evidence, summit: Summit) -> Posterior:
    sample, prior = evidence.sample, evidence.prior
    spare = prior.most_components - summit.batch.n_components
    state = Batch(
        *(np.pad(part, [(0, 0), (0, spare)] + [(0, 0)] * (part.ndim - 2)) for part in summit.batch)
    )
    beliefs = evidence.beliefs(state)
    weights = prior.weights.expected(beliefs.counts[0]) * (state.weights > 0)
    return Posterior(
        sample.to_mixture(Batch(weights / weights.sum(), beliefs.means, beliefs.covariances)),
        beliefs.counts[0],
        beliefs.mean_strengths[0],
        beliefs.degrees[0],
        prior.weights,
        summit.height - sample.log_jacobian,
        summit.steps,
        summit.converged,
    )
