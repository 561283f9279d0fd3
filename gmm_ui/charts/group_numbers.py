"""The numbers of the groups' pictures, which the page and the report both draw."""

from typing import NamedTuple

import numpy as np

from gmm_core.analysis.projection import View, column_view, principal_view, separating_view
from gmm_core.arrays import Floats, Ints
from gmm_core.groups.groups import Groups
from gmm_core.groups.search_data import with_zero_flags
from gmm_core.project.dataset import Dataset
from gmm_ui.charts.mixtures import MOST_DOTS
from gmm_ui.charts.numbers import curves_of, diameters_of
from gmm_ui.escaping import apart

DOUBTFUL = 0.8  # a row whose likeliest group has a lower probability

_JITTER = 0.6  # of a level's step, which leaves a gap to the next
_NAME_LETTERS = 24  # two names share an axis's title


class GroupDots(NamedTuple):
    positions: Ints
    points: Floats
    labels: Ints
    sureness: Floats
    diameters: Floats


def best_view(dataset: Dataset, groups: Groups) -> View:
    """The columns themselves where two show everything, and else the directions that separate."""
    if len(dataset.names) <= 2:
        return column_view(dataset.names, range(len(dataset.names)))
    if groups.n_groups == 1:
        return principal_view(dataset.training)
    names, mixture = apart(dataset.features.own_names, _NAME_LETTERS), groups.landscape.mixture
    zeros = [f"often {names[j]}" for j in dataset.features.zero_columns]
    return separating_view([*names, *zeros], mixture, groups.model.membership)


def group_dots(dataset: Dataset, groups: Groups, view: View) -> GroupDots:
    positions = dataset.some(MOST_DOTS)
    rows, features, mixture = dataset.rows[positions], dataset.features, groups.model.mixture
    if view.matrix.shape[1] > rows.shape[1]:
        rows = with_zero_flags(dataset.cells.take(positions), features)
        features, mixture = dataset.search_data.with_flags, groups.landscape.mixture
    if view.columns is None:
        # In a blend, a column of a few whole numbers would draw stripes that look like groups.
        rows = features.unrounded(rows, np.random.default_rng(0))
    else:
        rows = with_jitter(dataset, view, rows)
    points = view.of_rows(rows, mixture)
    sureness = groups.probabilities[positions].max(axis=1)
    return GroupDots(
        positions, points, groups.labels[positions], sureness, diameters_of(dataset, positions)
    )


def jittered(dataset: Dataset, view: View) -> list[int]:
    """The ratings on the axes, whose dots would hide each other."""
    return [j for j in view.columns or () if j in dataset.features.ratings]


def with_jitter(dataset: Dataset, view: View, rows: Floats) -> Floats:
    if not (ratings := jittered(dataset, view)):
        return rows
    # A stream of its own: synthetic rows that were drawn from the same would move by their values.
    moves = dataset.features.unrounded(rows, np.random.default_rng(0).spawn(1)[0]) - rows
    return rows + _JITTER * np.where(np.isin(range(rows.shape[1]), ratings), moves, 0)


def jitter_note(dataset: Dataset, view: View) -> str:
    is_moved = len(view.names) > 1 and jittered(dataset, view)
    return "Dots are spread a little around each level, so that all show." if is_moved else ""


def group_curves(groups: Groups) -> list[Floats]:
    """Each group's part of the density of the first fitted column, as points."""
    model, amounts = groups.model, groups.model.amounts
    members = (np.flatnonzero(model.membership == group) for group in range(groups.n_groups))
    curves = (curves_of(amounts.take(own).marginal([0])).total for own in members)
    low, high = -np.inf, np.inf
    if groups.cells.intervals is not None:
        # Beyond a limit the rows fix only a group's share, and its shape there is chance.
        starts, ends = groups.cells.intervals[:, :, 0]
        low = min(np.unique(ends[np.isinf(starts)]), default=low)
        high = max(np.unique(starts[np.isinf(ends)]), default=high)
    return [
        points[(low <= points[:, 0]) & (points[:, 0] <= high)] * [1, share]
        for points, share in zip(curves, model.by_group(amounts.weights), strict=True)
    ]


def cutoffs_of(groups: Groups) -> Floats:
    """Many columns have none, even where they are reduced to one."""
    return groups.cutoffs if len(groups.model.features.columns) == 1 else np.empty(0)
