"""Tables that no mixture can be fitted to, and why."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gmm_core.arrays import Floats
from gmm_core.errors import DataError
from gmm_core.limits import MAX_COMPONENTS, MAX_FITTED_COLUMNS, MAX_ROWS

_BLOCK_ROWS = 20_000
_WIDEST_RANGE = 1e140  # a variance must fit in a float, with room to spare


def column_labels(names: Iterable[object] | None, count: int) -> list[str]:
    """How a message refers to each column: by its name, or else by its number from 1."""
    return [str(j + 1) for j in range(count)] if names is None else [f"“{name}”" for name in names]


def check_numeric(rows: object) -> None:
    if isinstance(rows, pd.DataFrame):
        for position, (name, kind) in enumerate(rows.dtypes.items()):
            if not pd.api.types.is_numeric_dtype(kind):
                cells = rows.iloc[:, position]
                if (
                    kind.kind in "mM"
                    or pd.to_numeric(cells, errors="coerce").count() < cells.count()
                ):
                    raise DataError(f"Column “{name}” does not hold numbers.", position)


def as_numbers(rows: ArrayLike) -> np.ndarray:
    """A masked cell becomes NaN. float32 stays, as it tells how much of each value is rounding."""
    if isinstance(rows, pd.DataFrame):
        single = (rows.dtypes == np.float32).all()
        return rows.to_numpy(np.float32 if single else float, na_value=np.nan)
    kind = np.float32 if getattr(rows, "dtype", None) == np.float32 else float
    try:
        return np.asarray(np.ma.asarray(rows, kind, order="K").filled(np.nan))
    except (TypeError, ValueError) as error:
        raise DataError(f"The rows are not a table of numbers: {error}") from error


def check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or not shape[1]:
        raise DataError(f"Expected a table of rows and columns, but got shape {shape}.")
    if shape[0] < 2:
        raise DataError(f"A fit needs at least 2 rows, but there is {shape[0]} sample.")
    if shape[0] > MAX_ROWS:
        raise DataError(f"There are {shape[0]:,} rows, and the limit is {MAX_ROWS:,}.")
    if shape[1] > MAX_FITTED_COLUMNS:
        raise DataError(
            f"There are {shape[1]:,} columns to fit, and the limit is {MAX_FITTED_COLUMNS}. "
            "Choose fewer, or fit their principal components."
        )


def check_count(components: object) -> None:
    if not isinstance(components, int | np.integer) or not 1 <= components <= MAX_COMPONENTS:
        raise DataError(
            f"The number of components must be a whole number from 1 to {MAX_COMPONENTS}, "
            f"not {components!r}."
        )


def check_finite(table: np.ndarray, names: Sequence[str]) -> None:
    if (infinite := np.isinf(table)).any():
        row, column = divmod(int(infinite.argmax()), table.shape[1])
        raise DataError(f"Column {names[column]} has an infinite value in row {row + 1}.", column)


def check_spread(values: Floats, name: str, position: int) -> None:
    """`values` are a column's observed values, in ascending order."""
    if not len(values):
        raise DataError(f"Column {name} is empty.", position)
    spread = values[-1] / 2 - values[0] / 2
    if spread <= 2 * np.finfo(float).eps * abs(values[0]):
        raise DataError(f"Column {name} is constant: every row has {values[0]:g}.", position)
    if not 1 / _WIDEST_RANGE < spread < _WIDEST_RANGE:
        raise DataError(f"Column {name} is too large or too small in scale to square.", position)


def check_independent(complete: Floats, noise: Floats, names: Sequence[str]) -> None:
    """Refuse the first column that the earlier ones determine, to within its rounding `noise`.

    `complete` holds standardised columns of the rows that miss no cell.
    """
    size, rows = complete.shape
    mean = complete.mean(axis=1)
    spectrum = np.linalg.eigvalsh(complete @ complete.T / rows - np.outer(mean, mean))
    if spectrum[0] > max(1e-9, size * noise.max() ** 2):
        return
    # Squares lose half the digits: only QR tells dependence from narrow groups far apart.
    triangle: Floats = np.zeros((size, size))
    for start in range(0, rows, _BLOCK_ROWS):
        block = complete[:, start : start + _BLOCK_ROWS].T - mean
        triangle = np.asarray(np.linalg.qr(np.r_[triangle, block], mode="r"))
    triangle /= np.sqrt(rows)
    for j in range(1, size):
        slopes = np.linalg.lstsq(triangle[:j, :j], triangle[:j, j])[0]
        sources = np.flatnonzero(np.abs(slopes) > 1e-4)
        if len(sources) and abs(triangle[j, j]) <= noise[j] + np.abs(slopes) @ noise[:j]:
            listed = ", ".join(names[source] for source in sources.tolist())
            raise DataError(f"Column {names[j]} follows exactly from {listed}.", j)
