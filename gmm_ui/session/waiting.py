"""Progress for long work. Each update also lets Streamlit stop the run when a setting changes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from gmm_core import progress

_QUIET_SECONDS = 0.6
_SECONDS_BETWEEN = 0.3


@contextmanager
def working(text: str) -> Iterator[None]:
    """Shows nothing if the work is quick."""
    slot = st.empty()
    started = time.monotonic()
    due, known_share = started + _QUIET_SECONDS, None

    def listen(share: float | None) -> None:
        nonlocal due, known_share
        known_share = known_share if share is None else share
        if (now := time.monotonic()) >= due:
            due = now + _SECONDS_BETWEEN
            elapsed = now - started
            shown = elapsed / (elapsed + 4) if known_share is None else known_share
            slot.progress(min(shown, 1.0), f"{text} ({elapsed:.0f} s)")

    try:
        with progress.watching(listen):
            yield
    except Exception:
        slot.empty()
        raise
    slot.empty()
