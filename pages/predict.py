"""Give the fitted model some of a row, and see what it expects of the rest."""

import streamlit as st

from gmm_ui import controls, models, shell
from gmm_ui.panels import predicting, scoring

shell.enter()

TABS = {
    "one": "One column",
    "every": "Every column",
    "two": "Two together",
    "synthetic": "Synthetic rows",
    "score": "Score a file",
}

inputs, answers = st.columns([2, 5], gap="medium")
with inputs:
    dataset = controls.data_picker()
with answers:
    findings = models.current_findings(dataset)
with inputs:
    question = predicting.ask(findings)
    predicting.posterior(question)
    st.caption(f"The model is the Fit page's: {findings.model}.")

with answers:
    match controls.tabs("predict.tab", TABS):
        case "one":
            predicting.one_column(question)
        case "every":
            predicting.every_column(question)
        case "two":
            predicting.two_columns(question)
        case "synthetic":
            predicting.synthetic_rows(question)
        case "score":
            scoring.score_a_file(findings)
