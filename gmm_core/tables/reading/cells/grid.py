"""Cells as a file holds them, before anything is known about where the table is."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gmm_core.arrays import Ints, Mask
from gmm_core.tables.sizes import check_shape


@dataclass(frozen=True, eq=False)
class Grid:
    """Columns of trimmed text, all of one length, with "" for an empty cell."""

    columns: tuple[pa.Array, ...]
    lines: Ints  # each row's number as an editor or a spreadsheet shows it
    widths: Ints  # how many cells each row was written with
    stored_numbers: tuple[Mask, ...] | None = None  # cells that a workbook holds as numbers

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, at: int) -> list[str]:
        return [column[int(at)].as_py() for column in self.columns]

    def rows(self, start: int, stop: int) -> list[list[str]]:
        pieces = (column[start:stop].to_pylist() for column in self.columns)
        return [list(row) for row in zip(*pieces, strict=True)]

    def keep(self, rows: Mask) -> "Grid":
        if rows.all():
            return self
        chosen = pa.array(rows)
        return self._subset(tuple(column.filter(chosen) for column in self.columns), rows)

    def between(self, start: int, stop: int | None = None) -> "Grid":
        return self._subset(tuple(cells[start:stop] for cells in self.columns), slice(start, stop))

    def _subset(self, columns: tuple[pa.Array, ...], rows: Mask | slice) -> "Grid":
        stored = self.stored_numbers and tuple(mask[rows] for mask in self.stored_numbers)
        return Grid(columns, self.lines[rows], self.widths[rows], stored)


def grid_of_lists(rows: pa.ListArray, lines: Ints) -> Grid:
    """Rows of any lengths, padded on the right."""
    offsets = rows.offsets.to_numpy()
    widths = np.diff(offsets).astype(np.int64)
    width = int(widths.max(initial=1))
    check_shape(0, width)
    check_shape(len(rows) - 1, width)
    cells = pa.concat_arrays([trimmed(rows.values), pa.array([""])])
    columns = (np.where(at < widths, offsets[:-1] + at, len(cells) - 1) for at in range(width))
    return Grid(tuple(cells.take(places) for places in columns), lines, widths)


def trimmed(cells: pa.Array) -> pa.Array:
    return pc.utf8_trim_whitespace(cells)


def as_mask(flags: pa.Array) -> Mask:
    return flags.to_numpy(zero_copy_only=False)


def filled(cells: pa.Array) -> Mask:
    return pc.binary_length(cells).to_numpy() > 0


def matching(cells: pa.Array, pattern: str) -> Mask:
    """Which cells match as a whole."""
    return as_mask(pc.match_substring_regex(cells, f"^(?:{pattern})$"))
