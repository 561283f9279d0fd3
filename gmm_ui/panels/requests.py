"""Buttons for work that takes many refits, and so runs on request."""

from collections.abc import Callable, Hashable

import streamlit as st

from gmm_core.project.dataset import Dataset
from gmm_ui.session.cache import Value, remembered
from gmm_ui.session.waiting import working


def on_request(
    label: str, doing: str, dataset: Dataset, key: Hashable, compute: Callable[[], Value]
) -> Value | None:
    """The button stays pressed once its work has been finished for this `key`."""
    finished, request = st.session_state.setdefault("finished", set()), (label, key)
    if request not in finished and not st.button(label):
        return None
    with working(doing):
        value = remembered(dataset, request, compute)
    finished.add(request)
    return value
