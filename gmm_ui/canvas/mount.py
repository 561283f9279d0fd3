"""Putting browser code on a page."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import streamlit as st

from gmm_ui.canvas.bundle import script, styles


def mount(entry: Path, data: dict[str, Any], on_event: Callable[[dict[str, Any]], None]) -> None:
    """Show the module `entry`, with the style sheet of the same name.

    Events come from the browser, so `on_event` must check them; one that fails is dropped.
    """
    key = f"canvas {entry.stem}"

    def receive() -> None:
        if isinstance(event := st.session_state[key].get("event"), dict):
            with suppress(KeyError, IndexError, TypeError, ValueError, OverflowError):
                on_event(event)

    # Components are registered with the running server, and doing so again changes nothing.
    component = st.components.v2.component(
        f"gmm_{entry.stem}", js=script(entry), css=styles(entry.with_suffix(".css"))
    )
    component(key=key, data=data, on_event_change=receive)
