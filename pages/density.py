"""Kernel density estimates: of every column and pair, of one of them, and how they are made."""

import streamlit as st

from gmm_core import DataError
from gmm_ui.escaping import markdown_text
from gmm_ui.panels import controls
from gmm_ui.shell import navigation
from gmm_ui.views.density import choices, overview, sections

navigation.enter()

TABS = {
    "overview": "Overview",
    "plot": "One plot",
    "kernels": "Kernels",
    "models": "Against models",
}

bar = controls.toolbar()
with bar:
    dataset = controls.data_picker()
axes = choices.all_axes(dataset)
options = controls.toolbar()
with options:
    tab = controls.tabs("density.tab", TABS)
with bar:
    places = (
        () if tab == "overview" else choices.column_picker(axes, tab != "kernels", tab == "models")
    )
    split_by = choices.split_picker(dataset) if tab in ("overview", "plot") else choices.ALONE
    smoothing = choices.smoothing_picker()
    if tab == "overview":
        blocks = overview.block_picker(axes)
    if tab == "kernels":
        count, stacked = sections.kernels_picker()
    with controls.more():
        choices.scale_picker(axes, places)
if tab == "plot":
    with options:
        layers = choices.layers_picker(pair=len(places) == 2)

shown = tuple(axes[place] for place in places)
try:
    split = choices.split_of(dataset, split_by)
    match tab:
        case "overview":
            overview.overview(dataset, axes, blocks, smoothing, split)
        case "plot":
            sections.large_plot(dataset, shown, smoothing, split, layers)
        case "kernels":
            sections.kernels(dataset, shown[0], smoothing, count, stacked)
        case "models":
            sections.against_models(dataset, shown, smoothing)
except DataError as refusal:
    st.info(markdown_text(str(refusal)))

navigation.next_step("density")
