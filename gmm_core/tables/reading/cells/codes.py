"""Numbers that stand for a missing value: repeated, and far from everything that was measured.

Zero is never one. Nor is a pile that adjoins the other values, or a far group with any spread.
"""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from gmm_core.arrays import Floats, Ints
from gmm_core.errors import DataError
from gmm_core.notes import Note, NoteKind
from gmm_core.tables.name_hints import names_codes
from gmm_core.tables.reading.cells.columns import Column
from gmm_core.tables.reading.choices import EVERY_COLUMN, Choices
from gmm_core.wording import counted, listed, quoted, rows_named

_MOST_CODES = 5  # on one side, as in 95 to 99
_SAMPLE = 4_000  # values, enough to show the shape of a long column
_MANY_VALUES = 10  # with fewer, a column may hold doses or prices, which are spaced at will
_LEAST_STEPS = 3  # a gap of two is one value that happens not to occur
_LEAST_PILE = 3  # two rounded values can tie by chance
_BEYOND_A_SCALE = 10  # times its length, a number is no level of it, whatever its digits
_LEAST_FRACTIONAL = 100  # a code with decimals is an instrument's limit, such as −327.68
_CUSTOMARY = re.compile(r"-?(9+[5-9]|([6-9])\2+|99+\.(9+|25))")
_UNMISTAKABLE = re.compile(r"-99+(\.(9+|25))?")  # even in a single cell


def with_codes_missing(
    columns: Mapping[str, Column], lines: Ints, choices: Choices, guess: bool
) -> dict[str, Column]:
    """A column's own `codes` are those that its file declares."""
    numbers = {
        name: column.values.to_numpy(float)
        for name, column in columns.items()
        if column.values.dtype.kind in "iuf" and not column.levels
    }
    for name, given in choices.missing.items():
        if given and name in columns and name not in numbers:
            raise DataError(f"{quoted(name)} holds words, so no number in it can mean missing.")
    guessed = [name for name in numbers if guess and not names_codes(name)]
    found = {name: _far_values(numbers[name]) for name in guessed}
    in_file = {code for codes, _ in found.values() for code in codes}
    done = dict(columns)
    for name, values in numbers.items():
        codes, doubts = found.get(name, ([], []))
        if name in found and in_file:
            codes = codes + _vouched_for(values, in_file, doubts)
        if precedent := choices.like.get(name):
            low, high = precedent.span or (np.inf, -np.inf)
            codes = [*precedent.codes, *(code for code in codes if not low <= code <= high)]
        codes = [*columns[name].codes, *codes, *choices.missing.get(EVERY_COLUMN, ())]
        if name in choices.missing:
            codes, doubts = list(choices.missing[name]), []
        doubts = [value for value in doubts if value not in codes]
        if codes or doubts:
            done[name] = _without(name, columns[name], sorted(set(codes)), doubts, lines)
    return done


@np.errstate(all="ignore")
def _far_values(values: Floats) -> tuple[list[float], list[float]]:
    """The codes, and the piles that stand apart but may be real."""
    distinct, counts = np.unique(_thinned(values), return_counts=True)
    codes, doubts = [], []
    for sign, order in ((1, slice(None)), (-1, slice(None, None, -1))):
        sure, unsure = _beyond(sign * distinct[order], counts[order], sign)
        codes += sure
        doubts += unsure
    return codes, doubts


def _thinned(values: Floats) -> Floats:
    """Every value near either end, and a sample of those between."""
    sample = values[:: len(values) // _SAMPLE + 1]
    distinct = np.unique(sample[~np.isnan(sample)])
    if len(sample) == len(values) or len(distinct) <= 2 * _MOST_CODES:
        return values[~np.isnan(values)]
    low, high = distinct[_MOST_CODES], distinct[-_MOST_CODES - 1]
    return np.r_[
        sample[(sample >= low) & (sample <= high)], values[(values < low) | (values > high)]
    ]


def _beyond(ordered: Floats, counts: Ints, sign: int) -> tuple[list[float], list[float]]:
    """At the top of `ordered`, the distinct values times `sign`."""
    doubts: list[float] = []
    for size in range(min(_MOST_CODES, len(ordered) - 2), 0, -1):
        rest, outer = ordered[:-size], ordered[-size:].tolist()
        # Measured from the middle, so that codes at the other end do not count.
        gap, span = outer[0] - rest[-1], 2 * (rest[-1] - np.median(rest))
        last_tenth = rest[-1] - rest[-2 - len(rest) // 10]
        if gap < _LEAST_STEPS * np.diff(rest).min() or gap < min(span, last_tenth):
            continue
        is_far, codes = gap >= span, []
        for value, count in zip(outer, counts[-size:], strict=True):
            near = [other for other in outer if abs(other - value) < min(span, gap)]
            is_customary = all(_is_customary(sign * other, sign * rest) for other in near)
            is_pile = len(rest) >= _MANY_VALUES and count >= _LEAST_PILE
            may_be = value != 0 and (len(near) == 1 or is_customary)
            if count == 1:
                is_code = is_far and counts[:-size].sum() >= _LEAST_PILE
                is_code = is_code and _UNMISTAKABLE.fullmatch(f"{sign * value:.15g}")
            elif is_customary:
                # Below a column's other values, a positive 66 or 99 is just a low one.
                is_code = is_far or (is_pile and value > 0)
            else:
                is_made_up = value % 1 == 0 or abs(value) > _LEAST_FRACTIONAL
                is_code = is_far and is_made_up and _is_out_of_reach(value, rest)
            if may_be and is_code:
                codes.append(sign * value)
            elif size > 1 and count >= _LEAST_PILE and not is_far:
                codes.clear()  # they lie among real values
            elif (
                may_be
                and is_pile
                and size == 1
                and gap >= _LEAST_STEPS * np.diff(rest[-_MOST_CODES:]).max()
            ):
                doubts = [sign * value]
        if codes:
            return codes, []
    return [], doubts


def _is_customary(value: float, rest: Floats) -> bool:
    """Nines and the like, or a negative among amounts. A lone 9 may be a count, but no rating."""
    low, high = sorted((rest[0], rest[-1]))
    is_rating = low == 1 and high == len(rest) < _MANY_VALUES
    is_negative = value < 0 <= low and value % 1 == 0
    if value % 1 and np.isclose(rest % 1, value % 1).mean() > 0.5:
        return False  # 99.99 is a price among prices
    return is_negative or (value == 9 and is_rating) or bool(_CUSTOMARY.fullmatch(f"{value:.15g}"))


def _is_out_of_reach(value: float, rest: Floats) -> bool:
    """Whether a far value with ordinary digits is beyond what could be the column's own."""
    if len(rest) < _MANY_VALUES:
        is_scale = len(rest) > 2 and np.allclose(np.diff(rest), rest[1] - rest[0])
        return is_scale and value - rest[-1] > _BEYOND_A_SCALE * np.ptp(rest)
    # Amounts have long tails, so there the ratio must stand out too.
    return bool(rest[0] < 0 or value / rest[-1] > rest[-1] / np.median(rest))


def _vouched_for(values: Floats, in_file: set[float], doubts: list[float]) -> list[float]:
    """Another column's code is this one's too, however rare, if it lies well outside the rest."""
    is_code = np.isin(values, list(in_file))
    rest = values[~is_code & ~np.isnan(values)]
    if not len(rest):
        return []
    low, high = rest.min(), rest.max()

    def is_outside(code: float) -> bool:
        return max(low - code, code - high) > high - low > 0 or (code < -1 and low >= 0)

    present = np.unique(values[is_code]).tolist()
    return [code for code in present if code in doubts or is_outside(code)]


def _without(
    name: str, column: Column, codes: list[float], doubts: list[float], lines: Ints
) -> Column:
    values, notes = column.values.to_numpy(float), list(column.notes)
    for value in doubts:
        rows = lines[values == value]
        text = (
            f"In {quoted(name)}, {value:.15g} stands apart in {counted(len(rows), 'row')} and was "
            "kept as a real value. If it means missing, add it as a code."
        )
        notes.append(Note(NoteKind.MISSING_CODE, text, name, rows))
    coded = np.isin(values, codes)
    if column.intervals is not None:
        coded &= np.isnan(column.intervals[:, 0])
    if not coded.any():
        return replace(column, notes=notes, codes=tuple(codes))
    used = [f"{code:.15g}" for code in np.unique(values[coded])]
    what = f"{listed(used)} {'was read as a code' if len(used) == 1 else 'were read as codes'}"
    text = f"In {quoted(name)}, {what} for a missing value, in {rows_named(lines[coded])}."
    notes.append(Note(NoteKind.MISSING_CODE, text, name, lines[coded]))
    typed = (
        [f"{value:.15g}" for value in values[coded]]
        if column.cells is None
        else column.cells.filter(coded).to_pylist()
    )
    return replace(
        column,
        values=pd.Series(np.where(coded, np.nan, values)),
        notes=notes,
        unreadable=column.unreadable
        | dict(zip(np.flatnonzero(coded).tolist(), typed, strict=True)),
        codes=tuple(codes),
    )
