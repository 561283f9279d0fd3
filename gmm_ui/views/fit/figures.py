"""Other ways to look at a fit: its rivals, its profiles, every pair, and where it is unsure."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from gmm_core import Mixture
from gmm_core.analysis.projection import View, column_view
from gmm_core.analysis.ratio_test import RatioTest
from gmm_core.arrays import Floats, Ints
from gmm_core.project.dataset import Dataset
from gmm_ui.charts import palette
from gmm_ui.charts.base import (
    MAIN_HEIGHT,
    FigureLayout,
    Trace,
    axis,
    dots,
    figure,
    line,
    named_ticks,
    panels,
)
from gmm_ui.charts.mixtures import Shown, coloured_rows, ellipses, histogram
from gmm_ui.charts.numbers import dot_size
from gmm_ui.charts.ticks import middle_range
from gmm_ui.escaping import apart, plotly_text

_PAIR_DOTS = 6_000  # over all the panels together
_PROFILE_HOVER = "%{text}<br>%{customdata[0]:.4~g} (%{customdata[1]:.4~g} to %{customdata[2]:.4~g})"


def profiles_figure(dataset: Dataset, mixture: Mixture) -> go.Figure:
    """Each component's mean and standard deviation in every column, on one standard scale."""
    training, shown = dataset.training, Shown.of(mixture)
    places = np.arange(mixture.n_columns)
    nudges = (
        (np.arange(mixture.n_components) - (mixture.n_components - 1) / 2)
        * 0.3
        / mixture.n_components
    )
    means = np.where(dataset.presence(mixture), mixture.means, np.nan)
    traces = []
    for k, nudge in enumerate(nudges):
        spread = {"array": mixture.deviations[k] / training.scale, "thickness": 1.2, "width": 0}
        traces.append(
            line(
                places + nudge,
                (means[k] - training.centre) / training.scale,
                palette.colour(k),
            )
            | {"mode": "lines+markers", "marker": {"size": 9}, "error_y": spread}
            | {"name": shown.label(k), "showlegend": mixture.n_components <= 12, "hoverinfo": "all"}
            | {
                "customdata": np.array(
                    [
                        middle_range(name, mean, sd)[[1, 0, 2]]
                        for name, mean, sd in zip(
                            dataset.names, mixture.means[k], mixture.deviations[k], strict=True
                        )
                    ]
                )
            }
            | {"text": [plotly_text(name) for name in dataset.names]}
            | {"hovertemplate": _PROFILE_HOVER}
        )
    vertical = axis("standard deviations from the overall mean", zeroline=True)
    return figure(traces, xaxis=axis(**named_ticks(dataset.names)), yaxis=vertical)


def pairs_figure(dataset: Dataset, mixture: Mixture, columns: Sequence[int]) -> go.Figure:
    side, shown = len(columns) - 1, Shown.of(mixture).over(dataset)
    names = apart(dataset.names, 20)
    cells = panels(side, side, (0.015, 0.02))
    positions = dataset.some(2 * _PAIR_DOTS // (side * (side + 1)) if side > 1 else 3_000)
    traces: list[Trace] = []
    layout: FigureLayout = {}
    for row in range(side):
        for place in range(row + 1):
            view = column_view(names, [columns[place], columns[row + 1]])
            rows = coloured_rows(dataset, shown, view, positions)
            rows["marker"]["size"] = 4
            panel = cells[row * side + place]
            traces += panel.place([rows, *ellipses(shown.seen_in(view), legend=not row)])
            x, y = (
                axis(name, 20 * edge, showticklabels=edge, nticks=5)
                for name, edge in zip(view.names, (row == side - 1, place == 0), strict=True)
            )
            layout |= panel.axes(x, y)
    return figure(traces, max(MAIN_HEIGHT, 150 * side), **layout)


def doubt_figure(
    dataset: Dataset, mixture: Mixture, view: View, positions: Ints, doubt: Floats, title: str
) -> go.Figure:
    """Rows grow and redden with `doubt`, which runs from 0 to 1."""
    order = np.argsort(doubt)
    positions, doubt = positions[order], doubt[order]
    points = view.of_rows(dataset.rows[positions], mixture)
    flat = len(view.names) == 1
    marker = {
        "color": doubt,
        "cmin": 0,
        "cmax": max(0.5, float(doubt.max())),
        "colorscale": [[0, "rgba(124,135,148,0.35)"], [0.3, palette.colour(1)], [1, "#C2321B"]],
        "size": dot_size(len(doubt)) - 1 + 14 * np.sqrt(doubt),
        "line": {"width": 0},
        "colorbar": {"title": {"text": title, "side": "right"}, "thickness": 12, "outlinewidth": 0},
    }
    hover = f"row %{{customdata:,}}<br>{title} %{{marker.color:.2f}}<br>%{{text}}<extra></extra>"
    shares = mixture.responsibilities(*dataset.cells.take(positions)[:2])
    rows = dots(
        points[:, 0],
        doubt if flat else points[:, 1],
        marker,
        customdata=dataset.row_numbers(positions),
        text=[_responsibilities_text(row) for row in shares],
        hovertemplate=hover,
    )
    seen = Shown.of(mixture).over(dataset).seen_in(view)
    rings = [] if flat else [trace | {"fill": "none"} for trace in ellipses(seen)]
    return figure(
        [*rings, rows], xaxis=axis(view.names[0]), yaxis=axis(title if flat else view.names[1])
    )


def _responsibilities_text(shares: Floats) -> str:
    """Those that do not round to zero."""
    parts = (f"{k + 1}: {shares[k]:.2f}" for k in np.flatnonzero(shares >= 0.005))
    return f"responsibilities {', '.join(parts)}"


def ratio_test_figure(test: RatioTest) -> go.Figure:
    bars = histogram(test.simulated, name="tables simulated from this model")
    observed = line(
        [test.statistic] * 2, [0, bars["y"].max()], palette.colour(4), 3, name="these rows"
    )
    gain = axis("twice the gain in log-likelihood from one more component")
    return figure([bars, observed], 280, xaxis=gain, yaxis=axis(showticklabels=False))
