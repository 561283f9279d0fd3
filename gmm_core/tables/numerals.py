"""Reading the numbers in a column of text, a whole column at a time.

`1,234` and `1.234` each have two readings. A scan keeps both, so that the choice can wait
until every column has had its say about the decimal mark.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gmm_core.arrays import Floats, Mask
from gmm_core.tables.grid import as_mask, filled, matching
from gmm_core.tables.spellings import (
    DECORATED_NUMBER,
    GROUP_GAP,
    MISSING_NUMBER,
    WITH_COMMA,
    WITH_POINT,
)

_PLAIN = r"[-+]?(?:[0-9]+(?:[.,][0-9]+)?|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?"
_TWO_READINGS = r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}"
_PROBE = 200


@dataclass(frozen=True, eq=False)
class Scan:
    """Each cell's value under either decimal mark, NaN where that mark cannot explain it."""

    with_point: Floats
    with_comma: Floats
    missing: Mask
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
    point, comma = np.full(len(cells), np.nan), np.full(len(cells), np.nan)
    plain, values = _plain_numbers(cells)
    has_point = as_mask(pc.match_substring(cells, ".")) & plain
    has_comma = as_mask(pc.match_substring(cells, ",")) & plain
    point[plain], comma[plain] = values, values
    point[has_comma], comma[has_point] = np.nan, np.nan
    size = np.abs(np.where(has_comma, comma, point))
    doubtful = (has_point | has_comma) & (size >= 1) & (size < 1000)
    doubtful &= pc.binary_length(cells).to_numpy() <= len("-123.456")
    doubtful[doubtful] = matching(cells.filter(doubtful), _TWO_READINGS)
    comma[doubtful & has_point] = np.rint(point[doubtful & has_point] * 1000)
    point[doubtful & has_comma] = np.rint(comma[doubtful & has_comma] * 1000)

    missing, units = np.zeros(len(cells), bool), None
    if not plain.all():
        missing[~plain] = matching(cells.filter(~plain), MISSING_NUMBER)
        rest = ~plain & ~missing
        if rest.any():
            point[rest], comma[rest], found = _decorated_numbers(cells.filter(rest))
            if filled(found).any():
                units = pc.replace_with_mask(pa.repeat("", len(cells)), pa.array(rest), found)
    if stored is not None:
        comma[stored] = point[stored]
    point[np.isinf(point)], comma[np.isinf(comma)] = np.nan, np.nan
    needs = {".": np.isnan(comma) > np.isnan(point), ",": np.isnan(point) > np.isnan(comma)}
    return Scan(point, comma, missing, units, frozenset(m for m in needs if needs[m].any()))


def _plain_numbers(cells: pa.Array) -> tuple[Mask, Floats]:
    """Which cells are bare numbers, and their values with any mark taken for the decimal one."""
    try:
        # Arrow is slow to fail on a long column, so a short piece goes first.
        _to_floats(cells[:_PROBE])
        values = _to_floats(cells)
    except pa.ArrowInvalid:
        plain = matching(cells, _PLAIN)
        return plain, _to_floats(pc.replace_substring(cells.filter(plain), ",", "."))
    plain = np.isfinite(values)
    return plain, values[plain]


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
