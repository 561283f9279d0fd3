"""Rows of totals and statistics, which are about the data and no part of it."""

import re
from collections.abc import Callable, Mapping
from functools import reduce

import numpy as np
import pyarrow.compute as pc

from gmm_core.arrays import Floats, Mask
from gmm_core.tables.reading.cells.grid import Grid, matching
from gmm_core.tables.reading.cells.spellings import Kind, kind_of
from gmm_core.tables.reading.structure.statistics import statistics_start

_TOTAL = (
    r"(?i:(?:grand |sub-? ?)?totals?(?:[ :(].*)?|.* total|sums?:?|summe:?|gesamt\w*:?|insgesamt"
    r"|totale|totaal|totaux|somme|suma|soma|итого|合计|合計|Σ)"
)
_STATISTIC = (
    r"(?i:(?:overall |grand |column )?(?:mean|average|avg|median)"
    r"|min|minimum|max|maximum|sd|s\.d\.|std|std\.? ?dev|stdev|se|sem"
    r"|standard deviation|variance|count|n|all|overall|mittelwert|moyenne|media|promedio)[.:]?"
)
_MEASURES: dict[str, Callable[[Floats], float]] = {
    _TOTAL: np.nansum,
    "(?i:.*(av|mean|mittel|moyenne|medi[ao]|all).*)": np.nanmean,
    "(?i:min.*)": np.nanmin,
    "(?i:max.*)": np.nanmax,
}
SUMMARY_TITLE = f"{_TOTAL}|{_STATISTIC}"
_LEAST_TERMS = 6  # fewer numbers could add up by chance
_MOST_CLOSING_ROWS = 30
_MOST_SUBTOTALS = 2_000


def summary_rows(body: Grid, numbers: Mapping[int, Floats]) -> Mask:
    """Totals and statistics. A word is not enough, as a category may be called Total or Average."""
    found = np.zeros(len(body), bool)
    if len(body) < 3 or not numbers:
        return found
    wordy = [
        cells
        for at, cells in enumerate(body.columns)
        if at not in numbers or np.isnan(numbers[at][-_MOST_CLOSING_ROWS:]).any()
    ][:3]
    end = len(body)
    while end > max(2, len(body) - _MOST_CLOSING_ROWS) and _is_titled(body, end - 1):
        end -= 1
    tail = range(end, len(body))
    first = next((at for at in tail if _is_summary(body, at, end, numbers)), len(body))
    # One proven summary vouches for the titled rows around it, if they are no category.
    while end < first < len(body) and _is_new(body, first - 1):
        first -= 1
    found[first:] = True
    titled = reduce(np.logical_or, (matching(cells, _TOTAL) for cells in wordy), found & False)
    start = 0
    for at in np.flatnonzero(titled & ~found)[:_MOST_SUBTOTALS].tolist():
        found[at] = at > start + 1 and _agrees(numbers, at, slice(start, at), np.nansum)
        start = at + 1
    if not found.any() and titled[-2] and all(np.isnan(values[-2]) for values in numbers.values()):
        # The title stands above its totals.
        found[-2:] = _agrees(numbers, len(body) - 1, slice(-2), np.nansum)
    if not found.any():
        found[-1] = _is_bare_total(numbers)
    above = {at: values[:first] for at, values in numbers.items()}
    found[statistics_start(body.between(0, first), above) :] = True
    return found


def _title(body: Grid, at: int) -> tuple[int, str]:
    cells = enumerate(body.row(at))
    return next(((column, c) for column, c in cells if kind_of(c) is Kind.TEXT), (0, ""))


def _is_titled(body: Grid, at: int) -> bool:
    return bool(re.fullmatch(SUMMARY_TITLE, _title(body, at)[1]))


def _is_new(body: Grid, at: int) -> bool:
    column, title = _title(body, at)
    return pc.index(body.columns[column][:at], title).as_py() < 0


def _is_summary(body: Grid, at: int, end: int, numbers: Mapping[int, Floats]) -> bool:
    """Whether a titled row at the foot sums up the rows before `end`."""
    column, title = _title(body, at)
    is_new = _is_new(body, at)
    is_plain = re.fullmatch(r"(?i:(grand )?totals?|mean|median|std\.? ?dev):?", title)
    if column in numbers or (is_new and (is_plain or body.lines[at] > body.lines[at - 1] + 1)):
        return True
    measures = (measure for word, measure in _MEASURES.items() if re.fullmatch(word, title))
    return is_new and any(_agrees(numbers, at, slice(end), measure) for measure in measures)


def _agrees(
    numbers: Mapping[int, Floats], at: int, rows: slice, measure: Callable[[Floats], float]
) -> bool:
    """Whether most of a row's numbers are that measure of the given rows, but for rounding."""
    checks = [
        np.isclose(values[at], measure(values[rows]), rtol=2e-3, atol=0)
        for values in numbers.values()
        if not np.isnan(values[at]) and not np.isnan(values[rows]).all()
    ]
    return sum(checks) > len(checks) / 2


def _is_bare_total(numbers: Mapping[int, Floats]) -> bool:
    """A last row with no title whose every number is the sum of several above it."""
    columns = [(v[:-1], v[-1]) for v in numbers.values() if not np.isnan(v[-1])]
    if not all(np.isclose(last, np.nansum(above), rtol=1e-9, atol=0) for above, last in columns):
        return False
    terms = sum(int((above > 0).sum()) for above, last in columns if not (above >= last).any())
    return terms >= _LEAST_TERMS
