"""Outliers: typing slips and codes for "missing", but not a heavy tail or a small real group."""

from dataclasses import dataclass

import numpy as np

from gmm_core.arrays import Floats, Mask
from gmm_core.preparation.rounding import SortedColumn, sort_column
from gmm_core.preparation.weights import row_keys

TAIL_SHARE = 0.1  # more of a column than this, on one side, is never outlying

_FEWEST_ROWS = 10
_SMALLEST_GROUP = 5
_NORMAL_SPAN = 2.5  # a normal column's range, over that of its middle 80%
_HEAVIER = 1.5  # the power of a wider range: the gaps in a heavy tail grow faster than it does
_WIDE_GAP = 0.55  # of the bulk's range; a normal column's last gap is a small part of that
_HILL_VALUES = 20
_RARE_JUMP = 8.0  # in mean log excesses: a power-law tail makes one in about one column of 3,000
_SCATTERED = 0.5  # a group's interquartile range is less than this share of its distance
_SLIP_SHARE = 0.02  # more scattered rows than this are a wide group,
_WIDEST_GROUP = 30  # unless their quartiles are this many times apart
_MISREAD_SHARE = 0.05  # more rows than this in another unit are worth seeing as a group
NARROW_BULK = 3.0  # a ratio: between its ends, and between its spread and that of its slips
_NEXT_LEVELS = 2.5  # steps: a rating or a count may skip one
_JOINT_REACH = 3  # times the distance that nine rows in ten keep within
_REFERENCE_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class SetAside:
    """What a fit leaves out. An outlying cell counts as missing, and the rest of its row stays."""

    values: tuple[Floats, ...]  # of each column
    keys: np.ndarray  # of the rows whose cells are each ordinary, but not together

    def cells(self, rows: np.ndarray) -> Mask:
        """Of rows (rows, columns), in the data's units."""
        found = np.zeros(rows.shape, dtype=bool)
        for j, values in enumerate(self.values):
            if len(values):
                found[:, j] = np.isin(rows[:, j], values)
        if len(self.keys):
            found[np.isin(row_keys(rows), self.keys)] = True
        return found


def outlying_values(column: SortedColumn) -> Floats:
    """Values cut off from the rest by a gap that neither the bulk nor its tail can explain."""
    values, weights = column
    total = len(values) if weights is None else weights.sum()
    if total < _FEWEST_ROWS or len(values) < 4:
        return np.empty(0)
    if weights is None:
        low = max(int(TAIL_SHARE * total), 1)
        middle, high = len(values) // 2, len(values) - 1 - low
    else:
        marks = total * np.array([TAIL_SHARE, 0.5, 1 - TAIL_SHARE])
        low, middle, high = np.searchsorted(weights.cumsum(), marks)
    core = values[high] - values[low]
    if core <= 0:
        return np.empty(0)
    # On a short scale the bulk may be two levels, and the next is then no further off than those.
    inward = (
        np.searchsorted(values, values[low], "right"),
        np.searchsorted(values, values[high]) - 1,
    )
    step = np.abs(values[list(inward)] - values[[low, high]]).min()
    gap = max(core / 2, _NEXT_LEVELS * step)
    top, bottom = max(middle, high - 2 * _HILL_VALUES), min(middle, low + 2 * _HILL_VALUES)
    upper, lower = values[top:] - values[middle], values[middle] - values[bottom::-1]
    # Each tail is judged against the range of the bulk, which the other tail's verdict sets.
    last, first = high - top, bottom - low
    for _ in range(2):
        last, first = (
            _bulk_end(upper, high - top, lower[first], core, gap, total),
            _bulk_end(lower, bottom - low, upper[last], core, gap, total),
        )
    tails = (slice(top + last + 1, None), slice(0, bottom - first))
    bulk = values[[low, middle, high]]
    return np.concatenate([_strays(column.part(tail), bulk, total) for tail in tails])


def _bulk_end(
    reach: Floats, tail: int, other_side: float, core: float, gap: float, total: float
) -> int:
    """Where the bulk ends among ascending distances from the median, looking from `tail` on."""
    for end in tail + np.flatnonzero(np.diff(reach[tail:]) > gap):
        span = float(reach[end]) + other_side
        heaviness = np.maximum(span / core / _NORMAL_SPAN, 1) ** _HEAVIER
        if reach[end + 1] - reach[end] < span * heaviness * (_WIDE_GAP + _FEWEST_ROWS / total):
            continue
        # In a power-law tail, the mean log excess (Hill 1975) says how far a next value can jump,
        # and gaps are narrower where many values lie beyond them.
        inner = reach[max(end - _HILL_VALUES, end // 2) : end + 1]
        inner = np.log(inner[inner > 0])
        excess = (inner[1:] - inner[0]).mean() if len(inner) > 1 else 0
        usual_jump = max(float(excess), total**-0.5)  # tied values hide the tail of a few rows
        many = 1 if len(reach) - 1 - end < _SMALLEST_GROUP else _SMALLEST_GROUP / 2
        if reach[end + 1] > reach[end] * np.exp(np.minimum(_RARE_JUMP * usual_jump / many, 50)):
            return int(end)
    return len(reach) - 1


def _strays(beyond: SortedColumn, bulk: Floats, total: float) -> Floats:
    """Of the values beyond the bulk, those that are no group: a repeated code, or slips."""
    values, weights = beyond
    if not len(values):
        return values
    distances = np.abs(values - bulk[1])
    # A cluster ends where the distance from the bulk doubles.
    starts = np.r_[0, np.flatnonzero(np.abs(np.diff(np.log2(distances))) > 1) + 1]
    lengths = np.diff(starts, append=len(values))
    sizes = lengths if weights is None else np.add.reduceat(weights, starts)
    first, middle, third = (distances[starts + (lengths - 1) * n // 4] for n in (1, 2, 3))
    slips = (sizes < _SMALLEST_GROUP) | (np.abs(third - first) > _SCATTERED * middle)
    # Zero is a value like any other, where it is more than a slip.
    codes = ~slips & (values[starts] == values[starts + lengths - 1]) & (values[starts] != 0)
    # Among many slips, a few will lie together by chance.
    slips |= ~codes & (sizes < sizes[slips].sum())
    if sizes[slips].sum() > max(_SLIP_SHARE * total, _SMALLEST_GROUP):
        near, far = np.quantile(distances[np.repeat(slips, lengths)], [0.25, 0.75])
        slips &= far > _WIDEST_GROUP * near
    misread = [_in_another_unit(part, bulk) for part in np.split(values, starts[1:])]
    slips |= np.array(misread) & (sizes < _MISREAD_SHARE * total)
    return np.unique(values[np.repeat(slips | codes, lengths)])


def _in_another_unit(cluster: Floats, bulk: Floats) -> bool:
    """Whether a power of ten gives it the place and the spread of the `bulk`'s middle values."""
    low, middle, high = bulk
    # A bulk that spans a good part of a decade would match any cluster.
    if min(low, cluster[0]) <= 0 or high > NARROW_BULK * low:
        return False
    moved = cluster * 10 ** np.round(np.log10(middle / np.median(cluster)))
    spread = np.ptp(np.quantile(moved, [TAIL_SHARE, 1 - TAIL_SHARE])) / (high - low)
    return bool(
        low <= np.median(moved) <= high and abs(np.log(spread + 1e-9)) < np.log(NARROW_BULK)
    )


def joint_outliers(columns: Floats, weights: Floats | None) -> Mask:
    """Rows whose cells are each ordinary, but which lie far off the others' correlation."""
    size, rows = columns.shape
    complete = np.asarray(~np.isnan(columns).any(axis=0))
    count = int(np.count_nonzero(complete))
    stride = count // _REFERENCE_ROWS + 1
    reference = columns[:, ::stride][:, complete[::stride]]
    # A rare flag would make ordinary rows look far away.
    ends = [TAIL_SHARE, 1 - TAIL_SHARE]
    if (
        size == 1
        or reference.shape[1] < _FEWEST_ROWS * size
        or not np.ptp(np.quantile(reference, ends, axis=1), axis=0).all()
    ):
        return np.zeros(rows, dtype=bool)
    # The farthest rows would otherwise widen the very covariance that they are measured by.
    nearest = np.argsort(_radii(reference, reference))[: -min(_SMALLEST_GROUP, count // 20 + 1)]
    radii = _radii(columns, reference[:, nearest])
    ordered = sort_column(radii, weights)
    far = outlying_values(ordered)
    far = far[far > _JOINT_REACH * ordered.values[int((1 - TAIL_SHARE) * count)]]
    # Distances hide direction, so only a handful can be told from a small group.
    found = np.isin(radii, far)
    if np.count_nonzero(found) >= _SMALLEST_GROUP:
        return np.zeros(rows, dtype=bool)
    # A row that holds a column's extreme has been judged already, by that column's own tail.
    if found.any():
        others = columns[:, ~found]
        low, high = np.nanmin(others, axis=1)[:, None], np.nanmax(others, axis=1)[:, None]
        held = _radii(columns[:, found].clip(low, high), reference[:, nearest])
        found[found] = held > radii[found] / 2
    return found


def _radii(columns: Floats, reference: Floats) -> np.ndarray:
    """Mahalanobis distances from the `reference` rows."""
    centre, scale = reference.mean(axis=1)[:, None], reference.std(axis=1)[:, None] + 1e-300
    spectrum, axes = np.linalg.eigh(np.cov((reference - centre) / scale))
    whitening = axes.T / np.sqrt(np.maximum(spectrum, 1e-9))[:, None]
    radii = np.empty(columns.shape[1], dtype=np.float32)
    for start in range(0, len(radii), _REFERENCE_ROWS):
        block = whitening @ ((columns[:, start : start + _REFERENCE_ROWS] - centre) / scale)
        radii[start : start + _REFERENCE_ROWS] = np.sqrt(
            np.einsum("in,in->n", block, block).clip(max=1e60)
        )
    return radii
