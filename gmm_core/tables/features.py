"""From a table's columns to the numbers that are fitted: scales, then any principal components."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from gmm_core.arrays import Floats, Ints, Mask
from gmm_core.errors import DataError
from gmm_core.preparation.checks import check_finite, check_numeric, column_labels
from gmm_core.preparation.gaps import Gaps, Noise
from gmm_core.preparation.recording import Recording, find_recording
from gmm_core.preparation.reduction import (
    WIDE,
    principal_components,
    share_a_unit,
)
from gmm_core.preparation.scales import Scale, ScaleKind
from gmm_core.preparation.straightness import bent_columns
from gmm_core.preparation.weights import some_rows
from gmm_core.tables.table import Table

LOG_OF_COUNT = Scale("log", 1.0)

_FEW_ZEROS = 0.1  # of the cells: so many may be amounts that were rounded down
_VOTERS = 15  # columns, which choose the scale of all that share a unit
_ROWS_FOR_ROUNDING = 2_000
_FORMULAS = {"none": "{}", "log": "log({})", "log1p": "log(1 + {})", "root": "√({})"}
_FORMULAS |= {"signed": "asinh({})", "share": "logit({})"}


class Cells(NamedTuple):
    """A table's rows as a fit takes them."""

    rows: Floats  # (rows, fitted columns); a cell at a limit holds the limit
    intervals: Floats | None  # (2, rows, fitted columns), as `Mixture` takes them
    zeros: Mask  # (rows, the columns in which zero means none)
    unusable: Mask  # (rows, columns): slips, and values off the scale, which count as missing
    vague: Mask | None = None  # (rows, columns): the gaps of rows with vague principal components

    def take(self, positions: Ints | slice) -> "Cells":
        intervals = None if self.intervals is None else self.intervals[:, positions]
        vague = None if self.vague is None else self.vague[positions]
        return Cells(
            self.rows[positions], intervals, self.zeros[positions], self.unusable[positions], vague
        )

    @property
    def zero_throughout(self) -> Mask:
        """The rows that have zeros, and no amount."""
        return np.asarray(np.isnan(self.rows).all(axis=1) & self.zeros.any(axis=1))

    @property
    def empty(self) -> Mask:
        """The rows of which nothing is known."""
        return np.asarray(np.isnan(self.rows).all(axis=1) & ~self.zeros.any(axis=1))


@dataclass(frozen=True, eq=False)
class Features:
    columns: tuple[str, ...]
    recordings: tuple[Recording, ...]
    centre: Floats | None = None  # with `loadings`, rows become (row − centre) @ loadings.T
    loadings: Floats | None = None
    spreads: Floats | None = None  # what the columns were divided by, to find those
    noise: Noise | None = None
    variance_kept: float | None = None
    residuals: Floats | None = None  # the columns' standard deviations around those components

    @property
    def transforms(self) -> tuple[str, ...]:
        """Each column's kind of scale, or "log1p" for the logarithm of one more than a count."""
        scales = (recording.scale for recording in self.recordings)
        return tuple("log1p" if scale == LOG_OF_COUNT else scale.kind for scale in scales)

    @property
    def names(self) -> tuple[str, ...]:
        """Of the fitted columns, with their scales."""
        if self.loadings is not None:
            return self.own_names
        parts = zip(self.columns, self.transforms, self.scales, strict=True)
        return tuple(
            _FORMULAS[kind].format(
                f"{name} + {scale.shift:g}" if scale.shift and kind in ("log", "root") else name
            )
            for name, kind, scale in parts
        )

    @property
    def own_names(self) -> tuple[str, ...]:
        """Of the fitted columns, as the table has them."""
        if self.loadings is None:
            return self.columns
        return tuple(f"PC{number + 1}" for number in range(len(self.loadings)))

    @property
    def scales(self) -> tuple[Scale, ...]:
        """Of the fitted columns."""
        if self.loadings is not None:
            return (Scale(),) * len(self.loadings)
        return tuple(recording.scale for recording in self.recordings)

    @property
    def zero_columns(self) -> list[int]:
        """Those in which zero means none."""
        return [j for j, recording in enumerate(self.recordings) if recording.zero_is_none]

    @property
    def ratings(self) -> list[int]:
        """The fitted columns that are ratings."""
        is_direct = self.loadings is None
        return [j for j, own in enumerate(self.recordings) if is_direct and own.is_rating]

    @property
    def yes_no(self) -> list[int]:
        """The ratings that have two values. One alone has nothing to go together with."""
        return [j for j in self.ratings if self.recordings[j].is_yes_no and len(self.columns) > 1]

    @property
    def gaps(self) -> Gaps:
        assert self.loadings is not None and self.spreads is not None and self.noise
        return Gaps(self.loadings * self.spreads, self.noise)

    def without(self, position: int) -> "Features":
        kept = [j for j in range(len(self.columns)) if j != position]
        return Features(
            tuple(self.columns[j] for j in kept), tuple(self.recordings[j] for j in kept)
        )

    def values(self, frame: pd.DataFrame) -> Floats:
        """In the data's units. Columns are matched by name."""
        return _numbers(frame, self.columns)

    def read(self, source: Table | pd.DataFrame) -> Cells:
        """The rows to fit or score. A cell that cannot be used counts as missing."""
        frame, typed = (
            (source.frame, source.intervals) if isinstance(source, Table) else (source, {})
        )
        rows = self.values(frame)
        unusable, zeros = np.zeros(rows.shape, dtype=bool, order="F"), []
        intervals = None
        for j, (name, recording) in enumerate(zip(self.columns, self.recordings, strict=True)):
            reading = recording.read(rows[:, j], typed.get(name))
            rows[:, j], unusable[:, j] = reading.values, reading.unusable
            zeros += [reading.zeros] * recording.zero_is_none
            if reading.intervals is not None and self.loadings is None:
                intervals = np.full((2, *rows.shape), np.nan) if intervals is None else intervals
                intervals[:, :, j] = reading.intervals
        flags = np.array(zeros, dtype=bool).reshape(len(zeros), len(rows)).T
        rows, vague = (rows, None) if self.loadings is None else self._projected(rows)
        return Cells(rows, intervals, flags, unusable, vague)

    def apply(self, frame: pd.DataFrame) -> Floats:
        """The rows alone. A value that is off its column's scale is refused."""
        cells = self.read(frame)
        for row, j in np.argwhere(cells.unusable)[:1]:
            name = self.columns[j]
            raise DataError(
                f"Column “{name}” has {float(frame[name].iloc[row]):g} in data row {row + 1}, "
                "which "
                f"has no {'logarithm' if 'log' in self.transforms[j] else 'place on its scale'}."
            )
        return cells.rows

    def own_name(self, position: int) -> str:
        return self.own_names[position]

    def to_fitted(self, position: int, value: float) -> float:
        """A value of one fitted column, from the table's own units."""
        fitted = float(self.scales[position].forward(np.array([value]))[0])
        if not np.isfinite(fitted):
            name = self.own_name(position)
            raise DataError(
                f"“{name}” is fitted as {self.names[position]}, and {value:g} has none."
            )
        return fitted

    def to_own(self, position: int, value: float) -> float:
        return float(self.scales[position].back(np.array([value]))[0])

    def unrounded(self, rows: Floats, rng: np.random.Generator, smooth: bool = False) -> Floats:
        """Fitted rows, with each cell drawn from its rounding interval.

        `smooth` draws reach into the next intervals, and so leave no steps in the density.
        """
        if self.loadings is not None:
            return rows + self._rounding_errors(len(rows), rng)
        offsets = rng.uniform(-0.5, 0.5, (1 + smooth, *rows.T.shape)).swapaxes(0, 1)
        offsets[self.yes_no, 1:] = 0  # the search reads those answers back from the draws
        return np.column_stack(list(map(Recording.unrounded, self.recordings, rows.T, offsets)))

    def restore(self, rows: Floats, zeros: Mask | None, rng: np.random.Generator) -> pd.DataFrame:
        """Fitted rows as the table would have recorded them, in its own columns and units.

        `zeros` marks the cells that are none, as in `Cells`.
        """
        if self.loadings is not None:
            if self.centre is None or self.spreads is None or self.residuals is None:
                return pd.DataFrame(rows, columns=list(self.names))
            rows = self.centre + rows @ (self.loadings * self.spreads**2)
            rows += rng.standard_normal(rows.shape) * self.residuals
        parts = zip(self.columns, self.recordings, rows.T, strict=True)
        columns = {name: recording.write(values) for name, recording, values in parts}
        for j, none in zip(self.zero_columns, () if zeros is None else zeros.T, strict=False):
            columns[self.columns[j]][none] = 0
        return pd.DataFrame(columns)

    def _rounding_errors(self, count: int, rng: np.random.Generator) -> Floats:
        """On the principal components, where those of many columns add up to a Gaussian."""
        assert self.loadings is not None
        errors = self.loadings * [own.plain_step for own in self.recordings] / np.sqrt(12)
        return rng.standard_normal((count, len(errors))) @ np.linalg.qr(errors.T, "r")

    def _projected(self, rows: Floats) -> tuple[Floats, Mask | None]:
        """The scores, and the gaps that leave any vague. A row with no cell stays empty."""
        assert self.loadings is not None and self.centre is not None
        missing = np.isnan(rows)
        rows -= self.centre
        projected = np.nan_to_num(rows, copy=False) @ self.loadings.T
        projected[empty := missing.all(axis=1)] = np.nan
        if not self.noise:  # as in a model file of version 1: a missing cell is its column's mean
            return projected, None
        missing[empty] = False
        missing[~self.gaps.predict(projected, missing)] = False
        return projected, missing if missing.any() else None


def choose_features(
    frame: pd.DataFrame, columns: Sequence[str], logs: Collection[str] = (), principal: int = 0
) -> Features:
    """The columns as they are given. One in `logs` that holds zeros takes log(1 + x)."""

    def scale(column: str) -> Scale:
        if column not in logs or column not in frame.columns:
            return Scale()
        return LOG_OF_COUNT if (frame[column] == 0).any() else Scale("log")

    features = Features(tuple(columns), tuple(Recording(scale(column)) for column in columns))
    if not principal:
        return features
    return replace(
        features, **principal_components(features.apply(frame), principal, True)._asdict()
    )


def find_features(
    table: Table,
    columns: Sequence[str],
    kinds: Mapping[str, ScaleKind],
    counts: Floats | None,
    principal: int | None,
    set_aside: bool,
) -> Features:
    """Each column as it was recorded, on the scale that `kinds` names or else one that is found.

    Unless the number of `principal` components is given, only a wide table is reduced to them.
    """
    values = _numbers(table.frame, columns)
    reduce = len(columns) > WIDE if principal is None else principal > 0
    shared = reduce and share_a_unit(values)
    alike = _recordings_in_one_unit(values) if shared else []

    def recording(j: int, kind: ScaleKind | None) -> Recording:
        if shared and kind is None:
            return alike[j]
        column, typed = values[:, j], table.intervals.get(columns[j])
        # A projection needs a position for every cell, so there a pile is a value like any other.
        return find_recording(column, counts, kind, set_aside, not reduce, typed)

    found = [recording(j, kinds.get(name)) for j, name in enumerate(columns)]
    for j in () if reduce else bent_columns(values, [own.scale for own in found]):
        if columns[j] not in kinds:
            found[j] = recording(j, "none")
    features = Features(tuple(columns), tuple(found))
    if not reduce:
        return features
    reduction = principal_components(
        features.read(table).rows, principal, not shared, for_groups=True
    )
    return replace(features, **reduction._asdict())


def _recordings_in_one_unit(values: Floats) -> list[Recording]:
    """On one scale, with their common range, and with the rounding that a few rows show."""
    some = some_rows(values, _ROWS_FOR_ROUNDING)
    span = (np.nanmin(values), np.nanmax(values))

    def of(column: Floats, kind: ScaleKind | None) -> Recording:
        return find_recording(column, None, kind, set_aside=False, find_piles=False)

    scale, voters = Scale(), some.T[:: len(some.T) // _VOTERS + 1]
    # Pixels are skewed by their many zeros, which a logarithm would only set further apart.
    if np.mean(some == 0) < _FEW_ZEROS:
        # Values less a blank can be negative, so all are moved to just above zero.
        shift = float(np.nanmin(np.abs(values[values != 0])) - span[0]) if span[0] <= 0 else 0.0
        kinds = [of(column + shift, None).scale.kind for column in voters]
        if kinds.count("log") + kinds.count("root") > len(kinds) / 2:
            scale = Scale("log" if kinds.count("log") >= kinds.count("root") else "root", shift)
    return [replace(of(column, "none"), scale=scale, span=span) for column in some.T]


def _numbers(frame: pd.DataFrame, columns: Sequence[str]) -> Floats:
    if absent := [column for column in columns if column not in frame.columns]:
        listed = ", ".join(column_labels(absent[:8], 0))
        raise DataError(f"The table lacks {len(absent)} of the columns needed: {listed}.")
    chosen = frame[list(columns)]
    check_numeric(chosen)
    rows = np.empty(chosen.shape, order="F")
    for j, column in enumerate(columns):
        rows[:, j] = pd.to_numeric(chosen[column]).to_numpy(float, na_value=np.nan)
    check_finite(rows, column_labels(columns, 0))
    return rows
