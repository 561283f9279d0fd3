"""From a grid of cells to a table: find the header, keep the data, read the columns."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gmm_core.errors import DataError
from gmm_core.notes import Note, NoteKind
from gmm_core.tables.names import unique_names
from gmm_core.tables.reading.cells.columns import Column, read_columns
from gmm_core.tables.reading.cells.grid import Grid, filled, left_out
from gmm_core.tables.reading.cells.spellings import Kind, kind_of
from gmm_core.tables.reading.formats.separators import BLANKS
from gmm_core.tables.reading.structure.body import blank_rows, data_rows
from gmm_core.tables.reading.structure.header import Header, find_header
from gmm_core.tables.reading.structure.summaries import summary_rows
from gmm_core.tables.roles import assign_roles
from gmm_core.tables.sizes import check_shape
from gmm_core.tables.table import Layout, Table
from gmm_core.tables.tallies import with_tally
from gmm_core.wording import quoted, rows_named


def table_from_grid(grid: Grid, layout: Layout, notes: list[Note]) -> Table:
    """`layout` comes with the user's decimal mark and header row, or None for each."""
    header, body, found = _find_table(grid, layout)
    notes = notes + found
    places = [
        at for at, cells in enumerate(body.columns) if header.names[at] or filled(cells).any()
    ]
    check_shape(len(body), len(places))
    names, name_notes = unique_names([header.names[at] for at in places])

    columns = _read(body, places, names, layout)
    numbers = {
        at: column.values.to_numpy(float)
        for at, column in zip(places, columns, strict=True)
        if column.values.dtype.kind in "if"
    }
    if (summaries := summary_rows(body, numbers)).any():
        notes += left_out(body.lines[summaries], " as totals or other summaries")
        body = body.keep(~summaries)
        columns = _read(body, places, names, layout)

    columns = [
        column if column.unit else replace(column, unit=header.units[at])
        for at, column in zip(places, columns, strict=True)
    ]
    marks = Counter(column.decimal for column in columns if column.decimal)
    decimal = layout.decimal or max(marks, key=marks.__getitem__, default=".")
    layout = replace(layout, decimal=decimal, header_row=header.line)
    table = table_from_columns(dict(zip(names, columns, strict=True)), notes + name_notes, layout)
    return replace(table, lines=body.lines)


def table_from_columns(
    columns: dict[str, Column], notes: list[Note], layout: Layout | None
) -> Table:
    frame = pd.DataFrame({name: column.values for name, column in columns.items()}, copy=False)
    intervals = {name: c.intervals for name, c in columns.items() if c.intervals is not None}
    roles, role_notes = assign_roles(frame, intervals)
    table = Table(
        frame,
        roles,
        (*notes, *(note for column in columns.values() for note in column.notes), *role_notes),
        layout,
        {name: column.unit for name, column in columns.items() if column.unit},
        {name: column.unreadable for name, column in columns.items() if column.unreadable},
        intervals=intervals,
    )
    return with_tally(table)


def _find_table(grid: Grid, layout: Layout) -> tuple[Header, Grid, list[Note]]:
    blank = blank_rows(grid)
    blank_lines, grid = grid.lines[blank], grid.keep(~blank)
    notes = []
    if not len(grid):
        raise DataError("The file is empty.")
    if (
        len(grid) == 1
        and len(cells := list(filter(None, grid.row(0)))) > 2
        and all(kind_of(cell) is Kind.NUMBER for cell in cells)
    ):
        grid = Grid((pa.array(cells),), np.arange(1, len(cells) + 1), np.ones(len(cells), np.int64))
        notes = [Note(NoteKind.FILE, "The single row of numbers was read as one column.")]
    header = find_header(grid, layout.header_row)
    body, body_notes = data_rows(grid, header)
    if not len(body):
        raise DataError("The file has no rows of data under its header.")
    notes = notes + header.notes + body_notes
    gaps = blank_lines[(blank_lines > body.lines[0]) & (blank_lines < body.lines[-1])]
    notes += left_out(gaps, " as empty")
    if body.stored_numbers is None:
        header, width_notes = _check_widths(grid, body, header, layout.separator)
        notes += width_notes
    return header, body, notes


def _read(body: Grid, places: list[int], names: list[str], layout: Layout) -> list[Column]:
    stored = [body.stored_numbers[at] for at in places] if body.stored_numbers else None
    cells = [body.columns[at] for at in places]
    return read_columns(names, cells, body.lines, stored, layout.decimal, layout.separator)


def _check_widths(
    grid: Grid, body: Grid, header: Header, separator: str | None
) -> tuple[Header, list[Note]]:
    """A row with a cell too many has its values under the wrong names, so it is refused."""
    usual = int(np.bincount(body.widths).argmax())
    width = int(grid.widths[np.searchsorted(grid.lines, header.line)]) if header.line else usual
    notes = []
    if usual == width + 1 and _has_row_names(body, width, separator):
        width = usual
        header = replace(header, names=["", *header.names[:-1]], units=["", *header.units[:-1]])
        text = "The header is one name short, so the first column was read as row names."
        notes.append(Note(NoteKind.HEADER, text))
    elif separator == BLANKS and width != usual:
        raise DataError(
            f"The header in row {header.line} has {width} words for {usual} columns. Put quotes "
            "round names with spaces in them, or set the header row."
        )
    for cells in body.columns[width:]:
        if (extra := filled(cells)).any():
            at = extra.argmax()
            raise DataError(
                f"Row {body.lines[at]} has {body.widths[at]} cells where the table has {width} "
                f"columns, so {quoted(cells[at].as_py())} has no place. If a cell holds the "
                "separator, as a decimal comma may, put that cell in quotes."
            )
    if (short := body.widths < min(width, usual)).any():
        text = f"Too few cells in {rows_named(body.lines[short])}; the last ones count as missing."
        notes.append(Note(NoteKind.MISSING, text, rows=body.lines[short]))
    return header, notes


def _has_row_names(body: Grid, width: int, separator: str | None) -> bool:
    """R and pandas write no name over the row names. Decimal commas also add a cell to each row."""
    if not filled(body.columns[width]).any() or len(body.columns[0].unique()) < len(body):
        return False
    has_points = (pc.match_substring_regex(cells[:100], r"\d\.\d") for cells in body.columns)
    counts_up = body.columns[0][:3].to_pylist() == ["1", "2", "3"] and width > 2
    return separator != "," or counts_up or any(pc.any(flags).as_py() for flags in has_points)
