"""Tables as CSV that a spreadsheet opens correctly, and in which no cell is a live formula."""

import codecs
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from gmm_core.tables.table import Layout, Table

_BLOCK_CELLS = 1_000_000
_FORMULA = r"^[\s\p{Z}\p{C}]*[=+\-@＝＋－＠]"
_HARMLESS = r"^([+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?|[+-])$"
# A spreadsheet that expects another separator starts a new cell in the middle of this one.
_INNER_FORMULA = r'([,;\t\r\n][\s"]*)([=+@＝＋－＠]|-[^\d.,;\s]|-[^,;\t\r\n]*[(|!])'


def csv_bytes(frame: pd.DataFrame, separator: str = ",", decimal: str = ".") -> bytes:
    """UTF-8. Text that a spreadsheet would take for a formula gets an apostrophe before it."""
    names = _inert(pa.array([str(name) for name in frame.columns])).to_pylist()
    file, step = io.BytesIO(), max(_BLOCK_CELLS // len(names), 1)
    for start in range(0, max(len(frame), 1), step):
        block = [_cells(column, decimal) for _, column in frame.iloc[start : start + step].items()]
        options = csv.WriteOptions(include_header=not start, delimiter=separator)
        csv.write_csv(pa.table(block, names=names), file, options)
    content = file.getvalue()
    # Excel needs the mark to recognise UTF-8, and other programs are better off without it.
    return content if content.isascii() else codecs.BOM_UTF8 + content


def dialect_of(layout: Layout | None) -> tuple[str, str]:
    """The separator and decimal mark that the user's own spreadsheet expects."""
    if layout and layout.decimal == ",":
        return ";", ","
    return ";" if layout and layout.separator == ";" else ",", "."


def with_plain_types(frame: pd.DataFrame) -> pd.DataFrame:
    """For Arrow, in which one column cannot hold both numbers and the user's unreadable cells."""
    return frame.astype({name: "str" for name, kind in frame.dtypes.items() if kind == np.object_})


def _cells(column: pd.Series, decimal: str) -> pa.Array:
    if column.dtype.kind in "iu":
        return pa.array(column)
    if column.dtype.kind == "b":
        return pc.if_else(pa.array(column), "TRUE", "FALSE")
    if column.dtype.kind == "f":
        return _numbers(column, decimal)
    if column.dtype != np.object_:
        return _inert(pa.array(column.astype("str")))
    is_number = np.array([isinstance(cell, float) for cell in column])
    numbers = _numbers(column.where(is_number).astype(float), decimal).cast(pa.large_string())
    return pc.if_else(is_number, numbers, _cells(column.mask(is_number).astype("str"), decimal))


def _numbers(column: pd.Series, decimal: str) -> pa.Array:
    numbers = pa.array(column)
    # Whole numbers with gaps are held as floats, and an identifier must not become 1.2e+11.
    if column.abs().max() < 2**53 and pc.all(pc.equal(pc.floor(numbers), numbers)).as_py():
        return numbers.cast(pa.int64())
    if decimal == ".":
        return numbers
    return pc.replace_substring(numbers.cast(pa.string()), ".", decimal)


def _inert(cells: pa.Array) -> pa.Array:
    live = pc.and_not(
        pc.match_substring_regex(cells, _FORMULA), pc.match_substring_regex(cells, _HARMLESS)
    )
    if pc.any(live).as_py():
        cells = pc.if_else(live, pc.utf8_replace_slice(cells, 0, 0, "'"), cells)
    if pc.any(pc.match_substring_regex(cells, _INNER_FORMULA)).as_py():
        cells = pc.replace_substring_regex(cells, _INNER_FORMULA, r"\1'\2")
    return cells


def parquet_bytes(table: Table) -> bytes:
    """Parquet gives every name and number back exactly, and limits as they were typed."""
    return with_plain_types(table.as_typed()).to_parquet(index=False)
