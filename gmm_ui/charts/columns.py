"""The columns, rows and groups of a data set that are drawn, which are more than a fit can use."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gmm_core.analysis.agreement import label_text
from gmm_core.arrays import Floats, Ints
from gmm_core.preparation.recording import Reading, Recording
from gmm_core.project.dataset import Dataset
from gmm_core.tables.names import ScaledName, heading
from gmm_core.tables.table import Role
from gmm_ui.charts.ticks import own_units


@dataclass(frozen=True)
class Column:
    name: str  # a `ScaledName`, if it has a scale
    fitted: int | None  # its place among the fitted columns, unless it was left out or reduced
    source: str = ""  # its name in the table; a principal component has none


@dataclass(frozen=True, eq=False)
class LabelValues:
    codes: Ints  # for each row, a place in `names`, or one past the end
    names: tuple[str, ...]
    pooled: int  # how many rare values share that last code with the empty cells


def offered_columns(dataset: Dataset) -> tuple[Column, ...]:
    """The fitted columns, those left out, and those behind components that nobody asked for."""
    features, frame = dataset.features, dataset.frame
    if features.loadings is not None:
        principal = tuple(Column(name, place) for place, name in enumerate(dataset.names))
        if dataset.spec.principal or dataset.spec.as_given:
            return principal
        return *(_unfitted(dataset, name) for name in features.columns), *principal
    named = enumerate(zip(features.columns, dataset.names, strict=True))
    columns = {source: Column(name, place, source) for place, (source, name) in named}
    roles = dataset.source.table.roles
    for name in frame.select_dtypes("number", exclude="timedelta"):
        if name in columns or name == dataset.spec.weight:
            continue
        constant = roles[name] is Role.IGNORED and frame[name].nunique(dropna=False) == 1
        if name in dataset.columns or (constant and frame[name].count()):
            columns[name] = Column(name, None, name)
    return tuple(columns[name] for name in frame if name in columns)


def reading_of(dataset: Dataset, source: str, positions: Ints | slice) -> Reading:
    """Some cells of one of the table's columns, as the fit reads them."""
    features, typed = dataset.features, dataset.source.table.intervals.get(source)
    recordings = dict(zip(features.columns, features.recordings, strict=True))
    return recordings.get(source, Recording()).read(
        _written(dataset, source)[positions], None if typed is None else typed[positions]
    )


def values_of(dataset: Dataset, column: Column, positions: Ints) -> Floats:
    """On the column's scale, with NaN where the fit has no position."""
    if column.fitted is None:
        return reading_of(dataset, column.source, positions).values
    return dataset.rows[:, column.fitted][positions]


def own_values_of(dataset: Dataset, column: Column, positions: Ints) -> Floats:
    """As the table has them, zeros and outliers too. A cell typed as a limit lies at it."""
    fitted = own_units(column.name, values_of(dataset, column, positions))
    written = _written(dataset, column.source)[positions] if column.source else fitted
    return np.where(np.isnan(written), fitted, written)


def _written(dataset: Dataset, source: str) -> Floats:
    return pd.to_numeric(dataset.frame[source]).to_numpy(float, na_value=np.nan)


def _unfitted(dataset: Dataset, source: str) -> Column:
    values = reading_of(dataset, source, slice(None)).values
    scale = dataset.features.recordings[dataset.features.columns.index(source)].scale
    ends = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    name = heading(source, dataset.source.table.units.get(source))
    return Column(ScaledName(name, scale, ends), None, source)


def label_groups(labels: pd.Series, most: int) -> LabelValues:
    """The commonest values, in sorted order."""
    codes, values = pd.factorize(labels, sort=True)
    sizes = np.bincount(codes + 1, minlength=len(values) + 1)[1:]
    common = np.sort(np.argsort(-sizes, kind="stable")[:most])
    places = np.full(len(values) + 1, len(common))  # The last is for code −1, an empty cell.
    places[common] = np.arange(len(common))
    names = tuple(label_text(value) for value in values[common].tolist())
    return LabelValues(places[codes], names, len(values) - len(common))
