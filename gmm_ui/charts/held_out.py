"""Held-out log densities of a mixture and its rivals."""

import numpy as np
import plotly.graph_objects as go

from gmm_core.analysis.rivals import GAUSSIAN, KERNELS, MIXTURE, STANDARD
from gmm_core.analysis.validation import HeldOut
from gmm_ui.charts import palette
from gmm_ui.charts.base import MAIN_HEIGHT, axis, dots, figure, named_ticks
from gmm_ui.charts.densities import colour_of
from gmm_ui.formatting import digits

SLOTS = {KERNELS: 0, MIXTURE: 1, GAUSSIAN: 3, STANDARD: None}


def scores_figure(scores: HeldOut, height: int = MAIN_HEIGHT) -> go.Figure:
    """The bars are two standard errors of the gap to the best, since the same rows test all."""
    names = list(scores.log_densities)
    means = np.array([scores.mean(name)[0] for name in names])
    errors = np.array([2 * scores.lead(names[means.argmax()], name)[1] for name in names])
    trace = dots(
        means,
        np.arange(len(names)),
        {"color": [colour_of(SLOTS[name]) for name in names], "size": 16},
        mode="markers+text",
        text=[digits(mean, max(1, abs(mean) / 100)) for mean in means],
        textposition="top center",
        textfont={"size": 15},
        error_x={"array": errors, "color": palette.NEUTRAL, "width": 0},
        cliponaxis=False,
        hoverinfo="skip",
    )
    low, high = (means - errors).min(), (means + errors).max()
    margin = max(0.15 * (high - low), 0.02)
    return figure(
        [trace],
        height,
        xaxis=axis("held-out log density per row", range=[low - margin, high + margin], nticks=5),
        yaxis=axis(range=[-0.5, len(names) - 0.3], **named_ticks(names)),
    )
