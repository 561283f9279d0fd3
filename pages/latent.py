"""Is this set of vectors standard normal?"""

import streamlit as st

from gmm_core import DataError
from gmm_ui.escaping import markdown_text
from gmm_ui.panels import controls
from gmm_ui.session.given import as_given
from gmm_ui.session.waiting import working
from gmm_ui.shell import navigation
from gmm_ui.views.latent import choices, digit_images, sections, verdict

navigation.enter()

TABS = {
    "densities": "Each dimension",
    "quantiles": "Q-Q plots",
    "covariance": "Covariance",
    "joint": "Joint tests",
    "labels": "Each label",
    "scores": "Held-out",
    "digits": "Digits",
}

bar = controls.toolbar()
with bar:
    chosen = controls.data_picker(opening=choices.MEANS)

try:
    with working("Testing for normality"):
        dataset = as_given(chosen)
        overall = choices.checked(dataset, choices.Subset())
except DataError as refusal:
    st.info(markdown_text(f"This table cannot be tested for normality. {refusal}"))
else:
    verdict.headline(dataset, overall)
    match tab := controls.tabs("latent.tab", TABS):
        case "scores":
            sections.held_out_scores(dataset, overall)
        case "digits":
            digit_images.digits(dataset)
        case _:
            with bar:
                label = choices.label_picker(dataset)
                sides = choices.sides_picker(dataset, None if tab == "labels" else label)
                count = 0 if tab == "joint" else len(overall.report.names)
                dimensions = choices.dimensions_picker(count, offer_all=tab == "covariance")
                rescaled = choices.scale_picker(overall)
            if tab == "labels":
                sections.each_label(dataset, label, dimensions, rescaled)
            else:
                sections.side_by_side(dataset, tab, sides, dimensions, rescaled)

with bar:
    choices.example_offers(chosen.source.example)

navigation.next_step("latent")
