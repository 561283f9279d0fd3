"""The examples as cards: a picture, a name, and what each one shows."""

import base64
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import streamlit as st

from gmm_core.tables.examples import EXAMPLES, load_example
from gmm_ui.charts.thumbnails import thumbnail

SHOWS = {
    "penguins": "Three species, found from their measurements",
    "faithful": "A geyser with two kinds of eruption",
    "iris": "One species apart, and two that touch",
    "wine": "Three cultivars in 13 columns",
    "three": "The easy case, with a known truth",
    "four": "A bad start can trap EM here",
    "cities": "One column, and a hidden cause",
    "lesson": "The course's own mixture",
    "overlap": "Two populations under one peak",
    "long": "Shapes that defeat k-means",
    "moons": "A curved group takes several components",
    "straggler": "One row that can collapse a fit",
    "plusminus": "Normal columns, but not jointly",
    "vae": "Handwritten digits as ten numbers",
    "vae-sampled": "The same, with the encoder's noise",
}


def gallery(keys: Sequence[str], on_pick: Callable[[str], None], current: str = "") -> None:
    st.html(Path(__file__).with_suffix(".css"))
    with st.container(horizontal=True, key="gallery"):
        for key in keys:
            name = f"card {key}" + " current" * (key == current)
            st.button(_label(key), name, on_click=on_pick, args=(key,))


@cache
def _label(key: str) -> str:
    picture = base64.b64encode(thumbnail(load_example(key).table).encode()).decode()
    return f"![](data:image/svg+xml;base64,{picture})**{EXAMPLES[key].title}** {SHOWS[key]}"
