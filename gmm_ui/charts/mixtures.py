"""A mixture over its rows: ellipses on a scatter plot, or curves over a histogram."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gmm_core import Mixture
from gmm_core.analysis.projection import View, column_view
from gmm_core.arrays import Floats, Ints
from gmm_core.prediction.presence import weights_among_present
from gmm_core.project.dataset import Dataset
from gmm_ui.charts import palette
from gmm_ui.charts.base import (
    MAIN_HEIGHT,
    FigureLayout,
    Trace,
    axis,
    cloud,
    figure,
    named_ticks,
    panels,
    path,
)
from gmm_ui.charts.numbers import Histogram, curves_of, dots_of, histogram_of, histogram_of_column
from gmm_ui.escaping import apart
from gmm_ui.formatting import percent

MOST_DOTS = 3_000
MOST_PAIRED = 6


@dataclass(frozen=True, eq=False)
class Shown:
    """A mixture with the colour and number that each of its components goes by."""

    mixture: Mixture
    slots: Sequence[int]
    own_numbers: Sequence[int] | None = None  # if they are not the slots, counted from 1
    presence: Floats | None = None  # as `Dataset.presence` gives it
    own_weights: Floats | None = None  # in the whole mixture, if this is a part of it

    @property
    def numbers(self) -> Sequence[int]:
        return [slot + 1 for slot in self.slots] if self.own_numbers is None else self.own_numbers

    @classmethod
    def of(cls, mixture: Mixture) -> "Shown":
        return cls(mixture, range(mixture.n_components))

    def over(self, dataset: Dataset) -> "Shown":
        return replace(self, presence=dataset.presence(self.mixture))

    def seen_in(self, view: View) -> "Shown":
        """Each component counts as far as its rows have the columns, as the dots and bars do."""
        mixture = view.of_mixture(self.mixture)
        if self.presence is None or view.columns is None:
            return replace(self, mixture=mixture)
        weights = weights_among_present(mixture, self.presence, view.columns)
        kept = np.flatnonzero(weights).tolist()
        seen = replace(mixture.take(kept), weights=weights[kept])
        slots, numbers = ([part[k] for k in kept] for part in (self.slots, self.numbers))
        return Shown(seen, slots, numbers, own_weights=mixture.weights[kept])

    def label(self, k: int) -> str:
        weights = self.mixture.weights if self.own_weights is None else self.own_weights
        return f"{self.numbers[k]}: {percent(weights[k])}"


def sample_note(dataset: Dataset, most: int = MOST_DOTS) -> str:
    total = len(dataset.fitted)
    sentences = [f"The picture shows {most:,} of the {total:,} rows."] * (total > most)
    if dataset.features.zero_columns:
        sentences.append("A zero that means none has no place on its column's axis.")
    return " ".join(sentences)


def ellipses(shown: Shown, legend: bool = True) -> list[Trace]:
    traces = []
    for k, ellipse in enumerate(shown.mixture.ellipses()):
        slot = shown.slots[k]
        naming = {"name": shown.label(k), "legendgroup": str(slot), "showlegend": legend}
        fill = {"fill": "toself", "fillcolor": palette.translucent(slot, 0.08)}
        traces.append(path(ellipse.outline(49), palette.colour(slot)) | naming | fill)
    return traces


def centres(shown: Shown) -> Trace:
    colours = [palette.colour(slot) for slot in shown.slots]
    marker = {"color": colours, "size": 19, "line": {"color": "white", "width": 1.5}}
    text = {
        "text": [str(number) for number in shown.numbers],
        "textfont": {"color": "white", "size": 12},
    }
    return cloud(shown.mixture.means, marker, mode="markers+text", hoverinfo="x+y") | text


def outlines(truth: Mixture) -> list[Trace]:
    """The mixture that the rows were really drawn from, dashed."""
    if truth.n_columns == 1:
        paths = [curves_of(truth).total]
    else:
        paths = [ellipse.outline(49) for ellipse in truth.ellipses()]
    naming = {"name": "truth", "legendgroup": "truth"}
    return [
        path(points, palette.NEUTRAL, 2, "dot") | naming | {"showlegend": not number}
        for number, points in enumerate(paths)
    ]


def curves(shown: Shown, legend: bool = True) -> list[Trace]:
    """For one column: each weighted component, and their sum."""
    numbers, traces = curves_of(shown.mixture), []
    for k, points in numbers.components.items():
        slot = shown.slots[k]
        naming = {"name": shown.label(k), "legendgroup": str(slot), "showlegend": legend}
        fill = {"fill": "tozeroy", "fillcolor": palette.translucent(slot, 0.16)}
        traces.append(path(points, palette.colour(slot)) | naming | fill)
    naming = {"name": "mixture", "legendgroup": "mixture", "showlegend": legend}
    return [*traces, path(numbers.total, palette.NEUTRAL, 3) | naming]


def histogram(values: Floats, weights: Floats | None = None, **extra: Any) -> Trace:
    return _bars(histogram_of(values, weights), **extra)


def column_histogram(dataset: Dataset, column: int, **extra: Any) -> Trace:
    return _bars(histogram_of_column(dataset, column), **extra)


def limits_note(dataset: Dataset) -> str:
    is_open = dataset.cells.intervals is not None and np.isinf(dataset.cells.intervals).any()
    return "Cells at a limit are drawn as a flat block beyond it." if is_open else ""


def _bars(numbers: Histogram, **extra: Any) -> Trace:
    return {
        "type": "bar",
        "x": numbers.middles,
        "y": numbers.heights,
        "width": numbers.width,
        "marker": {"color": palette.FAINT, "line": {"width": 0}},
        "hoverinfo": "skip",
        "showlegend": "name" in extra,
    } | extra


def coloured_rows(dataset: Dataset, shown: Shown, view: View, positions: Ints) -> Trace:
    points, colours, sizes, shares = dots_of(dataset, shown.mixture, shown.slots, view, positions)
    size = sizes if np.ptp(sizes) else float(sizes[0])
    likeliest = np.asarray(shown.numbers)[shares.argmax(axis=1)]
    return cloud(
        points,
        {"color": colours, "size": size, "opacity": 0.85, "line": {"width": 0}},
        customdata=np.c_[dataset.row_numbers(positions), likeliest, shares.max(axis=1)],
        hovertemplate="row %{customdata[0]:,}<br>component %{customdata[1]}, "
        "probability %{customdata[2]:.2f}<br>%{x:.4~g}, %{y:.4~g}<extra></extra>",
    )


def fit_figure(dataset: Dataset, shown: Shown, view: View, height: int = MAIN_HEIGHT) -> go.Figure:
    """Rows are coloured by their responsibilities in all fitted columns, not just those seen."""
    seen = shown.over(dataset).seen_in(view)
    truth = [] if dataset.truth is None else outlines(view.of_mixture(dataset.truth))
    legend = len(shown.slots) <= 12
    if len(view.names) == 1:
        traces = [column_histogram(dataset, 0), *curves(seen, legend), *truth]
        return figure(traces, height, xaxis=axis(view.names[0]), yaxis=axis("density"))
    rows = coloured_rows(dataset, shown, view, dataset.some(MOST_DOTS))
    traces = [rows, *ellipses(seen, legend), *truth, centres(seen)]
    return figure(traces, height, xaxis=axis(view.names[0]), yaxis=axis(view.names[1]))


def columns_figure(names: Sequence[str], traces_of_each: Sequence[list[Trace]]) -> go.Figure:
    across = min(len(names), 2 if len(names) == 4 else 3)
    down = -(-len(names) // across)
    height = max(MAIN_HEIGHT, 200 * down)
    traces: list[Trace] = []
    layout: FigureLayout = {}
    for panel, name, own in zip(
        panels(down, across, (0.04, 70 / height)),
        apart(names, 150 // across),
        traces_of_each,
        strict=False,
    ):
        traces += panel.place(own)
        layout |= panel.axes(axis(name), axis(showticklabels=False, showgrid=False))
    return figure(traces, height, **layout, barmode="overlay")


def marginals_figure(dataset: Dataset, mixture: Mixture, columns: Sequence[int]) -> go.Figure:
    shown = Shown.of(mixture).over(dataset)
    seen = {j: shown.seen_in(column_view(dataset.names, [j])) for j in columns}
    fullest = max(columns, key=lambda j: len(seen[j].slots))
    legend = mixture.n_components <= 12
    traces = [
        [column_histogram(dataset, j), *curves(seen[j], legend and j == fullest)] for j in columns
    ]
    return columns_figure([dataset.names[j] for j in columns], traces)


def weight_bars(
    names: Sequence[str], weights: Sequence[float], slots: Sequence[int], height: int, top: float
) -> go.Figure:
    """A slot below zero marks a pruned component, which is drawn in grey."""
    bars = {
        "type": "bar",
        "x": list(range(len(names))),
        "y": list(weights),
        "text": [percent(weight) if weight >= 5e-4 else "0" for weight in weights],
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": [palette.NEUTRAL if s < 0 else palette.colour(s) for s in slots]},
        "hovertemplate": "%{y:.2g}<extra></extra>",
    }
    return figure(
        [bars],
        height,
        xaxis=axis(**named_ticks(names), fixedrange=True),
        yaxis=axis(range=[0, 1.15 * top], visible=False, fixedrange=True),
        margin={"l": 10, "r": 10, "t": 12, "b": 10},
    )
