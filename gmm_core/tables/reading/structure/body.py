"""Which rows under the header are data, and which are remarks or another table."""

import re
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gmm_core.arrays import Mask
from gmm_core.tables.reading.cells.grid import Grid, as_mask, filled, matching
from gmm_core.tables.reading.cells.spellings import ERROR, Kind, kind_of, shape_of
from gmm_core.tables.reading.structure.header import Header
from gmm_core.tables.reading.structure.omissions import Omission, breaks_pattern
from gmm_core.tables.reading.structure.summaries import SUMMARY_TITLE
from gmm_core.wording import quoted

_RULE = r"[-=_+|: ─━]*(?:[-=_─━]{3}|:-|-:)[-=_+|: ─━]*"
_ROW_COUNT = r"[(\[]\d+ rows?\b.*"
_MOST_FOOTER_ROWS = 30
_MOST_CHECKED_ROWS = 2_000


def blank_rows(grid: Grid) -> Mask:
    """Empty rows, and the lines of dashes that are drawn across tables."""
    blank = ~reduce(np.logical_or, map(filled, grid.columns))
    suspects = np.zeros_like(blank)
    for cells in grid.columns[:2]:
        for start in ("--", "==", "__", "+-", "+=", ":-", "─", "━"):
            suspects |= as_mask(pc.starts_with(cells, start))
    if len(grid.columns) == 1:
        # Further down a lone column, dashes stand for a missing value.
        suspects[2:] = False
    if suspects.any():
        rows = grid.keep(suspects)
        rules = (matching(cells, f"{_RULE}|") for cells in rows.columns)
        blank[suspects] = reduce(np.logical_and, rules)
    return blank


def data_rows(grid: Grid, header: Header) -> tuple[Grid, list[Omission]]:
    """The rows under the header, less comments, repeats of the header and whatever follows."""
    body = grid.between(header.start)
    comments, repeats = _comments(body, header), _repeated_headers(body, grid, header)
    omitted = [
        Omission(body.lines[comments], " as a comment"),
        Omission(body.lines[repeats], " as a repeat of the header"),
    ]
    body = body.keep(~comments & ~repeats)
    if (second := _second_table(body, header)) is not None:
        reason = (
            f", as another table seems to start at row {body.lines[second]}. "
            "Make that row the header to read it instead"
        )
        omitted.append(Omission(body.lines[second:], reason))
        body = body.between(0, second)
    if (end := _footer_start(body, header)) < len(body):
        first = quoted(" ".join(body.row(end)))
        omitted.append(Omission(body.lines[end:], f", below the table, starting with {first}"))
        body = body.between(0, end)
    return body, omitted


def _comments(body: Grid, header: Header) -> Mask:
    first = body.columns[0]
    found = as_mask(pc.or_(pc.starts_with(first, "#"), pc.starts_with(first, "//")))
    if not found.any():
        return found
    found &= ~matching(first, ERROR)
    if 0 in header.numeric:
        return found
    # In a column of words, #12 and #ff0000 are values.
    alone = ~reduce(np.logical_or, map(filled, body.columns[1:]), np.zeros(len(body), bool))
    spaced = matching(first, "(#+|//)( .*)?")
    return found & (spaced | alone & (len(body.columns) > 1))


def _repeated_headers(body: Grid, grid: Grid, header: Header) -> Mask:
    """Files that were joined end to end repeat their header, and its units."""
    found = np.zeros(len(body), bool)
    if header.line and header.numeric:
        for row in grid.rows(int(np.searchsorted(grid.lines, header.line)), header.start):
            if any(kind_of(row[column]) is Kind.TEXT for column in header.numeric):
                same = (
                    pc.equal(cells, name) for cells, name in zip(body.columns, row, strict=True)
                )
                found |= as_mask(reduce(pc.and_, same))
    return found


def _recurs(body: Grid, at: int, header: Header) -> bool:
    """Whether a row names a category that rows above it have too, or an id of the same form."""
    return any(
        shape_of(cell) == shape_of(body.columns[column][at - 1].as_py())
        or pc.index(body.columns[column][:at], cell).as_py() >= 0
        for column, cell in enumerate(body.row(at))
        if cell and column not in header.numeric
    )


def _second_table(body: Grid, header: Header) -> int | None:
    """A row of words after an empty row, perhaps under a title, with numbers beneath it."""
    if (reordered := _reordered_header(body, header)) is not None:
        return reordered
    gaps = (
        np.flatnonzero(np.diff(body.lines) > 1)[: _MOST_CHECKED_ROWS // len(body.columns) + 5] + 1
    )
    for gap in gaps.tolist():
        for at in range(gap, min(gap + 2, len(body) - 1)):
            row = body.row(at)
            if any(kind_of(cell) in (Kind.NUMBER, Kind.MISSING) for cell in row):
                break
            is_header = sum(map(bool, row)) > 1 and any(row[column] for column in header.numeric)
            has_numbers = Kind.NUMBER in map(kind_of, body.row(at + 1))
            if is_header and has_numbers and not _recurs(body, at, header):
                return at
    return None


def _reordered_header(body: Grid, header: Header) -> int | None:
    """The same names in another order, under which the values would land in the wrong columns."""
    names = [name for name in header.names if kind_of(name) is Kind.TEXT]
    if len(names) < 2 or not header.numeric:
        return None
    named = as_mask(pc.is_in(body.columns[header.numeric[0]], pa.array(names)))
    rows = np.flatnonzero(named)[:_MOST_FOOTER_ROWS].tolist()
    return next((at for at in rows if at and sorted(body.row(at)) == sorted(header.names)), None)


def _footer_start(body: Grid, header: Header) -> int:
    end = len(body)
    for at in range(len(body) - 1, max(0, len(body) - _MOST_FOOTER_ROWS), -1):
        cells = [cell for cell in body.row(at) if cell]
        if len(cells) == 1 and end == at + 1 and _is_marker(body, at, cells[0], header):
            end = at
            continue
        if not header.numeric or kind_of(cells[0]) is not Kind.TEXT or _recurs(body, at, header):
            break
        after_gap = body.lines[at] > body.lines[at - 1] + 1
        if end == at + 1 and _is_remark(body.row(at), header):
            end = at
        elif len(cells) > (2 if len(header.numeric) > 2 or body.widths[at] < body.widths[0] else 1):
            break
        elif after_gap:
            end = at
    return end


def _is_marker(body: Grid, at: int, cell: str, header: Header) -> bool:
    """Whether a row's only cell is a count of rows, an end marker or a piece of a footnote."""
    if re.fullmatch(_ROW_COUNT, cell):
        return True
    if not header.numeric or re.fullmatch(SUMMARY_TITLE, cell):
        return False
    if len(body.columns) == 1:
        return kind_of(cell) is Kind.TEXT and pc.index(body.columns[0], cell).as_py() == at
    if re.fullmatch(r"[^\w\s]{2,}", cell):
        return True
    if kind_of(cell) is not Kind.TEXT or _recurs(body, at, header):
        return False
    column = body.row(at).index(cell)
    alone = Grid(body.columns[column : column + 1], body.lines, body.widths)
    return body.widths[at] < body.widths[0] or column > 0 or breaks_pattern(alone, at, at)


def _is_remark(row: list[str], header: Header) -> bool:
    cells = [cell for cell in row if cell]
    if cells[0].endswith(":") and len(cells) <= 2 and not re.fullmatch(SUMMARY_TITLE, cells[0]):
        return True
    if any(kind_of(row[column]) in (Kind.NUMBER, Kind.MISSING) for column in header.numeric):
        return False
    is_prose = bool(re.search(r"^[*†©(\[]|: |\S+ \S+ \S+ \S|^(?i:source|note|end\b)", cells[0]))
    return is_prose or (len(row) > 1 and len(cells) == 1 and 0 in header.numeric and bool(row[0]))
