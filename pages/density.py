"""Kernel density estimates: of every column and pair, of one of them, and how they are made."""

import streamlit as st

from gmm_core import DataError
from gmm_ui import controls, shell
from gmm_ui.escaping import markdown_text
from gmm_ui.panels import density_choices as choices
from gmm_ui.panels import density_overview, density_plots

shell.enter()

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
    places = () if tab == "overview" else choices.column_picker(axes, pair=tab != "kernels")
    split_by = choices.split_picker(dataset) if tab in ("overview", "plot") else choices.ALONE
    smoothing = choices.smoothing_picker()
    if tab == "overview":
        blocks = density_overview.block_picker(axes)
    if tab == "kernels":
        count, stacked = density_plots.kernels_picker()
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
            density_overview.overview(dataset, axes, blocks, smoothing, split)
        case "plot":
            density_plots.large_plot(dataset, shown, smoothing, split, layers)
        case "kernels":
            density_plots.kernels(dataset, shown[0], smoothing, count, stacked)
        case "models":
            density_plots.against_models(dataset, shown, smoothing)
except DataError as refusal:
    st.info(markdown_text(str(refusal)))
