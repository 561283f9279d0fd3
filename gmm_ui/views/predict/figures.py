"""Predictive distributions, whole, and synthetic rows beside real ones."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from gmm_core import Mixture
from gmm_core.analysis.projection import View, column_view
from gmm_core.arrays import Floats
from gmm_core.prediction.predictive import (
    covering_grid,
    highest_density_intervals,
    highest_density_levels,
)
from gmm_core.project.dataset import Dataset
from gmm_core.project.question import Question
from gmm_ui.charts import palette
from gmm_ui.charts.base import Trace, axis, cloud, dots, figure, line, named_ticks, panels, upright
from gmm_ui.charts.group_numbers import with_jitter
from gmm_ui.charts.mixtures import (
    MOST_DOTS,
    Shown,
    coloured_rows,
    column_histogram,
    curves,
    ellipses,
    histogram,
)
from gmm_ui.formatting import percent

Marks = Sequence[tuple[float, str]]

MASS = 0.95
_ROOM = 1.35  # times the peak, for the number beside it
_MARKER = palette.colour(4)


def predictive_traces(predictive: Mixture, legend: bool = True) -> list[Trace]:
    """For one column: the density, its components, and its highest-density region, shaded."""
    grid, traces = covering_grid(predictive, 61), []
    for number, (low, high) in enumerate(highest_density_intervals(predictive, MASS)):
        inside = np.r_[low, grid[(grid > low) & (grid < high)], high]
        heights = np.exp(predictive.log_density(inside[:, None]))
        shading = {
            "fill": "toself",
            "fillcolor": palette.FAINT,
            "name": f"{MASS:.0%} region",
            "legendgroup": "region",
        }
        outline = line(np.r_[low, inside, high], np.r_[0, heights, 0], palette.FAINT, 0, **shading)
        traces.append(outline | {"showlegend": legend and not number})
    return traces + [
        trace | {"fill": "none"} for trace in curves(Shown.of(predictive), legend=False)
    ]


def marked_predictive(predictive: Mixture, marks: Marks, side: str = "top center") -> list[Trace]:
    """With the numbers written at their places. The first is the prediction itself."""
    places, numbers = zip(*marks, strict=True)
    heights = np.exp(predictive.log_density(np.array(places)[:, None]))
    marker = {"color": _MARKER, "size": [12] + [7] * (len(marks) - 1)}
    texts = {"text": numbers, "textposition": side, "cliponaxis": False}
    written = dots(places, heights, marker, mode="markers+text", hoverinfo="skip", **texts)
    return [*predictive_traces(predictive), written]


def slice_figure(question: Question, target: int, marks: Marks) -> go.Figure:
    """The rows, cut at the first given value; beside them, the predictive for `target`."""
    dataset, predictive = question.dataset, question.predictive(target)
    column, value = next(iter(question.given.items()))
    view, shown = (
        column_view(dataset.names, [column, target]),
        Shown.of(question.mixture).over(dataset),
    )
    left, right = panels(1, 2, (0.02, 0))
    left.across, right.across = (0, 0.68), (0.7, 1)
    rows = coloured_rows(dataset, shown, view, dataset.some(MOST_DOTS))
    rows["marker"]["opacity"] = 0.45
    cuts = [
        line([value] * 2, ends, _MARKER, 7, name="prediction", legendgroup="cut", showlegend=False)
        for ends in highest_density_intervals(predictive, MASS)
    ]
    upright = marked_predictive(predictive, marks, "middle right")
    peak = max(np.max(trace["y"]) for trace in upright)
    turned = [trace | {"x": trace["y"], "y": trace["x"]} for trace in upright]
    traces = [
        *left.place([rows, *ellipses(shown.seen_in(view), legend=False), *cuts]),
        *right.place(turned),
    ]
    layout = left.axes(axis(view.names[0]), axis(view.names[1]))
    layout |= right.axes(
        axis("predictive density", showticklabels=False, range=[0, _ROOM * peak]),
        axis(view.names[1], 0, matches="y", showticklabels=False),
    )
    return figure(traces, **layout, shapes=[_upright(value)])


def observation_figure(dataset: Dataset, mixture: Mixture, column: int, value: float) -> go.Figure:
    seen = Shown.of(mixture).over(dataset).seen_in(column_view(dataset.names, [column]))
    traces = [column_histogram(dataset, column), *curves(seen)]
    return figure(
        traces, xaxis=axis(dataset.names[column]), yaxis=axis("density"), shapes=[_upright(value)]
    )


def joint_figure(dataset: Dataset, view: View, predictive: Mixture) -> go.Figure:
    """For two columns: the regions that hold half and 95% of the predictive, over all the rows."""
    live = predictive.take(np.flatnonzero(predictive.weights > 1e-4))
    low, high = (
        (live.means - 4 * live.deviations).min(axis=0),
        (live.means + 4 * live.deviations).max(axis=0),
    )
    x, y = np.linspace(low, high, 110).T
    density = live.log_density(np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)).reshape(
        len(y), -1
    )
    rows = view.of_rows(dataset.rows[dataset.some(MOST_DOTS)])
    traces = [cloud(rows, {"color": palette.FAINT, "size": 6}, name="all rows", hoverinfo="skip")]
    for mass, level in zip(
        (MASS, 0.5), np.log(highest_density_levels(live, [MASS, 0.5])), strict=True
    ):
        traces.append(
            {
                "type": "contour",
                "x": x,
                "y": y,
                "z": density.astype(np.float32),
                "contours": {"type": "constraint", "operation": "<", "value": float(level)},
                "fillcolor": palette.translucent(4, 0.15 if mass == MASS else 0.35),
                "line": {"color": _MARKER, "width": 1.5},
                "name": f"{mass:.0%} region",
                "hoverinfo": "skip",
            }
        )
    return figure(traces, xaxis=axis(view.names[0]), yaxis=axis(view.names[1]))


def synthetic_traces(dataset: Dataset, column: int, values: Floats, legend: bool) -> list[Trace]:
    marker = {"color": palette.translucent(4, 0.5)}
    real = column_histogram(dataset, column, name="real", showlegend=legend, legendgroup="real")
    return [
        real,
        histogram(
            values[~np.isnan(values)],
            name="synthetic",
            showlegend=legend,
            legendgroup="made",
            marker=marker,
        ),
    ]


def synthetic_figure(dataset: Dataset, view: View, rows: Floats) -> go.Figure:
    real, made = (
        view.of_rows(with_jitter(dataset, view, part))
        for part in (dataset.rows[dataset.some(MOST_DOTS)], rows[:MOST_DOTS])
    )
    traces = [
        cloud(real, {"color": "rgba(124,135,148,0.55)", "size": 6}, name="real", hoverinfo="x+y"),
        cloud(
            made,
            {"color": palette.translucent(4, 0.6), "size": 6},
            name="synthetic",
            hoverinfo="x+y",
        ),
    ]
    return figure(traces, xaxis=axis(view.names[0]), yaxis=axis(view.names[1]))


def _upright(value: float) -> dict[str, object]:
    return upright(value, color=_MARKER, width=1.5, dash="dot")


def chance_bars(titles: Sequence[str], chances: Floats, of_groups: bool) -> go.Figure:
    """Lying down, so that there is room for every name."""
    places = list(range(len(titles)))
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": chances,
        "y": places,
        "text": [percent(chance) for chance in chances],
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": [*map(palette.colour, places)] if of_groups else _MARKER},
        "hoverinfo": "skip",
    }
    return figure(
        [bars],
        20 + 26 * len(titles),
        xaxis=axis(range=[0, 1.25], visible=False, fixedrange=True),
        yaxis=axis(**named_ticks(titles), autorange="reversed", fixedrange=True, showgrid=False),
        margin={"l": 10, "r": 10, "t": 4, "b": 4},
    )
