"""How often each group comes back when the search is run again on part of the rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gmm_core import progress
from gmm_core.arrays import Floats, Ints
from gmm_core.groups.finding import find_structure
from gmm_core.groups.groups import Groups
from gmm_core.groups.search_data import SearchData
from gmm_core.preparation.training import TrainingData

RESAMPLES = 20
KEPT_SHARE = 0.8  # drawn without replacement, since copies would pass for tight groups
SAME_GROUP = 0.75  # of the rows in either of two groups are in both

_MOST_ROWS = 2_500


class Stability(NamedTuple):
    returns: Floats  # for each group, the share of searches that found it again
    overlap: Floats  # its mean overlap with the best match in each
    counts: Ints  # of groups, that each search found


def stability(groups: Groups, search_data: SearchData, seed: int = 0) -> Stability:
    """Unless the count was asked for, each search finds its own."""
    rng, model = np.random.default_rng(seed), groups.model
    members = groups.members[:: len(groups.members) // _MOST_ROWS + 1]
    cells, weights = groups.cells.take(members), groups.row_weights[members]
    own = np.eye(groups.n_groups)[groups.labels[members]] * weights[:, None]
    asked = model.n_groups != model.hierarchy.n_groups
    overlaps, counts = [], []
    for done in range(RESAMPLES):
        least = model.n_groups if asked else 1
        part = replace(search_data, data=_part(search_data.data, search_data.is_tally, rng))
        found = find_structure(part, least, seed + done).model
        count = min(model.n_groups, found.mixture.n_components) if asked else found.n_groups
        shares = found.with_count(count).by_group(found.place(cells).probabilities)
        again = np.eye(count)[shares.argmax(axis=1)]
        both = own.T @ again
        either = own.sum(axis=0)[:, None] + weights @ again - both
        overlaps.append((both / np.maximum(either, 1e-300)).max(axis=1))
        counts.append(count)
        progress.report((done + 1) / RESAMPLES)
    table = np.array(overlaps)
    return Stability((table >= SAME_GROUP).mean(axis=0), table.mean(axis=0), np.array(counts))


def _part(data: TrainingData, is_tally: bool, rng: np.random.Generator) -> TrainingData:
    if is_tally:
        counts = rng.binomial(np.ceil(data.row_weights).astype(int), KEPT_SHARE)
        return data.subset(np.flatnonzero(counts), counts[counts > 0].astype(float))
    size = min(max(int(KEPT_SHARE * data.n_rows), 2), _MOST_ROWS)
    rows = np.sort(rng.choice(data.n_rows, size, replace=False))
    return data.subset(rows, None if data.weights is None else data.weights[rows])
