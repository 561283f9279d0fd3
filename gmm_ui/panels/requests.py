"""Buttons for work that takes many refits, and so runs on request."""

from collections.abc import Hashable

import streamlit as st


def requested(label: str, what: Hashable) -> bool:
    """A button that stays pressed once the work for `what` has been finished."""
    return what in st.session_state.setdefault("finished", set()) or st.button(label)


def mark_finished(what: Hashable) -> None:
    st.session_state["finished"].add(what)
