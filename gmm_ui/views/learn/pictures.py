"""What the chapters' pictures share."""

from collections.abc import Mapping
from typing import Any

import plotly.graph_objects as go

from gmm_ui.charts.base import enlarged
from gmm_ui.panels import controls
from gmm_ui.session import settings

PRESENT, MOVES = "learn.present", "learn.moves"
HEIGHT = 380  # what a projector leaves under one row of controls

_PRESENTED_TYPE = 1.4


def case(options: Mapping[str, str]) -> str:
    """Which of a chapter's pictures is on show."""
    return controls.segments(
        "Picture", "learn.case", options, resets=[MOVES], label_visibility="collapsed"
    )


def type_size() -> float:
    """As a multiple of the usual."""
    return _PRESENTED_TYPE if settings.flag(PRESENT) else 1


def chart(figure: go.Figure, key: str, alt: str, **extra: Any) -> None:
    controls.chart(enlarged(figure, type_size(), HEIGHT), key, alt=alt, **extra)
