"""What each column is for, judged from its name and its values."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from gmm_core.arrays import Floats
from gmm_core.notes import Note, NoteKind
from gmm_core.tables import name_hints as hints
from gmm_core.tables.name_hints import words_of
from gmm_core.tables.table import Role
from gmm_core.wording import quoted

# Below this many values a pattern such as 1, 2, 3 may be chance, so only a name can tell.
_ENOUGH_VALUES = 10
_MOST_CATEGORIES = 50
_LEAST_TOOL_COLUMNS = 3  # one or two such names, as `duration`, may be anyone's
_LEAST_ITEMS = 3  # columns on one small scale are a questionnaire's, and no codes for groups
_LEAST_CHECKS, _CHECKS_FOR_A_MEASUREMENT = 5, 4  # a few categories seldom make so many flags
_TIES_EXPECTED = 7  # measured values would then all differ once in a thousand tables
_SERIAL = 10_000  # shorter serial numbers show themselves by never tying
_ROWS_JUDGED = 10_000
_UNEVEN = 1.6  # Kolmogorov's distance times the root of the count: 1% of even samples exceed it
_FEWEST_CODES, _ROWS_FOR_A_CODE, _CODE_GAP = 4, 10, 5  # any closer may be a count's tail
_LONGEST_CODE = 100_000  # as for postcodes and procedures
_MOSTLY_ROUND = 0.7  # of the values end in 0, 5 or 9; of codes, 0.3 do
_UNEVEN_GAPS = 0.75  # one gap over the next, in logs: 1.4 among chance numbers, 0.7 in doublings
_DATE_TEXT = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}([ T].*)?|\d{1,2}:\d\d(:\d\d(\.\d+)?)?( ?[AaPp][Mm])?"


class _Verdict(NamedTuple):
    role: Role
    reason: str = ""
    is_guess: bool = False  # from the pattern of the values alone


_FLAG = _Verdict(Role.LABEL, "looks like a flag, with only two values", is_guess=True)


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
    numbers = frame.select_dtypes("number", exclude="timedelta")
    verdicts |= _items_of_a_scale(numbers, verdicts) | _of_a_survey_tool(frame, verdicts)
    if verdicts[frame.columns[0]] == fitted and frame.columns[0] not in measured:
        verdicts |= _serial_numbers(numbers)
    flags = [name for name, verdict in verdicts.items() if verdict == _FLAG]
    if is_checklist(len(flags), [*verdicts.values()].count(fitted)):
        verdicts |= dict.fromkeys(flags, fitted)
    if fitted not in verdicts.values():
        # With nothing else to fit, numbers that only look like codes are what the user came for.
        verdicts = {name: fitted if v.is_guess else v for name, v in verdicts.items()}
    notes = [
        Note(NoteKind.ROLE, f"{quoted(name)} is not a measurement: it {verdict.reason}.", name)
        for name, verdict in verdicts.items()
        if verdict.reason
    ]
    return {name: verdict.role for name, verdict in verdicts.items()}, notes


def is_checklist(flags: int, measurements: int) -> bool:
    """Whether the yes-or-no columns are what the table is about, and no mere labels."""
    return flags >= max(_LEAST_CHECKS, _CHECKS_FOR_A_MEASUREMENT * measurements)


def _items_of_a_scale(numbers: pd.DataFrame, verdicts: dict[str, _Verdict]) -> dict[str, _Verdict]:
    doubted = [n for n in numbers if verdicts[n].is_guess and verdicts[n].role is Role.LABEL]
    doubted = [name for name in doubted if numbers[name].nunique() > 2]
    spans = {name: (values.min(), values.max()) for name, values in numbers.items() if doubted}
    sharing = Counter(spans.values())
    return {n: _Verdict(Role.MEASUREMENT) for n in doubted if sharing[spans[n]] >= _LEAST_ITEMS}


def _of_a_survey_tool(frame: pd.DataFrame, verdicts: dict[str, _Verdict]) -> dict[str, _Verdict]:
    tools = [name for name in frame if hints.SURVEY_TOOL_NAME.fullmatch(words_of(name))]
    is_survey = any(hints.SURVEY_SIGN.fullmatch(words_of(name)) for name in tools)
    if not is_survey or len(tools) < _LEAST_TOOL_COLUMNS:
        return {}
    own = (name for name in tools if verdicts[name].role in (Role.MEASUREMENT, Role.LABEL))
    return dict.fromkeys(own, _Verdict(Role.IGNORED, "is the survey tool's own record"))


def _serial_numbers(numbers: pd.DataFrame) -> dict[str, _Verdict]:
    """In the first column. Coordinates and amounts of that size come with others like them."""
    first, top = numbers.columns[0], numbers.head(_ROWS_JUDGED)
    others = (values.dropna() for _, values in top.iloc[:, 1:].items())
    if not _is_serial(top[first], first) or any(
        values.max() >= top[first].median() / 10 and are_whole(values.to_numpy(float))
        for values in others
    ):
        return {}
    return {first: _Verdict(Role.IDENTIFIER, "looks like serial numbers", is_guess=True)}


def _is_serial(column: pd.Series, name: str) -> bool:
    """Long whole numbers that hardly repeat. A name may be a quantity's, so then it takes more."""
    values = column.dropna().to_numpy(float)
    if len(values) < 2 * _ENOUGH_VALUES or not are_whole(values) or values.min() <= 0:
        return False
    distinct = np.unique(values)
    if len(distinct) < 0.9 * len(values) or np.median(values) < _SERIAL:
        return False
    low, high = distinct[[0, -1]]
    if high >= 2**53 or np.gcd.reduce(np.diff(distinct).astype(np.int64)) > 1:
        return False
    distance = np.abs((distinct - low) / (high - low) - np.linspace(0, 1, len(distinct))).max()
    is_even = distance * np.sqrt(len(distinct)) < _UNEVEN
    if hints.is_unnamed(words_of(name)):
        return bool(np.median(values) >= 10 * _SERIAL or is_even)
    digits = len(str(int(high)))
    fills_its_digits = low < 2 * 10 ** (digits - 1) and high > 9 * 10 ** (digits - 1)
    return bool(is_even and fills_its_digits and len(str(int(low))) == digits)


def are_whole(values: Floats) -> bool:
    """The first few mostly settle it, and spare a pass over a long column."""
    return all((part == np.rint(part)).all() for part in (values[:_ENOUGH_VALUES], values))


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
    if hints.ID_NAME.fullmatch(words) and not _names_a_group(words):
        return Role.IDENTIFIER
    dates = present.head(200).astype("str").str.fullmatch(_DATE_TEXT)
    if dates.mean() > 0.8 or hints.FREE_TEXT_NAME.fullmatch(words):
        return Role.IDENTIFIER
    if distinct == len(present) and not hints.LABEL_NAME.fullmatch(words):
        return Role.IDENTIFIER
    few = distinct <= _MOST_CATEGORIES and distinct <= max(_ENOUGH_VALUES, len(present) / 2)
    return Role.LABEL if few or distinct <= len(present) / 10 else Role.IDENTIFIER


def _names_a_group(words: str) -> bool:
    return bool(hints.LABEL_NAME.fullmatch(words.removesuffix(" id")))


def _judge_numbers(values: Floats, words: str, is_first: bool) -> _Verdict:
    if values.min() == values.max() and len(values) > 2:
        return _Verdict(Role.IGNORED, "has the same value in every row")
    if hints.DATE_NAME.fullmatch(words) and values.min() > 10_000:
        return _Verdict(Role.IDENTIFIER, "holds dates")
    if are_whole(values):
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
    if hints.POSSIBLE_LABEL_NAME.fullmatch(words) and distinct <= min(20, len(values) / 2):
        return _Verdict(Role.LABEL, "holds codes for categories")
    is_dense = high - low < 2 * distinct
    if hints.UNIT_OF_STUDY_NAME.fullmatch(words) and is_dense:
        return _Verdict(Role.IDENTIFIER, "holds identifiers")
    if hints.ID_NAME.fullmatch(words) or words.endswith("code"):
        return _Verdict(Role.IDENTIFIER, "holds identifiers")
    is_one_each = distinct == len(values) >= _ENOUGH_VALUES and low > 0
    # A number of cells, unlike an employee's, varies in length and comes in no order.
    if (
        is_one_each
        and hints.NUMBER_NAME.fullmatch(words)
        and (is_dense or len(str(int(low))) == len(str(int(high))) or (np.diff(values) > 0).all())
    ):
        return _Verdict(Role.IDENTIFIER, "holds identifiers")
    if hints.ROW_NUMBER_NAME.fullmatch(words) and distinct == len(values):
        return _Verdict(Role.IDENTIFIER, "numbers the rows")
    if hints.YEAR_NAME.fullmatch(words) and low >= 1500 and high <= 2200:
        return _Verdict(
            (Role.LABEL if distinct <= _MOST_CATEGORIES else Role.IDENTIFIER), "holds years"
        )
    if low >= 0 and any(
        name.fullmatch(words) and high <= top for name, top in hints.CALENDAR_PARTS
    ):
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
    avoids_ties = distinct == len(values) and distinct**2 / 2 > _TIES_EXPECTED * (high - low)
    if avoids_ties and np.gcd.reduce(steps.astype(np.int64)) == 1:
        return _Verdict(Role.IDENTIFIER, "looks like serial numbers", is_guess=True)
    if low == 1 and _ENOUGH_VALUES <= distinct <= high <= len(values) and _are_ranks(values):
        return _Verdict(Role.IDENTIFIER, "looks like a ranking of the rows", is_guess=True)
    if low >= 19000101 and high <= 21001231 and _are_dates(values):
        return _Verdict(
            Role.IDENTIFIER, "looks like dates written as year, month and day", is_guess=True
        )
    if distinct == 2:
        return _FLAG
    if hints.QUANTITY_NAME.search(words):
        return None
    if low >= 1950 and high <= 2050 and high - low < 12 and distinct <= len(values) / 4:
        return _Verdict(Role.LABEL, "looks like years", is_guess=True)
    if distinct <= len(values) / 5 and (
        _are_classes(values, distinct, hints.is_unnamed(words)) or _are_scattered(values, distinct)
    ):
        return _Verdict(Role.LABEL, "looks like codes for categories", is_guess=True)
    return None


def _are_ranks(values: Floats) -> bool:
    """As a spreadsheet gives them: tied rows share a place, and the next places are skipped."""
    places, counts = np.unique(values, return_counts=True)
    return bool((np.diff(places) == counts[:-1]).all())


def _are_classes(values: Floats, distinct: int, is_unnamed: bool) -> bool:
    """Files without a header mostly carry their classes in a column, so it takes less there."""
    low, high = values.min(), values.max()
    in_blocks = np.count_nonzero(np.diff(values)) == distinct - 1
    if is_unnamed and in_blocks and distinct <= _MOST_CATEGORIES:
        return True
    if low not in (0, 1) or distinct != high - low + 1:
        return False
    if (distinct <= 3 and low == 1) or (in_blocks and _evenly_filled(values, 3)):
        return True
    ratio = 4 if is_unnamed else 2 if (low, high) == (0, 9) else 1.25
    return distinct <= _ENOUGH_VALUES and _evenly_filled(values, ratio)


def _are_scattered(values: Floats, distinct: int) -> bool:
    """A few odd numbers, far and unevenly apart, as in a list of diagnoses. Amounts are round."""
    if not _FEWEST_CODES <= distinct <= min(_MOST_CATEGORIES, len(values) / _ROWS_FOR_A_CODE):
        return False
    codes = np.unique(values)
    gaps, are_round = np.diff(codes), np.isin(codes % 10, (0, 5, 9))
    return bool(
        0 < codes[0] < codes[-1] < _LONGEST_CODE
        and np.median(gaps) >= _CODE_GAP
        and np.gcd.reduce(gaps.astype(np.int64)) == 1
        and are_round.mean() < _MOSTLY_ROUND
        and np.abs(np.diff(np.log(gaps))).mean() > _UNEVEN_GAPS
    )


def _evenly_filled(values: Floats, ratio: float) -> bool:
    """Counts and scores thin out towards their ends; the groups of a study seldom do."""
    sizes = np.bincount((values - values.min()).astype(int))
    return bool(sizes.max() <= ratio * sizes.min())


def _are_dates(values: Floats) -> bool:
    month, day = values // 100 % 100, values % 100
    return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())
