"""Every candidate's criterion, with one named line for each family."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gmm_core.arrays import Floats
from gmm_core.preparation.scales import Scale
from gmm_core.selection.candidates import Candidate
from gmm_ui.charts import palette
from gmm_ui.charts.base import MAIN_HEIGHT, Trace, axis, dots, figure, line
from gmm_ui.charts.numbers import criterion_lines

# Even up to a decisive gap of about 10, and logarithmic beyond, so that the worst candidates stay
# in reach without squashing the contenders.
_GAPS = Scale("signed", width=10.0)
_NAME_PIXELS = 14
_FRAME_PIXELS = 85  # above and below the plot


def criteria_figure(
    candidates: Sequence[Candidate],
    criterion: str,
    chosen: tuple[int, str] | None = None,
    height: int = MAIN_HEIGHT,
) -> go.Figure:
    """A point's `customdata` is its family's code."""
    lines = criterion_lines(candidates, criterion)
    lowest = min(points[:, 1].min() for points in lines.values())
    traces: list[Trace] = []
    ends = {}
    for place, (family, points) in reversed(list(enumerate(lines.items()))):
        colour, gaps = "rgba(124,135,148,0.55)" if place else palette.ACCENT, points[:, 1] - lowest
        hover = f"K = %{{x}}, {family.code}<br>{family.description}<br>%{{text}} above the best"
        # Of two points that overlap, Plotly gives a click to the smaller, so all are alike.
        style = {"color": colour, "size": 8}
        traces.append(
            line(points[:, 0], _GAPS.forward(gaps), colour, 1 if place else 2.5)
            | {"mode": "lines+markers", "marker": style, "customdata": [family.code] * len(points)}
            | {"text": [f"{gap:,.1f}" for gap in gaps], "unselected": {"marker": {"opacity": 1}}}
            | {"hoverinfo": "all", "hovertemplate": hover + "<extra></extra>"}
        )
        ends[family.code] = points[-1, 0], _GAPS.forward(gaps)[-1]
    ring = {"symbol": "circle-open", "size": 20, "color": palette.colour(4), "line": {"width": 3}}
    for ringed in (candidate for candidate in candidates if candidate.key == chosen):
        place_up = _GAPS.forward(np.array([ringed.value(criterion) - lowest]))
        mark = dots([ringed.n_components], place_up, ring, hoverinfo="skip")
        traces.append(mark | {"unselected": {"marker": {"opacity": 1}}})
    heights = np.concatenate([trace["y"] for trace in traces])
    top = 1.05 * max(float(heights.max()), 1.5)
    most = max(candidate.n_components for candidate in candidates)
    marks = np.r_[0, np.outer(10.0 ** np.arange(1, 12), [1, 3]).ravel()]
    return figure(
        traces,
        height,
        xaxis=axis(
            "components, K",
            tickvals=list(range(1, most + 1)) if most < 16 else list(range(5, most + 1, 5)),
            range=[0.6, 1.2 * most + 0.3],
            fixedrange=True,
        ),
        yaxis=axis(
            f"{criterion.upper()} above the best (lower is better)",
            range=[float(heights.min()) - 0.05 * top, top],
            tickvals=_GAPS.forward(marks),
            ticktext=[f"{mark:,.0f}" for mark in marks],
        ),
        annotations=_names(ends, 1.05 * most + 0.1, top, height),
    )


def _names(
    ends: dict[str, tuple[float, float]], across: float, top: float, height: int
) -> list[dict[str, Any]]:
    """In one column, moved apart until none overlaps, each with a thread to its line."""
    codes = sorted(ends, key=lambda code: ends[code][1])
    room: Floats = np.arange(len(codes)) * top * _NAME_PIXELS / (height - _FRAME_PIXELS)
    lowered = np.array([ends[code][1] for code in codes]) - room
    places = np.minimum(np.maximum.accumulate(lowered), 0.98 * top - room[-1]) + room
    best = {"color": palette.ACCENT, "weight": 700}  # its line is drawn last
    thread = {"arrowhead": 0, "arrowwidth": 0.6, "arrowcolor": palette.FAINT, "borderpad": 0}
    return [
        {"text": code, "x": ends[code][0], "y": ends[code][1], "ax": across, "ay": place}
        | {
            "axref": "x",
            "ayref": "y",
            "xanchor": "left",
            "font": {"size": 12} | (best if code == [*ends][-1] else {}),
        }
        | thread
        for code, place in zip(codes, places.tolist(), strict=True)
    ]
