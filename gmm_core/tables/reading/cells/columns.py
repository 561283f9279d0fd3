"""Columns of text become columns of numbers or of words, with a note for each decision."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gmm_core.arrays import Floats, Ints, Mask
from gmm_core.notes import Note, NoteKind
from gmm_core.tables.name_hints import names_codes, names_identifiers
from gmm_core.tables.reading.cells.grid import as_mask, filled, matching
from gmm_core.tables.reading.cells.intervals import (
    Ranges,
    find_ranges,
    midpoints,
    range_notes,
    without_gaps,
)
from gmm_core.tables.reading.cells.numerals import Scan, scan_numbers
from gmm_core.tables.reading.cells.spellings import MISSING_TEXT, is_unit
from gmm_core.tables.reading.choices import Precedent, Scores
from gmm_core.tables.roles import are_whole
from gmm_core.wording import listed, quoted, rows_named

_LARGEST_EXACT = 2**53
_ROWS_JUDGED = 300  # in which numbering such as 1.9, 1.10 shows itself


@dataclass(frozen=True, eq=False)
class Column:
    values: pd.Series
    notes: list[Note] = field(default_factory=list)
    unit: str = ""
    unreadable: dict[int, str] = field(default_factory=dict)
    decimal: str | None = None  # the mark that its typed numbers were read with
    intervals: Floats | None = None
    cells: pa.Array | None = None  # as typed, if they were
    codes: tuple[float, ...] = ()
    levels: Scores = field(default_factory=dict)


def read_columns(
    names: Sequence[str],
    columns: Sequence[pa.Array],
    lines: Ints,
    stored: Sequence[Mask] | None,
    decimal: str | None,
    separator: str | None,
    like: Mapping[str, Precedent],
) -> list[Column]:
    """`decimal` is the user's choice of mark; without it, the columns settle it between them."""

    def scanned(name: str, cells: pa.Array, stored: Mask | None) -> _Scanned:
        return _scan(name, cells, stored, lines, name in like)

    def read(name: str, cells: pa.Array, found: _Scanned) -> Column:
        if found.why_words is not None:
            return replace(_words(name, cells, found.why_words), cells=cells)
        mark, doubt = _choose_mark(
            name, cells, found.scan, marks, decimal, separator, like.get(name)
        )
        notes = [Note(NoteKind.NUMBER_FORMAT, doubt, name)] if doubt else []
        column = _numbers(name, cells, found.scan, found.ranges, lines, mark, notes)
        return replace(column, cells=cells)

    with ThreadPoolExecutor(min(4, pa.cpu_count())) as pool:
        scans = list(pool.map(scanned, names, columns, stored or [None] * len(columns)))
        marks = frozenset().union(*(found.scan.marks for found in scans if found.why_words is None))
        return list(pool.map(read, names, columns, scans))


class _Scanned(NamedTuple):
    scan: Scan
    ranges: Ranges | None
    why_words: str | None  # None for numbers, and "" where words need no excuse


def _scan(
    name: str, cells: pa.Array, stored: Mask | None, lines: Ints, was_numeric: bool
) -> _Scanned:
    scan = scan_numbers(cells, stored)
    ranges = find_ranges(cells, scan)
    if ranges and not was_numeric:
        # An age group names a category, unless each is listed once, as in a tally.
        is_category = names_codes(name) and len(cells.unique()) < len(cells)
        has_values = scan.is_number.any() or (filled(ranges.low) & filled(ranges.high)).any()
        ranges = ranges if has_values and not is_category else None
    if ranges:
        scan = scan_numbers(ranges.as_numbers(cells), stored)
    share, is_code = _share_of_numbers(scan), names_codes(name) and not ranges
    if was_numeric and share and not is_code:
        return _Scanned(scan, ranges, None)
    if share <= 0.5 or (is_code and (share < 1 or scan.units is not None)):
        is_mixed = share >= 0.25 and not is_code
        return _Scanned(scan, ranges, _mixed(cells, scan, lines) if is_mixed else "")
    return _Scanned(scan, ranges, _reason_to_keep_digits(name, cells, scan) or None)


def _share_of_numbers(scan: Scan) -> float:
    written = int(np.count_nonzero(~scan.missing & ~scan.errors))
    return int(np.count_nonzero(scan.is_number)) / max(1, written)


def _first(cells: pa.Array, where: Mask) -> str:
    return quoted(cells[int(where.argmax())].as_py())


def _mixed(cells: pa.Array, scan: Scan, lines: Ints) -> str:
    words = ~scan.is_number & ~scan.missing
    return (
        "too many of its cells are not numbers: "
        f"{_first(cells, words)} is the first, in row {lines[words.argmax()]}"
    )


def _words(name: str, cells: pa.Array, reason: str) -> Column:
    """`reason` says why they are not numbers, where a user might have expected that."""
    text = f"{quoted(name)} was kept as text, as {reason}."
    notes = [Note(NoteKind.TEXT, text, name)] if reason else []
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        cells = _composed(cells)
    missing = as_mask(pc.is_in(cells, pa.array(MISSING_TEXT)))
    others = cells.filter(~missing)[:1000]
    if len(others) and matching(others, "[A-Z]{2}").all():
        # Among such codes NA is Namibia, or North America.
        missing &= as_mask(pc.not_equal(cells, "NA"))
    values = pd.Series(pc.if_else(missing, None, cells), dtype="str")
    return Column(values, notes + _near_duplicates(name, others))


def _composed(cells: pa.Array) -> pa.Array:
    """macOS stores an accent apart from its letter, which would split one category in two."""
    apart = as_mask(pc.match_substring_regex(cells, r"\p{Mn}"))
    joined = [unicodedata.normalize("NFC", cell) for cell in cells.filter(apart).to_pylist()]
    return pc.replace_with_mask(cells, pa.array(apart), pa.array(joined, pa.string()))


def _near_duplicates(name: str, cells: pa.Array) -> list[Note]:
    seen: dict[str, str] = {}
    for word in cells.unique().to_pylist():
        earlier = seen.setdefault(unicodedata.normalize("NFKC", word).casefold().rstrip("."), word)
        if earlier != word and len(word) > 2:
            text = f"In {quoted(name)}, {quoted(earlier)} and {quoted(word)} count as different."
            return [Note(NoteKind.TEXT, text, name)]
    return []


def _reason_to_keep_digits(name: str, cells: pa.Array, scan: Scan) -> str:
    is_id = names_identifiers(name) and not matching(cells.filter(scan.is_number), "-?[0-9]+").all()
    if is_id or _is_outline(cells[:_ROWS_JUDGED]):
        return "it holds identifiers"
    values = scan.with_point
    suspects = as_mask(pc.starts_with(cells, "0")) & (values >= 1)
    padded = suspects.any() and matching(cells.filter(suspects), "0[0-9]+").any()
    is_long = (np.abs(values) >= _LARGEST_EXACT).any()
    if not (padded or is_long) or not matching(cells.filter(scan.is_number), "-?[0-9]+").all():
        return ""
    return (
        "its numbers have leading zeros" if padded else "its numbers are too long to hold exactly"
    )


def _is_outline(cells: pa.Array) -> bool:
    """Numbering in which 1.8 and 1.9 are followed by 1.10, which as a number would be 1.1."""
    if not matching(cells, r"[0-9]+\.[0-9]+").all():
        return False
    typed = " ".join(dict.fromkeys(cells.to_pylist()))
    return bool(re.search(r"(?<!\S)(\d+)\.8 \1\.9 \1\.10(?!\S)", typed))


def _choose_mark(
    name: str,
    cells: pa.Array,
    scan: Scan,
    in_file: frozenset[str],
    chosen: str | None,
    separator: str | None,
    precedent: Precedent | None,
) -> tuple[str | None, str]:
    """The decimal mark of one column, which matters only to cells such as 1,234, and any doubt."""
    if len(scan.marks) == 2:
        commas, points = (np.isnan(other).sum() for other in (scan.with_point, scan.with_comma))
        mark = chosen or ("," if commas > points else ".")
        return mark, f"{quoted(name)} has both decimal points and decimal commas; both were read."
    ambiguous = scan.ambiguous
    if scan.marks or not ambiguous.any():
        return next(iter(scan.marks), None), ""
    if chosen:
        return chosen, ""
    example = cells[int(ambiguous.argmax())].as_py()
    written, other = (".", ",") if "." in example else (",", ".")
    if precedent and len(in_file) != 1:
        return _mark_as_before(scan, precedent), ""
    if separator == "," and written == "." and "," not in in_file:
        return ".", ""
    if len(in_file) == 1:
        (mark,) = in_file
        if mark == written:
            return mark, ""
        return mark, f"In {quoted(name)}, {quoted(example)} was read as having a thousands mark."
    # Beside 987, a column's 1.234 is more likely to be near a thousand than near one.
    bare = np.abs(scan.with_point[scan.is_number & ~ambiguous])
    small = np.median(np.abs(scan.values(written)[ambiguous]))
    grouped = bool(len(bare)) and max(100, 20 * small) <= np.median(bare) < 1000
    mark = other if grouped or (written == "," and separator != ";") else written
    value, alternative = (
        scan.values(m)[ambiguous.argmax()] for m in (mark, ".,".replace(mark, ""))
    )
    return mark, (
        f"{quoted(name)} is ambiguous: {quoted(example)} was read as {value:g}, but could be "
        f"{alternative:g}. If that is wrong, set the decimal mark."
    )


def _mark_as_before(scan: Scan, precedent: Precedent) -> str:
    """The earlier file's mark, unless only the other gives numbers of the size that it had."""
    low, high = precedent.span or (-np.inf, np.inf)

    def misfit(mark: str) -> float:
        typical = np.median(scan.values(mark)[scan.ambiguous])
        nearest = np.clip(typical, low, high)
        return abs(np.log(abs(typical / nearest))) if typical * nearest else np.inf

    return min((precedent.decimal, ".,".replace(precedent.decimal, "")), key=misfit)


def _numbers(
    name: str,
    cells: pa.Array,
    scan: Scan,
    ranges: Ranges | None,
    lines: Ints,
    mark: str | None,
    notes: list[Note],
) -> Column:
    values, unit = scan.values(mark or "."), ""
    if scan.units is not None:
        unit, agrees = _common_unit(scan.units, values)
        strays = scan.is_number & ~agrees
        if ranges:
            # People type the unit beside the limits only, or beside the values only.
            strays &= filled(scan.units) | (~ranges.rows & filled(scan.units)[~ranges.rows].any())
        if strays.sum() > max(1, 0.1 * scan.is_number.sum()):
            example = f"{_first(cells, scan.is_number & agrees)} and {_first(cells, strays)}"
            return _words(name, cells, f"it is not in one unit: {example}")
        values[strays] = np.nan
        text = f"The unit {quoted(unit)} was taken off the numbers in {quoted(name)}."
        notes = notes + [Note(NoteKind.NUMBER_FORMAT, text, name)] * bool(unit)
    bad = np.isnan(values) & ~scan.missing
    retyped, intervals = bad.copy(), None
    if ranges:
        intervals = np.full((len(values), 2), np.nan)
        intervals[ranges.rows] = without_gaps(ranges.bounds(mark or "."))
        intervals[bad] = np.nan
        values[ranges.rows] = midpoints(intervals[ranges.rows])
        retyped |= ranges.rows
        notes = notes + range_notes(name, cells, intervals, lines)
    unreadable = dict(
        zip(np.flatnonzero(retyped).tolist(), cells.filter(retyped).to_pylist(), strict=True)
    )
    notes = notes + unreadable_note(name, cells.filter(bad), lines[bad])
    spelled = scan.missing & filled(cells)
    if spelled.any():
        words = cells.filter(spelled).unique()
        spellings, rows = listed([*map(quoted, words.to_pylist())]), rows_named(lines[spelled])
        text = f"In {quoted(name)}, {spellings} counted as missing, in {rows}."
        if matching(words, r"(?i:n[./]?d\.?)").any():
            text += (
                " If that means not detected, the fit is too high: write “<LOD” or “<0.5” there."
            )
        notes.append(Note(NoteKind.MISSING, text, name, lines[spelled]))
    is_whole = are_whole(values) and np.abs(values).max() < _LARGEST_EXACT
    series = pd.Series(values.astype(np.int64) if is_whole else values)
    return Column(series, notes, unit, unreadable, mark, intervals)


def unreadable_note(name: str, unread: pa.Array, lines: Ints) -> list[Note]:
    if not len(unread):
        return []
    first = zip(unread[:5].to_pylist(), lines, strict=False)
    cells = [f"{quoted(cell)} in row {line}" for cell, line in first]
    found = listed(cells, len(lines))
    text = f"In {quoted(name)}, what could not be read counts as missing: {found}."
    return [Note(NoteKind.UNREADABLE, text, name, lines)]


def _common_unit(units: pa.Array, values: Floats) -> tuple[str, Mask]:
    """A column's usual unit, and the cells that are in it."""
    is_number = ~np.isnan(values)
    counts = units.filter(is_number).value_counts()
    found = (
        counts.field("values").take(np.argsort(-counts.field("counts").to_numpy())[:3]).to_pylist()
    )
    if len(found) == 2 and "" in found and is_unit(unit := max(found)):
        # People type the unit beside some numbers only. Their sizes show whether it is the same.
        bare = np.abs(values[is_number & ~filled(units)])
        typed = np.median(np.abs(values[is_number & filled(units)]))
        if bare.min() / 2 <= typed <= bare.max() * 2:
            return unit, is_number
    return found[0], as_mask(pc.equal(units, found[0]))
