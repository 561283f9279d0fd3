"""Rows made ready for fitting: checked, cleared of wild rows, and standardised."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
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
from gmm_core.preparation.floor import clip_eigenvalues
from gmm_core.preparation.outliers import joint_outliers, outlying_values
from gmm_core.preparation.point_masses import PointMass, find_point_masses
from gmm_core.preparation.rounding import rounding_step, tally

_LEAST_VARIANCE = 1e-26  # of a standardised column: a float resolves little less
_BLOCK_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class TrainingData:
    columns: Floats  # (columns, rows), standardised, with complete rows first
    weights: Floats | None
    centre: Floats
    scale: Floats
    floor: Floats  # the least variance of each standardised column
    outliers: Mask  # over the rows as given
    point_masses: tuple[PointMass, ...]
    row_worth: float = 1.0  # how much weight a typical row of a thinned sample stands for

    @property
    def n_columns(self) -> int:
        return self.columns.shape[0]

    @property
    def n_rows(self) -> int:
        return self.columns.shape[1]

    @cached_property
    def total(self) -> float:
        """N: the number of rows, counted by their weights."""
        return float(self.n_rows if self.weights is None else self.weights.sum())

    @cached_property
    def blocks(self) -> Blocks:
        gappy = np.isnan(self.columns[:, -1]).any()
        return lay_out(self.columns, self.weights, np.arange(self.n_rows) if gappy else None)

    @cached_property
    def log_jacobian(self) -> float:
        """A log-likelihood in standardised units, less this, is one in the data's units."""
        present = (~np.isnan(column) for column in self.columns)
        counts = [seen.sum() if self.weights is None else self.weights @ seen for seen in present]
        return float(np.log(self.scale) @ counts)

    @cached_property
    def filled(self) -> Floats:
        """The columns with missing cells at the mean: good enough to place a start, no more."""
        return self.columns if self.blocks[-1].patterns is None else np.nan_to_num(self.columns)

    @cached_property
    def covariance(self) -> Floats:
        return clip_eigenvalues(
            np.atleast_2d(np.cov(self.filled, aweights=self.weights, ddof=0))[None], self.floor
        )[0]

    def subset(self, rows: Ints, weights: Floats | None, row_worth: float = 1.0) -> "TrainingData":
        """These rows, which must be in ascending order."""
        columns = self.columns.take(rows, axis=1)
        return replace(self, columns=columns, weights=weights, row_worth=row_worth)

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

    def check_supports(self, components: int, family: Family) -> None:
        checks.check_count(components)
        if (distinct := self.count_distinct(components)) < components:
            raise DataError(
                f"{components} components need at least {components} distinct rows, "
                f"but there are only {distinct}."
            )
        if not family.diagonal and self.n_rows <= self.n_columns:
            raise DataError(
                f"{self.n_rows} rows are too few to estimate how {self.n_columns} columns vary "
                "together. Choose fewer columns, or the diagonal family."
            )

    def count_distinct(self, enough: int) -> int:
        """The number of distinct rows, or some number of them that is at least `enough`."""
        seen = np.empty((0, self.n_columns))
        start, length = 0, 4 * enough
        while len(seen) < enough and start < self.n_rows:
            block = np.nan_to_num(self.columns[:, start : start + length].T, nan=np.inf)
            seen = np.unique(np.r_[seen, block], axis=0)
            start, length = start + length, min(4 * length, _BLOCK_ROWS)
        return len(seen)


@serial_blas()
def prepare(
    rows: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    names: Sequence[str] | None = None,
    set_aside: bool = True,
) -> TrainingData:
    """Check and standardise `rows`, shape (rows, columns), in which NaN marks a missing cell."""
    table = _as_numbers(rows)
    checks.check_shape(table.shape)
    names = getattr(rows, "columns", None) if names is None else names
    labels = checks.column_labels(names, table.shape[1])
    checks.check_finite(table, labels)
    weights = checks.checked_weights(sample_weight, len(table))

    columns = np.array(table.T, dtype=float, order="C")
    used = ~np.isnan(columns).all(axis=0)
    if weights is not None:
        used &= weights > 0
    outliers = np.zeros(len(table), dtype=bool)
    steps = np.empty(len(columns))
    for j, column in enumerate(columns):
        values = tally(column, weights) if used.all() else tally(column[used], _only(weights, used))
        checks.check_spread(values.values, labels[j], j)
        steps[j] = rounding_step(values)
        if set_aside and len(outlying := outlying_values(values)):
            outliers |= np.isin(column, outlying) & used
        del values
    if set_aside and len(columns) > 1:
        outliers |= joint_outliers(columns, weights, used & ~outliers)
    if not (used := used & ~outliers).all():
        columns, weights = _keep_in_place(columns, used), _only(weights, used)
        for j, column in enumerate(columns):
            present = column[~np.isnan(column)]
            ends = np.array([present.min(), present.max()]) if len(present) else present
            checks.check_spread(ends, labels[j], j)

    centre, scale = np.array([_standardise(column, weights) for column in columns]).T
    order = sort_by_pattern(columns)
    reorder_in_place(columns, order)
    weights = weights if order is None else _only(weights, order)
    # A variance of step²/12 still lets BIC choose a spike on each value; step²/4 does not.
    floor = np.maximum((steps / scale) ** 2 / 4, _LEAST_VARIANCE)
    data = TrainingData(
        columns,
        weights,
        centre,
        scale,
        floor,
        outliers,
        find_point_masses(columns, weights, centre, scale),
    )

    complete = data.blocks[0]
    enough = len(columns) + 1 if order is None else 2 * len(columns) + 5
    if complete.patterns is None and len(complete) >= enough and len(columns) > 1:
        precision = 1e-7 if table.dtype == np.float32 else 1e-14
        checks.check_independent(complete.columns, precision * (3 + np.abs(centre) / scale), labels)
    return data


def without_point_masses(data: TrainingData, rng: np.random.Generator) -> TrainingData:
    """Cells on a heap among other values count as missing. A heap that stands apart is blurred."""
    if not data.point_masses:
        return data
    columns = data.columns.copy()
    for mass in data.point_masses:
        cells = np.flatnonzero(columns[mass.column] == mass.standardised)
        blurred = rng.normal(mass.standardised, mass.blur, len(cells))
        columns[mass.column, cells] = blurred if mass.blur else np.nan
    kept = ~np.isnan(columns).all(axis=0)
    columns = columns.compress(kept, axis=1)
    weights = None if data.weights is None else data.weights[kept]
    order = sort_by_pattern(columns)
    reorder_in_place(columns, order)
    if weights is not None and order is not None:
        weights = weights[order]
    return replace(data, columns=columns, weights=weights)


def _as_numbers(rows: ArrayLike) -> np.ndarray:
    """float32 is kept for now, as it tells how much of each value is rounding."""
    if isinstance(rows, pd.DataFrame):
        single = (rows.dtypes == np.float32).all()
        return rows.to_numpy(np.float32 if single else float, na_value=np.nan)
    try:
        return np.asarray(rows, np.float32 if getattr(rows, "dtype", None) == np.float32 else float)
    except (TypeError, ValueError) as error:
        raise DataError(f"The rows are not a table of numbers: {error}") from error


def _only(weights: Floats | None, rows: Mask | Ints) -> Floats | None:
    return None if weights is None else weights[rows]


def _keep_in_place(columns: Floats, rows: Mask) -> Floats:
    count = np.count_nonzero(rows)
    for column in columns:
        column[:count] = column[rows]
    return columns[:, :count]


def _standardise(column: Floats, weights: Floats | None) -> tuple[float, float]:
    """Standardise in place, and give the mean and standard deviation that were taken out."""
    missing = np.isnan(column)
    present = ~missing if missing.any() else slice(None)
    shares = None if weights is None else weights[present]
    centre = np.average(column[present], weights=shares)
    column -= centre
    scale = np.sqrt(np.average(column[present] ** 2, weights=shares))
    column /= scale
    return float(centre), float(scale)
