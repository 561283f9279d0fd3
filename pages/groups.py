"""The groups in the data: see them, name them, explain them and act on them."""

import streamlit as st

from gmm_ui.panels import controls
from gmm_ui.shell import navigation
from gmm_ui.views.groups import sections, uses

navigation.enter()

TABS = {
    "picture": "Picture",
    "profiles": "Profiles",
    "cutoffs": "Cut-offs",
    "outcomes": "Outcomes",
    "merges": "Why these groups",
    "stability": "Stability",
    "report": "Report",
}

bar = controls.toolbar()
with bar:
    dataset = controls.data_picker()
groups = sections.find_with_preview(dataset)
with bar:
    sections.count_picker(dataset, groups)

sections.verdict(groups)
has_cutoffs = len(dataset.features.columns) == 1 and groups.n_groups > 1
tab = controls.tabs(
    "groups.tab", {key: title for key, title in TABS.items() if has_cutoffs or key != "cutoffs"}
)

match tab:
    case "picture":
        with bar:
            view = sections.view_picker(dataset, groups)
        sections.picture(dataset, groups, view)
    case "profiles":
        sections.profiles(dataset, groups)
    case "cutoffs":
        uses.cutoffs(dataset, groups)
    case "outcomes":
        uses.outcomes(dataset, groups)
    case "merges":
        sections.merges(groups)
        sections.link_to_fit(dataset, groups)
    case "stability":
        sections.stability(dataset, groups)
    case "report":
        uses.report(dataset)

with bar:
    st.page_link(navigation.page("data"), label="Choose columns", icon=":material/view_column:")

navigation.next_step("groups")
