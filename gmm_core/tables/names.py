"""Unique names for columns."""

import re
import unicodedata
from collections.abc import Sequence

from gmm_core.notes import Note, NoteKind
from gmm_core.wording import listed, quoted


def unique_names(given: Sequence[str]) -> tuple[list[str], list[Note]]:
    """Names on one line, with blanks numbered and repeats told apart, and a note on the repeats."""
    tidy = [" ".join(unicodedata.normalize("NFC", name).split()) for name in given]
    reserved, taken = set(tidy), set[str]()
    names, renamed = [], []
    for at, name in enumerate(tidy):
        stem = name or ("index" if at == 0 and any(tidy) else f"column {at + 1}")
        unique, copy = stem, 1
        while unique in taken or (unique != name and unique in reserved):
            copy += 1
            unique = f"{stem} ({copy})"
        taken.add(unique)
        names.append(unique)
        if name and unique != name:
            renamed.append(quoted(unique))
    text = f"Columns that repeat a name are now called {listed(renamed)}."
    return names, [Note(NoteKind.HEADER, text)] if renamed else []


def heading(name: str, unit: str | None) -> str:
    """A unit that the reader took off the cells, or from a row of units, goes into the header."""
    if unit is None or re.search(rf"(?<![^\W_]){re.escape(unit)}(?![^\W_])", name):
        return name
    return f"{name} ({unit})"
