"""Tables whose columns already have types: frames in memory, Parquet and .npy."""

import numpy as np
import pandas as pd
import pyarrow as pa

from gmm_core.errors import DataError
from gmm_core.notes import Note
from gmm_core.tables.names import unique_names
from gmm_core.tables.reading.cells.columns import Column, read_columns, unreadable_note
from gmm_core.tables.reading.cells.grid import trimmed
from gmm_core.tables.reading.structure.assembly import table_from_columns
from gmm_core.tables.sizes import check_shape
from gmm_core.tables.table import Layout, Table


def typed_table(frame: pd.DataFrame, layout: Layout | None, notes: list[Note]) -> Table:
    check_shape(*frame.shape)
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
    lines, decimal = np.arange(1, len(frame) + 1), layout.decimal if layout else None
    read = read_columns(list(texts), list(texts.values()), lines, decimal=decimal, separator=",")
    from_text = dict(zip(texts, read, strict=True))
    columns = {
        name: from_text.get(name) or _typed_column(name, values)
        for name, values in zip(names, series, strict=True)
    }
    return table_from_columns(columns, notes + name_notes, layout)


def _is_text(values: pd.Series) -> bool:
    return values.dtype.kind in "OUSVc" and not isinstance(values.dtype, pd.CategoricalDtype)


def _as_text(values: pd.Series) -> pa.Array:
    cells = pa.array(values.astype("str").fillna(""), pa.string())
    return trimmed(cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells)


def _typed_column(name: str, values: pd.Series) -> Column:
    if values.dtype.kind in "iu" and not values.hasnans:
        return Column(pd.Series(values.to_numpy()))
    if values.dtype.kind in "iu" and (values.abs() >= 2**53).any():
        return Column(values.astype("str"))
    if values.dtype.kind not in "iuf":
        return Column(values)
    numbers = values.to_numpy(float, na_value=np.nan)
    infinite = np.flatnonzero(np.isinf(numbers))
    unreadable = {at: str(numbers[at]) for at in infinite.tolist()}
    notes = unreadable_note(name, list(unreadable.values())[:5], infinite + 1)
    return Column(pd.Series(np.where(np.isinf(numbers), np.nan, numbers)), notes, "", unreadable)
