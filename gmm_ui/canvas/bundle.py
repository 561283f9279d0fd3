"""Browser code as single texts: a component and an offline page can load no further files."""

import base64
import re
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from gmm_core.limits import MAX_COMPONENTS
from gmm_ui import glossary
from gmm_ui.charts import palette

COLOURS = [palette.channels(k).round().astype(int).tolist() for k in range(MAX_COMPONENTS)]

_IMPORT = re.compile(r'^import [^;]* from "(.+)";\n', re.MULTILINE)


@cache
def script(entry: Path) -> str:
    """The module and all that it imports, as one module. Their top-level names must not clash."""
    bodies: dict[Path, str] = {}

    def add(path: Path) -> None:
        if path not in bodies:
            text = path.read_text(encoding="utf-8")
            for target in _IMPORT.findall(text):
                add((path.parent / target).resolve())
            bodies[path] = _IMPORT.sub("", text)

    add(entry.resolve())
    return "\n".join(bodies.values())


@cache
def styles(own: Path) -> str:
    sheets = (Path(__file__).with_name("canvas.css"), glossary.STYLE, own)
    return "\n".join(sheet.read_text(encoding="utf-8") for sheet in sheets)


def packed(values: ArrayLike) -> str:
    """Floats as base64: exact, compact, and able to carry the NaN that would break JSON."""
    return base64.b64encode(np.ascontiguousarray(values, dtype="<f8").tobytes()).decode()
