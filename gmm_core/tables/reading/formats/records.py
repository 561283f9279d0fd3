"""Text that says what its columns are: JSON and ARFF."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from gmm_core.errors import DataError
from gmm_core.notes import Note, NoteKind
from gmm_core.tables.sizes import check_shape
from gmm_core.wording import listed, quoted

_HEAD_BYTES = 200_000
_OBJECTS_IN_A_ROW = 2  # allowed for when a file is refused unparsed, since records may nest
_NO_RECORDS = 'The JSON holds no table. It needs a list of records, such as [{"x": 1}, {"x": 2}].'


def is_json(text: bytes) -> bool:
    head = text[:_HEAD_BYTES].lstrip()
    is_numbers = re.match(rb"\[[-+\d\s.,eE]+(\]\s*)?\Z", head) and head.count(b",") > 1
    return bool(re.match(rb'\{\s*"|\[\s*[\[{]', head) or is_numbers)


def is_arff(text: bytes) -> bool:
    lines = (line.strip() for line in text[:_HEAD_BYTES].split(b"\n"))
    first = next((line for line in lines if line and not line.startswith(b"%")), b"")
    return first.lower().startswith(b"@relation")


def read_json(text: bytes) -> tuple[pd.DataFrame, list[Note]]:
    """A list of records, or a record on each line; also lists of rows or of columns."""
    check_shape(text.count(b"{") // _OBJECTS_IN_A_ROW, 1)
    try:
        is_lines = re.match(rb"\s*\{[^\n]*\}[ \t]*\n\s*\{", text)
        found = [*map(json.loads, text.strip().split(b"\n"))] if is_lines else json.loads(text)
        records = [dict(_flattened(record)) for record in _records(found)]
    except DataError:
        raise
    except (ValueError, RecursionError) as error:
        raise DataError("The JSON is damaged or incomplete. Save it again.") from error
    names = list(dict.fromkeys(name for record in records for name in record))
    check_shape(len(records), len(names))
    columns = {name: [record.get(name) for record in records] for name in names}
    nested = [name for name, cells in columns.items() if list in map(type, cells)]
    frame = pd.DataFrame({name: _typed(columns[name]) for name in names if name not in nested})
    note = f"Left out {listed([quoted(name) for name in nested])}, with lists for cells."
    return frame, [Note(NoteKind.FILE, note)] if nested else []


def _records(found: Any) -> list[dict]:
    if isinstance(found, dict):
        lists = [value for value in found.values() if isinstance(value, list) and value]
        tables = [rows for rows in lists if isinstance(rows[0], dict | list)]
        if tables:
            rows, names = max(tables, key=len), found.get("columns")
            if isinstance(names, list) and all(isinstance(row, list) for row in rows):
                return [dict(zip(names, row, strict=True)) for row in rows]
            return _records(rows)
        if found and len(lists) == len(found):
            return [dict(zip(found, row, strict=True)) for row in zip(*lists, strict=True)]
        if found and all(isinstance(value, dict) for value in found.values()):
            # pandas keys each column by its row numbers. Otherwise the keys name the records.
            first = next(iter(found.values()))
            if all(map(str.isdigit, first)):
                check_shape(len(first), len(found))
                return [{name: cells.get(row) for name, cells in found.items()} for row in first]
            return [{"index": key} | record for key, record in found.items()]
    if not isinstance(found, list):
        raise DataError(_NO_RECORDS)
    return [row if isinstance(row, dict) else _numbered(row) for row in found]


def _numbered(row: Any) -> dict[str, Any]:
    cells = row if isinstance(row, list) else [row]
    return {f"column {at + 1}": cell for at, cell in enumerate(cells)}


def _flattened(record: dict, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield _valid(f"{prefix}{key}"), value


def _valid(text: str) -> str:
    """JSON can spell half of a character."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _typed(cells: list[Any]) -> pd.Series:
    # Floats would round long identifiers, so those go the way of text.
    if all(c is None or type(c) is float or (type(c) is int and abs(c) < 2**53) for c in cells):
        values = np.array(cells, float)
        return pd.Series(np.array(cells) if set(map(type, cells)) == {int} else values)
    return pd.Series([None if cell is None else _valid(str(cell)) for cell in cells], dtype="str")


def read_arff(text: bytes) -> pd.DataFrame:
    from scipy.io import arff

    check_shape(text.count(b"\n"), len(re.findall(rb"(?im)^[ \t]*@attribute", text)))
    try:
        rows, header = arff.loadarff(io.StringIO(text.decode()))
    except (NotImplementedError, ValueError, OSError, LookupError, StopIteration) as error:
        raise DataError(
            "The ARFF file is damaged, or has sparse rows, string attributes or accented "
            "categories, which cannot be read. Save it as CSV."
        ) from error
    columns = {}
    for name, kind in zip(header.names(), header.types(), strict=True):
        if kind == "relational":
            raise DataError(f"{quoted(name)} holds a table in each cell, which cannot be read.")
        columns[name] = pd.Series(rows[name])
        if kind == "nominal":
            words = columns[name].str.decode("utf-8").str.strip("'\"")
            columns[name] = words.mask(words == "?").astype("category")
    return pd.DataFrame(columns)
