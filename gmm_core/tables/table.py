"""A table as it was read: its cells, the role of each column, and what was understood."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import pandas as pd

from gmm_core.arrays import Floats, Ints
from gmm_core.notes import Note
from gmm_core.tables import name_hints as hints
from gmm_core.tables.name_hints import words_of

# Survey weights are scaled to a mean of 1, which a mass has by chance. Part of a survey is near it.
_ONE, _ROUGHLY_ONE = 0.002, 0.1


class Role(StrEnum):
    """What a column is for."""

    MEASUREMENT = "measurement"
    LABEL = "label"  # categories, in words or coded as numbers
    IDENTIFIER = "identifier"  # ids, row numbers, dates, free text
    IGNORED = "ignored"  # constant, empty or nearly empty


@dataclass(frozen=True)
class Layout:
    """How a file was understood. A field is None where it does not apply to the kind of file."""

    kind: str  # "text", "workbook", "parquet", "npy", "JSON", "ARFF", "SPSS", "Stata" or "SAS"
    encoding: str | None = None
    separator: str | None = None  # " " is any run of blanks; "" is none, for a single column
    decimal: str | None = None
    header_row: int | None = None  # counted from 1, as an editor shows it; 0 for no header
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    transposed: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    """Every data row of a file, in its order, under unique names.

    `unreadable` holds the text of the cells that `frame` does not show as typed, by column and
    then by position. `intervals` has shape (rows, 2) for each column with limits or bins: the two
    ends, infinite where open, and NaN for any other cell. In `frame` a bin is its midpoint and an
    open range is NaN. In a tally, `counts` names the column that says how often each row occurs.
    `codes` are the numbers that mean missing, and `levels` the scores of worded answers, by column.
    """

    frame: pd.DataFrame
    roles: Mapping[str, Role]
    notes: tuple[Note, ...] = ()
    layout: Layout | None = None
    units: Mapping[str, str] = field(default_factory=dict)
    unreadable: Mapping[str, Mapping[int, str]] = field(default_factory=dict)
    lines: Ints | None = None  # each row's number in its file, where a file has such numbers
    intervals: Mapping[str, Floats] = field(default_factory=dict)
    counts: str | None = None
    codes: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    levels: Mapping[str, Mapping[str, float]] = field(default_factory=dict)

    @property
    def conventions(self) -> dict[str, Any]:
        """Plain values with which `read_table(like=...)` reads a new file as this one was read."""
        columns: dict[str, Any] = {}
        for name, values in self.frame.select_dtypes("number", exclude="timedelta").items():
            columns[name] = {
                "span": [float(values.min()), float(values.max())] if values.count() else [],
                "missing": list(self.codes.get(name, ())),
                "levels": dict(self.levels.get(name, {})),
            }
        layout = self.layout or Layout("frame")
        return {"decimal": layout.decimal or ".", "encoding": layout.encoding, "columns": columns}

    def words(self, column: str) -> dict[float, str]:
        """The worded answer that each of its scores stands for."""
        return {score: word for word, score in self.levels.get(column, {}).items()}

    def row_numbers(self, positions: Ints) -> Ints:
        """What the user calls these rows: as their editor or spreadsheet numbers them."""
        return positions + 1 if self.lines is None else self.lines[positions]

    @property
    def measurements(self) -> tuple[str, ...]:
        """The columns to fit by default."""
        return self._named(Role.MEASUREMENT)

    @property
    def labels(self) -> tuple[str, ...]:
        """The columns that sort the rows into known groups."""
        return self._named(Role.LABEL)

    @property
    def weight(self) -> str | None:
        """The column that weights the rows by default: a tally's counts, or a survey's weights."""
        return self.counts or next(filter(self._is_survey_weight, self.measurements), None)

    def _is_survey_weight(self, name: str) -> bool:
        """A name that may be a mass's needs no unit, other columns to weight, and a mean of 1."""
        words, column = words_of(name), self.frame[name]
        if hints.SURVEY_WEIGHT_NAME.fullmatch(words):
            return not (column < 0).any()
        is_qualified = hints.QUALIFIED_WEIGHT_NAME.fullmatch(words)
        if not (is_qualified or hints.WEIGHT_NAME.fullmatch(words)) or name in self.units:
            return False
        is_one = abs(column.mean() - 1) < (_ROUGHLY_ONE if is_qualified else _ONE)
        return bool(is_one and not (column < 0).any() and len(self.measurements) > 1)

    def as_typed(self) -> pd.DataFrame:
        """The frame, with the cells that it does not show as typed put back."""
        columns = dict(self.frame.items())
        for name, cells in self.unreadable.items():
            mixed = columns[name].to_numpy(object, copy=True)
            mixed[list(cells)] = list(cells.values())
            columns[name] = pd.Series(mixed, dtype=object)
        return pd.DataFrame(columns, copy=False)

    def _named(self, role: Role) -> tuple[str, ...]:
        return tuple(name for name in self.frame.columns if self.roles[name] == role)
