"""EM, one half-step at a time."""

import streamlit as st

from gmm_ui import controls, shell
from gmm_ui.panels import em_player, em_setup

shell.enter()

em_setup.follow_scene_link()

with controls.toolbar():
    dataset = controls.data_picker()
    plan = em_setup.plan_controls(dataset)
    view = controls.view_picker(dataset, width=150)

scenes = st.container(horizontal=True, vertical_alignment="center")
with scenes:
    st.caption("Scenes", width="content")
    scene = em_setup.scene_picker()

em_player.play(dataset, view, plan, scene, scenes)
