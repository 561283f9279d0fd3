"""Text files: from bytes to a grid of cells."""

import csv
import io
import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from gmm_core.arrays import Ints
from gmm_core.errors import DataError
from gmm_core.notes import Note
from gmm_core.tables.reading.cells.grid import Grid, grid_of_lists, trimmed
from gmm_core.tables.reading.cells.spellings import Kind, kind_of
from gmm_core.tables.reading.formats.aligned import split_aligned
from gmm_core.tables.reading.formats.decoding import NOT_A_TABLE
from gmm_core.tables.reading.formats.separators import (
    BLANKS,
    NONE,
    choose_separator,
    sample_lines,
    split_lines,
    usual_width,
)
from gmm_core.tables.sizes import check_shape

# Titles, remarks and the header do not count towards the limit on rows.
_SPARE_LINES = 1_000


def split_text(
    text: bytes, separator: str | None, decimal: str | None
) -> tuple[Grid, str, list[Note]]:
    """The cells of a text, the separator that was used, and notes on that choice."""
    if declared := re.match(rb'"?sep=([^\w\n"\x80-\xff])"?[,;\t]*\n', text):
        separator = declared[1].decode() if separator is None else separator
        text = text[declared.end() - 1 :]
    if b"```" in text:
        text = re.sub(rb"(?m)^```\w*$", b"", text)
    line_count = text.count(b"\n") + (not text.endswith(b"\n"))
    check_shape(line_count - _SPARE_LINES, 1)
    sample = sample_lines(text)
    if not sample:
        raise DataError("The file is empty.")
    notes: list[Note] = []
    if separator is None:
        separator, notes = choose_separator(sample, decimal)
    width = usual_width(split_lines(sample, separator))
    check_shape(line_count - _SPARE_LINES, width)
    if separator in (BLANKS, NONE):
        lines = pc.split_pattern(pa.array([text], pa.string()), "\n").values[:line_count]
        return split_aligned(lines) if separator else _one_column(lines), separator, notes
    if any(f'{separator} "' in line for line in sample) and f'{separator}"' not in "".join(sample):
        text = re.sub(re.escape(separator.encode()) + b' +"', lambda m: m[0][:1] + b'"', text)
    return _split_quoted(text, separator, width, line_count), separator, notes


def unwrapped(grid: Grid) -> Grid:
    """A spreadsheet that opens a CSV with the wrong separator leaves each row whole in one cell."""
    if len(grid.columns) != 1:
        return grid
    cells = grid.columns[0]
    head = [cell for cell in cells[:_SPARE_LINES].to_pylist() if cell]
    is_wrapped = [
        kind_of(cell) is Kind.TEXT and bool(re.search(r"[,;\t] ?-?\d|\d[,;\t]", cell))
        for cell in head
    ]
    if sum(is_wrapped) <= len(head) / 2 or not re.search(r"[,;\t]", head[0]):
        return grid
    rows = pa.ListArray.from_arrays([0, len(cells)], cells)
    inner, _, _ = split_text(pc.binary_join(rows, "\n")[0].as_py().encode(), None, None)
    return replace(inner, lines=inner.lines + grid.lines[0] - 1)


def _one_column(lines: pa.Array) -> Grid:
    cells = trimmed(lines)
    if pc.any(pc.starts_with(cells, '"')).as_py():
        cells = pc.replace_substring_regex(cells, r'^"((?:[^"]|"")*)"$', r"\1")
        cells = trimmed(pc.replace_substring(cells, '""', '"'))
    return Grid((cells,), np.arange(1, len(cells) + 1), np.ones(len(cells), np.int64))


def _split_quoted(text: bytes, separator: str, width: int, line_count: int) -> Grid:
    """Arrow splits the rows of the usual width, and the few others are put back among them."""
    odd_rows: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd_rows[row.number - 1] = row.text
        return "skip"

    names = [str(at) for at in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(text if text.endswith(b"\n") else text + b"\n"),
        # Arrow numbers the rows that it sets aside only when it works on one thread.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(text) + 2),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), check_utf8=False
        ),
    )
    count = len(table) + len(odd_rows)
    lines = (
        np.arange(1, count + 1) if count == line_count else _record_lines(text, separator, width)
    )
    columns = tuple(trimmed(column.combine_chunks()) for column in table.columns)
    if not odd_rows:
        return Grid(columns, lines, np.full(count, width))
    return _interleave(columns, odd_rows, separator, lines)


def _record_lines(text: bytes, separator: str, width: int) -> Ints:
    """Where each row starts when cells hold line breaks, which a stray quote also brings about."""
    reader = csv.reader(io.StringIO(text.decode()), delimiter=separator, strict=True)
    starts = [1]
    try:
        for row in reader:
            if reader.line_num > starts[-1] and any(
                _holds_rows(cell, separator, width) for cell in row
            ):
                raise csv.Error
            starts.append(reader.line_num + 1)
    except csv.Error:
        raise DataError(
            f'Row {starts[-1]} has a quotation mark (") that is not closed, so the rows after it '
            "would run together. Remove the mark or close it."
        ) from None
    return np.array(starts[:-1])


def _holds_rows(cell: str, separator: str, width: int) -> bool:
    """As one opened by a stray quote does. In free text, lines do not end where the row would."""
    first, *others = (line.count(separator) for line in cell.split("\n"))
    whole = others[:-1]
    is_tabular = sum(count == width - 1 for count in whole) >= len(whole) / 2
    is_enough = first + sum(others) >= max(1, width - 1)
    return cell[:1] in (separator, "\n") and is_enough and is_tabular


def _interleave(
    columns: tuple[pa.Array, ...], odd_rows: dict[int, str], separator: str, lines: Ints
) -> Grid:
    try:
        cells = [next(csv.reader([row], delimiter=separator)) for row in odd_rows.values()]
    except csv.Error:
        raise DataError(
            f"The file has a line that is too long to be a row. {NOT_A_TABLE}"
        ) from None
    is_odd = np.zeros(len(lines), bool)
    is_odd[list(odd_rows)] = True
    odd = grid_of_lists(pa.array(cells, pa.list_(pa.string())), lines[is_odd])
    width = max(len(columns), len(odd.columns))
    check_shape(len(lines) - _SPARE_LINES, width)
    order = np.argsort(np.argsort(is_odd, kind="stable"), kind="stable")
    merged = (
        pa.concat_arrays([_or_blank(columns, at), _or_blank(odd.columns, at)]).take(order)
        for at in range(width)
    )
    widths = np.full(len(lines), len(columns))
    widths[is_odd] = odd.widths
    return Grid(tuple(merged), lines, widths)


def _or_blank(columns: tuple[pa.Array, ...], at: int) -> pa.Array:
    return columns[at] if at < len(columns) else pa.repeat("", len(columns[0]))
