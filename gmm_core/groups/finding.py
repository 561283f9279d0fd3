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
    refit,
)
from gmm_core.groups.merging import merge_components
from gmm_core.groups.model import GroupModel
from gmm_core.groups.pruning import pruned
from gmm_core.groups.search_data import SearchData
from gmm_core.groups.unrounding import expand_counts, levelled, unrounded
from gmm_core.kernel.threads import serial_blas
from gmm_core.preparation.training import TrainingData

_EFFORT = BUDGET.groups


class Structure(NamedTuple):
    model: GroupModel
    landscape: Landscape


Watcher = Callable[[Structure], None]


@serial_blas()
def find_structure(
    search_data: SearchData, least: int, seed: int | None, watcher: Watcher | None = None
) -> Structure:
    """With at least `least` components. `watcher` gets a first answer, if more is to follow."""
    subsampler = Subsampler(
        expand_counts(search_data.data) if search_data.is_tally else search_data.data, seed
    )
    rng = subsampler.rng(0)
    first = _EFFORT.rows_in_a_plane if len(search_data.features.scales) <= 2 else _EFFORT.rows
    few, many = (subsampler.rows(size) for size in (first, _EFFORT.more_rows))
    recorded = unrounded(few, search_data, rng)
    drawn = subsampler.completed(recorded)
    if search_data.gappy:
        drawn = search_data.with_draws(drawn, single_gaussian(drawn), rng)
    found = _redrawn(find_components(drawn, search_data, rng, least), recorded, search_data, rng)
    if watcher and (many is not few or not search_data.is_complete(recorded)):
        watcher(_structure(found, recorded, search_data, subsampler.rng(1)))
    if not search_data.is_complete(recorded):
        # The first draws came from a rough model, and may have hidden a group or made one.
        drawn = search_data.with_draws(recorded, pruned(found, recorded, search_data, 1).model, rng)
        found = pruned(
            find_components(drawn, search_data, rng, least), recorded, search_data, least
        )
    if many is not few:
        recorded = unrounded(many, search_data, rng)
        found = on_more_rows(found, search_data.with_draws(recorded, found.model, rng), rng)
    if found.count > least or least == 1:
        found = _redrawn(found, recorded, search_data, rng)
    return _structure(found, recorded, search_data, rng)


def _structure(
    found: Components, recorded: TrainingData, search_data: SearchData, rng: np.random.Generator
) -> Structure:
    data, prior, size = search_data.data, found.prior, len(search_data.features.scales)
    landscape = survey(found, recorded.intervals)
    levels = levelled(prior.data, recorded, search_data.with_flags)
    hierarchy = merge_components(landscape, levels, search_data.has_few_columns, rng)
    whole = landscape.mixture
    model = GroupModel(
        search_data.features,
        whole.marginal(list(range(size))),
        1 - whole.means[:, size:],
        prior.background,
        (prior.box * data.scale + data.centre)[:, :size],
        hierarchy,
        hierarchy.n_groups,
    )
    if size == 1:
        model = model.with_amounts(model.mixture, search_data.zero_share)
    return Structure(model, landscape)


def _redrawn(
    found: Components, recorded: TrainingData, search_data: SearchData, rng: np.random.Generator
) -> Components:
    """Stochastic EM: draw the unknown cells from the model, refit it, and repeat."""
    for _ in range(0 if search_data.is_complete(recorded) else _EFFORT.redraws):
        prior = replace(found.prior, data=search_data.with_draws(recorded, found.model, rng))
        found = refit(prior, found.model, (), _EFFORT.steps_between_tunings)
    return found
