"""A column's limits: where its values pile up, and where the cells at a limit may lie."""

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.preparation.outliers import TAIL_SHARE
from gmm_core.preparation.rounding import Resolution, SortedColumn

_AT_AN_END = 0.99  # of the other values lie on one side of a limit; the rest are slips
OPEN = (-np.inf, np.inf)
_GAP, _NO_CHANCE = 0.25, 1e-4  # of the way to a twentieth of the rows; and if it is evenly filled
_STAND_IN = (1.25, 2.5)  # times a pile: values that start here may start at its real limit
_ABRUPT = 1 / 3  # of the way to the quartile, for a twentieth of the rows; a bell's tail takes 0.6


def piled_limits(
    column: SortedColumn, resolution: Resolution
) -> tuple[tuple[float, float], bool, SortedColumn]:
    """The limits, whether zero means none, and the column without those cells.

    A point mass at either end is a limit if the other values come right up to it, or if it is
    too large for a code, as where a whole group lies beyond. Any other zero that is a point mass
    means none.
    """
    values, weights = column
    limits, zero_is_none, kept = list(OPEN), False, np.ones(len(values), dtype=bool)
    masses = [mass.value for mass in resolution.point_masses]
    others = values[~np.isin(values, masses)] if masses else values
    for mass in resolution.point_masses:
        nearest = np.sort(np.abs(others - mass.value))
        first, typical = nearest[len(nearest) // 20], nearest[len(nearest) // 4]
        # On a coarse grid the nearest are a step away. For zero that step is from none to some.
        grid = resolution.step_at(np.array([mass.value]))[0]
        step = grid * (mass.value != 0)
        sides = [np.count_nonzero(values > mass.value), np.count_nonzero(values < mass.value)]
        # A small group near the pile brings the first twentieth close too, but leaves a gap.
        gap = (nearest[0] - grid) / first
        has_gap = gap > _GAP and (1 - gap) ** (len(nearest) // 20) < _NO_CHANCE
        touches = first - step < (typical - step) / 2 and not has_gap
        is_large = mass.value != 0 and mass.share > TAIL_SHARE
        is_at_an_end = max(sides) > _AT_AN_END * sum(sides)
        if is_at_an_end and (touches or is_large or _stands_in(mass.value, others)):
            limits[int(np.argmax(sides))] = mass.value
        elif mass.value == 0:
            zero_is_none = True
        else:
            continue
        kept &= values != mass.value
    if kept.all():
        return OPEN, False, column
    return (
        (limits[0], limits[1]),
        zero_is_none,
        SortedColumn(values[kept], None if weights is None else weights[kept]),
    )


def _stands_in(pile: float, others: Floats) -> bool:
    """Whether it is about half of a limit, as laboratories enter: the rest then start abruptly."""
    least, first, typical = others[[0, len(others) // 20, len(others) // 4]]
    is_abrupt = first - least < _ABRUPT * (typical - least)
    return bool(is_abrupt and _STAND_IN[0] * pile < least <= _STAND_IN[1] * pile)


def past_limits(
    ordered: Floats, resolution: Resolution, limits: tuple[float, float], typed: Floats | None
) -> tuple[float, float]:
    """So that no false gap lies between the cells at a limit and the values next to it."""
    if resolution.ladder and typed is not None:
        return resolution.ladder.past(typed)
    past, nearest = [1.0, 1.0], ordered[[0, -1]]
    steps = resolution.step_at(nearest) * [-1, 1]
    for side, ends in enumerate(typed_limits(typed)):
        # `6+` follows on from 5, and `>6` from 6.
        limit, edge = np.unique(ends[~np.isnan(ends)]), nearest[side] + steps[side] / 2
        if len(limit) == 1 and abs(limit[0] - edge) < abs(steps[side]) and limit[0] * edge > 0:
            past[side] = float(edge / limit[0])
    if _stands_in(limits[0], ordered):
        past[0] = max(float((nearest[0] + steps[0]) / limits[0]), 1)
    return past[0], past[1]


def typed_limits(typed: Floats | None) -> Floats:
    """Shape (2, rows): the limit that each cell lies below, and above; or NaN."""
    if typed is None:
        return np.empty((2, 0))
    return np.where(np.isinf(typed), typed[:, ::-1], np.nan).T


def rows_above(
    column: SortedColumn, limit: float, ends: Floats, counts: Floats | None
) -> tuple[float, float]:
    """The usual upper limit, from the cells' typed `ends` or a pile, and the rows above it."""
    if (given := ~np.isnan(ends)).any():
        rows = given.sum() if counts is None else counts @ given
        return float(np.median(ends[given])), float(rows)
    piled = column.values == limit
    return limit, float(piled.sum() if column.weights is None else column.weights @ piled)
