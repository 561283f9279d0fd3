"""One density plot, large: a curve, contours with their marginals, or a surface."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gmm_core.arrays import Floats
from gmm_core.density.estimate import Estimate
from gmm_core.density.grid import window_of
from gmm_core.density.views import coarsened, marginal
from gmm_ui.charts import palette
from gmm_ui.charts.base import MAIN_HEIGHT, SCALED, Trace, axis, dots, figure
from gmm_ui.charts.densities import (
    BARE,
    FRAMED,
    colour_of,
    curves,
    estimate_axis,
    group_key,
    pair_contours,
    pair_key,
)
from gmm_ui.charts.estimates import Plot
from gmm_ui.charts.mixtures import histogram
from gmm_ui.charts.ticks import is_scaled

MOST_MARKS = 1_500

_HISTOGRAM_ROWS = 200_000


@dataclass(frozen=True)
class Layers:
    histogram: bool = True
    rug: bool = True
    marginals: bool = True
    surface: bool = False


def large_figure(plot: Plot, layers: Layers) -> go.Figure:
    if len(plot.whole.axes) == 1:
        return _column_figure(plot, layers)
    return _surface_figure(plot.whole) if layers.surface else _pair_figure(plot, layers)


def bars(estimate: Estimate) -> Trace:
    """A histogram of the rows on the grid, to the curve's scale and cut at its bounds."""
    sample = estimate.sample.crop(window_of(estimate.axes))
    every = slice(None, None, sample.values.shape[1] // _HISTOGRAM_ROWS + 1)
    weights = None if sample.weights is None else sample.weights[every]
    trace = histogram(sample.values[0, every], weights)
    on_grid = estimate.sample.shares[sample.kept[estimate.sample.kept]].sum()
    edges = np.clip(trace["x"] + trace["width"] * np.array([[-0.5], [0.5]]), *estimate.bounds[0])
    widths = np.maximum(edges[1] - edges[0], trace["width"] / 4)
    heights = trace["y"] * on_grid * trace["width"] / widths
    return trace | {"x": edges.mean(axis=0), "y": heights, "width": widths}


def some_rows(estimate: Estimate) -> Floats:
    values = estimate.sample.values
    count = min(values.shape[1], MOST_MARKS)
    return values[:, np.random.default_rng(0).choice(values.shape[1], count, replace=False)]


def rug(values: Floats, height: float) -> Trace:
    marker = {"symbol": "line-ns", "size": 12, "line": {"color": colour_of(None, 0.6), "width": 1}}
    return dots(values, np.full(len(values), height), marker, hoverinfo="skip")


def row_dots(estimate: Estimate) -> Trace:
    marker = {"color": colour_of(None, 0.6), "size": 4}
    x, y = some_rows(estimate)
    return dots(x, y, marker, hoverinfo="skip")


def height_axis(estimate: Estimate) -> dict[str, Any]:
    if is_scaled(estimate.sample.names[0]):
        return axis("density, on this scale")
    return axis("density per decade" if estimate.sample.log[0] else "density")


def _column_figure(plot: Plot, layers: Layers) -> go.Figure:
    whole = plot.whole
    traces = [bars(whole)] if layers.histogram else []
    traces += [*curves(plot, 1_100), *group_key(plot.parts)]
    if layers.rug:
        traces.append(rug(some_rows(whole)[0], -0.03 * whole.density.max()))
    return figure(traces, xaxis=estimate_axis(whole, 0), yaxis=height_axis(whole))


def _pair_figure(plot: Plot, layers: Layers) -> go.Figure:
    whole = plot.whole
    key, legend = pair_key(plot.parts)
    traces = pair_contours(plot, 260, plot.parts) + key
    if layers.rug:
        traces.append(row_dots(whole))
    ends = (0.9, 0.83) if layers.marginals else (1, 1)
    layout: dict[str, Any] = {
        "xaxis": estimate_axis(whole, 0, domain=[0, ends[0]], **FRAMED),
        "yaxis": estimate_axis(whole, 1, domain=[0, ends[1]], **FRAMED),
    }
    if layers.marginals:
        traces += [trace | {"yaxis": "y2"} for trace in _margin(plot, 0, layers)]
        traces += [trace | {"xaxis": "x2"} for trace in _margin(plot, 1, layers)]
        layout["yaxis2"] = BARE | {"domain": [ends[1] + 0.01, 1], "rangemode": "tozero"}
        layout["xaxis2"] = BARE | {"domain": [ends[0] + 0.005, 1], "rangemode": "tozero"}
    return figure(traces, legend=legend, **layout)


def _margin(plot: Plot, column: int, layers: Layers) -> list[Trace]:
    whole = marginal(plot.whole, column)
    parts = tuple(replace(part, estimate=marginal(part.estimate, column)) for part in plot.parts)
    traces = curves(Plot(whole, parts), 300, upright=column == 1)
    if not layers.histogram:
        return traces
    bar = bars(whole)
    return [bar | {"x": bar["y"], "y": bar["x"], "orientation": "h"} if column else bar, *traces]


def _surface_figure(estimate: Estimate) -> go.Figure:
    estimate = coarsened(estimate, 130)
    trace = {
        "type": "surface",
        "x": estimate.axes[0],
        "y": estimate.axes[1],
        "z": np.ascontiguousarray(estimate.density.T),
        "colorscale": [[0, "#9FB6CD"], [0.35, palette.ACCENT], [1, palette.colour(1)]],
        "showscale": False,
        "hoverinfo": "skip",
    }
    flat_only = ("automargin", "zeroline", SCALED)
    sides = [estimate_axis(estimate, 0), estimate_axis(estimate, 1), axis("density")]
    scene: dict[str, Any] = {
        f"{letter}axis": {key: value for key, value in side.items() if key not in flat_only}
        | {"title": {"text": side["title"]["text"]}, "tickfont": {"size": 11}}
        for letter, side in zip("xyz", sides, strict=True)
    }
    scene["aspectratio"] = {"x": 1.7, "y": 1.4, "z": 0.75}
    scene["camera"] = {"eye": {"x": -0.8, "y": -1.8, "z": 0.7}, "center": {"z": -0.3}}
    return figure([trace], MAIN_HEIGHT, scene=scene, margin={"l": 0, "r": 0, "t": 0, "b": 0})
