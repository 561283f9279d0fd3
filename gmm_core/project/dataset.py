"""A table with its columns chosen and made ready to fit: what every page and command works on."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
import pandas as pd

from gmm_core.arrays import Floats, Ints
from gmm_core.errors import DataError
from gmm_core.limits import MAX_FITTED_COLUMNS
from gmm_core.mixture import Mixture
from gmm_core.notes import Note, NoteKind
from gmm_core.preparation.checks import check_numeric, check_shape
from gmm_core.preparation.training import TrainingData, prepare
from gmm_core.preparation.weights import (
    WeightKind,
    Weights,
    as_counts,
    checked_weights,
    resolve_weights,
)
from gmm_core.project.specs import DataSpec
from gmm_core.tables.features import Features, choose_features
from gmm_core.tables.names import heading
from gmm_core.tables.source import Source
from gmm_core.tables.table import Table
from gmm_core.wording import counted, listed, quoted

_DEFAULT_PRINCIPAL = 10


@dataclass(frozen=True, eq=False)
class Dataset:
    source: Source
    spec: DataSpec  # with its columns, labels and weight filled in
    features: Features  # without the columns that were left out
    rows: Floats  # one for each row of the table, NaN where a cell is missing
    weighting: Weights | None
    training: TrainingData
    left_out: tuple[Note, ...]  # why each column that could not be fitted was dropped

    @property
    def frame(self) -> pd.DataFrame:
        return self.source.table.frame

    @property
    def weights(self) -> Floats | None:
        return None if self.weighting is None else self.weighting.values

    @property
    def columns(self) -> tuple[str, ...]:
        """Those chosen, of which some may have been left out."""
        return self.spec.columns or ()

    @property
    def labels(self) -> tuple[str, ...]:
        return self.spec.labels or ()

    @cached_property
    def digest(self) -> str:
        """Identifies what is fitted. Labels play no part in that."""
        key = self.source.digest, replace(self.spec, labels=())
        return hashlib.sha256(repr(key).encode()).hexdigest()

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Of the fitted columns, with their units where the file gave them."""
        units = self.source.table.units
        return tuple(heading(name, units.get(name)) for name in self.features.names)

    @cached_property
    def fitted(self) -> Ints:
        """The positions of the rows that a fit uses."""
        used = ~self.training.outliers & ~np.isnan(self.rows).all(axis=1)
        return np.flatnonzero(used if self.weights is None else used & (self.weights > 0))

    @cached_property
    def truth(self) -> Mixture | None:
        truth, measurements = self.source.truth, self.source.table.measurements
        if truth is None or not set(self.features.names) <= set(measurements):
            return None
        return truth.marginal([measurements.index(name) for name in self.features.names])

    @cached_property
    def omissions(self) -> tuple[Note, ...]:
        """The columns and cells that are left out, and how much the rows count for."""
        notes = list(self.left_out)
        if len(outliers := np.flatnonzero(self.training.outliers)):
            named = listed([self._outlier(position) for position in outliers[:5]], len(outliers))
            text = (
                f"Set aside as far from all the rest, in {counted(len(outliers), 'row')}: {named}."
            )
            notes.append(Note(NoteKind.OUTLIERS, text, rows=self.row_numbers(outliers)))
        if self.weighting is not None:
            how = "counted" if self.weighting.kind == "counts" else "given relative weights"
            text = (
                f"Rows are {how} by {quoted(self.spec.weight or '')}, and are worth "
                f"{self.training.total:,.0f} rows in all."
            )
            notes.append(Note(NoteKind.WEIGHTS, text, self.spec.weight))
        return tuple(notes)

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        """What was done to the rows and columns between reading and fitting."""
        notes = list(self.omissions)
        if len(empty := np.flatnonzero(np.isnan(self.rows).all(axis=1))):
            text = f"{counted(len(empty), 'row')} with no value to fit, left out."
            notes.append(Note(NoteKind.EMPTY_ROWS, text, rows=self.row_numbers(empty)))
        if gappy := self.training.incomplete_rows:
            text = (
                f"{counted(gappy, 'row')} with missing cells, fitted on the cells that are there."
            )
            notes.append(Note(NoteKind.GAPS, text))
        if self.features.loadings is not None:
            text = (
                f"The fit uses {len(self.names)} principal components of "
                f"{len(self.features.columns)} standardised columns; a missing cell counts as its "
                "column's mean."
            )
            notes.append(Note(NoteKind.PROJECTION, text))
        return tuple(notes)

    def weights_at(self, positions: Ints) -> Floats | None:
        return None if self.weights is None else self.weights[positions]

    def row_numbers(self, positions: Ints) -> Ints:
        return self.source.table.row_numbers(positions)

    def _outlier(self, position: int) -> str:
        """Its number, and its most extreme cell."""
        row = self.rows[position]
        j = int(np.nanargmax(np.abs(row - self.training.centre) / self.training.scale))
        cell = f"{self.features.to_own(j, row[j]):g} in {quoted(self.features.own_name(j))}"
        return f"row {self.row_numbers(np.array([position]))[0]} ({cell})"

    def some(self, most: int) -> Ints:
        """The positions of the fitted rows, or of an even, repeatable sample of them."""
        if len(self.fitted) <= most:
            return self.fitted
        return np.sort(np.random.default_rng(0).choice(self.fitted, most, replace=False))


def resolved(spec: DataSpec, table: Table) -> DataSpec:
    """With the columns, labels and weight that it leaves open taken from the table."""
    claimed = {*(spec.columns or ()), *(spec.labels or ())}
    weight = spec.weight
    if weight is None:
        weight = table.counts if table.counts and table.counts not in claimed else ""
    columns, labels = spec.columns, spec.labels
    if columns is None:
        columns = tuple(name for name in table.measurements if name not in (weight, *claimed))
    if labels is None:
        labels = tuple(name for name in table.labels if name not in (*columns, weight))
    return replace(spec, columns=columns, labels=labels, weight=weight)


def build_dataset(source: Source, spec: DataSpec) -> Dataset:
    """A column that carries no information is left out, with a note. Other faults are raised."""
    table, spec = source.table, resolved(spec, source.table)
    if not spec.columns:
        raise DataError("There is no column of measurements to fit.")
    named = (*spec.columns, *(spec.labels or ()), *spec.logs, *filter(None, [spec.weight]))
    if absent := [quoted(name) for name in named if name not in table.frame]:
        raise DataError(f"The table has no column {listed(absent)}.")
    columns, left_out = list(spec.columns), []
    principal = spec.principal
    if principal is None:
        principal = _DEFAULT_PRINCIPAL if len(columns) > MAX_FITTED_COLUMNS else 0
    check_shape((len(table.frame), principal or len(columns)))
    while True:
        features = choose_features(table.frame, columns, spec.logs, principal)
        rows = features.apply(table.frame)
        weighting = _weighting(table, spec, rows)
        try:
            training = prepare(
                rows,
                None if weighting is None else weighting.values,
                weight_kind=None if weighting is None else weighting.kind,
                names=features.names,
                set_aside=not spec.keep_outliers,
            )
        except DataError as error:
            if error.column is None or principal or len(columns) == 1:
                raise
            dropped = columns.pop(error.column)
            left_out.append(Note(NoteKind.DROPPED_COLUMN, f"{error} It is left out.", dropped))
        else:
            rows.flags.writeable = False
            return Dataset(source, spec, features, rows, weighting, training, tuple(left_out))


def _weighting(table: Table, spec: DataSpec, rows: Floats) -> Weights | None:
    if not spec.weight:
        return None
    check_numeric(table.frame[[spec.weight]])
    weights = checked_weights(table.frame[spec.weight].to_numpy(float, na_value=np.nan), len(rows))
    if spec.weight == table.counts and spec.weight_kind != "relative":
        return Weights(as_counts(weights), "counts")
    return resolve_weights(rows, weights, cast(WeightKind | None, spec.weight_kind))
