"""The Density page's controls."""

from collections.abc import Sequence
from functools import partial
from typing import cast

import streamlit as st

from gmm_core import Mixture
from gmm_core.density.bandwidth import Rule
from gmm_core.density.estimate import Smoothing
from gmm_core.project.dataset import Dataset
from gmm_core.tables.names import ScaledName
from gmm_ui.charts.columns import Column, offered_columns
from gmm_ui.charts.density_plots import Layers
from gmm_ui.charts.estimates import Axis
from gmm_ui.escaping import markdown_text, shortened
from gmm_ui.panels import controls
from gmm_ui.session import models, settings
from gmm_ui.session.cache import cached

ALONE, COMPONENT = "none", "component"

_RULES = {"auto": "Automatic", "scott": "Scott", "silverman": "Silverman", "plugin": "Plug-in"}
_FACTORS = (0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5)
_BOUNDS = {"auto": "Natural", "none": "None", "set": "Set"}
_SCALES = {"fitted": "As fitted", "0": "Linear", "1": "Log"}
_ABOUT_SCALES = (
    "As fitted is on the column's scale, without outliers or zeros that mean none. "
    "Linear and Log start from every value in the table."
)

columns_of = cached(offered_columns)


def all_axes(dataset: Dataset) -> tuple[Axis, ...]:
    """Every column that can be drawn, with the scale and bounds chosen for it."""
    return tuple(_axis(place, column) for place, column in enumerate(columns_of(dataset)))


def column_picker(axes: Sequence[Axis], pair: bool, fitted: bool) -> tuple[int, ...]:
    """With `fitted`, it opens on a column that the mixture has."""
    options = {str(place): axis.column.name for place, axis in enumerate(axes)}
    first = next(k for k in options if isinstance(axes[int(k)].column.name, ScaledName))
    if fitted:
        first = next(k for k in options if axes[int(k)].column.fitted is not None)
    across = controls.select("Across", "density.x", options, first, width=170)
    del options[across]
    if not pair or not options:
        return (int(across),)
    up = controls.select("Up", "density.y", {ALONE: "Its density"} | options, width=170)
    return (int(across),) if up == ALONE else (int(across), int(up))


def split_picker(dataset: Dataset) -> str:
    place = {name: str(position) for position, name in enumerate(dataset.frame.columns)}
    labels = {place[name]: name for name in dataset.labels}
    options = {ALONE: "Nothing"} | labels | {COMPONENT: "Fitted component"}
    return controls.select("Split by", "density.split", options, width=165)


def split_of(dataset: Dataset, choice: str) -> str | Mixture | None:
    """A label's name, or the mixture. Only the mixture is worth a wait."""
    if choice == COMPONENT:
        return models.current_result(dataset).fit.mixture
    return None if choice == ALONE else dataset.frame.columns[int(choice)]


def smoothing_picker() -> Smoothing:
    rule = controls.select("Bandwidth rule", "density.rule", _RULES, width=130)
    factor = controls.slider("Bandwidth factor", "density.factor", _FACTORS, 1, width=150)
    return Smoothing(cast(Rule, rule), factor)


def layers_picker(pair: bool) -> Layers:
    return Layers(
        controls.toggle("Histogram", "density.histogram", True),
        controls.toggle("Rows" if pair else "Rug", "density.rug", True),
        pair and controls.toggle("Marginals", "density.marginals", True),
        pair and controls.toggle("3-D surface", "density.surface"),
    )


def scale_picker(axes: Sequence[Axis], places: Sequence[int]) -> None:
    """Scales and bounds belong to a column, and hold wherever it is drawn."""
    if not places:
        options = {str(place): axis.column.name for place, axis in enumerate(axes)}
        places = [int(controls.select("Axis of", "density.x", options))]
    for place in places:
        st.markdown(f"**{markdown_text(shortened(axes[place].column.name))}**")
        controls.segments("Axis", f"density.log.{place}", _SCALES, help=_ABOUT_SCALES)
        if controls.segments("Bounds", f"density.bounds.{place}", _BOUNDS) == "set":
            with st.container(horizontal=True):
                for label, end in (("Lowest", "low"), ("Highest", "high")):
                    key = f"density.{end}.{place}"
                    wiring = controls.wired(key, _end(key), partial(settings.put, key))
                    st.number_input(
                        label, value=None, format="%g", placeholder="open", width=130, **wiring
                    )


def _axis(place: int, column: Column) -> Axis:
    log = {"0": False, "1": True}.get(settings.choice(f"density.log.{place}", _SCALES, "fitted"))
    match settings.choice(f"density.bounds.{place}", _BOUNDS, "auto"):
        case "set":
            return Axis(column, log, (_end(f"density.low.{place}"), _end(f"density.high.{place}")))
        case "none":
            return Axis(column, log, None)
    return Axis(column, log)


def _end(key: str) -> float | None:
    return settings.parsed(key, lambda text: settings.within(float(text)), None)
