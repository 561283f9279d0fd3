"""Reading JSON that may be damaged. Each fault is a `DataError` that says what was expected."""

import json
from typing import Any

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.errors import DataError

LARGEST = 1e150  # its square must fit in a float


def parse(content: bytes, what: str) -> Any:
    try:
        return json.loads(content, object_pairs_hook=_without_repeats)
    except DataError:
        raise
    except (ValueError, RecursionError) as error:
        raise DataError(f"{what}: it is not JSON, or it was cut short.") from error


def require(holds: object, problem: str) -> None:
    if not holds:
        raise DataError(problem)


def record(value: Any, keys: str, what: str) -> dict[str, Any]:
    require(
        isinstance(value, dict) and set(value) == set(keys.split()),
        f"{what} must have exactly these fields: {', '.join(keys.split())}.",
    )
    return value


def numbers(fields: dict[str, Any], key: str, depth: int, largest: float = LARGEST) -> Floats:
    """NumPy alone would take `true` and `"1"` for numbers."""
    cells = [fields[key]]
    for _ in range(depth):
        require(
            all(isinstance(part, list) and 0 < len(part) == len(cells[0]) for part in cells),
            f"The {key} must be lists {depth} deep, of equal lengths.",
        )
        cells = [cell for part in cells for cell in part]
    require(
        all(type(cell) in (int, float) and abs(cell) <= largest for cell in cells),
        f"The {key} must be finite numbers.",
    )
    return np.array(fields[key], dtype=float)


def number(fields: dict[str, Any], key: str, low: float = -LARGEST, high: float = LARGEST) -> float:
    value = float(numbers(fields, key, 0))
    require(low <= value <= high, f"The {key} must be from {low:g} to {high:g}.")
    return value


def whole(fields: dict[str, Any], key: str, low: int, high: int) -> int:
    require(type(fields[key]) is int, f"The {key} must be a whole number.")
    return int(number(fields, key, low, high))


def ends(fields: dict[str, Any], key: str) -> tuple[float, float]:
    """A low and a high end, with null for one that is open."""
    pair = fields[key]
    require(isinstance(pair, list) and len(pair) == 2, f"The {key} must be two ends.")
    low, high = (
        side * np.inf if end is None else number({key: end}, key)
        for side, end in zip((-1, 1), pair, strict=True)
    )
    require(low <= high, f"The {key} must be in order.")
    return low, high


def written_ends(pair: tuple[float, float]) -> list[float | None]:
    return [float(end) if np.isfinite(end) else None for end in pair]


def is_text(value: object) -> bool:
    """JSON can spell half of a surrogate pair, which cannot be written out again."""
    return isinstance(value, str) and value.encode(errors="ignore").decode() == value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    require(len(dict(pairs)) == len(pairs), "The file is damaged. It repeats a field.")
    return dict(pairs)
