"""Tables whose samples are their columns."""

import numpy as np
import pyarrow as pa

from gmm_core.errors import DataError
from gmm_core.notes import Note, NoteKind
from gmm_core.tables.reading.cells.grid import Grid, filled
from gmm_core.tables.sizes import check_shape
from gmm_core.tables.table import Table

# Of the variance of the numbers' logarithms. Variables differ in size far more than samples do.
_BETWEEN_ROWS = 0.8
_LEAST_SAMPLES = 5


def transposed(grid: Grid) -> tuple[Grid, list[Note]]:
    """Titles and remarks, which fill a single cell, are no part of it."""
    fill = sum(filled(cells).astype(int) for cells in grid.columns)
    grid = grid.keep(np.asarray(fill) > 1)
    if not len(grid):
        raise DataError("The table has a single column, so it cannot be transposed.")
    height, width = len(grid.columns), len(grid)
    check_shape(height, width)
    cells, places = pa.concat_arrays(grid.columns), np.arange(height) * width
    turned = Grid(
        tuple(cells.take(places + at) for at in range(width)),
        np.arange(1, height + 1),
        np.full(height, width),
        grid.stored_numbers and tuple(np.array(grid.stored_numbers).T),
    )
    text = "The table was transposed, so rows are numbered by their columns in the file."
    return turned, [Note(NoteKind.FILE, text)]


def advice_to_transpose(table: Table) -> list[Note]:
    """For a table wider than long, with a name for each row, in which each row has its own size."""
    frame, names = table.frame, list(table.measurements)
    if not 1 < len(frame) < len(names) or len(names) < _LEAST_SAMPLES:
        return []
    if frame.dtypes.iloc[0].kind != "O" or not frame.iloc[:, 0].is_unique:
        return []
    sizes = np.log(frame[names].abs().where(lambda values: values > 0))
    if not sizes.mean(axis=1).var(ddof=0) > _BETWEEN_ROWS * sizes.stack().var(ddof=0):
        return []
    text = "Each row looks like a variable and each column like a sample. If so, transpose it."
    return [Note(NoteKind.TRANSPOSE, text)]
