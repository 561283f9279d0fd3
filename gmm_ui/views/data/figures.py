"""The rows as they are, before any model."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gmm_core.analysis.agreement import label_text
from gmm_core.arrays import Ints
from gmm_core.project.dataset import Dataset
from gmm_ui.charts import palette
from gmm_ui.charts.base import axis, cloud, figure
from gmm_ui.charts.mixtures import MOST_DOTS, column_histogram
from gmm_ui.charts.numbers import dot_size
from gmm_ui.escaping import plotly_text, shortened

_MOST_COLOURS = 10
_MOST_TRIED = 12


def first_look(dataset: Dataset, height: int) -> go.Figure:
    """The first two fitted columns, coloured by the label that parts them best."""
    names = dataset.names
    if len(names) == 1:
        bars = column_histogram(dataset, 0, marker={"color": palette.translucent(0, 0.7)})
        return figure([bars], height, xaxis=axis(names[0]), yaxis=axis("density"))
    positions = dataset.some(MOST_DOTS)
    points = dataset.rows[positions, :2]
    groups = {"": (np.arange(len(points)), palette.ACCENT)}
    if label := _clearest_label(dataset, positions):
        codes, values = pd.factorize(dataset.frame[label].iloc[positions], sort=True)
        groups = {"": (np.flatnonzero(codes < 0), palette.NEUTRAL)} | {
            plotly_text(shortened(label_text(value), 24)): (
                np.flatnonzero(codes == code),
                palette.colour(code),
            )
            for code, value in enumerate(values)
        }
    traces = [
        cloud(points[rows], {"color": colour, "size": dot_size(len(points)) - 1, "opacity": 0.8})
        | {"name": name, "showlegend": bool(name), "hoverinfo": "x+y"}
        for name, (rows, colour) in groups.items()
    ]
    return figure(traces, height, xaxis=axis(names[0]), yaxis=axis(names[1]))


def _clearest_label(dataset: Dataset, positions: Ints) -> str | None:
    points = pd.DataFrame(dataset.rows[positions, :2] / dataset.training.scale[:2])
    spreads = {}
    for label in dataset.labels[:_MOST_TRIED]:
        codes, values = pd.factorize(dataset.frame[label].iloc[positions])
        if len(values) <= _MOST_COLOURS:
            spreads[label] = points.groupby(codes).transform("mean").var().sum()
    return max(spreads, key=spreads.__getitem__, default=None)
