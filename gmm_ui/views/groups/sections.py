"""The Groups page: its controls, the verdict, and the sections that show and describe them."""

import math
import time
from functools import partial
from itertools import combinations

import numpy as np
import streamlit as st

from gmm_core import Groups, progress
from gmm_core.analysis.projection import View, column_view
from gmm_core.groups import stability as resampling
from gmm_core.groups.finding import Structure
from gmm_core.groups.naming import LONGEST_NAME
from gmm_core.project.dataset import Dataset
from gmm_core.wording import counted, listed
from gmm_ui.charts import palette
from gmm_ui.charts.group_numbers import DOUBTFUL, best_view, jitter_note
from gmm_ui.charts.mixtures import limits_note, sample_note
from gmm_ui.export import group_prose as prose
from gmm_ui.formatting import percent
from gmm_ui.panels import controls
from gmm_ui.panels.requests import on_request
from gmm_ui.panels.tables import rows_table, text_table
from gmm_ui.session import groups as held
from gmm_ui.session import models, settings
from gmm_ui.shell import navigation
from gmm_ui.views.groups import figures

_BEST_VIEW = "best"
_MOST_PROFILED = 30
_NOTES_IN_VIEW = 3
_SECONDS_TO_PREVIEW = 0.4  # a quicker search would only make it flicker


def find_with_preview(dataset: Dataset) -> Groups:
    """While the search runs, the rows are on show, and then its first answer."""
    slot, due = st.empty(), time.monotonic() + _SECONDS_TO_PREVIEW

    def preview(first: Structure | None) -> None:
        nonlocal due
        due, found = math.inf, "looking for groups"
        if first:
            found = f"{counted(first.model.n_groups, 'group')} at first sight"
        with slot.container():
            st.markdown(f"Provisional: {found}.")
            controls.chart(figures.provisional_figure(dataset, first), f"provisional {found}")

    with progress.watching(lambda _: preview(None) if time.monotonic() > due else None):
        groups = held.current_groups(dataset, preview)
    slot.empty()
    return groups


def count_picker(dataset: Dataset, groups: Groups) -> None:
    supported = groups.model.hierarchy.n_groups

    def change(count: int) -> None:
        settings.put("groups", None if count == supported else count)

    wiring = controls.wired("groups", groups.n_groups, change)
    st.number_input(
        "Fewer or more groups",
        1,
        max(held.allowed_counts(dataset)[-1], groups.n_groups),
        step=1,
        width=165,
        **wiring,
    )


def view_picker(dataset: Dataset, groups: Groups) -> View:
    options = controls.column_options(dataset)
    if len(options) <= 2:
        return best_view(dataset, groups)
    across = controls.select(
        "Across", "view.groups.x", {_BEST_VIEW: "Best separation"} | options, width=175
    )
    if across == _BEST_VIEW:
        return best_view(dataset, groups)
    del options[across]
    up = controls.select("Up", "view.groups.y", options, width=175)
    return column_view(dataset.names, [int(across), int(up)])


def verdict(groups: Groups) -> None:
    st.markdown(f"**{groups.sentence}**")


def picture(dataset: Dataset, groups: Groups, view: View) -> None:
    description = held.description_of(dataset, groups)
    left, right = st.columns([3, 2])
    with left:
        controls.chart(figures.rows_figure(dataset, groups, view), "groups")
        weights = groups.row_weights * (groups.labels >= 0)
        doubtful = (
            weights @ (groups.probabilities.max(axis=1) < DOUBTFUL) / max(weights.sum(), 1e-300)
        )
        flat = len(view.names) == 1
        controls.note(
            f"{'Doubtful rows' if flat else 'Hollow dots are doubtful rows, which'} have under "
            f"{DOUBTFUL:.0%} for their likeliest group: {percent(doubtful)} of all."
            * (groups.n_groups > 1),
            prose.background_sentence(dataset, groups),
            limits_note(dataset) if flat else sample_note(dataset),
            jitter_note(dataset, view),
        )
    with right:
        for group in range(groups.n_groups):
            _name_box(groups, group, prose.size_of(dataset, description, group))
            controls.note(prose.distinction(dataset, description, group))
    _notes(dataset)


def profiles(dataset: Dataset, groups: Groups) -> None:
    description = held.description_of(dataset, groups)
    if groups.n_groups > 1:
        controls.chart(
            figures.profile_figure(dataset, groups, description, _MOST_PROFILED), "group profiles"
        )
        first = description.ranking[0]
        controls.note(
            "Numbers are medians or shares. Columns are ranked by how much of their variation, "
            "in ranks, the "
            f"groups explain: {prose.quoted_columns(dataset)[first]} leads, with "
            f"{percent(description.separation[first])}.",
            f"These are the first {_MOST_PROFILED} of {len(description.columns)}."
            * (len(description.columns) > _MOST_PROFILED),
        )
    text_table(prose.profile_rows(dataset, groups, description, len(description.columns)))
    controls.note(prose.profile_key(description, len(description.columns)))
    st.markdown("**The most typical rows of each group**")
    titles = np.repeat(groups.model.titles, [len(rows) for rows in description.typical])
    rows_table(dataset, np.concatenate(description.typical), {"group": titles})


def merges(groups: Groups) -> None:
    model = groups.model
    if model.mixture.n_components == 1:
        st.markdown("One bell-shaped component describes these rows, so there is nothing to merge.")
        return
    left, right = st.columns(2)
    with left:
        controls.chart(figures.merges_figure(groups), "merges")
        controls.note(
            f"The search found {counted(model.mixture.n_components, 'bell-shaped piece')}, and "
            "joins them from the foot upwards. The dashed "
            "line is the present cut. Above it, a filled dot joins two with a clear dip between "
            "them."
        )
    with right:
        # With one group, the evidence for it is the border that would come next.
        shown = groups if groups.n_groups > 1 else groups.with_count(2)
        first = min(shown.dips, key=shown.dips.__getitem__)
        pairs = {
            f"{a}.{b}": f"{shown.model.titles[a]} and {shown.model.titles[b]}"
            for a, b in combinations(range(shown.n_groups), 2)
        }
        label = "Between" if shown is groups else "If it were cut in two, between"
        a, b = map(
            int, controls.select(label, "groups.pair", pairs, "{}.{}".format(*first)).split(".")
        )
        dip = shown.dip_between(a, b)
        controls.chart(figures.dip_figure(shown, (a, b), dip), "dip")
        depth = f"falls to {dip.ratio:.0%} of the lower peak, {dip.depth:.1f} standard errors deep"
        if dip.is_real:
            st.markdown(f"**A clear dip.** The density {depth}.")
        else:
            st.markdown(
                "**No clear dip.** "
                + (
                    f"The density {depth}."
                    if dip.ratio < 0.995
                    else "The density does not fall on the way."
                )
            )


def link_to_fit(dataset: Dataset, groups: Groups) -> None:
    count = models.current_result(dataset).fit.mixture.n_components
    st.caption(f"The Fit page seeks the best density instead. {prose.bridge(count, groups)}")
    st.page_link(
        navigation.page("fit"), label="See the components", icon=":material/arrow_forward:"
    )


def stability(dataset: Dataset, groups: Groups) -> None:
    st.markdown(
        f"Would other rows give the same groups? The search runs again {resampling.RESAMPLES} "
        "times, "
        f"each on a random {resampling.KEPT_SHARE:.0%} of the rows, or a sample of a large table."
    )
    key = held.key_of(dataset, groups)
    search = partial(resampling.stability, groups, dataset.search_data)
    if (found := on_request("Search again", "Searching again", dataset, key, search)) is None:
        return
    text_table(
        [
            ["", *groups.model.titles],
            ["comes back", *map("{:.0%}".format, found.returns)],
            ["mean overlap", *map("{:.0%}".format, found.overlap)],
        ]
    )
    counts, times = np.unique(found.counts, return_counts=True)
    tallied = [
        f"{counted(c, 'group')} {counted(t, 'time')}" for c, t in zip(counts, times, strict=True)
    ]
    controls.note(
        f"A group comes back if it and some new group share {resampling.SAME_GROUP:.0%} of the "
        "rows in either.",
        f"The searches found {listed(tallied)}."
        if groups.n_groups == groups.model.hierarchy.n_groups
        else f"Each search was made to give {counted(groups.n_groups, 'group')}, as you asked. "
        "Parts of one population can come back too, so this does not show that they are groups.",
    )


def _name_box(groups: Groups, group: int, size: str) -> None:
    names = groups.model.names or ("",) * groups.n_groups
    with controls.row(gap="small"):
        style = f"color:{palette.colour(group)};font-size:1.4em"
        st.html(f'<span style="{style}" aria-hidden="true">●</span>', width="content")
        st.text_input(
            f"Name of group {group + 1}",
            max_chars=LONGEST_NAME,
            placeholder=f"Group {group + 1}: type a name",
            label_visibility="collapsed",
            width=230,
            **controls.wired(f"name {group}", names[group], partial(held.rename, groups, group)),
        )
        st.markdown(size, width="content")


def _notes(dataset: Dataset) -> None:
    notes = dataset.all_notes
    controls.note(f"Fitted: {listed(prose.quoted_columns(dataset))}.", *notes[:_NOTES_IN_VIEW])
    controls.more_notes(notes[_NOTES_IN_VIEW:])
