"""What each column is for, judged from its name and its values."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from gmm_core.arrays import Floats
from gmm_core.notes import Note, NoteKind
from gmm_core.tables.table import Role
from gmm_core.wording import quoted

# Below this many values a pattern such as 1, 2, 3 may be chance, so only a name can tell.
_ENOUGH_VALUES = 10
_MOST_CATEGORIES = 50

_ROW_NUMBER_NAME = re.compile(r"unnamed \d+|level \d+|row ?names?|rows?|index|idx|obs|no|nr|#")
_ID_NAME = re.compile(
    r"(.* )?(id|uid|uuid|zip|zip ?code|post ?code|postal code|phone|barcode|isbn|ean|sku)( \d+)?"
    r"|id .*|.*(sample|serial|case|row|record|patient|subject|order|invoice|account|customer"
    r"|student|ticket|phone|tag|ring|line|item|specimen) ?(number|num|no|nr)"
)
_UNIT_OF_STUDY_NAME = re.compile(r"subject|patient|participant|respondent|sample|specimen|case")
_LABEL_NAME = re.compile(
    r"(.* )?(labels?|class|classes|clusters?|group|category|species|type|code|sex|gender|component"
    r"|cultivar|variety|batch|cohort|digit|flag)( \d+)?"
)
_POSSIBLE_LABEL_NAME = re.compile(
    r"target|outcome|status|treatment|condition|site|region|block|plot|replicate|rep|stage|truth"
)
_DATE_NAME = re.compile(r"(.* )?(date|datum|fecha|timestamp|datetime|epoch)( .*)?")
_YEAR_NAME = re.compile(r"(.* )?(year|yr|jahr|année|annee|año|ano|anno|jaar)( of .*)?")
_CALENDAR_PARTS = (
    (re.compile(r"month|monat|mois|mes"), 12),
    (re.compile(r"day|day of month|tag|jour|día|dia"), 31),
    (re.compile(r"weekday|day of week"), 7),
    (re.compile(r"week"), 53),
    (re.compile(r"quarter"), 4),
)
_DATE_TEXT = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}([ T].*)?|\d{1,2}:\d\d(:\d\d(\.\d+)?)?( ?[AaPp][Mm])?"
_QUANTITY_NAME = re.compile(r"\b(counts?|number|num|n|score|rating|total|age)\b")
_FREE_TEXT_NAME = re.compile(r"(.* )?(comments?|notes?|remarks?|description)")
_TIME_NAME = re.compile(r"(.* )?(t|time|zeit|temps|tiempo|period|step|trial|run|frame)( .*)?|hour")


class _Verdict(NamedTuple):
    role: Role
    reason: str = ""
    is_guess: bool = False  # from the pattern of the values alone


def assign_roles(
    frame: pd.DataFrame, measured: Collection[str] = ()
) -> tuple[dict[str, Role], list[Note]]:
    """Each column's role, and a note for each one that a user might expect to be fitted.

    The way that the `measured` columns are written has already shown them to be measurements.
    """
    fitted = _Verdict(Role.MEASUREMENT)
    verdicts = {
        name: fitted if name in measured else _judge(frame[name], name, at == 0)
        for at, name in enumerate(frame.columns)
    }
    if fitted not in verdicts.values():
        # With nothing else to fit, numbers that only look like codes are what the user came for.
        verdicts = {name: fitted if v.is_guess else v for name, v in verdicts.items()}
    notes = [
        Note(NoteKind.ROLE, f"{quoted(name)} is not a measurement: it {verdict.reason}.", name)
        for name, verdict in verdicts.items()
        if verdict.reason
    ]
    return {name: verdict.role for name, verdict in verdicts.items()}, notes


def names_an_index(name: str) -> bool:
    """Whether a name says that its column tells rows apart, by identity or by time."""
    names = [_ID_NAME, _ROW_NUMBER_NAME, _UNIT_OF_STUDY_NAME, _POSSIBLE_LABEL_NAME, _TIME_NAME]
    names += [_DATE_NAME, _YEAR_NAME, *(part for part, _ in _CALENDAR_PARTS)]
    return any(pattern.fullmatch(words_of(name)) for pattern in names)


def names_codes(name: str) -> bool:
    """Whether a name says that its column holds identifiers or categories."""
    return bool(_ID_NAME.fullmatch(words_of(name)) or _LABEL_NAME.fullmatch(words_of(name)))


def words_of(name: str) -> str:
    """`SampleID`, `sample_id` and `Sample.Id` all become `sample id`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))


def _judge(column: pd.Series, name: str, is_first: bool) -> _Verdict:
    present = column.dropna()
    if present.empty:
        return _Verdict(Role.IGNORED, "is empty")
    if len(column) >= _ENOUGH_VALUES and (len(present) < 2 or len(present) < 0.05 * len(column)):
        return _Verdict(
            Role.IGNORED, f"has a value in only {len(present):,} of {len(column):,} rows"
        )
    if words_of(name).startswith("column ") and not is_first and len(present) < 0.3 * len(column):
        return _Verdict(Role.IGNORED, "has no name and few values")
    if column.dtype.kind in "iu" and max(int(present.max()), -int(present.min())) >= 2**53:
        return _Verdict(Role.IDENTIFIER, "holds identifiers")
    if column.dtype.kind in "iuf":
        return _judge_numbers(present.to_numpy(float), words_of(name), is_first)
    if column.dtype.kind in "mM":
        return _Verdict(Role.IDENTIFIER)
    return _Verdict(_judge_text(present, words_of(name)))


def _judge_text(present: pd.Series, words: str) -> Role:
    distinct = present.nunique()
    if distinct == 1 and len(present) > 1:
        return Role.IGNORED
    if _ID_NAME.fullmatch(words) and not _names_a_group(words):
        return Role.IDENTIFIER
    dates = present.head(200).astype("str").str.fullmatch(_DATE_TEXT)
    if dates.mean() > 0.8 or _FREE_TEXT_NAME.fullmatch(words):
        return Role.IDENTIFIER
    if distinct == len(present) and not _LABEL_NAME.fullmatch(words):
        return Role.IDENTIFIER
    few = distinct <= _MOST_CATEGORIES and distinct <= max(_ENOUGH_VALUES, len(present) / 2)
    return Role.LABEL if few or distinct <= len(present) / 10 else Role.IDENTIFIER


def _names_a_group(words: str) -> bool:
    return bool(_LABEL_NAME.fullmatch(words.removesuffix(" id")))


def _judge_numbers(values: Floats, words: str, is_first: bool) -> _Verdict:
    if values.min() == values.max() and len(values) > 2:
        return _Verdict(Role.IGNORED, "has the same value in every row")
    if _DATE_NAME.fullmatch(words) and values.min() > 10_000:
        return _Verdict(Role.IDENTIFIER, "holds dates")
    if (values == np.rint(values)).all():
        distinct = len(pd.unique(values))
        verdict = _by_name(values, distinct, words) or _by_pattern(
            values, distinct, words, is_first
        )
        if verdict:
            return verdict
    return _Verdict(Role.MEASUREMENT)


def _by_name(values: Floats, distinct: int, words: str) -> _Verdict | None:
    """Whole numbers whose name says that they are codes, where the values agree."""
    low, high = values.min(), values.max()
    if _names_a_group(words) and distinct <= max(_MOST_CATEGORIES, len(values) / 5):
        return _Verdict(Role.LABEL, "holds codes for categories")
    if _POSSIBLE_LABEL_NAME.fullmatch(words) and distinct <= min(20, len(values) / 2):
        return _Verdict(Role.LABEL, "holds codes for categories")
    is_dense = high - low < 2 * distinct
    if _UNIT_OF_STUDY_NAME.fullmatch(words) and is_dense:
        return _Verdict(Role.IDENTIFIER, "holds identifiers")
    if _ID_NAME.fullmatch(words) or words.split()[-1:] == ["code"]:
        return _Verdict(Role.IDENTIFIER, "holds identifiers")
    if _ROW_NUMBER_NAME.fullmatch(words) and distinct == len(values):
        return _Verdict(Role.IDENTIFIER, "numbers the rows")
    if _YEAR_NAME.fullmatch(words) and low >= 1500 and high <= 2200:
        return _Verdict(
            (Role.LABEL if distinct <= _MOST_CATEGORIES else Role.IDENTIFIER), "holds years"
        )
    if low >= 0 and any(name.fullmatch(words) and high <= top for name, top in _CALENDAR_PARTS):
        return _Verdict((Role.LABEL if distinct <= 12 else Role.IDENTIFIER), "holds part of a date")
    return None


def _by_pattern(values: Floats, distinct: int, words: str, is_first: bool) -> _Verdict | None:
    """Whole numbers that are arranged as no measured quantity would be."""
    if len(values) < _ENOUGH_VALUES:
        return None
    steps = np.diff(values)
    low, high = values.min(), values.max()
    fills_its_range = distinct == high - low + 1
    if fills_its_range and distinct == len(values) and (low in (0, 1) or (steps == 1).all()):
        return _Verdict(Role.IDENTIFIER, "looks like a row number", is_guess=True)
    if is_first and distinct == len(values) and (steps > 0).all() and (steps == 1).mean() > 0.7:
        return _Verdict(Role.IDENTIFIER, "looks like a row number", is_guess=True)
    if low >= 19000101 and high <= 21001231 and _are_dates(values):
        return _Verdict(
            Role.IDENTIFIER, "looks like dates written as year, month and day", is_guess=True
        )
    if distinct == 2:
        return _Verdict(Role.LABEL, "looks like a flag, with only two values", is_guess=True)
    if _QUANTITY_NAME.search(words):
        return None
    if low >= 1950 and high <= 2050 and high - low < 12 and distinct <= len(values) / 4:
        return _Verdict(Role.LABEL, "looks like years", is_guess=True)
    if fills_its_range and low in (0, 1) and distinct <= len(values) / 5:
        in_blocks = np.count_nonzero(steps) == distinct - 1 and _evenly_filled(values, 3)
        if (distinct <= 3 and low == 1) or (in_blocks and not is_first):
            return _Verdict(Role.LABEL, "looks like codes for categories", is_guess=True)
        are_digits = (low, high) == (0, 9)
        if distinct <= 10 and _evenly_filled(values, 2 if are_digits else 1.25):
            return _Verdict(Role.LABEL, "looks like codes for categories", is_guess=True)
    return None


def _evenly_filled(values: Floats, ratio: float) -> bool:
    """Counts and scores thin out towards their ends; the groups of a study seldom do."""
    sizes = np.bincount((values - values.min()).astype(int))
    return bool(sizes.max() <= ratio * sizes.min())


def _are_dates(values: Floats) -> bool:
    month, day = values // 100 % 100, values % 100
    return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())
