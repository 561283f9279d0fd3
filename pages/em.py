"""EM, one half-step at a time."""

import streamlit as st

from gmm_ui.panels import controls
from gmm_ui.panels.player.playing import playback_of
from gmm_ui.shell import navigation
from gmm_ui.views.em import choices, sections

navigation.enter()

choices.follow_scene_link()

with controls.toolbar():
    dataset = controls.data_picker()
    plan = choices.plan_controls(dataset)
    view = controls.view_picker(dataset, width=150)

scenes = controls.row()
with scenes:
    st.caption("Scenes", width="content")
    scene = choices.scene_picker()

sections.player(playback_of(dataset, view, plan), scene, scenes)

navigation.next_step("em")
