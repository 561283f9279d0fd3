"""A table as an Excel workbook. Text stays text: `007` keeps its zeros, `=A1` is no formula."""

import io
import math

import pandas as pd

MIME = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
MOST_CELLS = 5_000_000  # about half a minute's writing, and a gigabyte

_MOST_COLUMNS = 16_000  # Excel ends at 16,384
_ADDED_COLUMNS = 12  # by the results, roughly
_LARGEST_EXACT = 10**15  # Excel keeps 15 digits, so a longer whole number is written as text


def holds(rows: int, columns: int) -> bool:
    """Whether the results for a table of this size are written as a workbook."""
    return rows * (columns + _ADDED_COLUMNS) <= MOST_CELLS and columns <= _MOST_COLUMNS


def workbook_bytes(frame: pd.DataFrame) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    # In memory, since otherwise the library passes the rows through a file on the server's disk.
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Results")
        sheet.freeze_panes(1, 0)
        for place, (name, column) in enumerate(frame.items()):
            sheet.write_string(0, place, str(name))
            for row, cell in enumerate(column.astype(object).where(column.notna(), None), 1):
                if isinstance(cell, bool):
                    sheet.write_boolean(row, place, cell)
                elif _is_number(cell):
                    sheet.write_number(row, place, cell)
                elif cell is not None:
                    sheet.write_string(row, place, str(cell))
    return file.getvalue()


def _is_number(cell: object) -> bool:
    if isinstance(cell, int):
        return abs(cell) < _LARGEST_EXACT
    return isinstance(cell, float) and math.isfinite(cell)
