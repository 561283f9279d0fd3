"""Text whose columns are set apart by blanks, as programs print it."""

import re
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gmm_core.errors import DataError
from gmm_core.tables.reading.cells.grid import Grid, filled, grid_of_lists, trimmed
from gmm_core.tables.reading.cells.spellings import Kind, kind_of
from gmm_core.tables.reading.formats.separators import BLANKS, split_lines, usual_width
from gmm_core.tables.sizes import check_shape

_SAMPLE_LINES = 300
_MARK = "\x1f"


def split_aligned(lines: pa.Array) -> Grid:
    """Split at every blank, at wide gaps only, or at fixed places: whichever lines up."""
    # NumPy puts a hash before the names.
    lines = pc.replace_substring_regex(lines, "^# ", "#") if _starts_with_hash(lines) else lines
    sample = lines[:_SAMPLE_LINES].to_pylist()
    data = _data_lines(sample)
    if not data:
        return _split_at(lines, r"\s+")
    header = next((at for at in reversed(range(data[0])) if re.search(r"\w", sample[at])), None)
    if header is not None and "\t" in sample[header] and "\t" not in sample[data[0]]:
        # Tabs in the header alone set apart names that may have blanks in them.
        names = [name.strip(' "') for name in sample[header].split("\t") if name.strip()]
        if len(names) == len(split_lines([sample[data[0]]], BLANKS)[0]):
            line = pa.array([" ".join(f'"{name}"' for name in names)])
            lines = pa.concat_arrays([lines[:header], line, lines[header + 1 :]])
    if header and len(sample[header].split()) == 1 and sample[header - 1].startswith("  "):
        # pandas prints the name of its index on a line of its own, under the other names.
        rows = [sample[at] for at in data]
        if fixed := _split_at_gutters(lines, rows, sample[header - 1 : header + 1], data[0]):
            return fixed
    usable = []
    for gap in (r"\s+", r"\s*\t\s*|\s{2,}"):
        grid = _split_at(lines, gap)
        width = grid.widths[data[0]]
        if width > 1 and not len(_ragged_rows(grid, data[0])):
            if header is None or grid.widths[header] in (width, width - 1):
                return grid
            usable.append(grid)
    names = [] if header is None else [sample[header]]
    fixed = _split_at_gutters(lines, [sample[at] for at in data], names, data[0])
    if fixed is not None:
        return fixed
    if usable:
        return usable[0]
    grid = _split_at(lines, r"\s+")
    ragged = _ragged_rows(grid, data[0])
    if len(ragged):
        raise DataError(
            f"Row {grid.lines[ragged[0]]} has {grid.widths[ragged[0]]} values where row "
            f"{grid.lines[data[0]]} has {grid.widths[data[0]]}, and blanks alone do not show "
            "which column each belongs to. Write NA for a missing value, or save the file as CSV."
        )
    return grid


def _starts_with_hash(lines: pa.Array) -> bool:
    return bool(pc.any(pc.starts_with(lines[:_SAMPLE_LINES], "# ")).as_py())


def _data_lines(sample: list[str]) -> list[int]:
    """The lines of the sample from where numbers begin to fill them as they do further down."""
    rows = split_lines(sample, BLANKS)
    counts = [sum(kind_of(cell) in (Kind.NUMBER, Kind.MISSING) for cell in row) for row in rows]
    data = [
        at
        for at, line in enumerate(sample)
        if counts[at] and re.search(r"\d", line) and not line.startswith("#")
    ]
    if not data:
        return []
    width, numbers = usual_width([rows[at] for at in data]), np.median([counts[at] for at in data])
    first = next(at for at in data if counts[at] >= numbers)
    # Rows with gaps have fewer numbers, but unlike a title they have no more words than the rest.
    while first - 1 in data and len(rows[first - 1]) - counts[first - 1] <= width - numbers:
        first -= 1
    return [at for at in data if at >= first]


def _split_at(lines: pa.Array, gap: str) -> Grid:
    lines = trimmed(lines)
    if pc.any(pc.match_substring(lines, '"')).as_py():
        marked = pc.replace_substring_regex(
            lines, rf'(?:"([^"]*)"|(.+?))(?:{gap}|$)', rf"\1\2{_MARK}"
        )
        rows = pc.split_pattern(pc.utf8_slice_codeunits(marked, 0, -1), _MARK)
    elif gap == r"\s+":
        rows = pc.ascii_split_whitespace(lines)
    else:
        rows = pc.split_pattern(pc.replace_substring_regex(lines, gap, _MARK), _MARK)
    return grid_of_lists(rows, np.arange(1, len(lines) + 1))


def _ragged_rows(grid: Grid, first: int) -> np.ndarray:
    """Rows of data whose length differs from the first's. Remarks below the table may differ."""
    odd = (grid.widths != grid.widths[first]) & filled(grid.columns[0])
    odd &= ~pc.starts_with(grid.columns[0], "#").to_numpy(zero_copy_only=False)
    odd[:first] = False
    rows = np.flatnonzero(odd)[:_SAMPLE_LINES]
    return rows[[_is_mostly_numbers(grid.row(at)) for at in rows]] if len(rows) else rows


def _is_mostly_numbers(row: list[str]) -> bool:
    kinds = [kind_of(word) for cell in row for word in cell.split()]
    if row[0].startswith("[") or Kind.NUMBER not in kinds:
        return False
    return kinds[-1] is not Kind.TEXT or kinds.count(Kind.TEXT) <= kinds.count(Kind.NUMBER)


def _split_at_gutters(
    lines: pa.Array, data: list[str], names: list[str], first: int
) -> Grid | None:
    """Cut where every line is blank, if that leaves no two numbers in one cell."""
    length = max(map(len, data + names))
    in_data, in_names = _inked(data, length), _inked(names, length)
    inked = in_data | in_names
    starts = [0, *(np.flatnonzero(inked[1:] & ~inked[:-1]) + 1).tolist()]
    spans = list(zip(starts, [*starts[1:], length], strict=True))
    # A stretch with no values is the first word of a name; one with no name, the last of a cell.
    cuts = [0]
    for (before, start), (_, stop) in pairwise(spans):
        if in_data[cuts[-1] : start].any() and in_data[start:].any():
            unnamed = names and not in_names[start:stop].any() and inked[max(before, start - 2)]
            cuts += [] if unnamed else [start]
    check_shape(len(lines) - 1, len(cuts))
    body = lines[first:]
    for cut in cuts[1:]:
        edge = pc.utf8_slice_codeunits(body, cut - 1, cut + 1)
        split_number = pc.match_substring_regex(edge, r"^[-0-9.,][0-9.,]$")
        if pc.any(split_number).as_py():
            return None
    columns = tuple(
        trimmed(pc.utf8_slice_codeunits(lines, start, stop))
        for start, stop in zip(cuts, [*cuts[1:], 2**30], strict=True)
    )
    merged = (
        pc.match_substring_regex(cells[first:], r"^[-0-9.,]+\s+[-0-9.,]+$") for cells in columns
    )
    if len(columns) < 2 or any(pc.any(flags).as_py() for flags in merged):
        return None
    return Grid(columns, np.arange(1, len(lines) + 1), np.full(len(lines), len(columns)))


def _inked(lines: list[str], length: int) -> np.ndarray:
    inked = np.zeros(length, bool)
    for line in lines:
        inked[: len(line)] |= np.frombuffer(line.encode("utf-32-le"), np.uint32) != ord(" ")
    return inked
