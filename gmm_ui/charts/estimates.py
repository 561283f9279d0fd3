"""From a data set and the user's choices to the estimates of one plot."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.density import views
from gmm_core.density.bounds import Ends
from gmm_core.density.estimate import Estimate, Smoothing, kde
from gmm_core.density.rows import Rows, counted_rows
from gmm_core.density.tails import with_smooth_tails
from gmm_core.mixture import Mixture
from gmm_core.project.dataset import Dataset
from gmm_core.wording import counted, listed, quoted
from gmm_ui.charts.columns import Column, label_groups, own_values_of, reading_of, values_of
from gmm_ui.charts.ticks import is_scaled

MOST_GROUPS = 10
MOST_COMPONENTS = 14


@dataclass(frozen=True)
class Axis:
    column: Column
    log: bool | None = None  # None is as it is fitted; otherwise every value, in its own units
    bounds: Literal["auto"] | Ends | None = "auto"  # in the data's units

    @property
    def name(self) -> str:
        """It carries the column's scale only if that is the one drawn."""
        return self.column.name if self.log is None else str(self.column.name)

    @property
    def drawn_bounds(self) -> Literal["auto"] | Ends | None:
        name = self.name
        if not is_scaled(name) or self.bounds is None:
            return self.bounds
        if self.bounds == "auto":
            return "auto" if name.scale.kind == "root" else None  # the others have no ends
        ends = np.where(np.isnan(given := np.array(self.bounds, float)), [-np.inf, np.inf], given)
        low, high = name.scale.forward(ends.clip(*name.scale.domain)).tolist()
        return low, high


@dataclass(frozen=True, eq=False)
class Part:
    name: str
    slot: int | None  # its place in the palette; None for the pooled rest
    estimate: Estimate


@dataclass(frozen=True, eq=False)
class Plot:
    whole: Estimate
    parts: tuple[Part, ...] = ()  # if it is split, these add up to the whole


class Plotter:
    """Makes any number of plots of the same rows, split by a label, by a mixture or not at all."""

    def __init__(
        self, dataset: Dataset, smoothing: Smoothing, split: str | Mixture | None, most_rows: int
    ) -> None:
        self.dataset, self.smoothing = dataset, smoothing
        self.rows: Rows = counted_rows(len(dataset.rows), dataset.weights, most_rows)
        self._groups: list[tuple[str, int | None]] = []
        self._members: np.ndarray = np.empty(0)  # each row's group, or its responsibilities
        if isinstance(split, Mixture):
            self._share_out(split)
        elif split is not None:
            self._sort_out(split)

    def estimate(self, axes: Sequence[Axis], points: int | None = None) -> Estimate:
        """With one kernel for all the rows."""
        return kde(
            np.array([self._values(axis) for axis in axes]).T,
            self.smoothing.rule,
            factor=self.smoothing.factor,
            bounds=[axis.drawn_bounds for axis in axes],
            log=[bool(axis.log) for axis in axes],
            weights=self.rows.weights,
            points=points,
            names=[axis.name for axis in axes],
        )

    def omissions(self, axis: Axis) -> list[str]:
        """The cells of a column that are not drawn, or not where their values truly lie."""
        name, empty = quoted(axis.name), int(np.isnan(self._values(axis)).sum())
        zeros = outliers = limited = 0
        if axis.column.source:
            reading = reading_of(self.dataset, axis.column.source, self.rows.positions)
            if axis.log is None:
                zeros, outliers = int(reading.zeros.sum()), int(reading.unusable.sum())
            if reading.intervals is not None:
                limited = int(np.isinf(reading.intervals).any(axis=0).sum())
        kinds = {"zero": zeros, "outlier": outliers, "empty cell": empty - zeros - outliers}
        absent = listed([counted(count, kind) for kind, count in kinds.items() if count > 0])
        notes = (
            f"Not drawn in {name}: {absent}." * bool(absent),
            f"Drawn at a limit in {name}, but perhaps beyond it: {counted(limited, 'cell')}."
            * bool(limited),
        )
        return [note for note in notes if note]

    def plot(self, axes: Sequence[Axis], points: int | None = None) -> Plot:
        whole = self.estimate(axes, points)
        if self.smoothing == Smoothing():
            whole = with_smooth_tails(whole)
        if not self._groups:
            return Plot(whole)
        if self._members.ndim == 2:
            found: dict = dict(enumerate(views.split_by_component(whole, self._members)))
        else:
            found = views.split_by_label(whole, self._members)
        drawn = {code: part for code, part in found.items() if part.density.any()}
        parts = (
            Part(name, slot, drawn[code])
            for code, (name, slot) in enumerate(self._groups)
            if code in drawn
        )
        return Plot(whole, tuple(parts))

    def _values(self, axis: Axis) -> Floats:
        read = values_of if axis.log is None else own_values_of
        return read(self.dataset, axis.column, self.rows.positions)

    def _sort_out(self, label: str) -> None:
        groups = label_groups(self.dataset.frame[label], MOST_GROUPS)
        rest = f"{groups.pooled:,} other values" if groups.pooled else "no label"
        self._groups = [(name, slot) for slot, name in enumerate([*groups.names, rest])]
        self._members = groups.codes[self.rows.positions]

    def _share_out(self, mixture: Mixture) -> None:
        shares: Floats = mixture.responsibilities(*self.dataset.cells.take(self.rows.positions)[:2])
        large = np.sort(np.argsort(-mixture.weights)[:MOST_COMPONENTS])
        self._groups = [(f"component {k + 1}", int(k)) for k in large] + [("the others", None)]
        self._members = np.c_[shares[:, large], np.delete(shares, large, axis=1).sum(axis=1)]
        # Most rows have next to no share in most components, and need not be smoothed for them.
        self._members[self._members < 1e-4] = 0
