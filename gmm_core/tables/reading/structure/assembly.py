"""From a grid of cells to a table: find the header, keep the data, read the columns."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gmm_core.arrays import Ints
from gmm_core.errors import DataError
from gmm_core.notes import Note, NoteKind
from gmm_core.tables.names import unique_names
from gmm_core.tables.reading.cells.codes import with_codes_missing
from gmm_core.tables.reading.cells.columns import Column, read_columns
from gmm_core.tables.reading.cells.grid import Grid, filled
from gmm_core.tables.reading.cells.levels import with_scores
from gmm_core.tables.reading.cells.spellings import Kind, kind_of
from gmm_core.tables.reading.choices import Choices
from gmm_core.tables.reading.formats.separators import BLANKS
from gmm_core.tables.reading.structure.body import blank_rows, data_rows
from gmm_core.tables.reading.structure.header import Header, find_header
from gmm_core.tables.reading.structure.omissions import Omission, check_rows, omission_notes
from gmm_core.tables.reading.structure.summaries import summary_rows
from gmm_core.tables.reading.structure.tallies import with_tally
from gmm_core.tables.reading.structure.transposing import advice_to_transpose
from gmm_core.tables.roles import assign_roles
from gmm_core.tables.sizes import check_shape
from gmm_core.tables.table import Layout, Table
from gmm_core.wording import quoted, rows_named

_FEW_LINES = 100  # a longer file is more than one row and some empty lines


def table_from_grid(grid: Grid, layout: Layout, notes: list[Note], choices: Choices) -> Table:
    """`layout` comes with the user's decimal mark and header row, or None for each."""
    grid, found = _upright(grid)
    check_rows(grid.lines, choices)
    header, body, omitted = _find_table(grid, layout.header_row, choices)
    notes = notes + found + header.notes

    def chosen(rows: Grid) -> Grid:
        if choices.leave_out or choices.put_back:
            wanted = np.isin(grid.lines, np.r_[rows.lines, choices.put_back])
            rows = grid.keep(wanted & ~np.isin(grid.lines, choices.leave_out))
        if not len(rows):
            raise DataError("The file has no rows of data under its header.")
        return rows

    kept = chosen(body)
    if kept.stored_numbers is None:
        header, width_notes = _check_widths(grid, kept, header, layout.separator)
        notes += width_notes
    places = [
        at for at, cells in enumerate(kept.columns) if header.names[at] or filled(cells).any()
    ]
    check_shape(len(kept), len(places))
    names, name_notes = unique_names([header.names[at] for at in places])

    # A total covers the rows that the user leaves out too, so it is sought with them.
    body = body if len(body) else kept
    columns = _read(body, places, names, layout, choices)
    numbers = {
        at: column.values.to_numpy(float)
        for at, column in zip(places, columns, strict=True)
        if column.values.dtype.kind in "if"
    }
    summaries = summary_rows(body, numbers)
    omitted.append(Omission(body.lines[summaries], " as totals or other summaries"))
    if (kept := chosen(body.keep(~summaries))) is not body:
        columns = _read(kept, places, names, layout, choices)

    columns = [
        column if column.unit else replace(column, unit=header.units[at])
        for at, column in zip(places, columns, strict=True)
    ]
    marks = Counter(column.decimal for column in columns if column.decimal)
    decimal = layout.decimal or max(marks, key=marks.__getitem__, default=".")
    layout = replace(layout, decimal=decimal, header_row=header.line)
    notes += omission_notes(omitted, choices) + name_notes
    named = dict(zip(names, columns, strict=True))
    return table_from_columns(named, kept.lines, notes, layout, choices)


def table_from_columns(
    columns: dict[str, Column],
    lines: Ints,
    notes: list[Note],
    layout: Layout | None,
    choices: Choices,
) -> Table:
    """Without a layout the columns are a program's own, whose numbers are taken as they are."""
    choices.check_names(columns)
    columns = with_scores(columns, lines, choices)
    columns = with_codes_missing(columns, lines, choices, guess=layout is not None)
    frame = pd.DataFrame({name: column.values for name, column in columns.items()}, copy=False)
    intervals = {name: c.intervals for name, c in columns.items() if c.intervals is not None}
    levels = {name: column.levels for name, column in columns.items() if column.levels}
    roles, role_notes = assign_roles(frame, {*intervals, *levels})
    table = Table(
        frame,
        roles,
        (*notes, *(note for column in columns.values() for note in column.notes), *role_notes),
        layout,
        {name: column.unit for name, column in columns.items() if column.unit},
        {name: column.unreadable for name, column in columns.items() if column.unreadable},
        lines,
        intervals,
        codes={name: column.codes for name, column in columns.items() if column.codes},
        levels=levels,
    )
    if layout and not layout.transposed:
        table = replace(table, notes=(*advice_to_transpose(table), *table.notes))
    return with_tally(table)


def _upright(grid: Grid) -> tuple[Grid, list[Note]]:
    """A lone row of numbers is a column that was typed across."""
    rows = grid.keep(~blank_rows(grid)) if len(grid) < _FEW_LINES else grid
    cells = list(filter(None, rows.row(0))) if len(rows) == 1 else []
    if len(cells) < 3 or any(kind_of(cell) is not Kind.NUMBER for cell in cells):
        return grid, []
    column = Grid((pa.array(cells),), np.arange(1, len(cells) + 1), np.ones(len(cells), np.int64))
    return column, [Note(NoteKind.FILE, "The single row of numbers was read as one column.")]


def _find_table(
    grid: Grid, header_row: int | None, choices: Choices
) -> tuple[Header, Grid, list[Omission]]:
    blank = blank_rows(grid)
    blank_lines, grid = grid.lines[blank], grid.keep(~blank)
    if not len(grid):
        raise DataError("The file is empty.")
    header = find_header(grid, header_row, choices.put_back)
    if header.line in choices.leave_out and len(grid) > 1:
        grid = grid.keep(grid.lines != header.line)
        header = find_header(grid, header_row, choices.put_back)
    body, omitted = data_rows(grid, header)
    if len(body):
        inside = (blank_lines > body.lines[0]) & (blank_lines < body.lines[-1])
        omitted.append(Omission(blank_lines[inside], " as empty"))
    return header, body, [*header.omitted, *omitted]


def _read(
    body: Grid, places: list[int], names: list[str], layout: Layout, choices: Choices
) -> list[Column]:
    stored = [body.stored_numbers[at] for at in places] if body.stored_numbers else None
    cells = [body.columns[at] for at in places]
    return read_columns(
        names, cells, body.lines, stored, layout.decimal, layout.separator, choices.like
    )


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
