"""A table with its columns chosen and made ready to fit: what every page and command works on."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import cast

import numpy as np
import pandas as pd

from gmm_core.arrays import Floats, Ints, Mask, at_most
from gmm_core.errors import DataError
from gmm_core.groups.search_data import SearchData
from gmm_core.groups.zeros import fit_zero_chances
from gmm_core.limits import MAX_FITTED_COLUMNS
from gmm_core.mixture import Mixture
from gmm_core.notes import Note, NoteKind
from gmm_core.prediction.presence import presence
from gmm_core.preparation.checks import check_numeric, check_shape
from gmm_core.preparation.derived import check_not_derived
from gmm_core.preparation.joins import find_join, implied_key
from gmm_core.preparation.scales import SCALE_WORDS, ScaleKind
from gmm_core.preparation.training import TrainingData, prepare
from gmm_core.preparation.weights import (
    WeightKind,
    Weights,
    as_counts,
    checked_weights,
    discount_copies,
    discounted,
    resolve_weights,
)
from gmm_core.project.notes import outlier_notes, recording_notes, weights_note
from gmm_core.project.specs import DataSpec
from gmm_core.tables.features import Cells, Features, choose_features, find_features
from gmm_core.tables.names import ScaledName, heading
from gmm_core.tables.source import Source
from gmm_core.tables.table import Role, Table
from gmm_core.wording import counted, listed, quoted

_PRINCIPAL_AS_GIVEN = 10
_USUAL_OUTCOMES = 4
_NEARLY_CONSTANT = 0.99  # a label with this share in one value says little of any group
_MOST_OFF_SCALE = 0.02  # of a column's cells, or one: with more, the scale does not suit it

_ROWS_FOR_ZEROS = 20_000  # enough to know a chance to within a point or so


@dataclass(frozen=True, eq=False)
class Dataset:
    source: Source
    spec: DataSpec  # with its columns, labels and weight filled in
    features: Features  # without the columns that were left out
    cells: Cells  # one row for each of the table's
    weighting: Weights | None
    training: TrainingData
    left_out: tuple[Note, ...]  # why each column that could not be fitted was dropped

    @property
    def frame(self) -> pd.DataFrame:
        return self.source.table.frame

    @property
    def rows(self) -> Floats:
        """On the columns' scales, with NaN where a cell is missing."""
        return self.cells.rows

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
    def outcomes(self) -> tuple[str, ...]:
        """The columns to compare between the groups. A fitted one would differ by construction."""
        if self.spec.outcomes is None:
            commonest = ((self.frame[n].value_counts(normalize=True).max(), n) for n in self.labels)
            varied = (name for share, name in commonest if share < _NEARLY_CONSTANT)
            return tuple(islice(varied, _USUAL_OUTCOMES))
        return tuple(name for name in self.spec.outcomes if name not in self.features.columns)

    @property
    def is_tally(self) -> bool:
        return self.weighting is not None and self.weighting.kind == "counts"

    @cached_property
    def search_data(self) -> SearchData:
        return SearchData.of(self.training, self.features, self.cells, self.weights, self.is_tally)

    @cached_property
    def digest(self) -> str:
        """Identifies what is fitted. Labels and outcomes play no part in that."""
        key = self.source.digest, replace(self.spec, labels=(), outcomes=None)
        return hashlib.sha256(repr(key).encode()).hexdigest()

    @cached_property
    def names(self) -> tuple[ScaledName, ...]:
        """Of the fitted columns, as the table has them, with any units that the file gave."""
        units, features = self.source.table.units, self.features
        ends = zip(
            np.fmin.reduce(self.rows).tolist(), np.fmax.reduce(self.rows).tolist(), strict=True
        )
        headings = (heading(name, units.get(name)) for name in features.own_names)
        return tuple(map(ScaledName, headings, features.scales, ends))

    @cached_property
    def fitted(self) -> Ints:
        """The positions of the rows that a fit uses."""
        used = ~self.training.outliers & ~np.isnan(self.rows).all(axis=1)
        return np.flatnonzero(used if self.weights is None else used & (self.weights > 0))

    @cached_property
    def rows_used(self) -> int:
        """Those that are zero throughout count too, towards the chances of a zero."""
        zeros = self.cells.zero_throughout
        counted = zeros if self.weights is None else zeros & (self.weights > 0)
        return self.training.n_rows + int(np.count_nonzero(counted))

    @cached_property
    def truth(self) -> Mixture | None:
        truth, measurements = self.source.truth, self.source.table.measurements
        if truth is None or not set(self.features.names) <= set(measurements):
            return None
        return truth.marginal([measurements.index(name) for name in self.features.names])

    @cached_property
    def outliers(self) -> Mask:
        """The rows of which a cell, or the whole, is set aside."""
        return self.training.outliers | self.cells.unusable.any(axis=1)

    @cached_property
    def omissions(self) -> tuple[Note, ...]:
        """The columns and cells that are left out, and how much the rows count for."""
        notes = [
            *self.left_out,
            *outlier_notes(self.source.table, self.features, self.cells, self.training),
        ]
        if self.weighting is not None:
            notes.append(weights_note(self.spec.weight, self.weighting.kind, self.training.total))
        return tuple(notes)

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        """What was done to the rows and columns between reading and fitting."""
        return *self.omissions, *recording_notes(self.source.table, self.features, self.cells)

    def weights_at(self, positions: Ints) -> Floats | None:
        return None if self.weights is None else self.weights[positions]

    def presence(self, mixture: Mixture) -> Floats:
        return presence(mixture, self.rows, self.weights)

    def zero_chances(self, mixture: Mixture) -> Floats:
        """Shape (components, the columns in which zero means none)."""
        if not (columns := self.features.zero_columns):
            return np.zeros((mixture.n_components, 0))
        # Not the fitted rows alone, which lack those that are zero throughout.
        positions = np.flatnonzero(~self.cells.empty)
        positions = positions[:: len(positions) // _ROWS_FOR_ZEROS + 1]
        weights = np.ones(len(positions)) if self.weights is None else self.weights[positions]
        cells = self.cells.take(positions)
        return fit_zero_chances(mixture, cells, columns, weights / weights.mean())

    @property
    def all_notes(self) -> tuple[Note, ...]:
        """Its own, and then those from reading its file."""
        return (*self.notes, *self.source.table.notes)

    def row_numbers(self, positions: Ints) -> Ints:
        return self.source.table.row_numbers(positions)

    def some(self, most: int) -> Ints:
        """The positions of the fitted rows, or of an even, repeatable sample of them."""
        return at_most(self.fitted, most)


def resolved(spec: DataSpec, table: Table) -> DataSpec:
    """With the columns, labels and weight that it leaves open taken from the table."""
    claimed = {*(spec.columns or ()), *(spec.labels or ()), *(spec.outcomes or ())}
    weight = spec.weight
    if weight is None:
        weight = table.weight if table.weight and table.weight not in claimed else ""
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
    named = (
        *spec.columns,
        *(spec.labels or ()),
        *(spec.outcomes or ()),
        *spec.scales,
        *filter(None, [spec.weight]),
    )
    if absent := [quoted(name) for name in named if name not in table.frame]:
        raise DataError(f"The table has no column {listed(absent)}.")
    columns = list(spec.columns)
    check_shape((len(table.frame), len(columns) if spec.principal == 0 else 1))
    weighting, left_out = _weighting(table, spec, columns)
    columns = [name for name in columns if all(name != note.column for note in left_out)]
    features = _features(table, spec, columns, weighting)
    while True:
        cells = features.read(table)
        try:
            _check_scales(features, cells, table)
            training = prepare(
                cells.rows,
                None if weighting is None else weighting.values,
                weight_kind=weighting.kind if weighting and spec.weight else "counts",
                names=features.own_names,
                set_aside=not spec.keep_outliers,
                intervals=cells.intervals,
                numbered=cells.vague is not None,
            )
            if not spec.as_given and features.loadings is None:
                check_not_derived(training, features.scales, features.columns)
        except DataError as error:
            if error.column is None or features.loadings is not None or len(columns) == 1:
                raise
            dropped = columns.pop(error.column)
            left_out.append(Note(NoteKind.DROPPED_COLUMN, f"{error} It is left out.", dropped))
            features = features.without(error.column)
        else:
            cells.rows.flags.writeable = False
            return Dataset(source, spec, features, cells, weighting, training, tuple(left_out))


def _features(
    table: Table, spec: DataSpec, columns: list[str], weighting: Weights | None
) -> Features:
    kinds = cast(dict[str, ScaleKind], spec.scales)
    principal = spec.principal
    if spec.as_given and principal is None:
        principal = _PRINCIPAL_AS_GIVEN if len(columns) > MAX_FITTED_COLUMNS else 0
    if spec.as_given and not set(kinds.values()) - {"none", "log"}:
        return choose_features(table.frame, columns, spec.logs, principal or 0)
    if spec.as_given:
        kinds = dict.fromkeys(columns, cast(ScaleKind, "none")) | kinds
    counts = (
        weighting.values if weighting and (weighting.kind == "counts" or not spec.weight) else None
    )
    return find_features(table, columns, kinds, counts, principal, not spec.keep_outliers)


def _check_scales(features: Features, cells: Cells, table: Table) -> None:
    for j in np.flatnonzero(cells.unusable.sum(axis=0) > max(_MOST_OFF_SCALE * len(cells.rows), 1)):
        name, scale = features.columns[j], features.recordings[j].scale
        values = table.frame[name].to_numpy(float, na_value=np.nan)[cells.unusable[:, j]]
        off = values[~np.isfinite(scale.forward(values))]
        if len(off) > max(_MOST_OFF_SCALE * len(cells.rows), 1):
            raise DataError(
                f"Column {quoted(name)} has {counted(len(off), 'value')}, such as {off[0]:g}, "
                "with no "
                f"{SCALE_WORDS[scale.kind]}."
            )


def _weighting(
    table: Table, spec: DataSpec, columns: list[str]
) -> tuple[Weights | None, list[Note]]:
    """And a note for each column that is left out, in place of a discount for its repeats."""
    rows = choose_features(table.frame, columns).values(table.frame)
    if spec.weight:
        return _given_weights(table, spec, rows), []
    if spec.as_given or spec.weight_kind == "counts":
        return None, []
    keys = (table.frame[name] for name, role in table.roles.items() if role is Role.IDENTIFIER)
    if copies := discount_copies(rows):
        return copies, []
    if not (join := find_join(rows, keys)):
        join = None if (key := implied_key(rows)) is None else find_join(rows, [key])
        return discounted(len(rows), join.worth if join else len(rows)), []
    if not join.better_left_out:
        return discounted(len(rows), join.worth), []
    names, why = (columns[j] for j in join.better_left_out), f"only repeats with {quoted(join.key)}"
    return None, [
        Note(NoteKind.DROPPED_COLUMN, f"Column {quoted(name)} {why}. It is left out.", name)
        for name in names
    ]


def _given_weights(table: Table, spec: DataSpec, rows: Floats) -> Weights | None:
    check_numeric(table.frame[[spec.weight]])
    blank = 0 if spec.weight == table.weight else np.nan  # a survey gives some rows no weight
    weights = checked_weights(table.frame[spec.weight].to_numpy(float, na_value=blank), len(rows))
    if spec.weight == table.counts and spec.weight_kind != "relative":
        return Weights(as_counts(weights), "counts")
    return resolve_weights(rows, weights, cast(WeightKind | None, spec.weight_kind))
