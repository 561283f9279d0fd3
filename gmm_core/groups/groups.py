"""`Groups`: a model of groups together with the rows that it was found in."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gmm_core.arrays import Floats, Ints, Mask
from gmm_core.errors import DataError
from gmm_core.groups.borders import Dip, Landscape
from gmm_core.groups.model import GroupModel, Placement
from gmm_core.groups.synthetic import Recorder
from gmm_core.preparation.checks import as_numbers
from gmm_core.tables.features import Cells
from gmm_core.tables.table import Table

Kind = Literal["distinct", "overlapping", "none"]
Rows: TypeAlias = ArrayLike | pd.DataFrame | Table

_CALIBRATION_ROWS = 20_000
_FEWEST_ROWS = 3
_ROWS_BEYOND = 5  # with fewer beyond it, a quantile of the rows' own surprise says little


@dataclass(frozen=True, eq=False)
class Groups:
    """Everything is in the data's own units. Groups are numbered from 0."""

    model: GroupModel
    cells: Cells
    weights: Floats | None
    placement: Placement
    landscape: Landscape
    all_columns: tuple[str, ...]  # that were offered, with any that could not be fitted

    @property
    def n_groups(self) -> int:
        return self.model.n_groups

    @property
    def shares(self) -> Floats:
        return self.model.shares

    @property
    def cutoffs(self) -> Floats:
        return self.model.cutoffs

    @cached_property
    def probabilities(self) -> Floats:
        """Of each group, given that the row is in one; shape (rows, groups)."""
        return self.model.by_group(self.placement.probabilities)

    @cached_property
    def labels(self) -> Ints:
        """−1 for background, and for a row with no value."""
        return self.model.labels(self.probabilities, self.placement.background, self.cells.empty)

    @property
    def row_weights(self) -> Floats:
        """Zero for a row with no value."""
        return np.where(self.cells.empty, 0.0, 1.0 if self.weights is None else self.weights)

    @cached_property
    def members(self) -> Ints:
        """The positions of the rows that count towards some group."""
        return np.flatnonzero((self.labels >= 0) & (self.row_weights > 0))

    @property
    def kind(self) -> Kind:
        """Of the groups at hand. Where more were asked for than the rows support, it is "none"."""
        hierarchy = self.model.hierarchy
        if not 1 < self.n_groups <= hierarchy.n_groups:
            return "none"
        return "distinct" if all(self.dips.values()) else "overlapping"

    @cached_property
    def dips(self) -> dict[tuple[int, int], bool]:
        """For each pair of neighbouring groups, the closest first: is there a clear dip?"""
        merges, owners = self.model.hierarchy.between(self.n_groups), self.model.membership
        pairs = (sorted(owners[list(merge)].tolist()) for merge in merges)
        return {(a, b): self.dip_between(a, b).is_real for a, b in pairs}

    def dip_between(self, first: int, second: int) -> Dip:
        sides = (np.flatnonzero(self.model.membership == group) for group in (first, second))
        return self.landscape.dip_between(*sides)

    @property
    def sentence(self) -> str:
        """The verdict in plain words."""
        count, supported = self.n_groups, self.model.hierarchy.n_groups
        if count == supported == 1:
            verdict = "These rows show no groups: they look like one population."
        elif count > supported:
            found = "one population" if supported == 1 else f"{supported} groups"
            verdict = (
                f"The rows are cut into {count} parts, as asked, but they support only {found}."
            )
        elif count == 1:
            verdict = f"The rows are taken as one, as asked, but they support {supported} groups."
        else:
            asked = (
                ""
                if count == supported
                else f" They support {supported}, but fewer were asked for."
            )
            verdict = f"The rows form {self._kind_of_groups}.{asked}"
        weights = self.row_weights
        scattered = weights @ (self.labels < 0) / weights.sum()
        return verdict + f" {scattered:.0%} of the rows are scattered background." * bool(
            scattered >= 0.01
        )

    def with_count(self, count: int) -> "Groups":
        """Another cut of the same hierarchy, with no refit."""
        return self if count == self.n_groups else replace(self, model=self.model.with_count(count))

    def without_empty_groups(self, is_tally: bool) -> "Groups":
        """A group that held its own among the search's draws may get hardly a row as recorded."""
        model, placed = self.model, self.labels >= 0
        counts = self.row_weights if is_tally else self.row_weights > 0
        sizes = np.bincount(self.labels[placed], counts[placed], self.n_groups)
        if self.n_groups == 1 or sizes.min() >= _FEWEST_ROWS:
            return self
        hierarchy = model.hierarchy.without(model.membership == sizes.argmin())
        model = replace(model, hierarchy=hierarchy, n_groups=hierarchy.n_groups)
        return replace(self, model=model).without_empty_groups(is_tally)

    def predict(self, rows: Rows) -> Ints:
        cells = self._read(rows)
        probabilities, background = self.model.place(cells)
        return self.model.labels(self.model.by_group(probabilities), background, cells.empty)

    def sample(self, n: int, rng: np.random.Generator) -> tuple[pd.DataFrame, Ints]:
        """Rows as the table would have recorded them, and their groups."""
        model, (rows, zeros, labels) = self.model, self.model.draw(n, rng)
        recorder = Recorder(model.for_drawing, model.features, self.cells.rows, self.weights)
        return recorder.table(rows, zeros, rng), labels

    def unusual(self, rows: Rows, rate: float = 0.01) -> Mask:
        """Flags the rows that are unlike any fitted, and so about this share of ordinary ones."""
        return self.model.surprise(self._read(rows)) > self.unusual_from(rate)

    def unusual_from(self, rate: float) -> float:
        """Where rows have heavier tails than the Gaussians, their own quantile sets the bar."""
        if not 0 < rate < 1:
            raise DataError("The rate must lie between 0 and 1.")
        surprises, weights = self._own_surprises
        if rate * len(surprises) < _ROWS_BEYOND:
            return -float(np.log(rate))
        own = np.quantile(surprises, 1 - rate, weights=weights, method="inverted_cdf")
        return float(own)

    @cached_property
    def _own_surprises(self) -> tuple[Floats, Floats]:
        weights = self.row_weights * ~self.cells.unusable.any(axis=1)
        counted = np.flatnonzero(weights)
        counted = counted[:: len(counted) // _CALIBRATION_ROWS + 1]
        return self.model.surprise(self.cells.take(counted)), weights[counted]

    @property
    def _kind_of_groups(self) -> str:
        count = self.n_groups
        if self.kind == "distinct":
            return f"{count} distinct groups: the density dips between them"
        where = "some of them" if any(self.dips.values()) else "them"
        return f"{count} overlapping groups: there is no clear dip in the density between {where}"

    def _read(self, rows: Rows) -> Cells:
        """A table or a frame is read by its columns' names, and an array by their order."""
        features = self.model.features
        if isinstance(rows, Table):
            return features.read(rows)
        return features.read(as_frame(rows, self.all_columns))


def as_frame(rows: ArrayLike | pd.DataFrame, names: tuple[str, ...] | None = None) -> pd.DataFrame:
    """With text for names. Those of an array are `names`, or else its columns' numbers from 1."""
    if isinstance(rows, pd.Series):
        rows = rows.to_frame()
    if isinstance(rows, pd.DataFrame):
        frame = rows.rename(columns=str).reset_index(drop=True)
        if not frame.columns.is_unique:
            raise DataError("Two columns have the same name.")
        return frame
    table = as_numbers(rows)
    table = table[:, None] if table.ndim == 1 else table
    if table.ndim != 2 or (names is not None and table.shape[1] != len(names)):
        wanted = "rows and columns" if names is None else f"rows of {len(names)} columns"
        raise DataError(f"Expected a table of {wanted}, but got shape {table.shape}.")
    return pd.DataFrame(
        table, columns=list(names or (str(j + 1) for j in range(table.shape[1]))), copy=False
    )
