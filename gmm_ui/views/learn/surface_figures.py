"""The log-likelihood of one column over two means, with EM's path on it."""

import numpy as np
import plotly.graph_objects as go
from scipy.stats import norm

from gmm_core.arrays import Floats
from gmm_ui.charts import palette
from gmm_ui.charts.base import axis, cloud, dots, figure

_CONTOURS = 12


def log_likelihoods(values: Floats, means: Floats, deviation: float) -> Floats:
    """For every pair of these means, with equal weights and one standard deviation."""
    terms = np.log(0.5) + norm.logpdf(values, means[:, None], deviation)
    return np.logaddexp(terms[:, None], terms).sum(axis=-1)


def surface_figure(means: Floats, heights: Floats, path: Floats) -> go.Figure:
    """Every pair of `means` can be clicked. `path` holds the two means at each step."""
    # Evenly spaced levels would all lie on the steep flanks, and leave the summits blank.
    levels = -np.log(heights.max() - heights + 0.01 * np.ptp(heights))
    surface = {
        "type": "contour",
        "x": means,
        "y": means,
        "z": levels,
        "ncontours": _CONTOURS,
        "colorscale": [[0, "rgba(124,135,148,0)"], [1, "rgba(124,135,148,0.25)"]],
        "line": {"color": palette.NEUTRAL, "width": 0.7},
        "showscale": False,
        "hoverinfo": "skip",
    }
    across, up = np.meshgrid(means, means)
    targets = dots(
        across.ravel(),
        up.ravel(),
        {"color": "rgba(0,0,0,0)"},
        customdata=heights.ravel(),
        hovertemplate="Start at %{x}, %{y}<br>log-likelihood %{customdata:,.0f}<extra></extra>",
    )
    colour = palette.colour(4)
    still = {"hoverinfo": "skip", "unselected": {"marker": {"opacity": 1}}}
    steps = cloud(path, {"color": colour, "size": 7}, mode="lines+markers", **still)
    ends = [
        cloud(path[[at]], {"color": colour, "size": 16, "symbol": symbol}, name=name, **still)
        for at, symbol, name in ((0, "circle-open", "start"), (-1, "star", "end"))
    ]
    sides = [
        axis(f"mean of component {k + 1}", range=means[[0, -1]], fixedrange=True, showgrid=False)
        for k in (0, 1)
    ]
    for k, side in enumerate(sides):
        side["title"]["font"]["color"] = palette.colour(k)
    return figure(
        [surface, targets, steps | {"line": {"color": colour, "width": 2.5}}, *ends],
        xaxis=sides[0],
        yaxis=sides[1],
        hoverdistance=-1,
        dragmode=False,
    )
