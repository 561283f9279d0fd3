"""What the user says about a file's rows and columns, and what an earlier file has settled."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

from gmm_core.errors import DataError
from gmm_core.wording import listed, quoted

EVERY_COLUMN = "*"
Scores = Mapping[str, float]  # of the answers of a worded scale


@dataclass(frozen=True)
class Precedent:
    """How a column of numbers was read in an earlier file."""

    decimal: str
    span: tuple[float, ...]  # its lowest and highest real value, if it had any
    codes: tuple[float, ...]
    levels: Scores


@dataclass(frozen=True)
class Choices:
    missing: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    levels: Mapping[str, Scores] = field(default_factory=dict)
    leave_out: tuple[int, ...] = ()
    put_back: tuple[int, ...] = ()
    like: Mapping[str, Precedent] = field(default_factory=dict)

    def check_names(self, names: Collection[str]) -> None:
        for name in (*self.missing, *self.levels):
            if name not in names and name != EVERY_COLUMN:
                choices = listed([quoted(name) for name in names])
                raise DataError(f"The table has no column {quoted(name)}; it has {choices}.")


def checked_choices(missing: Any, levels: Any, leave_out: Any, put_back: Any, like: Any) -> Choices:
    """The options of `read_table`, which may have come from a saved file."""
    if missing is not None and not isinstance(missing, Mapping):
        missing = {EVERY_COLUMN: missing}
    return Choices(
        {name: _numbers(codes) for name, codes in _by_name(missing, "missing").items()},
        {name: _scores(words) for name, words in _by_name(levels, "levels").items()},
        _rows(leave_out),
        _rows(put_back),
        _precedents(_by_name(like, "like")),
    )


def _by_name(given: Any, option: str) -> Mapping[str, Any]:
    if given is None:
        return {}
    if not isinstance(given, Mapping) or not all(isinstance(name, str) for name in given):
        raise DataError(f"The option {quoted(option)} must give its values by name.")
    return given


def _is_list(given: Any, kind: type) -> bool:
    is_list = isinstance(given, Collection) and not isinstance(given, str | bytes | Mapping)
    return is_list and all(isinstance(item, kind) for item in given)


def _numbers(given: Any) -> tuple[float, ...]:
    if not _is_list(given, Real) or not all(abs(number) < 1e308 for number in given):
        raise DataError("Codes for missing values, and scores, must be lists of finite numbers.")
    return tuple(map(float, given))


def _scores(given: Any) -> Scores:
    if isinstance(given, Mapping) and _is_list(list(given), str):
        return dict(zip(given, _numbers(list(given.values())), strict=True))
    if not _is_list(given, str) or len({word.casefold() for word in given}) < len(given):
        raise DataError("The levels of a scale must be a list of different words, lowest first.")
    return in_order(given)


def in_order(words: Sequence[str]) -> Scores:
    return {word: at + 1 for at, word in enumerate(words)}


def _rows(given: Any) -> tuple[int, ...]:
    if given is None:
        return ()
    if not _is_list(given, Integral) or not all(0 < row < 2**63 for row in given):
        raise DataError("Rows to leave out or put back must be a list of row numbers, from 1.")
    return tuple(sorted(set(map(int, given))))


def _precedents(like: Mapping[str, Any]) -> dict[str, Precedent]:
    decimal, found = like.get("decimal", "."), {}
    for name, given in _by_name(like.get("columns"), "like").items():
        column = _by_name(given, "like")
        span = _numbers(column.get("span", ()))
        if decimal not in (".", ",") or len(span) not in (0, 2):
            raise DataError("The record of how the earlier file was read is damaged.")
        codes, levels = _numbers(column.get("missing", ())), _scores(column.get("levels", ()))
        found[name] = Precedent(decimal, span, codes, levels)
    return found
