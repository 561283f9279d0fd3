"""A mixture over its rows: ellipses on a scatter plot, or curves over a histogram."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gmm_core import Mixture
from gmm_core.analysis.projection import View
from gmm_core.arrays import Floats, Ints
from gmm_core.prediction.predictive import covering_grid
from gmm_core.project.dataset import Dataset
from gmm_ui.charts import palette
from gmm_ui.charts.base import (
    MAIN_HEIGHT,
    FigureLayout,
    Trace,
    axis,
    cloud,
    figure,
    line,
    named_ticks,
    panels,
    path,
)
from gmm_ui.formatting import percent

MOST_DOTS = 3_000
MOST_PAIRED = 6

_HISTOGRAM_ROWS = 200_000


@dataclass(frozen=True, eq=False)
class Shown:
    """A mixture with the colour and number that each of its components goes by."""

    mixture: Mixture
    slots: Sequence[int]
    own_numbers: Sequence[int] | None = None  # if they are not the slots, counted from 1

    @property
    def numbers(self) -> Sequence[int]:
        return [slot + 1 for slot in self.slots] if self.own_numbers is None else self.own_numbers

    @classmethod
    def of(cls, mixture: Mixture) -> "Shown":
        return cls(mixture, range(mixture.n_components))

    def seen_in(self, view: View) -> "Shown":
        return replace(self, mixture=view.of_mixture(self.mixture))

    def label(self, k: int) -> str:
        return f"{self.numbers[k]}: {percent(self.mixture.weights[k])}"


def sample_note(dataset: Dataset, most: int = MOST_DOTS) -> str:
    total = len(dataset.fitted)
    return f"The picture shows {most:,} of the {total:,} rows." if total > most else ""


def dot_size(count: int) -> float:
    return float(np.clip(11 - 2 * np.log10(max(count, 1)) + 1.5, 4, 9))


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
        grid = covering_grid(truth, 61)
        paths = [np.c_[grid, np.exp(truth.log_density(grid[:, None]))]]
    else:
        paths = [ellipse.outline(49) for ellipse in truth.ellipses()]
    naming = {"name": "truth", "legendgroup": "truth"}
    return [
        path(points, palette.NEUTRAL, 2, "dot") | naming | {"showlegend": not number}
        for number, points in enumerate(paths)
    ]


def curves(shown: Shown, legend: bool = True) -> list[Trace]:
    """For one column: each weighted component, and their sum."""
    mixture = shown.mixture
    grid = covering_grid(mixture, int(np.clip(400 / mixture.n_components, 25, 121)))
    traces = []
    for k in np.flatnonzero(mixture.weights > 1e-6).tolist():
        own = covering_grid(mixture.take([k]), 61)
        heights = mixture.weights[k] * np.exp(mixture.take([k]).log_density(own[:, None]))
        slot = shown.slots[k]
        naming = {"name": shown.label(k), "legendgroup": str(slot), "showlegend": legend}
        fill = {"fill": "tozeroy", "fillcolor": palette.translucent(slot, 0.16)}
        traces.append(line(own, heights, palette.colour(slot)) | naming | fill)
    total = np.exp(mixture.log_density(grid[:, None]))
    naming = {"name": "mixture", "legendgroup": "mixture", "showlegend": legend}
    return [*traces, line(grid, total, palette.NEUTRAL, 3) | naming]


def histogram(values: Floats, weights: Floats | None = None, **extra: Any) -> Trace:
    """As a density. On rounded values every bar holds as many of them, so that no comb appears."""
    present = ~np.isnan(values)
    values, weights = values[present], None if weights is None else weights[present]
    distinct = np.unique(values)
    span = float(np.ptp(distinct)) if len(distinct) > 1 else 1.0
    total = len(values) if weights is None else weights.sum()
    width = span / np.clip(2 * np.sqrt(total), 8, 80)
    step = float(np.diff(distinct).min()) if len(distinct) > 1 else span
    if step > width / 20:
        width = step * max(round(width / step), 1)
    first = distinct[0] - min(step, width) / 2 if len(distinct) else 0.0
    counts = np.bincount(((values - first) / width).astype(int), weights)
    return {
        "type": "bar",
        "x": first + width * (np.arange(len(counts)) + 0.5),
        "y": counts / (max(total, 1) * width),
        "width": width,
        "marker": {"color": palette.FAINT, "line": {"width": 0}},
        "hoverinfo": "skip",
        "showlegend": "name" in extra,
    } | extra


def column_histogram(dataset: Dataset, column: int, **extra: Any) -> Trace:
    positions = dataset.fitted[:: len(dataset.fitted) // _HISTOGRAM_ROWS + 1]
    weights = dataset.weights_at(positions)
    return histogram(dataset.rows[positions, column], weights, **extra)


def coloured_rows(dataset: Dataset, shown: Shown, view: View, positions: Ints) -> Trace:
    rows = dataset.rows[positions]
    responsibilities = shown.mixture.responsibilities(rows)
    size: Any = dot_size(len(rows))
    if dataset.weights is not None:
        weights = dataset.weights[positions]
        size = (size * np.sqrt(weights / weights.mean())).clip(3, 24)
    colours = palette.blended(responsibilities, list(shown.slots))
    likeliest = np.asarray(shown.numbers)[responsibilities.argmax(axis=1)]
    return cloud(
        view.of_rows(rows, shown.mixture),
        {"color": colours, "size": size, "opacity": 0.85, "line": {"width": 0}},
        customdata=np.c_[dataset.row_numbers(positions), likeliest, responsibilities.max(axis=1)],
        hovertemplate="row %{customdata[0]:,}<br>component %{customdata[1]}, "
        "probability %{customdata[2]:.2f}<br>%{x:.4~g}, %{y:.4~g}<extra></extra>",
    )


def fit_figure(dataset: Dataset, shown: Shown, view: View, height: int = MAIN_HEIGHT) -> go.Figure:
    """Rows are coloured by their responsibilities in all fitted columns, not just those seen."""
    seen = shown.seen_in(view)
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
        panels(down, across, (0.04, 70 / height)), names, traces_of_each, strict=False
    ):
        traces += panel.place(own)
        layout |= panel.axes(axis(name), axis(showticklabels=False, showgrid=False))
    return figure(traces, height, **layout, barmode="overlay")


def marginals_figure(dataset: Dataset, mixture: Mixture, columns: Sequence[int]) -> go.Figure:
    legend = mixture.n_components <= 12
    traces = [
        [
            column_histogram(dataset, j),
            *curves(Shown.of(mixture.marginal([j])), legend and j == columns[0]),
        ]
        for j in columns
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
