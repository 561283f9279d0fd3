"""Download buttons that give what is on screen.

Streamlit's own give the file of the last finished run, which lacks a value that is still being
typed. Here a click starts a run, that run builds the file, and the shell has the browser fetch it.
"""

import re
import secrets
import time
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import streamlit as st

from gmm_ui.session import server
from gmm_ui.session.waiting import working

_KEPT_SECONDS = 300  # for the browser to start fetching, perhaps after it has asked where to save


def download(
    label: str,
    build: Callable[[], bytes | str],
    name: str,
    mime: str,
    width: Any = 160,
    **extra: Any,
) -> None:
    """`extra` goes to the button."""
    key = f"download {label} {name}"
    # Noted apart from the button, whose click is forgotten if another run interrupts this one.
    wanted = st.session_state.setdefault("wanted downloads", set())
    icon = ":material/download:"
    st.button(label, key, on_click=wanted.add, args=(key,), icon=icon, width=width, **extra)
    if key in wanted:
        with working("Making the file"):
            content = build()
        content = content.encode() if isinstance(content, str) else content
        number = secrets.token_hex(8)
        address = server.publish(content, name, mime, number, _KEPT_SECONDS)
        wanted.discard(key)
        _ready()[number] = address, time.monotonic() + _KEPT_SECONDS


def files_to_fetch() -> dict[str, str]:
    """At the end of a run. The browser fetches each once, however often it is told of it."""
    st.session_state.get("wanted downloads", set()).clear()
    for number in [number for number, (_, until) in _ready().items() if until < time.monotonic()]:
        del _ready()[number]
    return {number: address for number, (address, _) in _ready().items()}


def file_stem(title: str) -> str:
    return "-".join(re.findall(r"\w+", PurePath(title).stem.lower()))[:60] or "mixture"


def _ready() -> dict[str, tuple[str, float]]:
    return st.session_state.setdefault("ready downloads", {})
