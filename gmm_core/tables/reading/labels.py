"""Labels that come in a file of their own."""

from dataclasses import replace

import pandas as pd

from gmm_core.errors import DataError
from gmm_core.notes import Note, NoteKind
from gmm_core.tables.name_hints import names_codes
from gmm_core.tables.names import unique_names
from gmm_core.tables.table import Role, Table
from gmm_core.wording import listed, quoted


def attach_labels(table: Table, other: Table) -> Table:
    """`table` with the labels of `other`, matched by a shared identifier or else by position."""
    frame, notes = _with_first_row(other, len(table.frame))
    if len(frame) != len(table.frame):
        raise DataError(
            f"The labels have {len(frame):,} rows, but the table has {len(table.frame):,}. "
            "They need one row for each, in the same order; check the header row of both."
        )
    key = next((name for name in frame if _is_shared_key(table, frame, name)), None)
    if key is not None:
        places = pd.Index(frame[key]).get_indexer(table.frame[key])
        if (places < 0).any():
            stray = quoted(str(table.frame[key].iloc[places.argmin()]))
            raise DataError(f"The labels have no row whose {quoted(key)} is {stray}.")
        frame = frame.iloc[places].drop(columns=key).reset_index(drop=True)
    chosen = _label_columns(frame, other)
    is_unnamed = len(chosen) == 1 and chosen[0].startswith("column ")
    added = unique_names([*table.frame, *(["label"] if is_unnamed else chosen)])[0][-len(chosen) :]
    matched = "row by row" if key is None else f"by {quoted(key)}"
    text = f"Added {listed([quoted(name) for name in added])} from the second file, {matched}."
    notes.append(Note(NoteKind.LABELS, text))
    return replace(
        table,
        frame=pd.concat([table.frame, frame[chosen].set_axis(added, axis=1)], axis=1),
        roles={**table.roles, **dict.fromkeys(added, Role.LABEL)},
        notes=(*table.notes, *notes),
    )


def _with_first_row(other: Table, rows: int) -> tuple[pd.DataFrame, list[Note]]:
    """In a lone column of words, only the number of rows shows that the first is no header."""
    frame, first = other.frame, other.frame.columns[0]
    had_header = other.layout is not None and bool(other.layout.header_row)
    is_words = frame.shape == (rows - 1, 1) and frame[first].dtype == "str"
    if not (had_header and is_words) or names_codes(first) or first in ("x", "y", "target"):
        return frame, []
    labels = pd.DataFrame({"column 1": [first, *frame[first]]}, dtype="str")
    return labels, [
        Note(NoteKind.LABELS, f"The labels have no header: {quoted(first)} is the first of them.")
    ]


def _is_shared_key(table: Table, frame: pd.DataFrame, name: str) -> bool:
    return (
        frame.shape[1] > 1
        and table.roles.get(name) is Role.IDENTIFIER
        and not name.startswith(("column ", "index"))
        and table.frame[name].is_unique
        and frame[name].is_unique
    )


def _label_columns(frame: pd.DataFrame, other: Table) -> list[str]:
    """The columns known to be labels or, failing those, any whose values could be."""
    if known := [name for name in other.labels if name in frame]:
        return known
    possible = [
        name
        for name, values in frame.items()
        if values.notna().any()
        and (values.dtype.kind != "f" or (values.dropna() % 1 == 0).all())
        and (frame.shape[1] == 1 or not values.is_unique)
    ]
    if not possible:
        raise DataError("The second file has no column of labels, in words or whole numbers.")
    return possible
