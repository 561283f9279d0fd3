"""The Build page's choice of a mixture to start from, and the way on to fitting its sample."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gmm_ui.canvas.presets import PRESETS
from gmm_ui.panels import controls
from gmm_ui.panels.builder import builder
from gmm_ui.session import settings, state
from gmm_ui.shell import navigation


def canvas(lesson: str, bar: DeltaGenerator) -> None:
    if st.session_state.pop("fit the sample", False):
        st.switch_page(navigation.page("fit"))
    planar = lesson == "predictive"
    titles = {key: p.title for key, p in PRESETS.items() if p.mixture.n_columns == 2 or not planar}
    slot, key = "build", settings.choice("build.preset", PRESETS, "lesson")
    if key not in titles:
        # The predictive needs two columns. A one-column mixture waits unharmed by the stand-in.
        slot, key = "build.second", settings.choice("build.second.preset", titles, "predictive")
    with bar:
        st.selectbox(
            "Start from",
            list(titles),
            format_func=titles.__getitem__,
            label_visibility="collapsed",
            width=200,
            **controls.wired("build.preset", key, partial(_start_from, slot)),
        )
        icon = ":material/restart_alt:"
        st.button("Reset", type="tertiary", icon=icon, on_click=_start_from, args=(slot, key))
    builder(lesson, key, slot, st.session_state.get("fresh starts", 0), _fit)


def _start_from(slot: str, key: str) -> None:
    settings.update({f"{slot}.{part}": None for part in ("mix", "x", "n")})
    settings.put(f"{slot}.preset", key)
    st.session_state["fresh starts"] = st.session_state.get("fresh starts", 0) + 1


def _fit(sample: str) -> None:
    settings.put("built", sample)
    state.start_afresh(state.BUILT)
    st.session_state["fit the sample"] = True
