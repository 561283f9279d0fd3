"""Refusals of tables that are too large, made before the memory is spent."""

from gmm_core.errors import DataError
from gmm_core.limits import (
    MAX_CELLS,
    MAX_FILE_BYTES,
    MAX_FILE_COLUMNS,
    MAX_ROWS,
    MAX_UNPACKED_BYTES,
)


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise DataError(f"The file is larger than the limit of {MAX_FILE_BYTES // 1024**2} MB.")


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        limit = MAX_UNPACKED_BYTES // 1024**2
        raise DataError(f"The file would unpack to more than the limit of {limit:,} MB.")


def check_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise DataError(f"The table has more rows than the limit of {MAX_ROWS:,}.")
    if columns > MAX_FILE_COLUMNS:
        raise DataError(f"The table has {columns:,} columns; the limit is {MAX_FILE_COLUMNS:,}.")
    if rows * columns > MAX_CELLS:
        raise DataError(f"The table has {rows * columns:,} cells; the limit is {MAX_CELLS:,}.")
