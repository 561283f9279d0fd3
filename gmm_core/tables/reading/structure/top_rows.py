"""A sample of a grid's top rows, and what each of them looks like."""

import re
from dataclasses import dataclass

import numpy as np

from gmm_core.tables.reading.cells.grid import Grid
from gmm_core.tables.reading.cells.spellings import Kind, kind_of, shape_of

_SAMPLE_CELLS = 30_000
_ROWS_COMPARED = 200


@dataclass(frozen=True)
class TopRows:
    rows: list[list[str]]
    kinds: list[list[Kind]]
    lines: list[int]
    numeric: list[int]  # the columns that hold numbers further down
    used: list[int]  # the columns that are mostly filled

    def count(self, at: int, kind: Kind) -> int:
        return sum(self.kinds[at][column] is kind for column in self.numeric)

    def fill(self, at: int) -> int:
        return sum(map(bool, self.rows[at]))

    def first_cell(self, at: int) -> str:
        return next(filter(None, self.rows[at]))

    def follows(self, at: int) -> bool:
        """Whether a row stands directly under another."""
        return at > 0 and self.lines[at] == self.lines[at - 1] + 1

    def recurs(self, at: int) -> bool:
        """Whether a word of this row is found again beneath it, as a category or `P01` is."""
        others = [row for row in self.rows[at + 1 : at + _ROWS_COMPARED] if row != self.rows[at]]
        return any(
            kind is Kind.TEXT
            and column not in self.numeric
            and shape_of(self.rows[at][column]) in {shape_of(row[column]) for row in others}
            for column, kind in enumerate(self.kinds[at])
        )


def take_sample(grid: Grid, start: int) -> TopRows:
    stop = start + int(np.clip(_SAMPLE_CELLS // len(grid.columns), 20, 2_000))
    rows = grid.rows(start, stop)
    kinds = [[kind_of(cell) for cell in row] for row in rows]
    # The top of the sample may be titles, and the very end totals or remarks.
    tabular = [row for cells, row in zip(rows, kinds, strict=True) if not _is_lone_text(cells)]
    lower = tabular[max(1, len(tabular) // 4) :] or tabular or kinds
    columns = list(zip(*lower, strict=True))
    numeric = [
        at
        for at, column in enumerate(columns)
        if column.count(Kind.NUMBER) >= max(1, column.count(Kind.TEXT))
    ]
    used = [at for at, column in enumerate(columns) if column.count(Kind.EMPTY) <= len(column) / 2]
    return TopRows(rows, kinds, grid.lines[start:stop].tolist(), numeric, used)


def _is_lone_text(row: list[str]) -> bool:
    cells = list(filter(None, row))
    return (len(cells) == 1 < len(row) and kind_of(cells[0]) is Kind.TEXT) or row[0].startswith(
        "# "
    )


def is_wide(sample: TopRows, at: int) -> bool:
    """Whether a row spans the table, as a title does not. A first column may have no name."""
    named = sum(bool(sample.rows[at][column]) for column in sample.used)
    return named > len(sample.used) / 2 or (named > 0 and not sample.rows[at][sample.used[0]])


def is_words(sample: TopRows, at: int) -> bool:
    texts = sample.count(at, Kind.TEXT)
    return texts > sample.count(at, Kind.NUMBER) and texts >= sample.count(at, Kind.MISSING)


def is_data(sample: TopRows, at: int) -> bool:
    is_comment = re.match(r"#(?![A-Z/0]+[!?]?$|\w+$)|//|% ", sample.rows[at][0])
    return sample.count(at, Kind.NUMBER) > 0 and not is_words(sample, at) and not is_comment


def is_detail(sample: TopRows, at: int) -> bool:
    """A row such as `Samples, 40`, as instruments write above their tables."""
    key = sample.first_cell(at)
    if at == 0 and sample.fill(at) == 1 < len(sample.used):
        return len(sample.rows) > 1 and (not sample.follows(1) or is_words(sample, 1))
    return kind_of(key) is Kind.TEXT and (sample.fill(at) <= 3 or key.endswith((":", "=")))
