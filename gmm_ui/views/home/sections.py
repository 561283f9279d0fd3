"""The front door's picture, and its ways on."""

from pathlib import Path

import streamlit as st

from gmm_core.analysis.projection import usual_view
from gmm_ui.panels.gallery import gallery
from gmm_ui.panels.player.playing import play, playback_of
from gmm_ui.panels.player.scenes import SCENES
from gmm_ui.session import state
from gmm_ui.session.given import example_dataset
from gmm_ui.shell import navigation

_FEATURED = ("penguins", "faithful", "iris", "wine", "cities", "moons")
_PICKED = "picked an example"


def heading() -> None:
    st.html(Path(__file__).with_name("home.css"))
    st.header("Find the groups in a table by fitting a mixture of Gaussians.", anchor=False)


def running_em() -> None:
    scene = SCENES["happy"]
    dataset = example_dataset(scene.data)
    view = usual_view(dataset.names, dataset.training)
    play(playback_of(dataset, view, scene.plan(), with_best=False), bare=True, pageKeys=False)


def way_to_the_course() -> None:
    st.subheader("Learn how it works", anchor=False)
    st.caption("Short chapters with pictures that you can move. About half an hour.")
    with st.container(key="way in"):
        st.page_link(navigation.page("learn"), label="Start the course", icon=":material/school:")


def examples() -> None:
    st.subheader("Or try an example", anchor=False)
    gallery(_FEATURED, _pick)


def has_picked() -> bool:
    return st.session_state.pop(_PICKED, False)


def _pick(key: str) -> None:
    state.switch_to(key)
    st.session_state[_PICKED] = True
