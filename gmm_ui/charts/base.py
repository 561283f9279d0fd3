"""What every chart shares. Traces are plain dicts: Plotly's objects cost more than the fit does."""

import html
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gmm_core.tables.names import ScaledName
from gmm_core.wording import listed
from gmm_ui.charts.ticks import is_scaled, own_units, scale_note, ticks
from gmm_ui.escaping import apart, plotly_text, shortened

Trace = dict[str, Any]
FigureLayout = dict[str, Any]

MAIN_HEIGHT = 400  # what a projector's 625 pixels leave under a page's controls
CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d"],
}
LEGEND_ABOVE = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 14}}

SCALED = "scaled name"  # in an axis, until `figure` takes it out
_SMALL_TITLE = 30  # letters
_COORDINATES = re.compile(r"%\{x[^}]*\}, %\{y[^}]*\}")


def figure(traces: Sequence[Trace], height: int = MAIN_HEIGHT, **layout: Any) -> go.Figure:
    """Unvalidated, for speed; the tests validate every figure that a page draws."""
    defaults = {
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": LEGEND_ABOVE,
        "hovermode": "closest",
        "font": {"size": 14},
        "modebar": {"orientation": "v"},  # along the top it would cover the legend
    }
    scaled = {
        key: part.pop(SCALED) for key, part in layout.items() if "axis" in key and SCALED in part
    }
    data = [_hover_in_own_units(trace, scaled) for trace in traces] if scaled else list(traces)
    return go.Figure({"data": data, "layout": defaults | layout}, _validate=False)


def enlarged(drawn: go.Figure, factor: float, height: int) -> go.Figure:
    """A copy of this height, with all its type `factor` times as large."""

    def scaled(part: Any, key: str = "") -> Any:
        if isinstance(part, list) and part and isinstance(part[0], dict):
            return [scaled(each) for each in part]
        if not isinstance(part, dict):
            return part
        size = {"size": part["size"] * factor} if key.endswith("font") and "size" in part else {}
        return {name: scaled(value, name) for name, value in part.items()} | size

    layout = scaled(drawn._layout) | {"height": height}
    return go.Figure({"data": drawn._data, "layout": layout}, _validate=False)


def description(drawn: go.Figure) -> str:
    """A text alternative, from the titles of the axes and the legend."""
    layout = drawn._layout  # as given to `figure`; the public view would validate every part
    titles = (part.get("title", {}).get("text") for key, part in layout.items() if "axis" in key)
    names = [html.unescape(title.replace("<br>", ", ")) for title in dict.fromkeys(titles) if title]
    named = (trace.get("name") for trace in drawn._data if trace.get("showlegend") is not False)
    series = [html.unescape(name) for name in dict.fromkeys(named) if name]
    text = f"A chart of {listed(names)}." if names else "A chart."
    return f"{text} It shows {listed(series)}." if series else text


def axis(name: str = "", most: int = 60, /, **extra: Any) -> dict[str, Any]:
    """`name` may be the user's text. That of a scaled column gets ticks in the data's own units."""
    if is_scaled(name):
        places, texts = ticks(name, extra.get("nticks", 7) - 1)
        extra = {"tickmode": "array", "tickvals": places, "ticktext": texts, SCALED: name} | extra
    # In a small panel the scale goes on a second line, where it cannot run into the next title.
    note = scale_note(name) if most > _SMALL_TITLE else scale_note(name).replace(", ", "<br>")
    text = plotly_text(shortened(name, most)) + note if most else ""
    title = {"text": text, "standoff": 8, "font": {"size": 14}}
    style = {"zeroline": False, "automargin": True, "exponentformat": "power", "minexponent": 6}
    return {"title": title, "tickfont": {"size": 13}} | style | extra


def _hover_in_own_units(trace: Trace, scaled: dict[str, ScaledName]) -> Trace:
    """Where a trace shows its x and y on hover, they are taken back off their axes' scales."""
    template = (
        "%{x}, %{y}<extra></extra>"
        if trace.get("hoverinfo") == "x+y"
        else trace.get("hovertemplate", "")
    )
    names = [scaled.get(side + "axis" + trace.get(f"{side}axis", side)[1:], "") for side in "xy"]
    if not any(names) or not _COORDINATES.search(template):
        return trace
    x, y = (own_units(name, trace[side]) for name, side in zip(names, "xy", strict=True))
    texts = [f"{across:.4g}, {up:.4g}" for across, up in zip(x, y, strict=True)]
    return trace | {"hovertext": texts, "hovertemplate": _COORDINATES.sub("%{hovertext}", template)}


def named_ticks(names: Sequence[str], most: int = 24) -> dict[str, Any]:
    """An axis of the user's names at 0, 1, 2…; as categories, Plotly would merge or retype some."""
    texts = [plotly_text(name) for name in apart(names, most)]
    return {"tickmode": "array", "tickvals": list(range(len(names))), "ticktext": texts}


def line(x: Any, y: Any, colour: str, width: float = 2, dash: str = "solid", **extra: Any) -> Trace:
    return {
        "type": "scatter",
        "mode": "lines",
        "x": np.asarray(x),
        "y": np.asarray(y),
        "line": {"color": colour, "width": width, "dash": dash},
        "hoverinfo": "skip",
        "showlegend": "name" in extra,
    } | extra


def dots(x: Any, y: Any, marker: dict[str, Any], **extra: Any) -> Trace:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": np.asarray(x),
        "y": np.asarray(y),
        "marker": marker,
        "showlegend": "name" in extra,
    } | extra


def path(points: Any, colour: str, width: float = 2, dash: str = "solid") -> Trace:
    """A line through points of shape (points, 2)."""
    return line(points[:, 0], points[:, 1], colour, width, dash)


def cloud(points: Any, marker: dict[str, Any], **extra: Any) -> Trace:
    """Dots at points of shape (points, 2)."""
    return dots(points[:, 0], points[:, 1], marker, **extra)


def panels(rows: int, columns: int, gap: tuple[float, float] = (0.04, 0.12)) -> list["Panel"]:
    """A grid of subplots, row by row from the top. `gap` is a share of the whole figure."""
    width, height = ((1 - g * (n - 1)) / n for g, n in zip(gap, (columns, rows), strict=True))
    cells = []
    for number in range(rows * columns):
        row, column = divmod(number, columns)
        left, top = column * (width + gap[0]), 1 - row * (height + gap[1])
        cells.append(Panel(number, (left, min(left + width, 1)), (max(top - height, 0), top)))
    return cells


class Panel:
    def __init__(self, number: int, across: tuple[float, float], up: tuple[float, float]) -> None:
        self.suffix = str(number + 1) if number else ""
        self.across, self.up = across, up

    def place(self, traces: Sequence[Trace]) -> list[Trace]:
        return [
            trace | {"xaxis": f"x{self.suffix}", "yaxis": f"y{self.suffix}"} for trace in traces
        ]

    def axes(self, x: dict[str, Any], y: dict[str, Any]) -> dict[str, Any]:
        """The layout entries of this panel."""
        return {
            f"xaxis{self.suffix}": x | {"domain": self.across, "anchor": f"y{self.suffix}"},
            f"yaxis{self.suffix}": y | {"domain": self.up, "anchor": f"x{self.suffix}"},
        }


def upright(place: float, **line: object) -> dict[str, object]:
    """A shape: a line from the foot of the plot to its top."""
    return {
        "type": "line",
        "x0": place,
        "x1": place,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": line,
    }
