"""Taking the recording out of rows, so that no component can rest on a repeated value."""

from dataclasses import replace

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.fitting.budget import BUDGET
from gmm_core.groups.search_data import SearchData
from gmm_core.preparation.floor import Floor
from gmm_core.preparation.ladders import within_bins
from gmm_core.preparation.training import TrainingData
from gmm_core.tables.features import Features

_LEAST_VARIANCE = 1e-20


def expand_counts(data: TrainingData) -> TrainingData:
    """Each row as often as it counts, or in proportion to that."""
    ends = data.row_weights.cumsum()
    count = int(min(max(round(ends[-1]), 2), max(BUDGET.groups.more_rows, data.n_rows)))
    return data.subset(np.searchsorted(ends, (np.arange(count) + 0.5) * ends[-1] / count), None)


def unrounded(
    data: TrainingData, search_data: SearchData, rng: np.random.Generator
) -> TrainingData:
    """With weights that make the rows worth no more than their number."""
    fitted = data.columns.T * data.scale + data.centre
    # In few columns the rows are dense enough for components to fit the steps between intervals.
    moves = (
        search_data.with_flags.unrounded(fitted, rng, smooth=search_data.has_few_columns) - fitted
    ) / data.scale
    columns = np.ascontiguousarray(data.columns + moves.T)
    weights = None if data.weights is None else data.weights * min(data.n_rows / data.total, 1)
    floors = Floor(np.full(data.n_columns, _LEAST_VARIANCE))
    data = replace(data, columns=columns, weights=weights, floors=floors, row_worth=1.0)
    if data.intervals is None or not (binned := np.isfinite(np.ptp(data.intervals, axis=0))).any():
        return data
    # A bin is a rounding too. Drawn from a model, its cells would let components narrow within it.
    for j in np.flatnonzero(binned.any(axis=1)):
        own = binned[j]
        ends, shares = data.intervals[:, j, own], rng.random(np.count_nonzero(own))
        columns[j, own] = within_bins(ends, data.row_weights[own], slice(None), shares)
    return replace(data, intervals=np.where(binned, np.nan, data.intervals)).by_pattern()


def levelled(drawn: TrainingData, recorded: TrainingData, features: Features) -> Floats:
    """The `drawn` columns, with each rating back on its levels, or missing as it was."""
    columns = drawn.columns.copy()
    for j in features.ratings:
        values = recorded.columns[j] * recorded.scale[j] + recorded.centre[j]
        columns[j] = np.where(np.isnan(values), np.nan, features.recordings[j].write(values))
    return columns
