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
from gmm_ui.charts.columns import Column, label_groups, values_of

MOST_GROUPS = 10
MOST_COMPONENTS = 14


@dataclass(frozen=True)
class Axis:
    column: Column
    log: bool = False
    bounds: Literal["auto"] | Ends | None = "auto"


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
        columns = [axis.column for axis in axes]
        return kde(
            values_of(self.dataset, columns, self.rows.positions),
            self.smoothing.rule,
            factor=self.smoothing.factor,
            bounds=[axis.bounds for axis in axes],
            log=[axis.log for axis in axes],
            weights=self.rows.weights,
            points=points,
            names=[column.name for column in columns],
        )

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

    def _sort_out(self, label: str) -> None:
        groups = label_groups(self.dataset.frame[label], MOST_GROUPS)
        rest = f"{groups.pooled:,} other values" if groups.pooled else "no label"
        self._groups = [*((name, slot) for slot, name in enumerate(groups.names)), (rest, None)]
        self._members = groups.codes[self.rows.positions]

    def _share_out(self, mixture: Mixture) -> None:
        shares: Floats = mixture.responsibilities(self.dataset.rows[self.rows.positions])
        large = np.sort(np.argsort(-mixture.weights)[:MOST_COMPONENTS])
        self._groups = [(f"component {k + 1}", int(k)) for k in large] + [("the others", None)]
        self._members = np.c_[shares[:, large], np.delete(shares, large, axis=1).sum(axis=1)]
        # Most rows have next to no share in most components, and need not be smoothed for them.
        self._members[self._members < 1e-4] = 0
