"""Two models' weights, their agreement with labels, and how steady the Bayesian count is."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from gmm_core.analysis.agreement import Agreement
from gmm_ui.charts import palette
from gmm_ui.charts.base import FigureLayout, Trace, axis, figure, line, named_ticks, panels
from gmm_ui.escaping import plotly_text, shortened


def agreement_figure(agreements: Mapping[str, Agreement]) -> go.Figure:
    """For one model: a heat-map table for each label. Rows carry their components' numbers."""
    traces: list[Trace] = []
    layout: FigureLayout = {}
    for panel, (label, (table, index)) in zip(
        panels(1, len(agreements), (0.05, 0)), agreements.items(), strict=True
    ):
        traces += panel.place([_heat_table(table.to_numpy())])
        title = f"{shortened(label, 22)}: adjusted Rand {index:z.2f}"
        layout |= panel.axes(
            axis(title, **named_ticks(list(table.columns), 12), side="top", showgrid=False),
            axis(
                **named_ticks([str(n) for n in table.index]), autorange="reversed", showgrid=False
            ),
        )
    rows = max(len(agreement.table) for agreement in agreements.values())
    return figure(
        traces, 75 + min(30 * rows, 600), **layout, margin={"l": 10, "r": 10, "t": 10, "b": 5}
    )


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


def _heat_table(counts: np.ndarray) -> Trace:
    return {
        "type": "heatmap",
        "z": counts,
        "texttemplate": "%{z:,.0f}",
        "textfont": {"size": 14 if counts.shape[1] < 8 else 10, "color": "#14202C"},
        "colorscale": [[0, "#EAF1F8"], [1, "#5BA4DE"]],
        "zmin": 0,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hovertemplate": "%{z:,.0f} rows<extra></extra>",
    }
