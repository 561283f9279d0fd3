"""From the flags that say how to read a file to the options of `read_table`."""

import csv
from argparse import Namespace
from typing import Any

from gmm_core.errors import DataError
from gmm_core.tables.reading.choices import EVERY_COLUMN
from gmm_ui.typed_lists import numbers, row_numbers


def reading_options(flags: Namespace) -> dict[str, Any]:
    """Only those that were given."""
    missing: dict[str, list[float]] = {}
    for given in flags.missing or ():
        name, _, codes = given.rpartition("=")
        missing.setdefault(name or EVERY_COLUMN, []).extend(numbers(codes))
    levels = {}
    for given in flags.levels or ():
        name, equals, words = given.partition("=")
        if not equals:
            raise DataError("--levels needs a column and its answers, as in q1=never,often.")
        levels[name] = [word.strip() for word in next(csv.reader([" ".join(words.split())]))]
    plain = ("separator", "decimal", "header_row", "sheet", "encoding")
    options = {name: getattr(flags, name) for name in plain} | {
        "transpose": flags.transpose or None,
        "missing": missing or None,
        "levels": levels or None,
        "leave_out": row_numbers(flags.leave_out or "") or None,
        "put_back": row_numbers(flags.put_back or "") or None,
    }
    return {name: value for name, value in options.items() if value is not None}
