"""Points drawn on the canvas become a data set. No earlier drawing is lost by it."""

import hashlib
from itertools import count
from typing import Any

import numpy as np
import streamlit as st

from gmm_core import DataError
from gmm_core.fitting.runs import Move
from gmm_core.preparation.scales import Scale
from gmm_core.project.specs import DataSpec
from gmm_core.tables.generated import table_of
from gmm_core.tables.names import ScaledName
from gmm_core.tables.source import Source
from gmm_ui.canvas.player.payload import MOST_POINTS
from gmm_ui.escaping import markdown_text
from gmm_ui.panels.player.playing import Playback
from gmm_ui.panels.player.runs import moves_text
from gmm_ui.session import settings, state

_FEWEST_DRAWN = 10
_SPRAYED_PAST_THE_LIMIT = 10  # the last burst of a stroke


def options(playback: Playback) -> dict[str, Any]:
    """What the player needs to know to draw."""
    stroke, stroked_digest = st.session_state.get("stroke", (None, None))
    return {
        "drawable": True,
        "isDrawing": _on_a_drawing(),
        "stroke": stroke if stroked_digest == playback.dataset.digest else None,
        "fewestDrawn": max(_FEWEST_DRAWN, playback.plan.components),
        "mostDrawn": MOST_POINTS,
    }


def receive(event: dict[str, Any], playback: Playback) -> None:
    if event["kind"] == "drawing":
        _adopt(event, playback)
    elif event["kind"] == "undraw":
        st.session_state.pop("stroke", None)
        key, before = st.session_state.pop("drawn over", (None, None))
        if key == state.source_key() and before in state.source_titles():
            state.switch_to(before)
            del state.own_sources()[key]


def tell_news() -> None:
    if news := st.session_state.pop("drawing news", None):
        st.toast(markdown_text(news))


def _on_a_drawing() -> bool:
    return state.source_key().startswith(state.DRAWING)


def _adopt(event: dict[str, Any], playback: Playback) -> None:
    view, components, before = playback.view, playback.plan.components, state.source_key()
    points = np.array(event["points"], dtype=float).reshape(-1, len(view.names))
    points = points[: MOST_POINTS + _SPRAYED_PAST_THE_LIMIT]
    means = np.array(event["means"], dtype=float).reshape(components, len(view.names))
    scales = [name.scale if isinstance(name, ScaledName) else Scale() for name in view.names]
    names = list(map(str, view.names))
    table = table_of({n: s.back(v) for n, s, v in zip(names, scales, points.T, strict=True)})
    digest = hashlib.sha256(repr((names, scales)).encode() + points.tobytes()).hexdigest()
    # The points must stay where they were drawn, so no other scale may be found for them.
    spec = DataSpec(as_given=True, keep_outliers=True)
    for name, scale in zip(names, scales, strict=True):
        spec = spec.with_scale(name, None if scale.kind == "none" else scale.kind)
    kept = settings.texts(["em.show", "em.family", "em.sd", "em.start"])
    old_title = playback.dataset.source.title
    key, title = (before, old_title) if _on_a_drawing() else _new_drawing()
    try:
        state.adopt(key, Source(title, table, digest), spec=spec)
    except DataError as error:
        st.session_state["drawing news"] = f"That drawing cannot be fitted. {error}"
        return
    if key != before:
        st.session_state["drawn over"] = key, before
        news = f"“{title}” is now the data set. “{old_title}” is still in the menu."
        st.session_state["drawing news"] = news
    settings.update(kept | {"em.k": components})
    drawn = state.current_dataset()
    if list(drawn.features.scales) == scales:
        moves = tuple(Move(0, k, tuple(mean)) for k, mean in enumerate(means.tolist()))
        settings.put("moves", moves_text(moves))
        st.session_state["stroke"] = (int(event["stroke"]), drawn.digest)


def _new_drawing() -> tuple[str, str]:
    """A key that is not in use, and its title."""
    suffixes = (f" {number}" * (number > 1) for number in count(1))
    suffix = next(s for s in suffixes if state.DRAWING + s not in state.own_sources())
    return state.DRAWING + suffix, f"Your drawing{suffix}"
