"""Unpacks a workbook in a process of its own; `workbooks` runs this file as a script.

The library lays a sheet out as a full rectangle before it says how large that is, and aborts
if the memory is not there. One far-away cell is enough, so it must not share the app's process.

The workbook comes on standard input, and the arguments are the limit on cells and, optionally,
a sheet's name. Each line of output is JSON: first the names of the sheets, then one for each sheet.
"""

import contextlib
import datetime
import io
import json
import re
import sys

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

# A small file gets little, so that it fails quickly if it asks for much.
_LEAST_MEMORY = 768 * 1024**2
_MOST_MEMORY = 3 * 1024**3
# A sheet with this many numbers is taken for the data, and later sheets are not opened.
_PLENTY_OF_NUMBERS = 200


def main(most_cells: int, wanted: list[str]) -> None:
    content = sys.stdin.buffer.read()
    _limit_memory(min(_MOST_MEMORY, _LEAST_MEMORY + 200 * len(content)))
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except PasswordError:
        return _send({"locked": True})
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    _send({"sheets": [sheet.name for sheet in sheets]})
    has_merges = b"opendocument" not in content[:100]
    for name in wanted or [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=has_merges)
        if sheet.height * sheet.width > most_cells:
            return _send({"name": name, "too_large": [sheet.height, sheet.width]})
        cells = _cells(sheet, has_merges)
        top = (cell for column in cells["columns"] for cell in column[:1000])
        numbers = sum(bool(re.fullmatch(r"\W{0,2}\d[\d.,\s]*\S{0,5}", cell)) for cell in top)
        _send({"name": name, "numbers": numbers, **cells})
        if numbers >= _PLENTY_OF_NUMBERS:
            break
    return None


def _limit_memory(size: int) -> None:
    if sys.platform == "linux":
        import resource

        # A lower limit that is already in force cannot be raised, and need not be.
        with contextlib.suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_AS, (size, size))


def _cells(sheet: CalamineSheet, has_merges: bool) -> dict:
    top, left = sheet.start or (0, 0)
    columns = [list(column) for column in zip(*sheet.to_python(preserve_errors=True), strict=True)]
    # A category merged down several rows belongs to each of them.
    for (first, column), (last, end) in sheet.merged_cell_ranges if has_merges else []:
        if column == end and 0 <= column - left < len(columns) and 0 <= first - top < sheet.height:
            cells, stop = columns[column - left], min(last - top + 1, sheet.height)
            cells[first - top : stop] = [cells[first - top]] * (stop - first + top)
    return {
        "first_row": top + 1,
        "columns": [list(map(_text, column)) for column in columns],
        "stored": ["".join("01"[type(c) in (int, float)] for c in column) for column in columns],
    }


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return cell.value if isinstance(cell, CellError) else str(cell)


def _send(message: dict) -> None:
    print(json.dumps(message), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), [json.loads(name) for name in sys.argv[2:]])
