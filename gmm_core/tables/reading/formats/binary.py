"""Parquet and .npy files. Both state their size, which is checked before anything is unpacked."""

import io
import math
import tokenize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gmm_core.errors import DataError
from gmm_core.notes import Note, NoteKind
from gmm_core.tables.sizes import check_shape, check_unpacked_size
from gmm_core.wording import listed, quoted

_BATCH_ROWS = 16_384


def read_parquet(content: bytes) -> tuple[pd.DataFrame, list[Note]]:
    try:
        return _read_parquet(content)
    except DataError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise DataError("The Parquet file is damaged or incomplete. Save it again.") from error


def _read_parquet(content: bytes) -> tuple[pd.DataFrame, list[Note]]:
    metadata = pq.read_metadata(pa.BufferReader(content))
    groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
    check_shape(max(metadata.num_rows, sum(g.num_rows for g in groups)), metadata.num_columns)
    check_unpacked_size(sum(group.total_byte_size for group in groups))
    schema = metadata.schema.to_arrow_schema()
    kept = [field.name for field in schema if _is_flat(field.type)]
    # Text stays coded until its full size is known: one long cell can be repeated in every row.
    coded = [field.name for field in schema if _is_text(field.type)]
    is_delta = any(
        "DELTA" in encoding and "BYTE_ARRAY" in encoding
        for group in groups[:1]
        for at in range(metadata.num_columns)
        for encoding in group.column(at).encodings
    )
    file = pq.ParquetFile(pa.BufferReader(content), read_dictionary=None if is_delta else coded)
    batches, size = [], 0
    for batch in file.iter_batches(_BATCH_ROWS, columns=list(dict.fromkeys(kept))):
        size += sum(map(_unpacked_size, batch.columns))
        check_unpacked_size(size)
        batches.append(batch)
    if not batches or not kept:
        raise DataError("The Parquet file has no rows of numbers or text.")
    table = pa.Table.from_batches(batches)
    table.validate(full=True)
    columns = [
        _as_series(cells.cast(pa.large_string()) if name in coded else cells)
        for name, cells in zip(table.column_names, table.columns, strict=True)
    ]
    frame = pd.concat(columns, axis=1)
    frame.columns = [name.replace("__index_level_0__", "index") for name in table.column_names]
    nested = [quoted(field.name) for field in schema if not _is_flat(field.type)]
    text = f"Left out {listed(nested)}, with lists or bytes for cells."
    return frame, [Note(NoteKind.FILE, text)] if nested else []


def _is_text(kind: pa.DataType) -> bool:
    return (
        pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind)
    )


def _is_flat(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        return _is_flat(kind.value_type)
    checks = (pa.types.is_primitive, pa.types.is_decimal, pa.types.is_null, _is_text)
    return any(check(kind) for check in checks)


def _unpacked_size(cells: pa.Array) -> int:
    if pa.types.is_dictionary(cells.type) and _is_text(cells.type.value_type):
        return pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0
    return cells.nbytes


def _as_series(cells: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_decimal(cells.type):
        cells = (
            cells.cast(pa.string()).cast(pa.float64())
            if cells.type.scale
            else cells.cast(pa.string())
        )
    # Floats would round long identifiers.
    exact = pa.types.is_integer(cells.type) and cells.null_count
    return cells.to_pandas(types_mapper=pd.ArrowDtype if exact else None, date_as_object=False)


def read_npy(content: bytes) -> pd.DataFrame:
    try:
        array = _load_npy(content)
    except DataError:
        raise
    except (ValueError, TypeError, EOFError, SyntaxError, tokenize.TokenError) as error:
        raise DataError("The .npy file is damaged or incomplete. Save it again.") from error
    if array.dtype.names:
        columns = {name: array[name] for name in array.dtype.names}
    else:
        rows = array.reshape(len(array), -1)
        columns = {f"column {at + 1}": values for at, values in enumerate(rows.T)}
    if any(values.ndim > 1 or values.dtype.kind not in "biufUSM" for values in columns.values()):
        raise DataError("The array must hold real numbers or text, with one value in each cell.")
    return pd.DataFrame({name: _native(values) for name, values in columns.items()})


def _load_npy(content: bytes) -> np.ndarray:
    stream, formats = io.BytesIO(content), np.lib.format
    is_first_version = formats.read_magic(stream) == (1, 0)
    read_header = (
        formats.read_array_header_1_0 if is_first_version else formats.read_array_header_2_0
    )
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        raise DataError(
            "The array holds Python objects, which are not loaded because they can run code. "
            "Save it as numbers, with array.astype(float)."
        )
    if len(shape) not in (1, 2) or min(shape) < 1:
        raise DataError(f"The array has shape {shape}; a table needs rows, or rows and columns.")
    check_shape(shape[0], math.prod(shape[1:]) * len(dtype.names or "1"))
    if not 0 < math.prod(shape) * dtype.itemsize <= len(content):
        raise EOFError
    return np.load(io.BytesIO(content), allow_pickle=False)


def _native(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind == "S":
        return np.strings.decode(values, errors="replace")
    return values.astype(values.dtype.newbyteorder("="))
