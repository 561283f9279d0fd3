"""Two models' held-out scores, and how steady the Bayesian count is."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from gmm_ui.charts import palette
from gmm_ui.charts.base import axis, figure, line, named_ticks, panels
from gmm_ui.escaping import plotly_text


def steadiness_figure(
    by_seed: Sequence[int], by_concentration: Mapping[float, int], most: int
) -> go.Figure:
    left, right = panels(1, 2, (0.09, 0))
    tally = Counter(by_seed)
    bars = {"type": "bar", "x": list(tally), "y": list(tally.values()), "width": 0.7}
    bars |= {"marker": {"color": palette.ACCENT}, "showlegend": False, "hoverinfo": "x+y"}
    path = line(range(len(by_concentration)), list(by_concentration.values()), palette.ACCENT)
    path |= {"mode": "lines+markers", "marker": {"size": 10}}
    counts = axis("components in use", range=[0.4, most + 0.6], dtick=1 if most < 16 else 5)
    strengths = axis("concentration prior, α", **named_ticks([f"{a:g}" for a in by_concentration]))
    layout = left.axes(counts, axis("seeds")) | right.axes(strengths, counts)
    return figure([*left.place([bars]), *right.place([path])], 400, **layout)


def scores_figure(scores: Mapping[str, tuple[float, float]]) -> go.Figure:
    means, errors = np.array(list(scores.values())).T
    marks = {
        "type": "scatter",
        "mode": "markers",
        "x": means,
        "y": list(range(len(scores))),
        "error_x": {"array": errors, "thickness": 2},
        "marker": {"size": 14, "color": palette.ACCENT},
        "text": [plotly_text(name) for name in scores],
        "hovertemplate": "%{text}: %{x:.3f}<extra></extra>",
    }
    names = axis(**named_ticks(list(scores)), range=[len(scores) - 0.4, -0.6])
    title = "held-out log density per row, ± 1 standard error"
    return figure([marks], 240, xaxis=axis(title), yaxis=names)
