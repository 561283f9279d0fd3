"""Give the fitted model some of a row, and see what it expects of the rest."""

import streamlit as st

from gmm_ui.panels import controls
from gmm_ui.session import models
from gmm_ui.shell import navigation
from gmm_ui.views.predict import scoring, sections

navigation.enter()

TABS = {
    "one": "One column",
    "every": "Every column",
    "two": "Two together",
    "synthetic": "Synthetic rows",
    "score": "Score a file",
}

inputs, answers = st.columns([2, 5], gap="medium")
with answers:
    tab = controls.tabs("predict.tab", TABS)
with inputs:
    dataset = controls.data_picker()
with answers:
    result = models.current_result(dataset)
with inputs:
    st.caption(f"The Fit page's model has {result.model}.")

if tab == "score":
    with answers:
        scoring.score_a_file(result)
else:
    with inputs:
        question = sections.ask(result)
        sections.posterior(question)
    with answers:
        match tab:
            case "one":
                sections.one_column(question)
            case "every":
                sections.every_column(question)
            case "two":
                sections.two_columns(question)
            case "synthetic":
                sections.synthetic_rows(question)

navigation.next_step("predict")
