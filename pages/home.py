"""The front door: EM at work, and two ways on."""

import streamlit as st

from gmm_ui.panels import upload
from gmm_ui.shell import navigation
from gmm_ui.views.home import sections

navigation.enter()

sections.heading()
with st.container():
    if upload.read_offered_file() or sections.has_picked():
        st.switch_page(navigation.page("groups"))
    upload.refusal()

picture, ways = st.columns([3, 2], gap="large")
with picture:
    sections.running_em()
with ways:
    sections.way_to_the_course()
    st.subheader("Bring a table", anchor=False)
    upload.uploader()
sections.examples()
