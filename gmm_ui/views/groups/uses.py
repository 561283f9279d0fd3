"""The Groups page's sections for acting on the groups: outcomes, cut-offs and downloads."""

from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from gmm_core import DataError, Groups
from gmm_core.groups.cutoffs import cutoff_intervals
from gmm_core.groups.outcomes import Outcome
from gmm_core.project.dataset import Dataset
from gmm_ui.escaping import markdown_text
from gmm_ui.export import group_prose as prose
from gmm_ui.formatting import value
from gmm_ui.panels import controls, result_files
from gmm_ui.panels.tables import text_table
from gmm_ui.session import groups as held
from gmm_ui.session import models, settings, state
from gmm_ui.session.waiting import working
from gmm_ui.views.groups import figures

_STOPS = 200


def outcomes(dataset: Dataset, groups: Groups) -> None:
    table = dataset.source.table
    names, fitted = dataset.outcomes, dataset.features.columns

    def choose(new: list[str]) -> None:
        kept = tuple(name for name in dataset.columns if name not in new)
        spec = replace(dataset.spec, outcomes=tuple(new), columns=kept)
        for name in new:
            spec = spec.with_scale(name, None)
        try:
            state.change_spec(spec)
        except DataError as error:
            st.toast(markdown_text(str(error)))

    st.multiselect(
        "Columns to compare between the groups. One that is fitted now is first taken out of the "
        "fit.",
        sorted(
            (name for name in table.frame if name != dataset.spec.weight), key=fitted.__contains__
        ),
        format_func=lambda name: f"{name} (fitted)" if name in fitted else name,
        **controls.wired("outcomes", list(names), choose),
    )
    if groups.n_groups == 1:
        st.info(
            "With one group there is nothing to compare. Ask for more groups above to compare "
            "parts of it."
        )
        return
    found = held.cached_for(
        dataset,
        groups,
        ("outcomes", names, groups.model.names),
        lambda: list(prose.outcomes_of(dataset, groups)),
    )
    for number, outcome in enumerate(found):
        if isinstance(outcome, str):
            st.caption(markdown_text(outcome))
        else:
            _outcome(outcome, groups, number)
    controls.note(prose.OUTCOME_KEY * any(isinstance(outcome, Outcome) for outcome in found))


def cutoffs(dataset: Dataset, groups: Groups) -> None:
    left, right = st.columns([3, 2])
    places = groups.cutoffs.tolist()
    with right:
        with working("Resampling"):
            intervals = held.cached_for(
                dataset,
                groups,
                "cutoffs",
                partial(cutoff_intervals, groups.model, dataset.training),
            )
        text_table(prose.share_rows(groups, intervals))
        if len(places) == groups.n_groups - 1:
            border, own = _own_cutoff(dataset, groups)
            if own is not None:
                places[border] = own
                controls.say(f"At {value(own)}: {prose.error_sentence(groups, border, own)}")
                st.button(
                    "Back to the best cut-off",
                    on_click=settings.put,
                    args=(f"groups.cut.{border}", None),
                )
        for sentence in prose.cutoff_sentences(groups, intervals):
            controls.say(sentence)
        st.caption(prose.SHARE_KEY)
    with left:
        controls.chart(figures.curves_figure(dataset, groups, places), "cutoffs")


def report(dataset: Dataset) -> None:
    """The files also hold the Fit page's model, so this is the one section that waits for it."""
    result_files.downloads(models.current_result(dataset), controls.current_view(dataset))


def _outcome(outcome: Outcome, groups: Groups, number: int) -> None:
    controls.say(prose.outcome_sentence(outcome, groups))
    left, right = st.columns(2)
    with left:
        controls.chart(figures.outcome_figure(outcome, groups), f"outcome {number}")
    with right:
        text_table(prose.outcome_rows(outcome, groups))
        if outcome.agreement is not None:
            text_table(prose.cross_rows(outcome.agreement, groups))
            controls.note(prose.agreement_sentence(outcome.agreement))


def _own_cutoff(dataset: Dataset, groups: Groups) -> tuple[int, float | None]:
    """Which border the visitor is moving, and where to, if anywhere."""
    titles, border = groups.model.titles, 0
    if groups.n_groups > 2:
        borders = {str(n): f"{titles[n]} | {titles[n + 1]}" for n in range(groups.n_groups - 1)}
        border = int(controls.select("Cut-off to move", "groups.border", borders))
    name, key = dataset.names[0], f"groups.cut.{border}"
    stops = name.scale.back(np.linspace(*name.ends, _STOPS))
    places = int(3 + max(np.log10(np.abs(stops).max() / np.ptp(stops)), 0))
    stops = np.unique([float(f"{stop:.{places}g}") for stop in (*stops, groups.cutoffs[border])])
    own = settings.parsed(key, lambda text: settings.within(float(text)), None)
    shown = stops[np.abs(stops - (groups.cutoffs[border] if own is None else own)).argmin()]
    wiring = controls.wired(key, float(shown), partial(settings.put, key))
    st.select_slider(
        "Drag to try your own cut-off", stops.tolist(), format_func="{:,.12g}".format, **wiring
    )
    return border, None if own is None else float(shown)
