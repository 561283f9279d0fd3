"""Cells that give a range and not a value: limits such as `<0.5`, and bins such as `10-12`."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gmm_core.arrays import Floats, Ints, Mask
from gmm_core.notes import Note, NoteKind
from gmm_core.tables.reading.cells.grid import filled, matching
from gmm_core.tables.reading.cells.numerals import Scan, scan_numbers
from gmm_core.tables.reading.cells.spellings import ABOVE, BELOW, BIN, BRACKETED_BIN, UNDETECTED
from gmm_core.wording import counted, listed, quoted

# Each form, and its two ends with a bar between them.
_FORMS = (
    (BELOW, r"|\1\2"),
    (ABOVE, r"\1\2\3|"),
    (BIN, r"\1\3|\2\3"),
    (BRACKETED_BIN, r"\1|\2"),
)
_INFINITE_END = r"(?i)[-+]?(inf|∞)"
_YEARS = (1900, 2100)  # 2019-2020 is a season
_MOST_LIMITS_NAMED = 5


@dataclass(frozen=True, eq=False)
class Ranges:
    """The cells of a column that are ranges, and the text of their ends: "" for an open one."""

    rows: Mask
    low: pa.Array
    high: pa.Array

    def as_numbers(self, cells: pa.Array) -> pa.Array:
        """The column with one end in place of each range, which has its say on marks and units."""
        ends = pc.if_else(filled(self.high), self.high, self.low)
        return pc.replace_with_mask(cells, pa.array(self.rows), ends)

    def bounds(self, decimal: str) -> Floats:
        """Shape (ranges, 2)."""
        low, high = (scan_numbers(ends).values(decimal) for ends in (self.low, self.high))
        return np.c_[
            np.where(filled(self.low), low, -np.inf), np.where(filled(self.high), high, np.inf)
        ]


def find_ranges(cells: pa.Array, scan: Scan) -> Ranges | None:
    rows, mark = ~scan.is_number & ~scan.missing, "," if "," in scan.marks else "."
    has_unstated = matching(cells.filter(rows), UNDETECTED).any()
    if has_unstated and ((sizes := scan.values(mark)) > 0).any():
        # A limit that is not stated lies at most at the least value that was measured.
        least = cells[int(np.where(sizes > 0, sizes, np.inf).argmin())].as_py()
        cells = pc.if_else(matching(cells, UNDETECTED), f"<{least}", cells)
    rows[rows] = matching(cells.filter(rows), "|".join(form for form, _ in _FORMS))
    if not rows.any():
        return None
    ends = written = cells.filter(rows)
    for form, parts in _FORMS:
        ends = pc.replace_substring_regex(ends, f"^(?:{form})$", parts)
    pairs = pc.split_pattern(pc.replace_substring_regex(ends, _INFINITE_END, ""), "|")
    found = Ranges(rows, pc.list_element(pairs, 0), pc.list_element(pairs, 1))
    bounds = found.bounds(mark)
    valid = (bounds[:, 0] < bounds[:, 1]) & np.isfinite(bounds).any(axis=1)
    valid &= ~matching(written, r"0[0-9].*|.*-0[0-9]+")  # as in dates and part numbers
    closed = np.isfinite(bounds[:, 0]) & np.isfinite(bounds[:, 1])
    is_mostly_bins = closed.sum() > scan.is_number.sum()
    if is_mostly_bins and not (valid.all() and _are_bins(bounds[closed])):
        return None
    if not valid.any():
        return None
    rows[rows] = valid
    return Ranges(rows, found.low.filter(valid), found.high.filter(valid))


def _are_bins(bounds: Floats) -> bool:
    """Bins never overlap, and most of them touch. Scores, dates and part numbers do neither."""
    low, high = np.unique(bounds, axis=0).T
    gaps = low[1:] - high[:-1]
    are_seasons = _YEARS[0] <= low[0] and high[-1] <= _YEARS[1] and (high - low == 1).all()
    return not are_seasons and len(gaps) > 0 and gaps.min() >= 0 and np.mean(gaps <= 1) >= 0.5


def without_gaps(bounds: Floats) -> Floats:
    """Bins such as 10-12, 13-15 hold rounded values, so they meet half-way, at 12.5."""
    closed = np.isfinite(bounds[:, 0]) & np.isfinite(bounds[:, 1])
    low, high = np.unique(bounds[closed], axis=0).T
    gaps = (low[1:] - high[:-1]).round(9)
    step = gaps.min() if len(gaps) else 0
    if not 0 < step <= 1 or np.log10(step).round(9) % 1:
        return bounds
    widened = np.where(closed[:, None], bounds + np.array([-step, step]) / 2, bounds)
    for side, edge in ((0, high[-1] + step / 2), (1, low[0] - step / 2)):
        widened[~closed & (np.abs(bounds[:, side] - edge) < step), side] = edge
    return widened.round(12)


def midpoints(bounds: Floats) -> Floats:
    """NaN for an open range."""
    return np.where(np.isfinite(bounds), bounds, np.nan).mean(axis=1)


def range_notes(name: str, cells: pa.Array, intervals: Floats, lines: Ints) -> list[Note]:
    notes = []
    if (at_limit := np.isinf(intervals).any(axis=1)).any():
        tally = cells.filter(at_limit).value_counts()
        limits = [
            f"{counted(entry['counts'], 'cell')} at {quoted(entry['values'])}"
            for entry in tally[:_MOST_LIMITS_NAMED].to_pylist()
        ]
        text = f"{quoted(name)} has values known only by a limit: {listed(limits, len(tally))}."
        if (unstated := matching(cells, UNDETECTED)).any():
            text += (
                " A limit with no number is taken to be the least value, "
                f"{intervals[unstated][0, 1]:g}. If limits differ, write their numbers."
            )
        notes.append(Note(NoteKind.INTERVALS, text, name, lines[at_limit]))
    if (binned := np.isfinite(intervals).all(axis=1)).any():
        first = int(binned.argmax())
        text = (
            f"{quoted(name)} has a range in {counted(int(binned.sum()), 'cell')}: "
            f"{quoted(cells[first].as_py())} was read as from {intervals[first, 0]:g} "
            f"to {intervals[first, 1]:g}."
        )
        notes.append(Note(NoteKind.INTERVALS, text, name, lines[binned]))
    return notes
