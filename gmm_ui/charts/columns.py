"""The columns, rows and groups of a data set that are drawn, which are more than a fit can use."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gmm_core.analysis.agreement import label_text
from gmm_core.arrays import Floats, Ints
from gmm_core.project.dataset import Dataset
from gmm_core.tables.features import choose_features
from gmm_core.tables.table import Role


@dataclass(frozen=True)
class Column:
    name: str
    fitted: int | None  # its place among the fitted columns, unless it was left out
    source: str = ""  # if it was, its name in the table


@dataclass(frozen=True, eq=False)
class Groups:
    codes: Ints  # for each row, a place in `names`, or one past the end
    names: tuple[str, ...]
    pooled: int  # how many rare values share that last code with the empty cells


def offered_columns(dataset: Dataset) -> tuple[Column, ...]:
    """The fitted columns, and those left out for being constant or fixed by the others."""
    features, frame = dataset.features, dataset.frame
    fitted = [Column(name, place) for place, name in enumerate(dataset.names)]
    if features.loadings is not None:
        return tuple(fitted)
    columns, roles = dict(zip(features.columns, fitted, strict=True)), dataset.source.table.roles
    for name in frame.select_dtypes("number", exclude="timedelta"):
        if name in columns or name == dataset.spec.weight:
            continue
        constant = roles[name] is Role.IGNORED and frame[name].nunique(dropna=False) == 1
        if name in dataset.columns or (constant and frame[name].count()):
            shown = choose_features(frame, [name], dataset.spec.logs).names[0]
            columns[name] = Column(shown, None, name)
    return tuple(columns[name] for name in frame if name in columns)


def values_of(dataset: Dataset, columns: Sequence[Column], positions: Ints) -> Floats:
    values = np.empty((len(positions), len(columns)), order="F")
    for place, column in enumerate(columns):
        if column.fitted is None:
            features = choose_features(dataset.frame, [column.source], dataset.spec.logs)
            values[:, place] = features.apply(dataset.frame)[positions, 0]
        else:
            values[:, place] = dataset.rows[:, column.fitted][positions]
    return values


def label_groups(labels: pd.Series, most: int) -> Groups:
    """The commonest values, in sorted order."""
    codes, values = pd.factorize(labels, sort=True)
    sizes = np.bincount(codes + 1, minlength=len(values) + 1)[1:]
    common = np.sort(np.argsort(-sizes, kind="stable")[:most])
    places = np.full(len(values) + 1, len(common))  # The last is for code −1, an empty cell.
    places[common] = np.arange(len(common))
    names = tuple(label_text(value) for value in values[common].tolist())
    return Groups(places[codes], names, len(values) - len(common))
