"""What was guessed, changed or left out, as a value that also reads as its sentence."""

from collections.abc import Iterable
from enum import StrEnum, auto
from typing import Self

import numpy as np


class NoteKind(StrEnum):
    FILE = auto()  # its encoding, separator, sheet or direction
    TRANSPOSE = auto()  # advice to do so
    HEADER = auto()  # names and units
    LEFT_OUT = auto()  # rows that are not data
    NUMBER_FORMAT = auto()
    TEXT = auto()  # a column that stays words
    MISSING = auto()
    MISSING_CODE = auto()
    UNREADABLE = auto()
    INTERVALS = auto()  # limits and bins
    SCALE = auto()  # worded answers read as scores
    TALLY = auto()
    ROLE = auto()
    LABELS = auto()
    # Of the fit.
    DROPPED_COLUMN = auto()
    OUTLIERS = auto()
    WEIGHTS = auto()
    EMPTY_ROWS = auto()
    GAPS = auto()
    FITTED_SCALE = auto()
    LIMITS = auto()
    ZEROS = auto()
    PROJECTION = auto()
    YES_NO = auto()
    UNTRIED = auto()
    CUT_SHORT = auto()
    DEGENERATE = auto()
    UNCONVERGED = auto()


class Note(str):
    """A sentence for people. Code decides by `kind`, `column` and `rows`, never by the words.

    `rows` are numbered as the user's editor or spreadsheet shows them.
    """

    kind: NoteKind
    column: str | None
    rows: tuple[int, ...]

    def __new__(
        cls, kind: NoteKind, text: str, column: str | None = None, rows: Iterable[int] = ()
    ) -> Self:
        note = super().__new__(cls, text)
        note.kind, note.column = kind, column
        note.rows = tuple(rows.tolist() if isinstance(rows, np.ndarray) else rows)
        return note

    def __reduce__(self) -> tuple:
        return type(self), (self.kind, self.text, self.column, self.rows)

    @property
    def text(self) -> str:
        return str(self)
