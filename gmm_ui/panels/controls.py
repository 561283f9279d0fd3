"""Widgets whose values live in `settings`, under stable keys, and the small pieces pages share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gmm_core.analysis.projection import View, column_view, principal_view, usual_view
from gmm_core.project.dataset import Dataset
from gmm_core.tables.examples import EXAMPLES
from gmm_core.wording import counted
from gmm_ui.charts.base import CONFIG, description
from gmm_ui.escaping import apart, bulleted, markdown_text
from gmm_ui.glossary import explained
from gmm_ui.session import settings, state
from gmm_ui.session.given import example_dataset

PRINCIPAL = "pc"


def wired(key: str, value: object, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments that make a widget show `value`, and hand what the visitor picks to `on_change`."""
    widget = f"widget {key}"
    st.session_state[widget] = value
    return {"key": widget, "on_change": lambda: on_change(st.session_state[widget])}


def _stored(
    key: str, value: object, resets: Sequence[str] = (), then: Callable[[], None] | None = None
) -> dict[str, Any]:
    def store(new: object) -> None:
        settings.update({key: new} | dict.fromkeys(resets))
        if then:
            then()

    return wired(key, value, store)


def select(
    label: str,
    key: str,
    options: Mapping[str, str],
    default: str | None = None,
    resets: Sequence[str] = (),
    then: Callable[[], None] | None = None,
    **extra: Any,
) -> str:
    """`options` maps stable keys to what is shown, which a select box renders literally."""
    value = settings.choice(key, options, next(iter(options)) if default is None else default)
    shown = _distinct(options)
    st.selectbox(
        label,
        list(options),
        format_func=shown.__getitem__,
        **_stored(key, value, resets, then),
        **extra,
    )
    return value


def segments(
    label: str,
    key: str,
    options: Mapping[str, str],
    default: str | None = None,
    resets: Sequence[str] = (),
    **extra: Any,
) -> str:
    """The options are rendered as Markdown, so they must be the app's own words."""
    value = settings.choice(key, options, next(iter(options)) if default is None else default)
    st.segmented_control(
        label,
        list(options),
        format_func=options.__getitem__,
        required=True,
        wrap=True,
        **_stored(key, value, resets),
        **extra,
    )
    return value


def tabs(key: str, options: Mapping[str, str]) -> str:
    """The key of the open tab. The caller draws that one alone, so hidden tabs cost nothing."""
    return segments("Section", key, options, label_visibility="collapsed")


def integer(
    label: str,
    key: str,
    low: int,
    high: int,
    default: int,
    resets: Sequence[str] = (),
    **extra: Any,
) -> int:
    value = settings.integer(key, low, high, min(max(default, low), high))
    st.number_input(label, low, high, step=1, **_stored(key, value, resets), **extra)
    return value


def slider(
    label: str,
    key: str,
    stops: Sequence[float],
    default: float,
    **extra: Any,
) -> float:
    wanted = settings.number(key, min(stops), max(stops), default)
    value = min(stops, key=lambda stop: abs(stop - wanted))
    st.select_slider(label, stops, format_func="{:g}".format, **_stored(key, value), **extra)
    return value


def toggle(label: str, key: str, default: bool = False, **extra: Any) -> bool:
    value = settings.flag(key, default)
    st.toggle(label, **_stored(key, value), **extra)
    return value


def blocks(label: str, key: str, places: range, size: int, offer_all: bool = False) -> range:
    """One stretch of many columns, named by their numbers from 1."""
    ranges = {"all": places} if offer_all else {}
    ranges |= {str(n + 1): range(n, min(n + size, places.stop)) for n in places[::size]}
    options = {
        name: f"{block.start + 1} to {block.stop}" if len(block) > 1 else name
        for name, block in ranges.items()
    }
    return ranges[select(label, key, options, width=120)]


def toolbar() -> DeltaGenerator:
    """The row of controls above a page's picture. On a phone it scrolls sideways."""
    return st.container(horizontal=True, vertical_alignment="bottom")


def row(**extra: Any) -> DeltaGenerator:
    """Small things side by side."""
    return st.container(horizontal=True, vertical_alignment="center", **extra)


def beside_picture(widths: Sequence[int]) -> Sequence[DeltaGenerator]:
    """Two columns, of which the second holds the picture, and comes first on a phone."""
    return st.container(key="beside-picture").columns(widths, gap="medium")


def more() -> DeltaGenerator:
    return st.popover("More", icon=":material/tune:")


def data_menu(shown: str) -> None:
    titles = _distinct(state.source_titles())
    wiring = wired("data", shown, state.switch_to)
    st.selectbox("Data set", list(titles), format_func=titles.__getitem__, width=190, **wiring)


def data_picker(opening: str | None = None) -> Dataset:
    """`opening` is an example that this page shows in place of one chosen on another page."""
    key = state.source_key()
    if opening is None or opening == key or key not in EXAMPLES or state.was_chosen_here():
        data_menu(key)
        return state.current_dataset()
    settings.keep_out_of_link("data")
    data_menu(opening)
    return example_dataset(opening)


def column_options(dataset: Dataset) -> dict[str, str]:
    return {str(position): name for position, name in enumerate(dataset.names)}


def current_view(dataset: Dataset) -> View:
    """Any pair of the fitted columns, or their principal components."""
    names, options = dataset.names, column_options(dataset)
    usual = usual_view(names, dataset.training)
    if len(names) <= 2:
        return usual
    across = settings.choice("view.x", [*options, PRINCIPAL], "0" if usual.columns else PRINCIPAL)
    if across == PRINCIPAL:
        return principal_view(dataset.training)
    del options[across]
    up = settings.choice("view.y", options, next(iter(options)))
    return column_view(names, [int(across), int(up)])


def view_picker(dataset: Dataset, width: int = 175) -> View:
    view, options = current_view(dataset), column_options(dataset)
    if len(options) > 2:
        across = PRINCIPAL if view.columns is None else str(view.columns[0])
        select(
            "Across", "view.x", options | {PRINCIPAL: "Principal components"}, across, width=width
        )
        if view.columns is not None:
            del options[across]
            select("Up", "view.y", options, width=width)
    return view


def chart(figure: go.Figure, key: str, alt: str = "", **extra: Any) -> Any:
    """`alt` says what it shows to those who cannot see it; by default, what is on its axes."""
    alt = alt or description(figure)
    return st.plotly_chart(figure, key=f"chart {key}", config=CONFIG, alt=alt, **extra)


def clicks(key: str, on_point: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments that make the chart of this key hand over each point that is clicked."""

    def clicked() -> None:
        for point in st.session_state[f"chart {key}"].selection.points:
            on_point(point)

    return {"on_select": clicked, "selection_mode": "points"}


def say(sentence: str, lead: str = "") -> None:
    """A sentence, after a `lead` in bold. Both may quote the user's text; terms are explained."""
    bold = f"<strong>{explained(lead, markdown_text)}</strong> " * bool(lead)
    st.markdown(bold + explained(sentence, markdown_text), unsafe_allow_html=True)


def note(*sentences: str) -> None:
    if text := " ".join(filter(None, sentences)):
        st.caption(explained(text, markdown_text), unsafe_allow_html=True)


def more_notes(notes: Sequence[str]) -> None:
    if notes:
        st.expander(counted(len(notes), "more note")).markdown(bulleted(notes))


def _distinct(options: Mapping[str, str]) -> dict[str, str]:
    """Streamlit tells options apart by their labels, so no two may be alike."""
    shown: dict[str, str] = {}
    used = set()
    for key, text in zip(options, apart(list(options.values())), strict=True):
        shown[key] = f"{text} ({key})" if text in used else text
        used.add(shown[key])
    return shown
