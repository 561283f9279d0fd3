"""Tables that list each value once, with a column that says how often it occurs.

A series of counts over time or over plots has the same form. What marks a tally is that its
values lie on a grid, and that the counts rise and fall along it as a distribution does.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from gmm_core.arrays import Floats
from gmm_core.notes import Note, NoteKind
from gmm_core.preparation.ladders import find_ladder
from gmm_core.tables.name_hints import names_an_index, words_of
from gmm_core.tables.reading.cells.intervals import midpoints, without_gaps
from gmm_core.tables.table import Role, Table
from gmm_core.wording import quoted

_COUNT_NAME = re.compile(
    r"(.* )?(counts?|freq\w*|fr[eé][cq]u\w*|n|f|tally|number|anzahl|häufigkeit|effectifs?|aantal"
    r"|percent\w*|pct|prozent|proportion|share|#|population|persons|people|households"
    r"|families|respondents|individuals|students|patients|employees)( .*)?|"
)
_MOST_COLUMNS = 6  # two values, a label, the count, and its percentage and running total
_MOST_ROWS = 100_000
_LEAST_VALUES = 3
_SHORT_SCALE = 10  # ratings may end at their commonest value, and are too few to show a shape
_TAIL = 1 / 3  # of the highest count, below which a distribution has tailed off
_SMOOTH = 0.6  # the correlation of neighbouring counts that unrelated rows seldom reach
_ROUNDING = 0.015  # how far rounded shares may miss their total


@np.errstate(all="ignore")
def with_tally(table: Table) -> Table:
    """The table with its column of counts marked, if it is a tally."""
    frame = table.frame
    if frame.shape[1] > _MOST_COLUMNS or len(frame) > _MOST_ROWS:
        return table
    numbers = {
        name: frame[name].to_numpy(float)
        for name in frame
        if frame[name].dtype.kind in "iuf" and table.roles[name] is not Role.IGNORED
    }
    # A line with no number at all, such as a row of dashes, counts nothing.
    is_blank = frame[list(numbers)].isna().all(axis=1).to_numpy()
    if is_blank.all():
        return table
    numbers = {name: values[~is_blank] for name, values in numbers.items()}
    for name in sorted(numbers, key=lambda name: _is_counts(numbers[name], whole=True))[::-1]:
        derived = [other for other in numbers if _follows_from(numbers[other], numbers[name])]
        keys = [other for other in numbers if other not in derived]
        if not _is_counts(numbers[name]) or not 1 <= len(keys) <= 2:
            continue
        binned = _with_upper_bounds(table, keys[0]) if len(keys) == 1 else table
        if len(keys) == 2 and (joined := _with_both_bounds(table, *keys)):
            binned, keys, derived = joined, keys[:1], [*derived, keys[1]]
        if measured := _tallied(binned, keys, name):
            binned = replace(binned, frame=binned.frame.fillna({name: 0}))
            return _marked(binned, measured, name, derived)
        if len(keys) == 1 and words_of(name) and _COUNT_NAME.fullmatch(words_of(name)):
            return _with_advice(table, keys[0], name)
    return table


def _with_advice(table: Table, key: str, name: str) -> Table:
    """A ragged tally, such as one of heaped minutes, looks like counts at so many settings."""
    if names_an_index(key) or not table.frame[key].is_unique:
        return table
    text = f"If {quoted(name)} says how often each {quoted(key)} occurs, it should be the weight."
    return replace(table, notes=(*table.notes, Note(NoteKind.TALLY, text, name)))


def _is_counts(values: Floats, whole: bool = False) -> bool:
    if not ((values >= 0).all() and values.any()):
        return False
    return bool((values % 1 == 0).all()) or (not whole and _are_shares(values))


def _are_shares(values: Floats) -> bool:
    return any(abs(values.sum() / total - 1) < _ROUNDING for total in (1, 100))


def _follows_from(values: Floats, counts: Floats) -> bool:
    """The counts themselves, their percentages, or the running total of either."""
    if not (values.max() > 0 and counts.max() > 0):
        return False
    is_scaled = values.max() in (counts.max(), counts.sum(), 1, 100) or _are_shares(values)
    return is_scaled and any(
        np.allclose(values / values.max(), form / form.max(), rtol=0, atol=_ROUNDING)
        for form in (counts, counts.cumsum())
    )


def _with_upper_bounds(table: Table, key: str) -> Table:
    """Rising numbers that end in `Inf` or `More` are the upper bounds of bins."""
    edges, last = table.frame[key].to_numpy(float)[:-1], len(table.frame) - 1
    words = table.unreadable.get(key, {})
    if key in table.intervals or list(words) != [last] or not (np.diff(edges) > 0).all():
        return table
    text = f"{quoted(key)} ends in {quoted(words[last])}, so it was read as bins' upper bounds."
    return _binned(table, key, np.c_[np.r_[-np.inf, edges], np.r_[edges, np.inf]], text)


def _with_both_bounds(table: Table, lower: str, upper: str) -> Table | None:
    """Two columns that say where each bin starts and ends. The last may have no end."""
    low, high = table.frame[[lower, upper]].to_numpy(float).T
    bounds = np.c_[low, np.r_[high[:-1], np.fmin(high[-1], np.inf)]]
    if len(low) < _LEAST_VALUES or not (bounds[:, 0] < bounds[:, 1]).all():
        return None
    bounds = without_gaps(bounds)
    if not np.allclose(bounds[1:, 0], bounds[:-1, 1], rtol=1e-9, atol=0):
        return None
    return _binned(table, lower, bounds, f"{quoted(lower)} and {quoted(upper)} were read as bins.")


def _binned(table: Table, key: str, bounds: Floats, text: str) -> Table:
    mark = (table.layout and table.layout.decimal) or "."
    typed = {at: f"{edge:.15g}".replace(".", mark) for at, edge in enumerate(table.frame[key])}
    notes = [n for n in table.notes if (n.kind, n.column) != (NoteKind.UNREADABLE, key)]
    return replace(
        table,
        frame=table.frame.assign(**{key: midpoints(bounds)}),
        intervals={**table.intervals, key: bounds},
        unreadable={**table.unreadable, key: {**typed, **table.unreadable.get(key, {})}},
        notes=(*notes, Note(NoteKind.INTERVALS, text, key)),
    )


def _tallied(table: Table, keys: list[str], name: str) -> list[str]:
    """The columns whose values `name` counts, or none if the table is no tally."""
    frame = table.frame
    places = pd.DataFrame({key: _places(table, key) for key in keys})
    words = [other for other in frame if frame[other].dtype.kind not in "iuf"]
    if any(table.roles[other] is Role.IDENTIFIER for other in words):
        return []
    # One line may count those whose value is unknown.
    if places.isna().any(axis=1).sum() > 1 or places.join(frame[words]).duplicated().any():
        return []
    # A class coded as a number may split a tally, as one in words does.
    measured = [key for key in keys if places[key].nunique() >= _LEAST_VALUES]
    is_named = bool(_COUNT_NAME.fullmatch(words_of(name)))
    for key in measured:
        totals = frame[name].groupby(places[key]).sum()
        values, counts = totals.index.to_numpy(float), totals.to_numpy(float)
        is_binned = key in table.intervals and bool(
            np.isfinite(table.intervals[key].sum(axis=1)).any()
        )
        if is_binned and (is_named or _are_shares(counts)):
            continue
        # Counts at rising doses have the same form as a tally of titres, but seldom a peak within.
        if is_named and 0 < counts.argmax() < len(counts) - 1 and _is_ladder(values, counts):
            continue
        if not is_binned and (names_an_index(key) or not _is_grid(values)):
            return []
        if not _is_distribution(values, counts, is_named or is_binned or _are_shares(counts)):
            return []
    return measured


def _places(table: Table, key: str) -> Floats:
    values = table.frame[key].to_numpy(float)
    if key not in table.intervals:
        return values
    low, high = table.intervals[key].T
    return np.select([np.isneginf(low), np.isposinf(high)], [-np.inf, np.inf], values)


def _is_grid(values: Floats) -> bool:
    steps = np.diff(values[np.isfinite(values)])
    return len(steps) > 0 and np.isclose(steps, steps.min(), rtol=0.05).mean() >= 0.5


def _is_ladder(values: Floats, counts: Floats) -> bool:
    closed = np.isfinite(values)
    return bool(closed.any()) and find_ladder(values[closed], counts[closed]) is not None


def _is_distribution(values: Floats, counts: Floats, is_supported: bool) -> bool:
    """`is_supported` by a name, by bins or by a total of 100; otherwise by its shape alone."""
    if counts.min() == counts.max():
        return False
    starts_low, ends_low = counts[[0, -1]] <= _TAIL * counts.max()
    # Von Neumann's ratio, as a correlation.
    is_smooth = 1 - np.mean(np.diff(counts) ** 2) / (2 * counts.var(ddof=1)) > _SMOOTH
    if not is_supported:
        return len(counts) > _SHORT_SCALE and starts_low and ends_low and is_smooth
    if len(counts) <= _SHORT_SCALE:
        return starts_low or ends_low or is_smooth
    closed = counts[np.isfinite(values)]
    turns = np.sign(np.diff(closed))
    has_one_peak = bool((np.diff(turns[turns != 0]) <= 0).all())
    # A small sample is ragged, but it skips the values that it lacks and ends in single ones.
    steps = np.diff(values[np.isfinite(values)])
    is_sparse = counts.min() == 1 and counts[[0, -1]].max() <= 2 and steps.max() > 1.5 * steps.min()
    return is_sparse or ((has_one_peak or is_smooth) and closed[-1] <= _TAIL * counts.max())


def _marked(table: Table, measured: list[str], name: str, derived: list[str]) -> Table:
    roles = dict.fromkeys(measured, Role.MEASUREMENT) | dict.fromkeys(derived, Role.IGNORED)
    notes = [n for n in table.notes if n.kind is not NoteKind.ROLE or n.column not in roles]
    text = f"The table was read as a tally: {quoted(name)} says how often each row occurs."
    return replace(
        table,
        roles={**table.roles, **roles},
        notes=(*notes, Note(NoteKind.TALLY, text, name)),
        counts=name,
    )
