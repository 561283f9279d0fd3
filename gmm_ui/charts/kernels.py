"""How a kernel estimate is made, and how it compares with the fitted models."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from gmm_core import Mixture
from gmm_core.analysis.rivals import GAUSSIAN, KERNELS, MIXTURE
from gmm_core.arrays import Floats
from gmm_core.density.estimate import Estimate
from gmm_core.density.views import coarsened, mixture_on, row_kernels
from gmm_ui.charts import palette
from gmm_ui.charts.base import Trace, figure, line
from gmm_ui.charts.densities import (
    FRAMED,
    GROUP_SHARES,
    colour_of,
    contours,
    curve,
    estimate_axis,
    key_entry,
)
from gmm_ui.charts.density_plots import bars, height_axis, row_dots, rug
from gmm_ui.charts.held_out import SLOTS

_DASHES = {KERNELS: "solid", MIXTURE: "solid", GAUSSIAN: "dash"}


def kernels_figure(whole: Estimate, few: Estimate, stacked: bool) -> go.Figure:
    """`few` has the kernel and grid of `whole`, and some of its rows."""
    order = np.argsort(few.sample.values[0])
    bumps = row_kernels(few)[order]
    tops = np.cumsum(bumps, axis=0) if stacked else bumps
    outlines = [_outline(few.axes[0], bump, top) for bump, top in zip(bumps, tops, strict=True)]
    traces = []
    # Neighbours take turns at two shades.
    for first, opacity in enumerate((0.25, 0.55)[: len(outlines)]):
        x, y = np.hstack(outlines[first::2])
        fill = {"fill": "toself", "fillcolor": colour_of(1, opacity if stacked else 0.12)}
        traces.append(line(x, y, colour_of(1), 1 if len(bumps) < 100 else 0.5) | fill)
    traces.append(key_entry("one row's kernel", colour_of(1, 0.6)))
    total = curve(few, 0, 1_100, fill=0) | {"name": "their sum", "showlegend": True}
    traces += [total | {"line": {"color": palette.ACCENT, "width": 3}}]
    if few.sample.values.size < whole.sample.values.size:
        dotted = {"color": palette.NEUTRAL, "width": 2, "dash": "dot"}
        naming = {"name": "the sum over all rows", "showlegend": True}
        traces.append(curve(whole, None, 1_100, fill=0) | naming | {"line": dotted})
    traces.append(rug(few.sample.values[0], -0.03 * few.density.max()))
    return figure(traces, xaxis=estimate_axis(whole, 0), yaxis=height_axis(whole))


def models_figure(estimate: Estimate, models: Mapping[str, Mixture]) -> go.Figure:
    estimate = coarsened(estimate, 1_100 if len(estimate.axes) == 1 else 200)
    drawn = {KERNELS: estimate} | {
        name: replace(estimate, density=mixture_on(estimate, model))
        for name, model in models.items()
    }
    if len(estimate.axes) == 1:
        traces = [bars(estimate)]
        for name, density in drawn.items():
            traces.append(curve(density, None, 1_100, fill=0) | _named_line(name))
        return figure(traces, xaxis=estimate_axis(estimate, 0), yaxis=height_axis(estimate))
    traces = [*contours(estimate, 0, GROUP_SHARES, 200), row_dots(estimate)]
    traces.append(key_entry(KERNELS, colour_of(0, 0.5)))
    for name in models:
        outlines = contours(drawn[name], None, _on_grid(drawn[name]), 200, filled=False)
        traces += [trace | _named_line(name) for trace in outlines]
    across, up = (estimate_axis(estimate, column, **FRAMED) for column in (0, 1))
    return figure(traces, xaxis=across, yaxis=up)


def _outline(grid: Floats, bump: Floats, top: Floats) -> Floats:
    """(2, points): along the top of a bump and back beneath it, and then a gap."""
    near = np.flatnonzero(bump >= 1e-3 * bump.max())
    near = near[:: len(near) // 50 + 1]
    back = near[::-1]
    return np.array(
        [np.r_[grid[near], grid[back], np.nan], np.r_[top[near], (top - bump)[back], np.nan]]
    )


def _named_line(name: str) -> Trace:
    style = {"color": colour_of(SLOTS[name]), "width": 2.5, "dash": _DASHES[name]}
    return {"name": name, "showlegend": True, "line": style}


def _on_grid(model: Estimate) -> list[float]:
    """A model's shares of its whole mass, as shares of the part that lies on the grid."""
    mass = float(np.trapezoid(np.trapezoid(model.density, model.axes[1]), model.axes[0]))
    return [share / mass for share in GROUP_SHARES if share < mass] or [0.999]
