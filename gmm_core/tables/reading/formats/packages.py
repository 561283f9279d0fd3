"""The files of statistics packages: SPSS, Stata and SAS, with their labels and missing codes."""

import io
import re
from collections import Counter
from typing import Any

import pandas as pd

from gmm_core.errors import DataError
from gmm_core.limits import MAX_CELLS, MAX_ROWS, MAX_UNPACKED_BYTES
from gmm_core.tables.reading.choices import Scores
from gmm_core.tables.sizes import check_shape, check_unpacked_size

# How a file starts: its kind, and the library's reader.
_STARTS = {
    rb"\$FL[23]": ("SPSS", "read_sav"),
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00": ("Stata", "read_dta"),
    rb"\x00{12}\xc2\xea\x81\x60": ("SAS", "read_sas7bdat"),
    rb"HEADER RECORD\*{7}LIB": ("SAS", "read_xport"),
}
_LEAST_LEVELS = 3


def package_of(content: bytes) -> tuple[str, str] | None:
    return next((found for start, found in _STARTS.items() if re.match(start, content)), None)


def read_package(
    content: bytes, kind: str, reader: str, encoding: str | None
) -> tuple[pd.DataFrame, dict[str, tuple[float, ...]], dict[str, Scores]]:
    """The table, the missing codes that it declares, and the labels that form scales."""
    frame, about = _load(content, kind, reader, encoding)
    codes: dict[str, tuple[float, ...]] = {}
    levels: dict[str, Scores] = {}
    shared = Counter(tuple(labels.items()) for labels in about.variable_value_labels.values())
    for name, values in frame.items():
        is_code = pd.Series(False, frame.index)
        for span in about.missing_ranges.get(name, ()):
            is_code |= values.between(span["lo"], span["hi"])
        labels = about.variable_value_labels.get(name, {})
        real = values[~is_code].dropna()
        if values.dtype.kind not in "if":
            frame[name] = values.mask(is_code).replace(labels)
        elif len(real) and real.isin(labels).all():
            frame[name] = values.mask(is_code).map(labels).astype("category")
            scores = {labels[value]: float(value) for value in sorted(real.unique())}
            is_scale = (
                about.variable_measure.get(name) == "ordinal" or shared[tuple(labels.items())] > 1
            )
            if is_scale and len(scores) == real.nunique() >= _LEAST_LEVELS:
                levels[name] = scores
        else:
            codes[name] = tuple(values[is_code].unique().tolist())
    return frame, codes, levels


def _load(content: bytes, kind: str, reader: str, encoding: str | None) -> tuple[pd.DataFrame, Any]:
    import pyreadstat

    read = getattr(pyreadstat, reader)
    try:
        _, about = read(io.BytesIO(content), metadataonly=True, encoding=encoding)
        rows, columns = about.number_rows or 0, about.number_columns
        width = sum(about.variable_storage_width.values())
        check_shape(rows, columns)
        check_unpacked_size(rows * width)
        # A file need not say how many rows it has.
        most = min(MAX_ROWS, MAX_CELLS // max(1, columns), MAX_UNPACKED_BYTES // max(1, width)) + 1
        options = {"user_missing": True} if kind == "SPSS" else {}
        frame, about = read(
            io.BytesIO(content), encoding=encoding, row_limit=0 if rows else most, **options
        )
    except DataError:
        raise
    except (
        pyreadstat.ReadstatError,
        pyreadstat.PyreadstatError,
        ValueError,
        OverflowError,
        LookupError,
    ) as error:
        raise DataError(
            f"The {kind} file is damaged or incomplete, or its text needs another encoding."
        ) from error
    check_unpacked_size(len(frame) * width)
    return frame, about
