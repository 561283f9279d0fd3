"""Names for columns: unique ones, with units, and with scales."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Self

from gmm_core.notes import Note, NoteKind
from gmm_core.preparation.scales import Scale
from gmm_core.wording import listed, quoted


class ScaledName(str):
    """A fitted column's name, which also says how to read its values in the data's own units."""

    scale: Scale
    ends: tuple[float, float]  # of its values, on that scale

    def __new__(cls, name: str, scale: Scale, ends: tuple[float, float]) -> Self:
        scaled = super().__new__(cls, name)
        scaled.scale, scaled.ends = scale, ends
        return scaled

    def __reduce__(self) -> tuple:
        return type(self), (str(self), self.scale, self.ends)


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
