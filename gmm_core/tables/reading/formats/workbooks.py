"""Excel and OpenDocument workbooks: choosing a sheet, and its cells as a grid."""

import io
import json
import re
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pyarrow as pa

from gmm_core.errors import DataError
from gmm_core.limits import MAX_SHEET_CELLS
from gmm_core.notes import Note, NoteKind
from gmm_core.tables.reading.cells.grid import Grid, trimmed
from gmm_core.tables.sizes import check_shape, check_unpacked_size
from gmm_core.wording import listed, quoted

_SECONDS = 180
# A formula whose result is empty text has the type "str".
_NO_RESULT = rb'<c (?![^<>]*t="str")[^<>]*><f[^<]*</f>(<v ?/>|<v></v>)?</c>'
_DAMAGED = (
    "The file cannot be opened as a workbook. It is damaged, an archive or document of another "
    f"kind, or far past the limit of {MAX_SHEET_CELLS:,} cells in a sheet."
)
_ADVICE = (
    f"the limit is {MAX_SHEET_CELLS:,} cells. If the table is smaller, delete the stray cells "
    "far below it or to its right; otherwise save it as CSV."
)


def read_sheet(content: bytes, wanted: str | None) -> tuple[Grid, str, tuple[str, ...], list[Note]]:
    """The cells of one sheet, its name, the names of all the sheets, and notes."""
    notes = _check_archive(content) if content.startswith(b"PK") else []
    messages, ran_out = _unpack(content, wanted)
    if not messages:
        raise DataError(f"The workbook is too large to open: {_ADVICE}" if ran_out else _DAMAGED)
    if "locked" in messages[0]:
        raise DataError("The workbook has a password. Save a copy without one.")
    names, sheets = tuple(messages[0]["sheets"]), [m for m in messages if m.get("columns")]
    if wanted is not None and wanted not in names:
        choices = listed([quoted(name) for name in names] or ["none"])
        raise DataError(f"The workbook has no sheet {quoted(wanted)}; it has {choices}.")
    most = max((sheet["numbers"] for sheet in sheets), default=0)
    if (ran_out or "too_large" in messages[-1]) and most < 10:
        raise DataError(f"A sheet of the workbook spans too many rows and columns: {_ADVICE}")
    if not sheets:
        raise DataError("The sheet is empty." if len(messages) > 1 else _DAMAGED)
    # The first sheet that has a fair share of numbers: a cover sheet has a date or two at most.
    sheet = next(sheet for sheet in sheets if sheet["numbers"] >= most / 3)
    if wanted is None and len(names) > 1:
        others = listed([quoted(name) for name in names if name != sheet["name"]])
        text = f"Read the sheet {quoted(sheet['name'])}; the workbook also has {others}."
        notes.append(Note(NoteKind.FILE, text))
    return _grid(sheet), sheet["name"], names, notes


def _check_archive(content: bytes) -> list[Note]:
    """Refuses an archive that is too large, and notes formulas that were saved with no result."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_unpacked_size(sum(member.file_size for member in archive.infolist()))
            sheets = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
            tops = (archive.open(name).read(100_000) for name in sheets)
            unworked = any(re.search(_NO_RESULT, top) for top in tops)
    except DataError:
        raise
    except (zipfile.BadZipFile, zlib.error, ValueError, RuntimeError, EOFError, OSError) as error:
        raise DataError(_DAMAGED) from error
    note = (
        "Some formulas were saved without their results, and count as missing. "
        "Open the workbook in a spreadsheet program and save it again."
    )
    return [Note(NoteKind.FILE, note)] if unworked else []


def _unpack(content: bytes, wanted: str | None) -> tuple[list[dict], bool]:
    """What the unpacking process had to say, and whether it ran out of memory."""
    script = Path(__file__).with_name("sheet_process.py")
    command = [sys.executable, "-P", str(script), str(MAX_SHEET_CELLS)]
    command += [] if wanted is None else [json.dumps(wanted)]
    try:
        done = subprocess.run(command, input=content, capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        raise DataError(f"The workbook takes too long to open: {_ADVICE}") from None
    messages = [json.loads(line) for line in done.stdout.split(b"\n")[:-1]]
    signs = (b"memory allocation", b"MemoryError", b"exceed", b"capacity overflow")
    ran_out = done.returncode < 0 or any(sign in done.stderr for sign in signs)
    if done.returncode and not ran_out and wanted is None:
        raise DataError(_DAMAGED)
    return messages, ran_out


def _grid(sheet: dict) -> Grid:
    height, width = len(sheet["columns"][0]), len(sheet["columns"])
    check_shape(height, width)
    return Grid(
        tuple(trimmed(pa.array(cells, pa.string())) for cells in sheet["columns"]),
        np.arange(height) + sheet["first_row"],
        np.full(height, width),
        tuple(np.frombuffer(flags.encode(), np.uint8) == ord("1") for flags in sheet["stored"]),
    )
