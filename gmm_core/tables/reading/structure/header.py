"""Where a table starts in a grid: its names, its units and its first row of data.

The columns that hold numbers further down are the guide. A header has words in them.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gmm_core.errors import DataError
from gmm_core.notes import Note, NoteKind
from gmm_core.tables.reading.cells.grid import Grid
from gmm_core.tables.reading.cells.spellings import Kind, is_unit, kind_of
from gmm_core.tables.reading.structure.omissions import Omission
from gmm_core.tables.reading.structure.top_rows import (
    TopRows,
    completes_names,
    describes_names,
    is_axis,
    is_data,
    is_detail,
    is_wide,
    is_words,
    take_sample,
)
from gmm_core.wording import quoted

_RUN_OF_YEARS = 5  # fewer years in one row could be evenly spaced by chance
_MOST_DETAIL_ROWS = 60


@dataclass(frozen=True)
class Header:
    """`names` and `units` have one entry for each column of the grid, "" where there is none."""

    line: int  # 0 if there is no header
    start: int  # the position in the grid of the first row of data
    names: list[str]
    units: list[str]
    numeric: list[int]
    notes: list[Note]
    omitted: list[Omission]


def find_header(grid: Grid, header_row: int | None, data: Collection[int] = ()) -> Header:
    """The grid has no empty rows. The user may have chosen the header's row, and rows of `data`."""
    skipped = max(0, int(np.searchsorted(grid.lines, header_row or 0)) - 1)
    sample = take_sample(grid, skipped)
    if header_row and header_row not in sample.lines:
        raise DataError(f"Row {header_row} is empty or past the end, so it cannot be the header.")
    at = sample.lines.index(header_row) if header_row else _names_row(sample)
    if at is not None and sample.lines[at] in data:
        header_row = 0
    blank = [""] * len(grid.columns)
    if at is None or header_row == 0:
        start = _first_data_row(sample) if at is None else _block_start(sample, at)
        notes = [Note(NoteKind.HEADER, "No header was found, so the columns are numbered.")]
        notes *= header_row is None
        return Header(0, start, blank, blank, sample.numeric, notes, _above(grid, start))
    at += completes_names(sample, at + 1)
    names, top, notes = _names(sample, at)
    units, start = blank, at + 1
    if not names[0] and _names_the_index(sample, start):
        names[0] = sample.rows[start][0]
        start += 1
    elif _is_units_row(sample, start) and sample.lines[start] not in data:
        units = [re.sub(r"^[(\[](.*)[)\]]$", r"\1", cell) for cell in sample.rows[start]]
        text = f"Row {sample.lines[start]} was read as the columns' units."
        notes.append(Note(NoteKind.HEADER, text, rows=[sample.lines[start]]))
        start += 1
    described = start
    while describes_names(sample, start, at):
        start += 1
    if start > described:
        # Some exports number their own columns, and name them only in the second row.
        pairs = zip(names, sample.rows[described], strict=True)
        names = [b if re.fullmatch(r"V\d+", a) and 0 < len(b.split()) < 3 else a for a, b in pairs]
    lines = np.array(sample.lines[described:start], np.int64)
    omitted = [*_above(grid, skipped + top), Omission(lines, " as descriptions of the columns")]
    return Header(sample.lines[at], skipped + start, names, units, sample.numeric, notes, omitted)


def _above(grid: Grid, count: int) -> list[Omission]:
    first = quoted(" ".join(grid.row(0)))
    return [Omission(grid.lines[:count], f", above the table, starting with {first}")]


def _names_row(sample: TopRows) -> int | None:
    if not sample.numeric:
        at = next((at for at in range(len(sample.rows)) if is_wide(sample, at)), 0)
        return None if sample.recurs(at) else at
    found = _row_of_words(sample)
    first = _first_data_row(sample, 0 if found is None else found + 1)
    if first >= len(sample.rows):
        return found
    could_be_title = found is None or not sample.follows(found + 1)
    if could_be_title and _has_numbers_for_names(sample, first):
        return first
    if found is None and sample.follows(first) and sample.fill(first - 1) > 1:
        # Too few names for the columns. As a header the gap shows; as a title it would not.
        is_names = is_words(sample, first - 1) and Kind.NUMBER not in sample.kinds[first - 1]
        return first - 1 if is_names and not sample.rows[first - 1][0].startswith("#") else None
    return found


def _row_of_words(sample: TopRows) -> int | None:
    """The last row above the data that has words across the columns of numbers."""
    found, details = None, 0
    for at in range(len(sample.rows)):
        if is_data(sample, at):
            if not is_detail(sample, at) or details > _MOST_DETAIL_ROWS:
                break
            details += 1
        elif is_words(sample, at) and (is_wide(sample, at) or completes_names(sample, at + 1)):
            if details:
                is_better = _ends_details(sample, at, found)
            else:
                is_better = found is None or not _belongs_to(sample, at, found)
            if is_better:
                found, details = at, 0
    return found


def _ends_details(sample: TopRows, at: int, found: int | None) -> bool:
    """Whether words under rows like `Samples, 40` are the real header, and not a bad row."""
    above = [row for row in range(0 if found is None else found, at) if is_data(sample, row)]
    below = sum(is_data(sample, row) for row in range(at, len(sample.rows)))
    if below <= len(above) or sample.recurs(at) or any(sample.recurs(row) for row in above):
        return False
    if found is not None and sample.rows[at] == sample.rows[found]:
        return False
    keyed = all(
        sample.first_cell(row).endswith((":", "="))
        or (found is None and sample.count(row, Kind.TEXT))
        for row in above
    )
    return (
        keyed or not sample.follows(at) or all(sample.fill(row) < sample.fill(at) for row in above)
    )


def _belongs_to(sample: TopRows, at: int, header: int) -> bool:
    """Whether words under a header are its units, a remark or data, and no better header."""
    if sample.recurs(at) or sample.rows[at] == sample.rows[header]:
        return True
    if sample.rows[at][0].startswith("#") and not sample.rows[header][0].startswith("#"):
        return True
    if all(describes_names(sample, row, header) for row in range(header + 1, at + 1)):
        return True
    is_complete = sample.fill(header) >= len(sample.used) - (not sample.rows[header][0])
    if at != header + 1 or not is_complete:
        return False
    # With one column of numbers, a slip in its first cell makes the whole row words.
    is_slip = len(sample.numeric) == 1 < len(sample.used) and sample.follows(at)
    is_plain = not sample.follows(header) and not re.match("#|.*:$", sample.rows[header][0])
    # Names differ from each other, and words for a missing value do not.
    is_gaps = sample.repeats(at) and not sample.repeats(header) and _is_one_word(sample, at)
    return _is_units_row(sample, at) or is_gaps or (is_slip and is_plain)


def _is_one_word(sample: TopRows, at: int) -> bool:
    cells = (sample.rows[at][column] for column in sample.numeric)
    return len({cell for cell in cells if kind_of(cell) is Kind.TEXT}) == 1


def _names_the_index(sample: TopRows, at: int) -> bool:
    """pandas can put the name of its index on a row of its own, under the other names."""
    is_alone = at < len(sample.rows) and sample.fill(at) == 1 and sample.kinds[at][0] is Kind.TEXT
    return is_alone and not sample.recurs(at) and len(sample.numeric) > 1


def _is_units_row(sample: TopRows, at: int) -> bool:
    if at >= len(sample.rows) - 1 or not sample.follows(at) or sample.recurs(at):
        return False
    cells = [sample.rows[at][column] for column in sample.numeric if sample.rows[at][column]]
    if not sample.count(at, Kind.TEXT) or any(
        kind_of(c) is Kind.NUMBER and c != "1" for c in cells
    ):
        return False
    if sum(map(is_unit, cells)) >= len(cells) * 0.6:
        return True
    is_found_below = any(
        row[c] == sample.rows[at][c] != "" for row in sample.rows[at + 1 :] for c in sample.numeric
    )
    if is_found_below or (_is_one_word(sample, at) and sample.fill(at) >= len(sample.used)):
        return False
    # Units of an unusual kind still show themselves by repeating or leaving gaps, as names do not.
    names = [name for name in sample.rows[at - 1] if name]
    distinct = len(set(filter(None, sample.rows[at])))
    return len(set(names)) == len(names) >= len(sample.used) > distinct and (
        bool(sample.rows[at - 1][sample.used[0]]) and (len(cells) > 1 or not sample.rows[at][0])
    )


def _first_data_row(sample: TopRows, start: int = 0) -> int:
    rows = range(start, len(sample.rows))
    data = [at for at in rows if is_data(sample, at)]
    first = data[0] if data else start
    for at in data[:_MOST_DETAIL_ROWS]:
        if not is_detail(sample, at) or is_wide(sample, at) or sample.recurs(at):
            first = at
            break
    while (
        first > start
        and sample.follows(first)
        and (sample.count(first - 1, Kind.MISSING) or sample.recurs(first - 1))
    ):
        first -= 1
    return first


def _block_start(sample: TopRows, at: int) -> int:
    while sample.follows(at) and is_wide(sample, at - 1):
        at -= 1
    return at


def _has_numbers_for_names(sample: TopRows, at: int) -> bool:
    """Years, wavelengths or 0, 1, 2 can head columns, unlike the values beneath them."""
    row, below = sample.rows[at], sample.rows[at + 1 :]
    if not below or sample.recurs(at):
        return False
    if is_axis(sample, at):
        return True
    whole = [column for column in sample.numeric if re.fullmatch(r"[0-9]{1,6}", row[column])]
    names = [int(row[column]) for column in whole]
    steps = {later - earlier for earlier, later in pairwise(names)}
    stands_out = all(_stands_out(row[column], [r[column] for r in below]) for column in whole)
    if sample.count(at, Kind.TEXT):
        # Otherwise it is a row of data with a slip in it.
        return (
            row[sample.used[0]] != "" and stands_out and len(whole) == sample.count(at, Kind.NUMBER)
        )
    if len(whole) != sample.count(at, Kind.NUMBER) or not steps or min(steps) <= 0:
        return False
    if names[0] == 0 and steps == {1} and not row[0]:
        return True
    are_years = names[0] >= 1900 and names[-1] <= 2100
    is_series = len(steps) == 1 and (len(names) > 2 or (names[0] == 0 and steps == {1}))
    is_run = are_years and is_series and len(names) >= _RUN_OF_YEARS
    return is_run or (stands_out and (are_years or is_series))


def _stands_out(name: str, cells: list[str]) -> bool:
    """Whether a whole number is unlike the cells beneath it, in its form or in its size."""
    numbers = [cell for cell in cells if kind_of(cell) is Kind.NUMBER]
    whole = [int(cell) for cell in numbers if re.fullmatch(r"-?[0-9]{1,18}", cell)]
    if len(whole) <= len(numbers) / 4:
        return True
    spread = max(whole) - min(whole)
    return len(whole) > 2 and not min(whole) - spread <= int(name) <= max(whole) + spread


def _names(sample: TopRows, at: int) -> tuple[list[str], int, list[Note]]:
    """The names, the first row that they were taken from, and a note if they took two."""
    names = list(sample.rows[at])
    names[0] = re.sub(r"^(#+|//) *(?! |of )(?=.)", "", names[0])
    given = [names[column] for column in sample.used]
    if not sample.follows(at) or sample.fill(at - 1) < 2 or len({*given, ""}) > len(given):
        return names, at, []
    upper = sample.rows[at - 1]
    if any(upper[column] for column in range(max(sample.used, default=0) + 1, len(names))):
        return names, at, []
    group = ""
    for column, above in enumerate(upper):
        group = above or group
        if not names[column]:
            names[column] = above
        elif given.count(names[column]) > 1:
            names[column] = f"{group} {names[column]}".strip()
    lines = sample.lines[at - 1 : at + 1]
    text = f"Rows {lines[0]} and {lines[1]} together give the names."
    return names, at - 1, [Note(NoteKind.HEADER, text, rows=lines)]
