"""Many small density plots at once. A plot that could not be made is given as its reason."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gmm_core.density.estimate import Estimate
from gmm_ui.charts.base import MAIN_HEIGHT, Trace, axis, dots, figure, panels
from gmm_ui.charts.densities import (
    BARE,
    FRAMED,
    corner_note,
    curves,
    data_axis,
    group_key,
    pair_contours,
    pair_key,
    written_in,
)
from gmm_ui.charts.estimates import Axis, Plot
from gmm_ui.charts.ticks import is_scaled
from gmm_ui.escaping import apart
from gmm_ui.formatting import digits

_SMALL = {"tickfont": {"size": 12}, "fixedrange": True, "nticks": 5, "tickangle": 0}
# With no limit on the distance, a click anywhere in a panel finds its one marker.
_CLICKABLE: dict[str, Any] = {"hoverdistance": -1, "dragmode": False}


def bandwidth_text(estimate: Estimate, column: int) -> str:
    """In the data's units: a factor on a log axis, and on other scales its size in the middle."""
    width, name = estimate.bandwidths[column], estimate.sample.names[column]
    if estimate.sample.log[column]:
        return f"×{digits(10 ** min(width, 300))}"
    if not is_scaled(name):
        return digits(width)
    if name.scale.kind == "log" and not name.scale.shift:
        return f"×{digits(np.exp(min(width, 700)))}"
    middle = np.median(estimate.sample.values[column])
    low, centre, high = name.scale.back(middle + width * np.array([-1, 0, 1]))
    return f"{digits((high - low) / 2)} near {digits(centre)}"


def curves_figure(axes: Mapping[int, Axis], plots: Mapping[int, Plot | str]) -> go.Figure:
    across = 1 if len(plots) <= 2 else 2 if len(plots) <= 8 else 3
    down = -(-len(plots) // across)
    height = max(MAIN_HEIGHT, 115 * down)
    traces, notes = [], []
    layout: dict[str, Any] = {}
    letters = 66 // across
    names = _names(axes, letters)
    cells = panels(down, across, (0.05, 58 / (height - 70)))
    for panel, (column, plot) in zip(cells, plots.items(), strict=False):
        name = names[column]
        if isinstance(plot, str):
            notes.append(written_in(panel, plot))
            traces += panel.place([_opener([0.5, 0.5], [column])])
            layout |= panel.axes(axis(str(name), letters, **BARE), BARE)
            continue
        grid, top = plot.whole.axes[0], plot.whole.density.max()
        opener = _opener([grid.mean(), top / 2], [column])
        traces += panel.place([*curves(plot, 130 if plot.parts and down > 4 else 260), opener])
        notes.append(corner_note(panel, f"h = {bandwidth_text(plot.whole, 0)}"))
        layout |= panel.axes(
            data_axis(name, grid, bool(axes[column].log), letters, showgrid=False, **_SMALL),
            BARE | {"range": [0, 1.2 * top], "fixedrange": True},
        )
    if len(plots) == 1 and isinstance(plot, Plot):
        traces += group_key(plot.parts)  # There is no matrix to carry the legend.
    return figure(traces, height, annotations=notes, **_CLICKABLE, **layout)


def matrix_figure(
    axes: Mapping[int, Axis], plots: Mapping[tuple[int, int], Plot | str]
) -> go.Figure:
    """The panels of one column share their range, and so do those of one row."""
    across, up = (sorted({pair[side] for pair in plots}) for side in (0, 1))
    ranges = _ranges(plots)
    parts = [part for plot in plots.values() if isinstance(plot, Plot) for part in plot.parts]
    cells = panels(len(up), len(across), (0.012, 0.02))
    traces, notes = [], []
    layout: dict[str, Any] = {}
    for (x, y), plot in plots.items():
        panel = cells[up.index(y) * len(across) + across.index(x)]
        if isinstance(plot, str):
            notes.append(written_in(panel, plot))
        else:
            traces += panel.place(pair_contours(plot, 240 // max(len(across), len(up), 2), parts))
        traces += panel.place([_opener([ranges[x].mean(), ranges[y].mean()], [x, y])])
        layout |= panel.axes(
            _side(axes, x, ranges[x], y == up[-1], 90 // len(across)),
            _side(axes, y, ranges[y], x == across[0], 60 // len(up)),
        )
    key, legend = pair_key(parts)
    traces += cells[-len(across)].place(key)
    layout["margin"] = {"l": 10, "r": 10, "t": 30, "b": 10, "pad": 0}
    return figure(traces, MAIN_HEIGHT, annotations=notes, legend=legend, **_CLICKABLE, **layout)


def _ranges(plots: Mapping[tuple[int, int], Plot | str]) -> dict[int, np.ndarray]:
    ends: dict[int, list[float]] = {column: [] for pair in plots for column in pair}
    for pair, plot in plots.items():
        if isinstance(plot, Plot):
            for column, grid, values in zip(
                pair, plot.whole.axes, plot.whole.sample.extent, strict=True
            ):
                # The grid's outer margin holds no contour.
                ends[column] += ((2 * grid[[0, -1]] + values.clip(*grid[[0, -1]])) / 3).tolist()
    return {c: np.array([min(e, default=0), max(e, default=1)]) for c, e in ends.items()}


def _names(axes: Mapping[int, Axis], letters: int) -> dict[int, str]:
    return dict(zip(axes, apart([choice.name for choice in axes.values()], letters), strict=True))


def _side(
    axes: Mapping[int, Axis], column: int, ends: np.ndarray, outer: bool, letters: int
) -> dict[str, Any]:
    name, log = _names(axes, letters)[column], bool(axes[column].log)
    ticks = outer and ends.tolist() != [0, 1]
    spec = data_axis(
        name,
        ends,
        log,
        letters * outer,
        showticklabels=ticks,
        **FRAMED,
        **_SMALL,
    )
    spec["title"]["font"] = {"size": 12}
    return spec


def _opener(centre: Sequence[float], columns: Sequence[int]) -> Trace:
    return dots(
        centre[:1],
        centre[1:],
        {"color": "rgba(0,0,0,0)"},
        customdata=[" ".join(map(str, columns))],
        hovertemplate="Click to open<extra></extra>",
    )
