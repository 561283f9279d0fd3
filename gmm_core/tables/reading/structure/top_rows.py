"""A sample of a grid's top rows, and what each of them looks like."""

import re
from dataclasses import dataclass

import numpy as np

from gmm_core.tables.reading.cells.grid import Grid
from gmm_core.tables.reading.cells.spellings import Kind, kind_of, shape_of

_SAMPLE_CELLS = 30_000
_ROWS_COMPARED = 200
_LEAST_AXIS = 4  # fewer numbers are often in order by chance
_SENTENCE = 4  # words, which a name seldom has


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

    def repeats(self, at: int) -> bool:
        """Whether a row has the same cell twice."""
        return len(set(filter(None, self.rows[at]))) < self.fill(at)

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


def completes_names(sample: TopRows, at: int) -> bool:
    """Whether a row names the parts of questions, under a row that leaves gaps for them."""
    if at >= len(sample.rows) - 1 or not sample.follows(at) or sample.recurs(at):
        return False
    upper, kinds = sample.rows[at - 1], sample.kinds[at]
    gaps = [column for column in sample.used if not upper[column]]
    is_under_gaps = bool(gaps) and all(kinds[column] is Kind.TEXT for column in gaps)
    return is_under_gaps and bool(upper[0]) and kinds[0] is Kind.EMPTY and Kind.NUMBER not in kinds


def describes_names(sample: TopRows, at: int, header: int) -> bool:
    """Whether a row under full names spells them out, as a survey's questions or import keys do."""
    if at >= len(sample.rows) - 1 or not sample.follows(at) or sample.count(at, Kind.NUMBER):
        return False
    pairs = [(sample.rows[header][column], sample.rows[at][column]) for column in sample.used]
    if len(pairs) < 2 or not all(map(all, pairs)) or sample.repeats(header) or sample.recurs(at):
        return False
    if sample.rows[header][0].startswith("#") or (sample.numeric and not is_words(sample, at)):
        return False
    asked = sum(
        cell.startswith("{")
        or cell.endswith("?")
        or len(cell.split()) >= _SENTENCE > len(name.split())
        for name, cell in pairs
    )
    echoed = sum(_letters(name) == _letters(cell) and name != cell for name, cell in pairs)
    is_enough = asked >= len(pairs) / 3 or (asked > 0 and echoed > 0)
    return is_enough and (bool(sample.numeric) or asked > len(pairs) / 2)


def _letters(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell).lower()


def is_axis(sample: TopRows, at: int) -> bool:
    """Whether a row's numbers are wavelengths or times: in order, and unlike those beneath."""
    columns = [column for column in sample.numeric if sample.kinds[at][column] is Kind.NUMBER]
    steps = np.diff([_rough(sample.rows[at][column]) for column in columns])
    if len(columns) < _LEAST_AXIS or not ((steps > 0).all() or (steps < 0).all()):
        return False
    values = np.array([[_rough(row[column]) for column in columns] for row in sample.rows[at:]])
    low, high = np.fmin.reduce(values[1:]), np.fmax.reduce(values[1:])
    outside = np.fmax(low - values[0], values[0] - high) > high - low
    is_even = np.allclose(steps, steps[0], rtol=0.05)
    is_named = sample.count(at, Kind.TEXT) > 0
    return bool((len(values) > _LEAST_AXIS and outside.mean() > 0.8) or (is_even and is_named))


def _rough(cell: str) -> float:
    found = re.match(r"-?[0-9]+([.,][0-9]+)?([eE][-+]?[0-9]{1,2})?", cell[:30])
    return float(found[0].replace(",", ".")) if found else np.nan


def is_detail(sample: TopRows, at: int) -> bool:
    """A row such as `Samples, 40`, as instruments write above their tables."""
    key = sample.first_cell(at)
    if at == 0 and sample.fill(at) == 1 < len(sample.used):
        return len(sample.rows) > 1 and (not sample.follows(1) or is_words(sample, 1))
    return kind_of(key) is Kind.TEXT and (sample.fill(at) <= 3 or key.endswith((":", "=")))
