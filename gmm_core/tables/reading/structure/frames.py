"""Tables whose columns already have types: frames in memory, Parquet and .npy."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from gmm_core.arrays import Ints
from gmm_core.errors import DataError
from gmm_core.notes import Note
from gmm_core.tables.names import unique_names
from gmm_core.tables.reading.cells.columns import Column, read_columns, unreadable_note
from gmm_core.tables.reading.cells.grid import Grid, trimmed
from gmm_core.tables.reading.choices import Choices, Scores
from gmm_core.tables.reading.structure.assembly import table_from_columns
from gmm_core.tables.reading.structure.omissions import check_rows, omission_notes
from gmm_core.tables.sizes import check_shape
from gmm_core.tables.table import Layout, Table


@dataclass(frozen=True, eq=False)
class Typed:
    """A frame, with the missing codes and the scales that its file declares, by column."""

    frame: pd.DataFrame
    codes: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    levels: Mapping[str, Scores] = field(default_factory=dict)


def typed_table(typed: Typed, layout: Layout | None, notes: list[Note], choices: Choices) -> Table:
    frame, lines = typed.frame, np.arange(1, len(typed.frame) + 1)
    check_shape(*frame.shape)
    check_rows(lines, choices)
    if choices.leave_out:
        kept = ~np.isin(lines, choices.leave_out)
        frame, lines = frame[kept], lines[kept]
    if frame.empty:
        raise DataError("The table has no rows of data.")
    given = [" ".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in frame.columns]
    series = [frame.iloc[:, at] for at in range(frame.shape[1])]
    # An index of bare integers is only the rows' old positions.
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        levels = range(frame.index.nlevels)
        series = [pd.Series(frame.index.get_level_values(at)) for at in levels] + series
        given = [str(name or "") for name in frame.index.names] + given
    names, name_notes = unique_names(given)
    series = [values.reset_index(drop=True) for values in series]
    texts = {name: _as_text(v) for name, v in zip(names, series, strict=True) if _is_text(v)}
    decimal = layout.decimal if layout else None
    read = read_columns(list(texts), list(texts.values()), lines, None, decimal, ",", choices.like)
    from_text = dict(zip(texts, read, strict=True))
    columns = {
        name: replace(
            from_text.get(name) or _typed_column(name, values, lines),
            codes=typed.codes.get(name, ()),
            levels=typed.levels.get(name, {}),
        )
        for name, values in zip(names, series, strict=True)
    }
    notes = notes + omission_notes([], choices) + name_notes
    return table_from_columns(columns, lines, notes, layout, choices)


def grid_of(frame: pd.DataFrame) -> Grid:
    """The frame as a sheet would hold it, under its names if it has any of its own."""
    if frame.empty:
        raise DataError("The table has no rows of data.")
    is_named = not all(str(name).startswith("column ") for name in frame)
    columns, stored = [], []
    for name, values in frame.items():
        top = pa.array([str(name)] * is_named, pa.string())
        columns.append(pa.concat_arrays([top, _as_text(values)]))
        stored.append(np.r_[np.zeros(len(top), bool), [values.dtype.kind in "iuf"] * len(values)])
    size = len(frame) + is_named
    return Grid(tuple(columns), np.arange(1, size + 1), np.full(size, len(columns)), tuple(stored))


def _is_text(values: pd.Series) -> bool:
    return values.dtype.kind in "OUSVc" and not isinstance(values.dtype, pd.CategoricalDtype)


def _as_text(values: pd.Series) -> pa.Array:
    cells = pa.array(values.astype("str").fillna(""), pa.string())
    return trimmed(cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells)


def _typed_column(name: str, values: pd.Series, lines: Ints) -> Column:
    if values.dtype.kind in "iu" and not values.hasnans:
        return Column(pd.Series(values.to_numpy()))
    if values.dtype.kind in "iu" and (values.abs() >= 2**53).any():
        return Column(values.astype("str"))
    if values.dtype.kind not in "iuf":
        return Column(values)
    numbers = values.to_numpy(float, na_value=np.nan)
    infinite = np.flatnonzero(np.isinf(numbers))
    unreadable = {at: str(numbers[at]) for at in infinite.tolist()}
    notes = unreadable_note(name, pa.array(unreadable.values(), pa.string()), lines[infinite])
    return Column(pd.Series(np.where(np.isinf(numbers), np.nan, numbers)), notes, "", unreadable)
