"""Removing the components that only drawn cells need.

Components and the cells drawn from them can keep each other alive, above all beyond a limit, where
no row objects to any shape. So each must earn its place on the cells as they were recorded.
"""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from gmm_core.arrays import Floats, Ints
from gmm_core.fitting.budget import BUDGET
from gmm_core.fitting.split_merge import reductions
from gmm_core.groups.components import Components
from gmm_core.groups.search_data import SearchData
from gmm_core.kernel.accumulation import accumulate
from gmm_core.kernel.batch import MixtureBatch
from gmm_core.preparation.training import TrainingData

_EFFORT = BUDGET.groups
# For each row at a limit. Limits hide a column's skew from the choice of its scale, and a component
# beyond them gains about half of this by making up for it.
_MISFIT = 0.05


def pruned(
    found: Components, recorded: TrainingData, search_data: SearchData, least: int
) -> Components:
    """`found` was fitted to these rows with their unknown cells drawn."""
    if found.count <= least:
        return found
    # As BIC would charge for a weight and a mean alone.
    charge = (recorded.n_columns + 1) * np.log(recorded.total) / 2
    if search_data.gappy:
        mixture = recorded.to_mixture(found.model)
        terms = search_data.features.gaps.log_terms(mixture, *search_data.gaps_of(recorded))
        kept = _needed(terms, mixture.weights, recorded.row_weights, charge, least)
        return replace(found, model=recorded.to_batch(mixture.take(kept)))
    # Two halves made one need a shape of their own, while the other components are still halves.
    prior = replace(found.prior, strength=min(found.prior.strength, found.prior.size + 1))
    blocks = found.prior.blocks_without(np.isnan(recorded.columns), recorded.intervals)
    schedule = _EFFORT.pruning if recorded.intervals is None else _EFFORT.pruning_at_limits

    def best_of(models: MixtureBatch) -> tuple[MixtureBatch, float]:
        for round_ in schedule:
            for _ in range(round_.steps):
                statistics = accumulate(blocks, prior.terms(models))
                models = prior.m_step(prior.counted(*statistics[:3]))
            models = models.pick(np.argsort(-statistics.log_likelihood)[: round_.survivors])
        return models, float(statistics.log_likelihood.max())

    if recorded.intervals is not None:
        charge += _MISFIT * recorded.row_weights @ ~np.isnan(recorded.intervals[0]).all(axis=0)
    value = best_of(found.model)[1]
    while found.count > least:
        fewer, reached = best_of(reductions(found.model, _EFFORT.models))
        if value - reached > charge:
            break
        found, value = replace(found, model=fewer), reached
    return found


def _needed(terms: Floats, shares: Floats, weights: Floats, charge: float, least: int) -> Ints:
    """The components whose loss, with the others as they are, would cost more than `charge`."""
    kept = np.arange(len(shares))
    while len(kept) > least:
        others = (1 - softmax(terms[:, kept], axis=1)).clip(1e-300)
        losses = weights @ np.log((1 - shares[kept] / shares[kept].sum()) / others)
        if losses.min() > charge:
            break
        kept = np.delete(kept, losses.argmin())
    return kept
