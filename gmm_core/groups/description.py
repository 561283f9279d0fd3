"""What each group is like, in the table's own columns and units."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gmm_core.arrays import Floats, Ints, at_most
from gmm_core.groups.groups import Groups
from gmm_core.groups.limit_counts import redistributed
from gmm_core.tables.table import Table

MIDDLE = (0.1, 0.9)  # the range that is quoted holds this part of a group

_MOST_CELLS = 2_000_000
_TYPICAL_ROWS = 5
_SURE = 0.9  # a typical row leaves no doubt of its group
_MARKED = 0.7  # the chance that a member exceeds a row from the rest, for a difference worth a word
_MOST_TRAITS = 3
_MOST_PAIRED = 30  # columns, among which pairs are tried


class Contrast(NamedTuple):
    """A column in which a group differs from other rows that are like it in a `given` one."""

    column: int
    given: int
    is_higher: bool


@dataclass(frozen=True, eq=False)
class Description:
    columns: tuple[str, ...]
    sizes: Floats  # the weight of the rows that are given to each group
    rows: Ints  # their number
    shares: Floats  # of all the rows, with the background
    quantiles: Floats  # (groups, columns, 3): the low end of the range, the median, the high end
    others: Floats  # (groups, columns): the median of the rows in all other groups
    marks: Floats  # (columns,): the higher of only two values; 0 where that means none; or NaN
    marked: Floats  # (2, groups, columns): the share with it, or with no 0, here and in the rest
    standing: Floats  # (groups, columns): the chance that a member exceeds a row from the rest
    separation: Floats  # (columns,): the share of the variance in ranks that lies between groups
    contrasts: list[Contrast | None]  # each group's strongest, if it is marked
    typical: list[Ints]  # each group's rows that lie nearest its middle, by position
    sampled: int | None  # how many rows the figures rest on, if not on all

    @property
    def ranking(self) -> Ints:
        """The columns, from the one that separates the groups most."""
        return np.argsort(-self.separation, kind="stable")

    def is_yes_no(self, column: int) -> bool:
        return bool(self.marks[column] != 0 and not np.isnan(self.marks[column]))

    def traits(self, group: int) -> list[int]:
        """The few columns in which it differs most from the rest, if it differs markedly."""
        distance = np.abs(self.standing[group] - 0.5)
        gap = self.quantiles[group, :, 1] - self.others[group]
        shows = (gap * (self.standing[group] - 0.5) > 0) | ((gap == 0) & ~np.isnan(self.marks))
        order = np.argsort(-distance, kind="stable")
        return order[(shows & (distance > _MARKED - 0.5))[order]][:_MOST_TRAITS].tolist()

    def between_others(self, group: int) -> list[int]:
        """The columns in which its range meets no other group's, and has some on either side."""
        own, rest = self.quantiles[group], np.delete(self.quantiles, group, axis=0)
        below, above = rest[..., 2] < own[:, 0], rest[..., 0] > own[:, 2]
        apart = (below | above).all(axis=0) & below.any(axis=0) & above.any(axis=0)
        return self.ranking[apart[self.ranking]].tolist()


def describe(groups: Groups, table: Table) -> Description:
    """By ranks and quantiles, which no scale changes."""
    features, count = groups.model.features, groups.n_groups
    members = groups.members
    sizes = np.bincount(groups.labels[members], groups.row_weights[members], count).astype(float)
    rows = np.bincount(groups.labels[members], minlength=count)
    most = _MOST_CELLS // len(features.columns)
    members, sampled = at_most(members, most), most if len(members) > most else None
    values = features.values(table.frame.iloc[members])
    for j, name in enumerate(features.columns):
        if name in table.intervals:
            low, high = table.intervals[name][members].T
            values[:, j] = np.where(
                np.isnan(values[:, j]), np.where(np.isinf(low), high, low), values[:, j]
            )
    values[groups.cells.unusable[members]] = np.nan
    labels, weights = groups.labels[members], groups.row_weights[members]

    shape = (count, len(features.columns))
    quantiles, others = np.full((*shape, 3), np.nan), np.full(shape, np.nan)
    standing, separation = np.full(shape, 0.5), np.zeros(shape[1])
    marks, marked = np.full(shape[1], np.nan), np.full((2, *shape), np.nan)
    ranks, middles = np.full(values.shape, np.nan), np.full(shape, np.nan)
    for j, column in enumerate(values.T):
        seen = ~np.isnan(column)
        distinct, places = np.unique(column[seen], return_inverse=True)
        if not len(distinct):
            continue
        cells = (labels[seen], places)
        counts = placed = _counted(cells, weights[seen], (count, len(distinct)))
        if (ends := table.intervals.get(features.columns[j])) is not None:
            sides = np.isinf(ends[members][seen]).T * weights[seen]
            placed, counts = redistributed(
                counts, *(_counted(cells, own, counts.shape) for own in sides)
            )
        every, totals = counts.sum(axis=0), counts.sum(axis=1)
        levels = (every.cumsum() - every / 2) / every.sum()
        ranks[seen, j] = levels[places]
        if len(distinct) == 2 or (j in features.zero_columns and 0 in distinct):
            marks[j] = distinct[1] if len(distinct) == 2 else 0
            own = counts[:, np.searchsorted(distinct, marks[j])]
            own = own if marks[j] else totals - own
            marked[:, :, j] = [own, own.sum() - own] / np.maximum(
                [totals, totals.sum() - totals], 1e-300
            )
        for group in np.flatnonzero(totals):
            rest = every - counts[group]
            quantiles[group, j] = _quantiles(distinct, placed[group], [MIDDLE[0], 0.5, MIDDLE[1]])
            middles[group, j] = _quantiles(levels, counts[group], [0.5])[0]
            if totals[group] < every.sum() * (1 - 1e-9):
                elsewhere = placed.sum(axis=0) - placed[group]
                others[group, j] = _quantiles(distinct, elsewhere, [0.5])[0]
                standing[group, j] = (
                    counts[group] @ (rest.cumsum() - rest / 2) / totals[group] / rest.sum()
                )
        between = ((counts @ (levels - 0.5)) ** 2 / np.maximum(totals, 1e-300)).sum()
        separation[j] = between / max(every @ (levels - 0.5) ** 2, 1e-300)

    sure = groups.probabilities[members].max(axis=1) >= _SURE
    typical = [
        members[_nearest(middles[group], ranks, labels == group, sure)] for group in range(count)
    ]
    shares = sizes / groups.row_weights.sum()
    return Description(
        features.columns,
        sizes,
        rows,
        shares,
        quantiles,
        others,
        marks,
        marked,
        standing,
        separation,
        [*_contrasts(ranks[:, :_MOST_PAIRED], labels, weights, count)],
        typical,
        sampled,
    )


def _contrasts(
    ranks: Floats, labels: Ints, weights: Floats, count: int
) -> Iterator[Contrast | None]:
    """Each group's, by what is left of one column's ranks after a line on another's."""
    centred = np.nan_to_num(ranks - 0.5)
    products = centred.T * weights @ centred + 1e-9 * np.eye(ranks.shape[1])
    slopes = products / np.diag(products)
    spreads = np.sqrt((np.diag(products)[:, None] - slopes * products).clip(1e-9))
    for own in (labels == group for group in range(count)):
        if own.all() or not own.any() or ranks.shape[1] < 2:
            yield None
            continue
        shifts = weights[own] @ centred[own]
        effects = (shifts[:, None] - slopes * shifts) / spreads
        column, given = divmod(int(np.abs(effects).argmax()), len(effects))
        order = np.argsort(centred[:, column] - slopes[column, given] * centred[:, given])
        inside, outside = (weights[order] * side[order] for side in (own, ~own))
        standing = float(inside @ outside.cumsum() / inside.sum() / outside.sum())
        is_marked = abs(standing - 0.5) > _MARKED - 0.5
        yield Contrast(column, given, standing > 0.5) if is_marked else None


def _counted(cells: tuple[Ints, Ints], weights: Floats, shape: tuple[int, ...]) -> Floats:
    sums = np.bincount(np.ravel_multi_index(cells, shape), weights, np.prod(shape))
    return sums.reshape(shape).astype(float)


def _quantiles(values: Floats, counts: Floats, chances: list[float]) -> Floats:
    below = counts.cumsum()
    marks = np.array(chances) * below[-1]
    # Between two rows, their mean: as a spreadsheet takes the median of an even number.
    low, high = (np.searchsorted(below, marks, side) for side in ("left", "right"))
    return (values[low] + values[high]) / 2


def _nearest(middle: Floats, ranks: Floats, own: np.ndarray, sure: np.ndarray) -> Ints:
    places = np.flatnonzero(own)
    # A missing cell counts as far off as any can be, so that complete rows come first.
    distances = np.nan_to_num(np.abs(ranks[places] - middle), nan=1).sum(axis=1)
    return places[np.lexsort((distances, ~sure[places]))[:_TYPICAL_ROWS]]
