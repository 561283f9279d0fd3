"""Files and frames become tables."""

import io
from pathlib import Path

import pandas as pd

from gmm_core.errors import DataError
from gmm_core.tables.roles import assign_roles
from gmm_core.tables.table import Layout, Table


def table_from_frame(frame: pd.DataFrame) -> Table:
    """A frame that is already in memory, with a role for each column."""
    frame = frame.rename(columns=str).reset_index(drop=True)
    roles, notes = assign_roles(frame)
    return Table(frame, roles, tuple(notes))


def read_table(
    source: str | Path | bytes,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    sheet: str | None = None,
) -> Table:
    """The table in a comma-separated file."""
    content = source if isinstance(source, bytes) else Path(source).read_bytes()
    try:
        frame = pd.read_csv(io.BytesIO(content), sep=separator or ",", decimal=decimal or ".")
    except ValueError as error:
        raise DataError("No table was found in this file.") from error
    table = table_from_frame(frame)
    layout = Layout("text", "utf-8", separator or ",", decimal or ".", 1)
    return Table(table.frame, table.roles, table.notes, layout)
