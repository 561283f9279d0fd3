"""From a table's columns to the numbers that are fitted: logarithms, then principal components."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from gmm_core.arrays import Floats
from gmm_core.errors import DataError
from gmm_core.preparation.checks import check_finite, check_numeric, column_labels

TRANSFORMS = {"none": "{}", "log": "log({})", "log1p": "log(1 + {})"}

_UNDO: dict[str, Callable] = {"none": np.asarray, "log": np.exp, "log1p": np.expm1}
_PRINCIPAL_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Features:
    columns: tuple[str, ...]
    transforms: tuple[str, ...]  # a key of TRANSFORMS for each column
    centre: Floats | None = None  # with `loadings`, rows become (row − centre) @ loadings.T
    loadings: Floats | None = None

    @property
    def names(self) -> tuple[str, ...]:
        if self.loadings is not None:
            return tuple(f"PC{number + 1}" for number in range(len(self.loadings)))
        pairs = zip(self.columns, self.transforms, strict=True)
        return tuple(TRANSFORMS[transform].format(column) for column, transform in pairs)

    def apply(self, frame: pd.DataFrame) -> Floats:
        """The rows to fit or score. Columns are matched by name."""
        if absent := [column for column in self.columns if column not in frame.columns]:
            listed = ", ".join(column_labels(absent[:8], 0))
            raise DataError(f"The table lacks {len(absent)} of the columns needed: {listed}.")
        chosen = frame[list(self.columns)]
        check_numeric(chosen)
        rows = np.empty(chosen.shape, order="F")
        for j, (column, transform) in enumerate(zip(self.columns, self.transforms, strict=True)):
            values = pd.to_numeric(chosen[column]).to_numpy(float, na_value=np.nan)
            rows[:, j] = _transformed(values, transform, column)
        check_finite(rows, column_labels(self.columns, 0))
        if self.loadings is None:
            return rows
        # A missing cell counts as its column's mean, but a row with no cell stays empty.
        empty = np.isnan(rows).all(axis=1)
        rows -= self.centre
        projected = np.nan_to_num(rows, copy=False) @ self.loadings.T
        projected[empty] = np.nan
        return projected

    def own_name(self, position: int) -> str:
        """What a fitted column is called before any logarithm."""
        return (self.columns if self.loadings is None else self.names)[position]

    def to_fitted(self, position: int, value: float) -> float:
        """A value of one fitted column, from the table's own units."""
        transform = self.transforms[position] if self.loadings is None else "none"
        if transform != "none" and (value < 0 or (value == 0 and transform == "log")):
            raise DataError(
                f"“{self.columns[position]}” is fitted in logarithms, and {value:g} has none."
            )
        return float(_transformed(np.array([value]), transform, "")[0])

    def to_own(self, position: int, value: float) -> float:
        return float(_UNDO[self.transforms[position] if self.loadings is None else "none"](value))

    def restore(self, rows: Floats) -> pd.DataFrame:
        """Fitted rows back in the table's own columns and units. Principal components stay."""
        if self.loadings is not None:
            return pd.DataFrame(rows, columns=list(self.names))
        parts = zip(self.columns, self.transforms, rows.T, strict=True)
        return pd.DataFrame({column: _UNDO[kind](values) for column, kind, values in parts})


def choose_features(
    frame: pd.DataFrame, columns: Sequence[str], logs: Collection[str] = (), principal: int = 0
) -> Features:
    """A column in `logs` that holds zeros, as counts do, takes log(1 + x)."""

    def transform(column: str) -> str:
        if column not in logs or column not in frame.columns:
            return "none"
        return "log1p" if (frame[column] == 0).any() else "log"

    features = Features(tuple(columns), tuple(map(transform, columns)))
    return _with_principal_components(features, frame, principal) if principal else features


def _transformed(values: Floats, transform: str, column: str) -> Floats:
    if transform == "none":
        return values
    if (outside := values <= 0 if transform == "log" else values < 0).any():
        row = int(outside.argmax())
        raise DataError(
            f"Column “{column}” has {values[row]:g} in data row {row + 1}, which has no logarithm."
        )
    return np.log(values) if transform == "log" else np.log1p(values)


def _with_principal_components(features: Features, frame: pd.DataFrame, count: int) -> Features:
    """Of the standardised columns, so that their units do not matter."""
    rows = features.apply(frame)
    table = pd.DataFrame(rows[:: len(rows) // _PRINCIPAL_ROWS + 1])
    centre, scale = table.mean().fillna(0).to_numpy(), table.std().to_numpy()
    scale = np.where(scale > 1e-14 * np.abs(centre), scale, np.inf)
    standardised = np.nan_to_num((table.to_numpy() - centre) / scale)
    if len(table) < 3 or not standardised.any():
        raise DataError("Principal components need at least 3 rows, and a column that varies.")
    analysis = PCA(min(count, len(table) - 1, rows.shape[1]), random_state=0).fit(standardised)
    informative = analysis.explained_variance_ratio_ > 1e-12
    return replace(features, centre=centre, loadings=analysis.components_[informative] / scale)
