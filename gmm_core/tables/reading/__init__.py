"""Files and frames become tables. The kind of a file is told from its content."""

from pathlib import Path

import pandas as pd

from gmm_core.errors import DataError
from gmm_core.limits import MAX_FILE_BYTES
from gmm_core.notes import Note, NoteKind
from gmm_core.tables.reading.formats.binary import read_npy, read_parquet
from gmm_core.tables.reading.formats.delimited import decode, split_text, unwrapped
from gmm_core.tables.reading.formats.workbooks import read_sheet
from gmm_core.tables.reading.labels import attach_labels
from gmm_core.tables.reading.structure.assembly import table_from_grid
from gmm_core.tables.reading.structure.frames import typed_table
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
    b"\x1f\x8b": "compressed",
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
) -> Table:
    """The table in a file, given as its path or its content. Raises `DataError` if there is none.

    An option left at None is worked out, and one that does not apply to the file is ignored.
    `separator` is one character, " " for any run of blanks, or "" for a single column. `decimal`
    is "." or ",", and settles numbers such as 1,234. `header_row` counts from 1; 0 means none.
    """
    _check_options(separator, decimal, header_row)
    content = source if isinstance(source, bytes) else _load(Path(source))
    check_file_size(len(content))
    if content.startswith(b"PAR1") and (content.endswith(b"PAR1") or b"\x15" in content[:8]):
        frame, notes = read_parquet(content)
        return typed_table(frame, Layout("parquet", decimal=decimal), notes)
    if content.startswith(b"\x93NUMPY"):
        return typed_table(read_npy(content), Layout("npy", decimal=decimal), [])
    if content.startswith(_WORKBOOKS):
        grid, sheet, sheets, notes = read_sheet(content, sheet)
        return table_from_grid(
            unwrapped(grid),
            Layout("workbook", None, None, decimal, header_row, sheet, sheets),
            notes,
        )
    for start, kind in _OTHER_KINDS.items():
        if content.startswith(start):
            raise DataError(f"The file is {kind}. Save the table as plain CSV, or as a workbook.")
    text, encoding = decode(content)
    chosen = separator
    grid, separator, notes = split_text(text, separator, decimal)
    if not encoding.startswith("UTF"):
        advice = f"The text was read as {encoding}. If names look garbled, save it as UTF-8."
        notes.append(Note(NoteKind.FILE, advice))
    # Whole lines inside quotes are split again, unless the user chose a separator that they lack.
    if not chosen or chosen.encode() in text[:_PEEK]:
        grid = unwrapped(grid)
    return table_from_grid(grid, Layout("text", encoding, separator, decimal, header_row), notes)


def table_from_frame(frame: pd.DataFrame) -> Table:
    """A frame that is already in memory, with a role for each column. The frame is not changed."""
    return typed_table(frame, None, [])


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
