"""Build a mixture by hand, and go from Bayes' rule to sampling. No data is needed."""

import streamlit as st

from gmm_ui import controls, shell
from gmm_ui.panels import building

shell.enter()

LESSONS = {
    "weather": "Bayes' rule",
    "mixture": "Build a mixture",
    "posterior": "Posterior",
    "predictive": "Predictive",
    "sample": "Sample",
}

bar = st.container(horizontal=True, vertical_alignment="center")
with bar:
    lesson = controls.segments(
        "Lesson", "build.tab", LESSONS, "mixture", label_visibility="collapsed"
    )

if lesson == "weather":
    building.weather()
else:
    with bar:
        preset = building.preset_picker(lesson)
    building.canvas(lesson, preset)
