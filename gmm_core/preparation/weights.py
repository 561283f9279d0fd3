"""How much evidence weighted or repeated rows hold.

Counts say how many rows there were. Relative weights, such as a survey's, say only how rows
compare, and are scaled to the number of equal rows that they are worth (Kish 1965).
"""

from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from gmm_core.arrays import Floats, Ints
from gmm_core.errors import DataError
from gmm_core.preparation.rounding import resolution_of, sort_column

WeightKind = Literal["counts", "relative"]
WEIGHT_KINDS = get_args(WeightKind)

# Under a smooth density, a row has about as many others in the next cell of the grid as in its own.
_MOST_OWN_TO_NEXT = 4
_OFF_GRID = 8  # so many rarer values may lie between two such cells, where people heaped theirs
_SMALL_COUNT = 2  # a tally that lists a row more than once has such counts in its tails
_SPLIT = 0.6  # of the variance in log weights: with more within cells, they are no counts
COPIED_SHARE = 0.2  # of the distinct rows; fewer are accidents or point masses, not a join
FEWEST_COPIED = 20  # distinct rows; fewer are the levels of a rating or a count
_ROWS_FOR_A_VALUE = 3  # distinct ones, as where a few tariffs set a price by a distance
_INDEPENDENT = 1.25  # pairs on one value, for each pair on neighbouring ones; without copies, 1
_ONE_STEP = 1.5  # times the least gap between values, below which none is skipped
_MOST_TALLIED = 100_000  # rows: a longer table is tested on a stretch of its first column
_ROWS_BEHIND_SHARES = 1_000  # a table of percentages does not say, and seldom rests on fewer


class Weights(NamedTuple):
    values: Floats  # they sum to the number of rows that the table is worth
    kind: WeightKind


def resolve_weights(
    rows: np.ndarray, sample_weight: ArrayLike | None, kind: WeightKind | None = None
) -> Weights | None:
    """Unless their `kind` is given, weights are counts only if the table looks like a tally."""
    if kind is not None and kind not in WEIGHT_KINDS:
        raise DataError(f'weight_kind must be "counts" or "relative", not {kind!r}.')
    if sample_weight is None:
        return None
    weights = checked_weights(sample_weight, len(rows))
    if kind == "counts" or (kind is None and weights.max() == 1 and _are_whole(weights)):
        return Weights(weights, "counts")
    if kind is None and _is_tally(rows[weights > 0], weights[weights > 0]):
        return Weights(as_counts(weights), "counts")
    return Weights(_effective(weights), "relative")


def checked_weights(sample_weight: ArrayLike, rows: int) -> Floats:
    try:
        weights = np.asarray(sample_weight, dtype=float)
    except (TypeError, ValueError) as error:
        raise DataError("The weights must be numbers.") from error
    if weights.shape != (rows,):
        raise DataError(f"There are {rows} rows, but the weights have shape {weights.shape}.")
    if (bad := ~np.isfinite(weights) | (weights < 0)).any():
        raise DataError(f"The weight of row {bad.argmax() + 1} is negative, missing or infinite.")
    if not weights.any():
        raise DataError("Every row has a weight of zero.")
    return weights


def as_counts(frequencies: Floats) -> Floats:
    """A tally's column, which may hold percentages or shares."""
    if _are_whole(frequencies):
        return frequencies
    return frequencies * max(_ROWS_BEHIND_SHARES / frequencies.sum(), 1)


def discount_copies(rows: np.ndarray) -> Weights | None:
    """Weights under which rows copied by a join are no evidence, or None if there are no such."""
    keys = row_keys(rows)
    ordered = np.sort(keys)
    distinct = 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))
    if len(rows) < (1 + COPIED_SHARE) * distinct or distinct < FEWEST_COPIED:
        return None
    first, copies = np.unique(keys, return_index=True, return_counts=True)[1:]
    if (copies > 1).mean() < COPIED_SHARE:
        return None
    # Rows that were all copied alike may have ties of their own besides.
    times = int(np.gcd.reduce(copies))
    once = np.repeat(first, copies // times)
    ties = _capped(copies) / times
    if _fills_its_grid(rows[first], ties) or _repeats_with_a_column(rows[once], distinct):
        return discounted(len(rows), len(once))
    return discounted(len(rows), worth_of_copies(copies))


def worth_of_copies(copies: np.ndarray) -> float:
    """One very common row, such as all zeros, is no sign of a join, and must not outweigh all."""
    return float(_effective(_capped(copies)).sum())


def _capped(copies: np.ndarray) -> Floats:
    return np.minimum(copies, np.quantile(copies, 0.99, method="lower"))


def discounted(rows: int, worth: float) -> Weights | None:
    return Weights(np.full(rows, worth / rows), "relative") if worth < rows else None


def row_keys(rows: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each row, equal for equal rows."""
    keys = np.zeros(len(rows), dtype=np.uint64)
    for column in rows.T:
        keys ^= (np.fmin(column, np.inf, dtype=float) + 0.0).view(np.uint64)
        for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            keys ^= keys >> np.uint64(31)
            keys *= np.uint64(factor)
    return keys


def some_rows(rows: Floats, most: int) -> Floats:
    """By their hashes, so that the same rows are taken in whatever order they come."""
    return rows if len(rows) <= most else rows[np.argpartition(row_keys(rows), most)[:most]]


def _are_whole(weights: Floats) -> bool:
    return bool((weights % 1 == 0).all())


def _effective(weights: Floats) -> Floats:
    weights = weights / weights.max()
    return weights * weights.sum() / (weights @ weights)


def _is_tally(rows: np.ndarray, weights: Floats) -> bool:
    if len(rows) > _MOST_TALLIED:
        middle = np.nanquantile(
            rows[:: len(rows) // _MOST_TALLIED, 0], [0.5, 0.5 + _MOST_TALLIED / len(rows) / 10]
        )
        kept = (middle[0] <= rows[:, 0]) & (rows[:, 0] <= middle[1])
        rows, weights = rows[kept], weights[kept]
    _, first, places = np.unique(row_keys(rows), return_index=True, return_inverse=True)
    if len(first) < len(rows) and not (_are_whole(weights) and _are_split_counts(weights, places)):
        return False
    return _fills_its_grid(rows[first], np.bincount(places, as_counts(weights)).astype(float))


def _are_split_counts(weights: Floats, cells: Ints) -> bool:
    """Of a row that is listed again, as by a label. A survey's weights know nothing of the cell."""
    logs, sizes = np.log(weights), np.bincount(cells)
    within = logs - (np.bincount(cells, logs) / sizes)[cells]
    is_alike = within @ within / (len(cells) - len(sizes)) < _SPLIT * logs.var()
    return bool(is_alike and weights.min() <= _SMALL_COUNT)


def _fills_its_grid(distinct: np.ndarray, counts: Floats) -> bool:
    """Whether rounding explains the repeats: then the next cells of the grid are full too."""
    # By their roots, so that a pile in one cell does not outweigh the rest of the grid.
    own, beside = np.sqrt(counts * np.maximum(counts - 1, 0)).sum(), 0.0
    for j, column in enumerate(distinct.T):
        others = row_keys(np.delete(distinct, j, axis=1))
        order = np.lexsort((column, others))
        values, resolution = column[order], resolution_of(sort_column(column, counts + 1))
        ladder, roots, others = resolution.ladder, np.sqrt(counts[order]), others[order]
        places = ladder.nearest(values) if ladder else values
        steps = np.ones(len(values)) if ladder else resolution.step_at(values)
        for n in range(1, min(_OFF_GRID, len(values))):
            adjacent = np.abs(places[n:] - places[:-n] - steps[n:]) < steps[n:] / 20
            beside += (roots[n:] * roots[:-n]) @ (adjacent & (others[n:] == others[:-n]))
        if own <= _MOST_OWN_TO_NEXT * beside:
            return True
    return False


def _repeats_with_a_column(rows: np.ndarray, distinct: int) -> bool:
    """Whether the other cells all but follow from one column, whose rounding explains its ties."""
    for column in rows.T:
        values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
        if _ROWS_FOR_A_VALUE * len(values) >= distinct:
            gaps = np.diff(values)
            beside = (counts[1:] * counts[:-1]) @ (gaps < _ONE_STEP * gaps.min())
            if counts @ (counts - 1) < _INDEPENDENT * beside:
                return True
    return False
