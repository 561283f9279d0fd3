"""A table of components against a label's values, as a heat map."""

import numpy as np
import plotly.graph_objects as go

from gmm_core.analysis.agreement import Agreement
from gmm_ui.charts.base import Trace, axis, figure, named_ticks

_ROW_PIXELS = 28


def agreement_figure(agreement: Agreement) -> go.Figure:
    """Rows carry their components' numbers."""
    table = agreement.table
    fixed = {"showgrid": False, "fixedrange": True}
    return figure(
        [_heat_table(table.to_numpy())],
        45 + _ROW_PIXELS * len(table),
        xaxis=axis(**named_ticks(list(table.columns), 12), side="top", **fixed),
        yaxis=axis(**named_ticks([str(n) for n in table.index]), autorange="reversed", **fixed),
        margin={"l": 10, "r": 10, "t": 10, "b": 5},
    )


def _heat_table(counts: np.ndarray) -> Trace:
    return {
        "type": "heatmap",
        "z": counts,
        "texttemplate": "%{z:,.0f}",
        "textfont": {"size": 14, "color": "#14202C"},
        "colorscale": [[0, "#EAF1F8"], [1, "#5BA4DE"]],
        "zmin": 0,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hovertemplate": "%{z:,.0f} rows<extra></extra>",
    }
