"""Reading the numbers in a column of text, a whole column at a time.

`1,234` and `1.234` each have two readings. A scan keeps both, so that the choice can wait
until every column has had its say about the decimal mark.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gmm_core.arrays import Floats, Mask
from gmm_core.tables.reading.cells.grid import filled, matching
from gmm_core.tables.reading.cells.spellings import (
    DECORATED_NUMBER,
    ERROR,
    GROUP_GAP,
    MISSING_NUMBER,
    WITH_COMMA,
    WITH_POINT,
)

_PLAIN = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_TWO_READINGS = r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}"
_PROBE = 200
# One odd cell sends only its own piece of a column down the slower way.
_PIECE = 50_000


@dataclass(frozen=True, eq=False)
class Scan:
    """Each cell's value under either decimal mark, NaN where that mark cannot explain it."""

    with_point: Floats
    with_comma: Floats
    missing: Mask
    errors: Mask  # #DIV/0! and its kin, which only a column of numbers has
    units: pa.Array | None  # None if no cell has one
    marks: frozenset[str]  # the decimal marks that some typed cell cannot do without

    @property
    def is_number(self) -> Mask:
        return ~(np.isnan(self.with_point) & np.isnan(self.with_comma))

    @property
    def ambiguous(self) -> Mask:
        return np.abs(self.with_point - self.with_comma) > 0

    def values(self, decimal: str) -> Floats:
        first, second = self.with_point, self.with_comma
        if decimal == ",":
            first, second = second, first
        return np.where(np.isnan(first), second, first)


def scan_numbers(cells: pa.Array, stored: Mask | None = None) -> Scan:
    """`stored` marks cells that a workbook holds as numbers, about which there is no doubt."""
    point, comma = _plain_numbers(cells)
    other = np.isnan(point) & np.isnan(comma)
    missing, errors, units = np.zeros_like(other), np.zeros_like(other), None
    if other.any():
        missing[other] = matching(cells.filter(other), MISSING_NUMBER)
    if (rest := other & ~missing).any():
        errors[rest] = matching(cells.filter(rest), ERROR)
        point[rest], comma[rest], found = _decorated_numbers(cells.filter(rest))
        if filled(found).any():
            units = pc.replace_with_mask(pa.repeat("", len(cells)), pa.array(rest), found)
    if stored is not None:
        comma[stored] = point[stored]
    point[np.isinf(point)], comma[np.isinf(comma)] = np.nan, np.nan
    needs = {".": np.isnan(comma) > np.isnan(point), ",": np.isnan(point) > np.isnan(comma)}
    marks = frozenset(mark for mark, where in needs.items() if where.any())
    return Scan(point, comma, missing, errors, units, marks)


def _plain_numbers(cells: pa.Array) -> tuple[Floats, Floats]:
    """Both readings of the cells that are bare numbers with one mark at most: the quick case."""
    point_at, comma_at = (pc.find_substring(cells, mark).to_numpy() for mark in ".,")
    pointed = pc.replace_substring(cells, ",", ".") if (comma_at >= 0).any() else cells
    pieces = (pointed[start : start + _PIECE] for start in range(0, len(cells), _PIECE))
    values = np.concatenate([_floats_where_plain(piece) for piece in pieces])
    values[np.isinf(values)] = np.nan
    point, comma = np.where(comma_at < 0, values, np.nan), np.where(point_at < 0, values, np.nan)
    mark_at = np.maximum(point_at, comma_at)
    doubtful = (mark_at > 0) & (pc.binary_length(cells).to_numpy() - mark_at == len(".234"))
    doubtful[doubtful] = matching(cells.filter(doubtful), _TWO_READINGS)
    for reading in (point, comma):
        grouped = doubtful & np.isnan(reading)
        reading[grouped] = np.rint(values[grouped] * 1000)
    return point, comma


def _floats_where_plain(cells: pa.Array) -> Floats:
    try:
        # Arrow is slow to fail on many cells, so a few go first.
        _to_floats(cells[:_PROBE])
        return _to_floats(cells)
    except pa.ArrowInvalid:
        plain, values = matching(cells, _PLAIN), np.full(len(cells), np.nan)
        values[plain] = _to_floats(cells.filter(plain))
        return values


def _decorated_numbers(cells: pa.Array) -> tuple[Floats, Floats, pa.Array]:
    """Numbers with thousands marks, units, currency signs or an accountant's brackets."""
    # Each distinct spelling is read once.
    coded = cells.dictionary_encode()
    cells, places = coded.dictionary, coded.indices.to_numpy()
    full_width = pc.match_substring_regex(cells, "[０-９]")
    if pc.any(full_width).as_py():
        cells = pc.if_else(full_width, pc.utf8_normalize(cells, "NFKC"), cells)
    parts = pc.extract_regex(cells, f"^(?:{DECORATED_NUMBER})$")
    part = {field.name: pc.struct_field(parts, field.name).fill_null("") for field in parts.type}
    signs = _joined(part["sign"], part["inner_sign"], part["close"])
    sign = np.select([matching(signs, r"\+?"), matching(signs, r"[-−–]|\(\)")], [1, -1], np.nan)
    digits = pc.replace_substring_regex(part["digits"], GROUP_GAP, "")
    exponent = pc.replace_substring_regex(part["exponent"], "[dD]", "e")
    readings = []
    for pattern, thousands in ((WITH_POINT, ","), (WITH_COMMA, ".")):
        valid = matching(digits, pattern) & filled(digits)
        bare = pc.replace_substring(pc.replace_substring(digits, thousands, ""), ",", ".")
        values = np.full(len(cells), np.nan)
        values[valid] = _to_floats(_joined(bare, exponent).filter(valid))
        readings.append((sign * values)[places])
    return readings[0], readings[1], _joined(part["currency"], part["unit"]).take(places)


def _joined(*parts: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _to_floats(cells: pa.Array) -> Floats:
    return cells.cast(pa.float64()).to_numpy()
