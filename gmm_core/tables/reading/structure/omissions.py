"""Rows that are left out of a table, by the reader or by the user."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from gmm_core.arrays import Ints
from gmm_core.errors import DataError
from gmm_core.notes import Note, NoteKind
from gmm_core.tables.reading.cells.grid import Grid
from gmm_core.tables.reading.cells.spellings import Kind, kind_of, shape_of
from gmm_core.tables.reading.choices import Choices
from gmm_core.wording import rows_named

_ROWS_COMPARED = 100
_COLUMNS_COMPARED = 6  # a title stands at the left


class Omission(NamedTuple):
    lines: Ints
    reason: str  # follows the rows' numbers in a sentence


def breaks_pattern(body: Grid, at: int, end: int) -> bool:
    """Whether a row has a new word, or a gap, where the rows before `end` all take a few forms."""
    for cells in body.columns[:_COLUMNS_COMPARED]:
        if kind_of(cell := cells[at].as_py()) in (Kind.NUMBER, Kind.MISSING):
            continue
        above = cells[max(0, end - _ROWS_COMPARED) : end].to_pylist()
        shapes = set(map(shape_of, above))
        is_numeric = kind_of(above[-1]) is Kind.NUMBER
        if shape_of(cell) in shapes or (is_numeric and not cell):
            continue
        if not cell or is_numeric or len(shapes) <= len(above) / 2:
            return pc.index(cells[:end], cell).as_py() < 0
    return False


def check_rows(lines: Ints, choices: Choices) -> None:
    named = np.array([*choices.leave_out, *choices.put_back], np.int64)
    if len(named) and len(absent := np.setdiff1d(named, lines)):
        raise DataError(f"The file has no {rows_named(absent)} to leave out or put back.")


def omission_notes(omitted: list[Omission], choices: Choices) -> list[Note]:
    decided = [*choices.leave_out, *choices.put_back]
    omitted = [Omission(lines[~np.isin(lines, decided)], reason) for lines, reason in omitted]
    omitted.append(Omission(np.array(choices.leave_out), ", as you asked"))
    return [
        Note(NoteKind.LEFT_OUT, f"Left out {rows_named(lines)}{reason}.", rows=lines)
        for lines, reason in omitted
        if len(lines)
    ]
