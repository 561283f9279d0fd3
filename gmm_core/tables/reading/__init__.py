"""Files and frames become tables. The kind of a file is told from its content."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from gmm_core.errors import DataError
from gmm_core.limits import MAX_FILE_BYTES
from gmm_core.notes import Note
from gmm_core.tables.reading.cells.grid import Grid
from gmm_core.tables.reading.choices import Choices, checked_choices
from gmm_core.tables.reading.formats.archives import unpacked
from gmm_core.tables.reading.formats.binary import read_npy, read_parquet
from gmm_core.tables.reading.formats.decoding import decode
from gmm_core.tables.reading.formats.delimited import split_text, unwrapped
from gmm_core.tables.reading.formats.packages import package_of, read_package
from gmm_core.tables.reading.formats.records import is_arff, is_json, read_arff, read_json
from gmm_core.tables.reading.formats.workbooks import read_sheet
from gmm_core.tables.reading.labels import attach_labels
from gmm_core.tables.reading.structure.assembly import table_from_grid
from gmm_core.tables.reading.structure.frames import Typed, grid_of, typed_table
from gmm_core.tables.reading.structure.transposing import transposed
from gmm_core.tables.sizes import check_file_size
from gmm_core.tables.table import Layout, Table
from gmm_core.wording import quoted

__all__ = ["attach_labels", "read_table", "table_from_frame"]

_PEEK = 100_000
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_KINDS = {
    b"%PDF-": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\x1f\x8b": "compressed twice",
    b"BZh91AY": "compressed",
    b"\xfd7zXZ": "compressed",
    b"\x80\x04\x95": "a Python pickle",
    b"\x80\x05\x95": "a Python pickle",
}


def read_table(
    source: str | Path | bytes,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    transpose: bool | None = None,
    missing: Sequence[float] | Mapping[str, Sequence[float]] | None = None,
    levels: Mapping[str, Sequence[str] | Mapping[str, float]] | None = None,
    leave_out: Sequence[int] | None = None,
    put_back: Sequence[int] | None = None,
    like: Mapping[str, Any] | None = None,
) -> Table:
    """The table in a file, given as its path or its content. Raises `DataError` if there is none.

    An option left at None is worked out, and one that does not apply to the file is ignored.
    `separator` is one character, " " for any run of blanks, or "" for a single column. `decimal`
    is "." or ",", and settles numbers such as 1,234. `header_row` counts from 1; 0 means none.

    `missing` lists further codes for every column, or gives the named columns exactly those codes.
    `levels` gives a column's worded answers from lowest to highest; an empty list keeps the words.
    `leave_out` and `put_back` number rows as the notes do. `like` is the `conventions` of an
    earlier table, and settles what this file leaves open.
    """
    _check_options(separator, decimal, header_row)
    choices = checked_choices(missing, levels, leave_out, put_back, like)
    content = source if isinstance(source, bytes) else _load(Path(source))
    check_file_size(len(content))
    content, notes = unpacked(content)
    asked = Layout("", encoding, separator, decimal, header_row, sheet)
    cells, layout, found = _open(content, asked, like.get("encoding") if like else None)
    notes += found
    if transpose:
        cells, found = transposed(cells if isinstance(cells, Grid) else grid_of(cells.frame))
        layout, notes = replace(layout, transposed=True), notes + found
    if isinstance(cells, Grid):
        return table_from_grid(cells, layout, notes, choices)
    return typed_table(cells, layout, notes, choices)


def _open(
    content: bytes, asked: Layout, usual_encoding: object
) -> tuple[Grid | Typed, Layout, list[Note]]:
    """The file's cells, and those of the options in `asked` that apply to its kind."""
    decimal = asked.decimal
    if content.startswith(b"PAR1") and (content.endswith(b"PAR1") or b"\x15" in content[:8]):
        frame, notes = read_parquet(content)
        return Typed(frame), Layout("parquet", decimal=decimal), notes
    if content.startswith(b"\x93NUMPY"):
        return Typed(read_npy(content)), Layout("npy", decimal=decimal), []
    if package := package_of(content):
        typed = Typed(*read_package(content, *package, asked.encoding))
        return typed, Layout(package[0], asked.encoding, decimal=decimal), []
    if content.startswith(_WORKBOOKS):
        grid, sheet, sheets, notes = read_sheet(content, asked.sheet)
        layout = Layout("workbook", None, None, decimal, asked.header_row, sheet, sheets)
        return unwrapped(grid), layout, notes
    for start, kind in _OTHER_KINDS.items():
        if content.startswith(start):
            raise DataError(f"The file is {kind}. Save the table as plain CSV, or as a workbook.")
    text, encoding, notes = decode(content, asked.encoding, usual_encoding)
    if is_json(text):
        frame, found = read_json(text)
        return Typed(frame), Layout("JSON", encoding, decimal=decimal), notes + found
    if is_arff(text):
        return Typed(read_arff(text)), Layout("ARFF", encoding, decimal=decimal), notes
    grid, separator, found = split_text(text, asked.separator, decimal)
    # Whole lines inside quotes are split again, unless the user chose a separator that they lack.
    if not asked.separator or asked.separator.encode() in text[:_PEEK]:
        grid = unwrapped(grid)
    return grid, Layout("text", encoding, separator, decimal, asked.header_row), found + notes


def table_from_frame(frame: pd.DataFrame) -> Table:
    """A frame that is already in memory, with a role for each column. The frame is not changed."""
    return typed_table(Typed(frame), None, [], Choices())


def _check_options(separator: str | None, decimal: str | None, header_row: int | None) -> None:
    if separator and (len(separator) > 1 or not separator.isascii() or separator in '"\r\n\0'):
        raise DataError("The separator must be one character, such as a comma, semicolon or tab.")
    if decimal not in (None, ".", ","):
        raise DataError("The decimal mark must be a point or a comma.")
    if header_row is not None and header_row < 0:
        raise DataError("The header row counts from 1; give 0 if there is no header.")


def _load(path: Path) -> bytes:
    try:
        check_file_size(path.stat().st_size)
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise DataError(f"Cannot open {quoted(path.name)}: {error.strerror}.") from error
