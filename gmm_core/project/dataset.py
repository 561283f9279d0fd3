"""A table with its columns chosen and made ready to fit: what every page and command works on."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gmm_core.arrays import Floats, Ints
from gmm_core.errors import DataError
from gmm_core.limits import MAX_FITTED_COLUMNS
from gmm_core.mixture import Mixture
from gmm_core.preparation.checks import check_numeric, check_shape, checked_weights
from gmm_core.preparation.training import TrainingData, prepare
from gmm_core.tables.features import Features, choose_features
from gmm_core.tables.names import heading
from gmm_core.tables.source import Source
from gmm_core.tables.table import Table
from gmm_core.wording import counted, listed, quoted


@dataclass(frozen=True)
class DataSpec:
    """The user's choices about a table."""

    columns: tuple[str, ...]
    labels: tuple[str, ...] = ()
    logs: tuple[str, ...] = ()
    weight: str | None = None
    principal: int = 0  # fit this many principal components in place of the columns
    keep_outliers: bool = False


@dataclass(frozen=True, eq=False)
class Dataset:
    source: Source
    spec: DataSpec
    features: Features  # without the columns that were left out
    rows: Floats  # one for each row of the table, NaN where a cell is missing
    weights: Floats | None
    training: TrainingData
    left_out: tuple[str, ...]  # why each column that could not be fitted was dropped

    @property
    def frame(self) -> pd.DataFrame:
        return self.source.table.frame

    @cached_property
    def digest(self) -> str:
        """Identifies what is fitted. Labels play no part in that."""
        spec = self.spec
        choices = (spec.columns, spec.logs, spec.weight, spec.principal, spec.keep_outliers)
        return hashlib.sha256(repr((self.source.digest, choices)).encode()).hexdigest()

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
    def omissions(self) -> tuple[str, ...]:
        """The columns and rows that are left out, or count for more or less than one."""
        notes = [f"{reason} It is left out." for reason in self.left_out]
        if len(outliers := np.flatnonzero(self.training.outliers)):
            named = listed(
                [self._outlier_row(position) for position in outliers[:5]], len(outliers)
            )
            notes.append(
                f"{counted(len(outliers), 'row')} far from all the others, set aside: {named}."
            )
        if self.weights is not None:
            notes.append(
                f"Rows are weighted by “{self.spec.weight}”, and count as "
                f"{self.training.total:,.0f} rows in all."
            )
        return tuple(notes)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was done to the rows and columns between reading and fitting."""
        notes = list(self.omissions)
        if empty := int(np.isnan(self.rows).all(axis=1).sum()):
            notes.append(
                f"{counted(empty, 'row')} with no value in any fitted column, left out of the fit."
            )
        if gappy := sum(len(block) for block in self.training.blocks if block.patterns is not None):
            notes.append(
                f"{counted(gappy, 'row')} with missing cells, fitted on the cells that are there."
            )
        if self.features.loadings is not None:
            notes.append(
                f"The fit uses {len(self.names)} principal components of "
                f"{len(self.features.columns)} standardised columns; a missing cell counts as its "
                "column's mean."
            )
        return tuple(notes)

    def weights_at(self, positions: Ints) -> Floats | None:
        return None if self.weights is None else self.weights[positions]

    def row_numbers(self, positions: Ints) -> Ints:
        return self.source.table.row_numbers(positions)

    def _outlier_row(self, position: int) -> str:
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


def default_spec(table: Table) -> DataSpec:
    return DataSpec(table.measurements, table.labels)


def build_dataset(source: Source, spec: DataSpec) -> Dataset:
    """A column that carries no information is left out, with a note. Other faults are raised."""
    frame = source.table.frame
    if not spec.columns:
        raise DataError("There is no column of measurements to fit.")
    check_shape((len(frame), spec.principal or len(spec.columns)))
    weights = _weights(frame, spec.weight)
    columns, left_out = list(spec.columns), []
    while True:
        principal = min(spec.principal, MAX_FITTED_COLUMNS)
        features = choose_features(frame, columns, spec.logs, principal)
        rows = features.apply(frame)
        try:
            training = prepare(
                rows, weights, names=features.names, set_aside=not spec.keep_outliers
            )
        except DataError as error:
            if error.column is None or principal or len(columns) == 1:
                raise
            del columns[error.column]
            left_out.append(str(error))
        else:
            rows.flags.writeable = False
            return Dataset(source, spec, features, rows, weights, training, tuple(left_out))


def _weights(frame: pd.DataFrame, column: str | None) -> Floats | None:
    if column is None:
        return None
    if column not in frame.columns:
        raise DataError(f"The table has no column “{column}” to take weights from.")
    check_numeric(frame[[column]])
    return checked_weights(frame[column].to_numpy(float, na_value=np.nan), len(frame))
