"""Choose or upload a table, and say which of its columns to fit."""

import streamlit as st

from gmm_ui.charts.mixtures import sample_note
from gmm_ui.panels import controls, upload
from gmm_ui.session import state
from gmm_ui.shell import navigation
from gmm_ui.views.data import columns, corrections
from gmm_ui.views.data.figures import first_look

navigation.enter()

with st.container():
    upload.read_offered_file()

choose, bring = st.columns([3, 2], gap="medium")
with choose:
    columns.examples()
with bring:
    upload.uploader()
upload.refusal()

dataset = state.current_dataset()
table, picture = controls.beside_picture([3, 2])
with table:
    columns.summary(dataset)
    columns.roles(dataset)
    corrections.how_it_was_read()
    columns.preview(dataset)
with picture:
    controls.chart(first_look(dataset, 330), "first look")
    controls.note(sample_note(dataset))
    navigation.next_step("data")
    columns.notes(dataset)
