"""A table as lines of text."""

import unicodedata
from collections.abc import Sequence

from gmm_ui.escaping import shortened
from gmm_ui.formatting import printable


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
