"""Wild rows: typing slips and codes for "missing", but not a heavy tail or a small real group."""

import numpy as np

from gmm_core.arrays import Floats, Mask
from gmm_core.preparation.rounding import Tally, tally

_TAIL_SHARE = 0.1  # more rows than this are never wild
_FEWEST_ROWS = 10
_SMALLEST_GROUP = 5
_RARE_JUMP = 6.0
_HILL_VALUES = 20
_BLOCK_ROWS = 50_000


def outlying_values(column: Tally) -> Floats:
    """Values cut off from the rest by a gap that neither the bulk nor its tail can explain."""
    values, weights = column
    total = len(values) if weights is None else weights.sum()
    if total < _FEWEST_ROWS or len(values) < 4:
        return np.empty(0)
    if weights is None:
        low = max(int(_TAIL_SHARE * total), 1)
        middle, high = len(values) // 2, len(values) - 1 - low
    else:
        marks = total * np.array([_TAIL_SHARE, 0.5, 1 - _TAIL_SHARE])
        low, middle, high = np.searchsorted(weights.cumsum(), marks)
    core = values[high] - values[low]
    if core <= 0:
        return np.empty(0)
    top, bottom = max(middle, high - 2 * _HILL_VALUES), min(middle, low + 2 * _HILL_VALUES)
    upper, lower = values[top:] - values[middle], values[middle] - values[bottom::-1]
    # Each tail is judged against the range of the bulk, which the other tail's verdict sets.
    last, first = high - top, bottom - low
    for _ in range(2):
        last, first = (
            _bulk_end(upper, high - top, lower[first], core, total),
            _bulk_end(lower, bottom - low, upper[last], core, total),
        )
    tails = (slice(top + last + 1, None), slice(0, bottom - first))
    span = upper[last] + lower[first]
    return np.concatenate([_strays(column.part(tail), span, total) for tail in tails])


def _bulk_end(reach: Floats, tail: int, other_side: float, core: float, total: float) -> int:
    """Where the bulk ends among ascending distances from the median, looking from `tail` on."""
    for end in tail + np.flatnonzero(np.diff(reach[tail:]) > core / 2):
        span = float(reach[end]) + other_side
        heaviness = np.maximum(span / core / 2.5, 1) ** 1.5  # about 1 for a normal column
        if reach[end + 1] - reach[end] < span * heaviness * (0.55 + 10 / total):
            continue
        # In a power-law tail, the mean log excess (Hill 1975) says how far a next value can jump.
        inner = reach[max(end - _HILL_VALUES, end // 2) : end + 1]
        inner = np.log(inner[inner > 0])
        excess = (inner[1:] - inner[0]).mean() if len(inner) > 1 else 0
        usual_jump = max(float(excess), total**-0.5)  # tied values hide the tail of a few rows
        beyond = min(len(reach) - 1 - int(end), 3)
        if reach[end + 1] > reach[end] * np.exp(np.minimum(_RARE_JUMP * usual_jump / beyond, 50)):
            return int(end)
    return len(reach) - 1


def _strays(beyond: Tally, span: float, total: float) -> Floats:
    """Of the values beyond the bulk, those that are no group: a repeated code, or a few slips."""
    values, weights = beyond
    if not len(values):
        return values
    starts = np.r_[0, np.flatnonzero(np.diff(values) > span) + 1]
    lengths = np.diff(starts, append=len(values))
    sizes = lengths if weights is None else np.add.reduceat(weights, starts)
    slips = sizes < _SMALLEST_GROUP
    codes = ~slips & (values[starts] == values[starts + lengths - 1])
    if sizes[slips].sum() > np.clip(total / 50, _SMALLEST_GROUP, 50):
        slips[:] = False  # too many to be accidents: a wide group
    return values[np.repeat(slips | codes, lengths)]


def joint_outliers(columns: Floats, weights: Floats | None, candidates: Mask) -> Mask:
    """Rows whose cells are each ordinary, but which lie far off the others' correlation."""
    size, rows = columns.shape
    candidates = candidates & ~np.isnan(columns).any(axis=0)
    count = int(np.count_nonzero(candidates))
    stride = count // _BLOCK_ROWS + 1
    reference = columns[:, ::stride][:, candidates[::stride]]
    # A rare flag would make ordinary rows look far away.
    ends = [_TAIL_SHARE, 1 - _TAIL_SHARE]
    if (
        reference.shape[1] < 10 * size
        or not np.ptp(np.quantile(reference, ends, axis=1), axis=0).all()
    ):
        return np.zeros(rows, dtype=bool)
    # The farthest rows would otherwise widen the very covariance that they are measured by.
    nearest = np.argsort(_radii(reference, reference))[: -min(_SMALLEST_GROUP, count // 20 + 1)]
    radii = _radii(columns, reference[:, nearest])
    radii[~candidates] = np.nan
    ordered = tally(radii, weights)
    outliers = outlying_values(ordered)
    outliers = outliers[outliers > 3 * ordered.values[int((1 - _TAIL_SHARE) * count)]]
    # Distances hide direction, so only a handful can be told from a small group.
    return np.isin(radii, outliers if len(outliers) < _SMALLEST_GROUP else [])


def _radii(columns: Floats, reference: Floats) -> np.ndarray:
    """Mahalanobis distances from the `reference` rows."""
    centre, scale = reference.mean(axis=1)[:, None], reference.std(axis=1)[:, None] + 1e-300
    spectrum, axes = np.linalg.eigh(np.cov((reference - centre) / scale))
    whitening = axes.T / np.sqrt(np.maximum(spectrum, 1e-9))[:, None]
    radii = np.empty(columns.shape[1], dtype=np.float32)
    for start in range(0, len(radii), _BLOCK_ROWS):
        block = whitening @ ((columns[:, start : start + _BLOCK_ROWS] - centre) / scale)
        radii[start : start + _BLOCK_ROWS] = np.sqrt(
            np.einsum("in,in->n", block, block).clip(max=1e60)
        )
    return radii
