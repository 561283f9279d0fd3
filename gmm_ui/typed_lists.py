"""Lists of numbers as people type them, in a box or after a flag."""

import math
import re
from collections.abc import Sequence
from itertools import groupby

from gmm_core.errors import DataError
from gmm_core.wording import quoted

_MOST_ROWS = 100_000  # a list is part of a cache key and of the exported script


def row_numbers(text: str) -> list[int]:
    """From `3, 10-12`."""
    rows: list[int] = []
    for piece in re.findall(r"[^,;\s]+", re.sub(r" ?[-–] ?", "-", text)):
        found = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", piece)
        span = range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)
        if not span:
            raise DataError(f"{quoted(piece)} is no row. Write rows as in 3, 10-12.")
        if len(rows) + len(span) > _MOST_ROWS:
            raise DataError(f"At most {_MOST_ROWS:,} rows can be named.")
        rows += span
    return sorted(set(rows))


def rows_text(rows: Sequence[int]) -> str:
    runs = ([row for _, row in run] for _, run in groupby(enumerate(rows), lambda x: x[1] - x[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def numbers(text: str) -> list[float]:
    """From `-999, 99.9`. A comma always separates."""
    try:
        found = [float(piece) for piece in re.findall(r"[^,;\s]+", text.replace("−", "-"))]
    except ValueError:
        found = [math.nan]
    if not all(map(math.isfinite, found)):
        raise DataError(f"{quoted(text)} is no list of numbers. Write them as in -999, 99.9.")
    return found
