"""From prepared rows to components and their hierarchy.

The search runs on rows with the recording taken out: each rounded cell is spread over its interval,
and each missing cell or cell at a limit is drawn. So no component can rest on a repeated value.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gmm_core.fitting.budget import BUDGET
from gmm_core.fitting.starts import single_gaussian
from gmm_core.fitting.subsampling import Subsampler
from gmm_core.groups.borders import Landscape, survey
from gmm_core.groups.components import (
    Components,
    find_components,
    on_more_rows,
    settle,
)
from gmm_core.groups.merging import merge_components
from gmm_core.groups.model import GroupModel
from gmm_core.groups.pruning import pruned
from gmm_core.groups.searched import Searched
from gmm_core.groups.unrounding import levelled, listed, unrounded
from gmm_core.kernel.threads import serial_blas
from gmm_core.preparation.training import TrainingData

_EFFORT = BUDGET.groups


class Structure(NamedTuple):
    model: GroupModel
    landscape: Landscape


Watcher = Callable[[Structure], None]


@serial_blas()
def find_structure(
    searched: Searched, least: int, seed: int | None, watcher: Watcher | None = None
) -> Structure:
    """With at least `least` components. `watcher` gets a first answer, if more is to follow."""
    subsampler = Subsampler(listed(searched.data) if searched.is_tally else searched.data, seed)
    rng = subsampler.rng(0)
    first = _EFFORT.rows_in_a_plane if len(searched.features.scales) <= 2 else _EFFORT.rows
    few, many = (subsampler.rows(size) for size in (first, _EFFORT.more_rows))
    recorded = unrounded(few, searched, rng)
    drawn = subsampler.completed(recorded)
    if searched.gappy:
        drawn = searched.completed(drawn, single_gaussian(drawn), rng)
    found = _redrawn(find_components(drawn, searched, rng, least), recorded, searched, rng)
    if watcher and (many is not few or not searched.is_complete(recorded)):
        watcher(_structure(found, recorded, searched, subsampler.rng(1)))
    if not searched.is_complete(recorded):
        # The first draws came from a rough model, and may have hidden a group or made one.
        drawn = searched.completed(recorded, pruned(found, recorded, searched, 1).model, rng)
        found = pruned(find_components(drawn, searched, rng, least), recorded, searched, least)
    if many is not few:
        recorded = unrounded(many, searched, rng)
        found = on_more_rows(found, searched.completed(recorded, found.model, rng), rng)
    if found.count > least or least == 1:
        found = _redrawn(found, recorded, searched, rng)
    return _structure(found, recorded, searched, rng)


def _structure(
    found: Components, recorded: TrainingData, searched: Searched, rng: np.random.Generator
) -> Structure:
    data, prior, size = searched.data, found.prior, len(searched.features.scales)
    landscape = survey(found, recorded.intervals)
    levels = levelled(prior.data, recorded, searched.with_flags)
    hierarchy = merge_components(landscape, levels, searched.is_flat, rng)
    whole = landscape.mixture
    model = GroupModel(
        searched.features,
        whole.marginal(list(range(size))),
        1 - whole.means[:, size:],
        prior.background,
        (prior.box * data.scale + data.centre)[:, :size],
        hierarchy,
        hierarchy.n_groups,
    )
    if size == 1:
        model = model.with_amounts(model.mixture, searched.zero_share)
    return Structure(model, landscape)


def _redrawn(
    found: Components, recorded: TrainingData, searched: Searched, rng: np.random.Generator
) -> Components:
    """Stochastic EM: draw the unknown cells from the model, refit it, and repeat."""
    for _ in range(0 if searched.is_complete(recorded) else _EFFORT.redraws):
        prior = replace(found.prior, data=searched.completed(recorded, found.model, rng))
        found = settle(prior, found.model, (), _EFFORT.steps_between_tunings)
    return found
