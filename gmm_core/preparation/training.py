"""Rows made ready for fitting: checked, cleared of outliers, sorted and standardised."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from gmm_core.arrays import Floats, Ints, Mask
from gmm_core.errors import DataError
from gmm_core.families import Family
from gmm_core.kernel.batch import MixtureBatch
from gmm_core.kernel.blocks import Blocks, lay_out, reorder_in_place, sort_by_pattern
from gmm_core.kernel.threads import serial_blas
from gmm_core.linalg import outer
from gmm_core.mixture import Mixture
from gmm_core.preparation import checks
from gmm_core.preparation.floor import Floor, clip_eigenvalues
from gmm_core.preparation.outliers import SetAside, joint_outliers, outlying_values
from gmm_core.preparation.rounding import resolution_of, sort_column
from gmm_core.preparation.valleys import Stretch, stretch
from gmm_core.preparation.weights import WeightKind, resolve_weights, row_keys

_BLOCK_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class TrainingData:
    columns: Floats  # (columns, rows), standardised, with complete rows first
    weights: Floats | None
    centre: Floats
    scale: Floats
    floors: Floor
    outliers: Mask  # the rows, as given, of which a cell or the whole was set aside
    set_aside: SetAside
    intervals: Floats | None = None  # (2, columns, rows), standardised, as the kernel takes them
    row_worth: float = 1.0  # how much weight a typical row of a subsample stands for
    positions: Ints | None = None  # of the rows as they were given, if that was asked for

    @property
    def n_columns(self) -> int:
        return self.columns.shape[0]

    @property
    def n_rows(self) -> int:
        return self.columns.shape[1]

    @property
    def floor(self) -> Floats:
        """The least variance of each standardised column, wherever a component lies."""
        return self.floors.least

    @cached_property
    def total(self) -> float:
        """N: the number of rows, counted by their weights."""
        return float(self.n_rows if self.weights is None else self.weights.sum())

    @property
    def row_weights(self) -> Floats:
        return np.ones(self.n_rows) if self.weights is None else self.weights

    @cached_property
    def is_complete(self) -> bool:
        return not np.isnan(self.columns[:, -1]).any()

    @cached_property
    def incomplete_rows(self) -> int:
        return sum(len(block) for block in self.blocks if block.patterns is not None)

    @cached_property
    def bounded_cells(self) -> int:
        return sum(block.bounds[0].size for block in self.blocks if block.bounds is not None)

    @cached_property
    def blocks(self) -> Blocks:
        order = None if self.is_complete else np.arange(self.n_rows)
        return lay_out(self.columns, self.weights, order, self.intervals)

    @cached_property
    def tallied(self) -> Blocks:
        """For sums: where most rows are repeats, as on short scales, each once with its weight."""
        opens = np.zeros(self.n_rows, dtype=bool)
        ends = () if self.intervals is None else self.intervals.reshape(-1, self.n_rows)
        for line in (*self.columns, *ends):
            bits = line.view(np.uint64)  # so that NaN equals NaN
            opens[1:] |= bits[1:] != bits[:-1]
            if np.count_nonzero(opens) > self.n_rows / 2:
                return self.blocks
        starts = np.r_[0, np.flatnonzero(opens)]
        return self.subset(starts, np.add.reduceat(self.row_weights, starts)).blocks

    @cached_property
    def log_jacobian(self) -> float:
        """A log-likelihood in standardised units, less this, is one in the data's units."""
        present = (~np.isnan(column) for column in self.columns)
        counts = [seen.sum() if self.weights is None else self.weights @ seen for seen in present]
        return float(np.log(self.scale) @ counts)

    @cached_property
    def filled(self) -> Floats:
        """With missing cells at the mean, or as near as their bounds allow: enough for a start."""
        if self.is_complete:
            return self.columns
        filled = np.nan_to_num(self.columns)
        if self.intervals is None:
            return filled
        return np.fmin(np.fmax(filled, self.intervals[0]), self.intervals[1])

    @cached_property
    def covariance(self) -> Floats:
        covariance = np.atleast_2d(np.cov(self.filled, aweights=self.weights, ddof=0))
        return clip_eigenvalues(covariance[None], self.floor)[0]

    @cached_property
    def stretch(self) -> Stretch | None:
        return stretch(self.columns, self.row_weights, self.floor, self.covariance)

    def subset(self, rows: Ints, weights: Floats | None, row_worth: float = 1.0) -> "TrainingData":
        """These rows, which must be in the order of `sort_by_pattern`, as ascending ones are."""
        return replace(
            self,
            columns=self.columns.take(rows, axis=1),
            intervals=None if self.intervals is None else self.intervals.take(rows, axis=2),
            weights=weights,
            row_worth=row_worth,
            positions=None if self.positions is None else self.positions[rows],
        )

    def by_pattern(self) -> "TrainingData":
        """Back in the order of `sort_by_pattern`, after a change in which cells are missing."""
        order = sort_by_pattern(self.columns, self.intervals)
        return self if order is None else self.subset(order, _only(self.weights, order))

    def to_batch(self, mixture: Mixture) -> MixtureBatch:
        if mixture.n_columns != self.n_columns:
            raise DataError(
                f"The start has {mixture.n_columns} columns, the data {self.n_columns}."
            )
        means = (mixture.means - self.centre) / self.scale
        covariances = mixture.covariances / outer(self.scale)
        return MixtureBatch(mixture.weights[None], means[None], covariances[None])

    def to_mixture(self, batch: MixtureBatch) -> Mixture:
        """The first model of the batch, in the data's units."""
        means = batch.means[0] * self.scale + self.centre
        return Mixture(batch.weights[0], means, batch.covariances[0] * outer(self.scale))

    def allows(self, family: Family) -> bool:
        """Whether there are the rows to tell how the columns vary together, if `family` asks."""
        return family.diagonal or self.n_rows > self.n_columns

    def check_supports(self, components: int, family: Family) -> None:
        checks.check_count(components)
        if (distinct := self.count_distinct(components)) < components:
            raise DataError(
                f"{components} components need at least {components} distinct rows, "
                f"but there are only {distinct}."
            )
        if not self.allows(family):
            raise DataError(
                f"{self.n_rows} rows are too few to estimate how {self.n_columns} columns vary "
                "together. Choose fewer columns, or the diagonal family."
            )

    def count_distinct(self, enough: int) -> int:
        """The number of distinct rows, or some number of them that is at least `enough`."""
        seen = np.empty(0, dtype=np.uint64)
        start, length = 0, 4 * enough
        while len(seen) < enough and start < self.n_rows:
            part = slice(start, start + length)
            cells = self.columns[:, part]
            if self.intervals is not None:
                cells = np.vstack([cells, *self.intervals[:, :, part]])
            seen = np.union1d(seen, row_keys(cells.T))
            start, length = start + length, min(4 * length, _BLOCK_ROWS)
        return len(seen)


@serial_blas()
def prepare(
    rows: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    weight_kind: WeightKind | None = None,
    names: Sequence[str] | None = None,
    set_aside: bool = True,
    intervals: Floats | None = None,
    checked: bool = True,
    numbered: bool = False,
    ridge: float = 0.0,
) -> TrainingData:
    """Check and standardise `rows`, shape (rows, columns), in which NaN marks a missing cell.

    `intervals`, shape (2, rows, columns), gives the ends between which a cell is known to lie, and
    is NaN for any other. Such a cell's value in `rows` only helps to standardise its column.
    Unless it is `checked`, there may be any number of columns, and one may follow from others.
    With a `ridge` to be added to each variance, one may follow from others or be constant.
    """
    table = checks.as_numbers(rows)
    if checked:
        checks.check_shape(table.shape)
    names = getattr(rows, "columns", None) if names is None else names
    labels = checks.column_labels(names, table.shape[1])
    checks.check_finite(table, labels)
    resolved = resolve_weights(table, sample_weight, weight_kind)
    weights = None if resolved is None else resolved.values
    counts = weights if resolved and resolved.kind == "counts" else None

    columns = np.array(table.T, dtype=float, order="C")
    if weights is not None:
        columns[:, weights == 0] = np.nan
    outliers = np.zeros(len(table), dtype=bool)
    outlying, resolutions = [], []
    for j, column in enumerate(columns):
        ordered = sort_column(column, counts)
        if not (ridge and len(ordered.values) and not np.ptp(ordered.values)):
            checks.check_spread(ordered.values, labels[j], j)
        outlying.append(outlying_values(ordered) if set_aside else np.empty(0))
        if len(outlying[j]):
            outliers |= (cells := np.isin(column, outlying[j]))
            column[cells] = np.nan
            ordered = sort_column(column, counts)
        if intervals is not None:
            ordered = sort_column(np.where(np.isnan(intervals[0, :, j]), column, np.nan), counts)
        resolutions.append(resolution_of(ordered))
        del ordered

    places = _canonical_order(columns, weights)
    reorder_in_place(columns, places)
    joint = np.zeros(len(places), dtype=bool)
    if set_aside:
        joint = joint_outliers(columns, _only(counts, places))
        outliers[places[joint]] = True
    aside = SetAside(tuple(outlying), row_keys(table[places[joint]]))
    if not (used := ~joint & ~np.isnan(columns).all(axis=0)).all():
        columns, places = _keep_in_place(columns, used), places[used]
    for j, column in enumerate(columns if outliers.any() and not ridge else ()):
        checks.check_spread(
            np.array([np.fmin.reduce(column), np.fmax.reduce(column)]), labels[j], j
        )

    weights = _only(weights, places)
    centre, scale = np.array([_standardise(column, weights, ridge) for column in columns]).T
    if intervals is not None:
        intervals = np.ascontiguousarray(((intervals[:, places] - centre) / scale).mT)
        intervals[:, np.isnan(columns)] = np.nan
        columns[~np.isnan(intervals[0])] = np.nan
    positions = places if numbered else None
    del places
    order = sort_by_pattern(columns, intervals)
    for part in (columns, intervals, weights, positions):
        reorder_in_place(part, order)
    floors = Floor.of(
        [r.standardised(c, s) for r, c, s in zip(resolutions, centre, scale, strict=True)]
    )
    data = TrainingData(
        columns, weights, centre, scale, floors, outliers, aside, intervals, positions=positions
    )

    complete = data.blocks[0]
    enough = len(columns) + 1 if order is None else 2 * len(columns) + 5
    checked = checked and not ridge
    if checked and complete.patterns is None and len(complete) >= enough and len(columns) > 1:
        precision = 1e-7 if table.dtype == np.float32 else 1e-14
        checks.check_independent(complete.columns, precision * (3 + np.abs(centre) / scale), labels)
    return data


def _canonical_order(columns: Floats, weights: Floats | None) -> Ints:
    """An order that depends on the rows alone, not on how they came nor on the columns' units.

    Seeded draws then pick the same rows, so the same table always gives the same model.
    """
    key = np.zeros(columns.shape[1])
    # Under arbitrary factors, rows that differ all but never tie.
    factors = np.random.default_rng(0).uniform(1, 2, len(columns) + 1)
    for factor, column in zip(factors, [*columns, weights], strict=True):
        if column is not None and (low := np.fmin.reduce(column)) < (
            high := np.fmax.reduce(column)
        ):
            for start in range(0, len(key), _BLOCK_ROWS):
                part = slice(start, start + _BLOCK_ROWS)
                key[part] += factor * np.fmax((column[part] - low) / (high - low), -1)
    return np.argsort(key)


def _only(weights: Floats | None, rows: Mask | Ints) -> Floats | None:
    return None if weights is None else weights[rows]


def _keep_in_place(columns: Floats, rows: Mask) -> Floats:
    count = np.count_nonzero(rows)
    for column in columns:
        column[:count] = column[rows]
    return columns[:, :count]


def _standardise(column: Floats, weights: Floats | None, ridge: float) -> tuple[float, float]:
    """Standardise in place, and give the mean and standard deviation that were taken out."""
    missing = np.isnan(column)
    present = ~missing if missing.any() else slice(None)
    shares = None if weights is None else weights[present]
    centre = np.average(column[present], weights=shares)
    column -= centre
    is_constant = ridge and not np.ptp(column[present])
    scale = np.sqrt(ridge if is_constant else np.average(column[present] ** 2, weights=shares))
    column /= scale
    return float(centre), float(scale)
