"""Printing the user's text without letting it control the terminal."""

import codecs
import io
import sys
import unicodedata
from collections.abc import Sequence

from gmm_ui.escaping import shortened
from gmm_ui.export.prose import printable

_STAND_INS = {"−": "-", "±": "+/-", "“": '"', "”": '"', "…": "..."}


def tolerate_any_text() -> None:
    """A pipe on Windows cannot hold every name, nor even a minus sign."""

    def stand_in(error: UnicodeError) -> tuple[str, int]:
        if not isinstance(error, UnicodeEncodeError):
            raise error
        return _STAND_INS.get(error.object[error.start], "?"), error.start + 1

    codecs.register_error("stand-in", stand_in)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="stand-in")


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """The first column to the left, and the others to the right."""
    cells = [[printable(shortened(cell)) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        pads = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        rest = (pad + cell for pad, cell in zip(pads[1:], row[1:], strict=True))
        lines.append("   ".join([row[0] + pads[0], *rest]))
    return lines


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)
