"""Closing rows whose numbers are statistics of the rows above, whatever they are called."""

import re
from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.tables.reading.cells.grid import Grid
from gmm_core.tables.reading.cells.spellings import Kind, kind_of
from gmm_core.tables.reading.structure.omissions import breaks_pattern

_MOST_ROWS = 12
_MOST_COLUMNS = 8  # more add time and no certainty
_LEAST_DATA = 4
_MOST_DIGITS = 12  # programs add up in different orders, which changes the later ones
_MOST_LEEWAY = 0.01  # of the range; more would let any central row pass for a mean
_LONG_TABLE = 20_000  # rows, past which only a row that looks different is worth the sums
_TOO_LONG_TO_SORT = 200_000  # rows, for the sake of a median that is seldom there
# How seldom a row of data may agree so well by chance: if it looks like the others, and if not.
_CHANCE, _CHANCE_IF_ODD = 1e-4, 0.05
_CHANCE_OF_FIRST = 0.2  # so that a last row of data is not swept along with what follows it
_MOMENTS = 6  # the statistics before the count and the quartiles


@np.errstate(all="ignore")
def statistics_start(body: Grid, numbers: Mapping[int, Floats]) -> int:
    """The position of the first such row, or the number of rows."""
    size = len(body)
    # From all over the table, since neighbouring columns tend to be alike.
    numbers = dict(list(numbers.items())[:: -(len(numbers) // -_MOST_COLUMNS)])
    for end in range(max(_LEAST_DATA, size - _MOST_ROWS), size):
        is_odd = breaks_pattern(body, end, end)
        stands_out = is_odd or body.lines[end] > body.lines[end - 1] + 1
        if not stands_out and (size > _LONG_TABLE or _repeats_a_row(numbers, end)):
            continue
        above = {at: _Above.of(values[:end], stands_out) for at, values in numbers.items()}
        known = {at: column for at, column in above.items() if column}
        chances = []
        for row in range(end, size):
            if row > end and _words(body, row) == _words(body, end) != []:
                break  # a category
            chances.append(_chance(body, row, numbers, known, is_odd))
            # One row vouches for those after it that look like no data either, such as a skewness.
            if chances[-1] == 1 and (row == end or not breaks_pattern(body, row, end)):
                break
        else:
            limit = _CHANCE_IF_ODD if is_odd else _CHANCE
            is_mostly_proven = chances.count(1) <= len(chances) / 2
            # Neighbouring rows tend to be alike, so many weak matches are not enough.
            is_sure = np.prod(chances) < limit and min(chances) < np.sqrt(limit)
            if is_mostly_proven and chances[0] < _CHANCE_OF_FIRST and is_sure:
                return end
    return size


def _words(body: Grid, at: int) -> list[str]:
    return [cell for cell in body.row(at) if kind_of(cell) is Kind.TEXT]


def _repeats_a_row(numbers: Mapping[int, Floats], at: int) -> bool:
    return bool(np.all([values[:at] == values[at] for values in numbers.values()], axis=0).any())


class _Above(NamedTuple):
    """One column of the rows that may be summed up."""

    statistics: Floats
    ordered: Floats  # its values, or those of its first rows
    leeway: float  # for cells that have a value in the author's sums and none in ours

    @classmethod
    def of(cls, column: Floats, stands_out: bool) -> Self | None:
        """A row of data may well equal a median, or lie near a mean, so those need another sign."""
        values = column[~np.isnan(column)]
        if len(values) < 2:
            return None
        mean, deviation = values.mean(), values.std(ddof=1)
        found = [values.sum(), mean, deviation, values.std(), deviation**2]
        found.append(deviation / np.sqrt(len(values)))
        if stands_out:
            is_long = len(column) > _TOO_LONG_TO_SORT
            quartiles = [np.nan] * 3 if is_long else np.quantile(values, [0.25, 0.5, 0.75])
            found += [len(values), values.min(), values.max(), *quartiles]
        leeway = min(1 - len(values) / len(column), _MOST_LEEWAY) * np.ptp(values) * stands_out
        return cls(np.array(found), np.sort(values[:_LONG_TABLE]), leeway)


def _chance(
    body: Grid, row: int, numbers: Mapping[int, Floats], above: Mapping[int, _Above], is_odd: bool
) -> float:
    """That a row of data would match one statistic in as many columns; 1 if this matches none."""
    agrees, shares, ties = [], [], []
    for at, (statistics, ordered, leeway) in above.items():
        if np.isnan(value := numbers[at][row]):
            continue
        slack = _rounding(body.columns[at][row].as_py(), value) + leeway
        agrees.append(np.abs(statistics - value) <= slack)
        low, high, distinct = ordered[0], ordered[-1], np.unique(ordered)
        share = 2 * slack / max(max(high, value) - min(low, value), 2 * slack)
        # A column's commonest value, such as the zero of a rare flag, is near many statistics.
        share = max(share, float(np.mean(ordered == value)))
        shares.append(share)
        # Most of a skewed column lies in a small part of its range, and there are many statistics.
        alike = (np.abs(distinct[:, None] - statistics[:_MOMENTS]) <= slack).any(axis=1).mean()
        ties.append(max(share, alike, 1 / len(distinct)) if low <= value <= high else share)
    votes = np.sum(agrees, axis=0)
    if not agrees or votes.max() <= len(agrees) / 2:
        return 1
    matched = np.array(agrees)[:, votes.argmax()]
    if votes.argmax() >= _MOMENTS:
        # A row that is extreme or central in one column tends to be so in the others.
        return float(np.sqrt(np.prod(ties, where=matched)))
    return float(np.prod(shares if is_odd else ties, where=matched))


def _rounding(cell: str, value: float) -> float:
    """Half of the last digit that was written, whichever marks stand among the digits."""
    digits = re.sub(r"\D", "", re.split("[eE]", cell)[0]).lstrip("0")[:_MOST_DIGITS]
    if not value or not digits:
        return 0.5 * 10.0 ** -len(re.sub(r"^[^.,]*[.,]?", "", cell)[:_MOST_DIGITS])
    return 0.5001 * 10.0 ** (np.floor(np.log10(abs(value))) + 1 - len(digits))
