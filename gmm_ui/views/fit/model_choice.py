"""Choosing the model on the Fit page: its controls, the answer, and the chart of candidates."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gmm_core.analysis.projection import View
from gmm_core.families import family_named
from gmm_core.project.dataset import Dataset
from gmm_core.project.result import FitResult
from gmm_core.selection.candidates import Candidate, ranked
from gmm_core.selection.criteria import CRITERIA
from gmm_core.wording import counted
from gmm_ui.charts.criteria import criteria_figure
from gmm_ui.charts.mixtures import Shown, fit_figure, sample_note
from gmm_ui.export.group_prose import bridge
from gmm_ui.glossary import TERMS
from gmm_ui.panels import controls
from gmm_ui.panels.families import USUAL_FAMILIES, family_options, short_name
from gmm_ui.session import models, settings
from gmm_ui.shell import navigation
from gmm_ui.views.fit.family_pictures import family_picture

_BEST_FAMILY = "best"


def choose_with_preview(dataset: Dataset) -> FitResult:
    """The chosen model. While candidates are being fitted, the best so far is on show."""
    waiting, slot = st.empty(), st.empty()
    with waiting.container(horizontal=True, vertical_alignment="center"):
        result = models.current_result(dataset, partial(_preview, slot, dataset))
    waiting.empty()
    slot.empty()
    return result


def model_controls(result: FitResult) -> None:
    dataset, fit = result.dataset, result.fit
    most = models.most_components(dataset)
    controls.integer("Components, K", "k", 1, most, fit.mixture.n_components, width=130)
    options = family_options(dataset)
    best = "Best for this K"
    if not settings.is_set("family"):
        best = f"Best: {short_name(fit.family, dataset)}"
    wiring = controls.wired(
        "family",
        settings.choice("family", options, _BEST_FAMILY),
        lambda code: settings.put("family", None if code == _BEST_FAMILY else code),
    )
    options = {_BEST_FAMILY: best} | options
    st.selectbox(
        "Covariance family", list(options), format_func=options.__getitem__, width=330, **wiring
    )
    if len(dataset.names) > 1:
        st.image(family_picture(fit.family), width=110)


def answer(result: FitResult) -> None:
    own = "" if result.is_best else "Below is your own choice."
    controls.say(own, lead=result.answer)
    controls.note(*result.dataset.omissions, *result.cautions)
    if result.spec.alone:
        st.button(
            "Compare every model",
            on_click=settings.update,
            args=(dict.fromkeys(["k", "family", "alone"]),),
        )


def overview(result: FitResult, view: View) -> None:
    dataset, mixture = result.dataset, result.fit.mixture
    left, right = st.columns([3, 2])
    with left:
        controls.chart(fit_figure(dataset, Shown.of(mixture), view), "fit")
        flat = len(view.names) == 1
        drawing = "" if flat else f"Ellipses hold 95% of each component. {sample_note(dataset)}"
        controls.note(f"Shown: {result.model}.", drawing)
    with right:
        chosen = result.chosen.key
        figure = criteria_figure(result.ranking.candidates, result.criterion, chosen)
        key = f"criteria {result.criterion} {chosen}"
        controls.chart(figure, key, **controls.clicks(key, _pick))
        with controls.row():
            names = {name: name.upper() for name in CRITERIA}
            controls.segments(
                "Choose by", "by", names, resets=("k", "family"), label_visibility="collapsed"
            )
            if result.is_best:
                st.caption("A line is a family. Click a point to see it.")
            else:
                st.button(
                    "Back to the best",
                    on_click=settings.update,
                    args=({"k": None, "family": None},),
                )


def candidates_table(result: FitResult) -> None:
    table = result.ranking.table(result.criterion)
    families = [family_named(code) for code in table["family"]]
    shown = pd.DataFrame(
        {
            "K": table["n_components"],
            "family": [
                f"{f.code} ({USUAL_FAMILIES[f.code]})" if f.code in USUAL_FAMILIES else f.code
                for f in families
            ],
            "picture": [family_picture(family) for family in families],
            "in words": [family.description for family in families],
            "parameters": table["n_parameters"],
            "log-likelihood": table["log_likelihood"].round(1),
            **{name.upper(): table[name].round(1) for name in CRITERIA},
            "degenerate": table["degenerate"],
        }
    )
    st.dataframe(
        shown,
        hide_index=True,
        height=440,
        column_config={"picture": st.column_config.ImageColumn("")}
        | {
            name: st.column_config.Column(help=TERMS[name].meaning)
            for name in shown
            if name in TERMS
        },
    )
    controls.note(
        "Higher is better for the log-likelihood, and lower for the criteria. "
        "BIC seeks the best density and ICL components that do not overlap; AIC "
        "is the most generous. A degenerate fit rests on one repeated value or on too "
        "few rows, and cannot win. Columns are standardised first."
    )


def _pick(point: dict[str, Any]) -> None:
    if "customdata" in point:
        settings.update({"k": round(point["x"]), "family": point["customdata"]})


def _preview(slot: DeltaGenerator, dataset: Dataset, candidates: Sequence[Candidate]) -> None:
    criterion = models.current_spec(dataset).criterion
    best = ranked(candidates, criterion)[0]
    key = time.monotonic_ns()  # two previews may show the very same models
    with slot.container():
        st.markdown(
            f"Provisional: the best of {len(candidates)} models so far has "
            f"{counted(best.n_components, 'component')}."
        )
        left, right = st.columns([3, 2])
        with left:
            controls.chart(
                fit_figure(dataset, Shown.of(best.mixture), controls.current_view(dataset)),
                f"early fit {key}",
            )
        with right:
            controls.chart(criteria_figure(candidates, criterion), f"early criteria {key}")


def link_to_groups(result: FitResult) -> None:
    """Last on the page, so that nothing waits for the groups."""
    st.caption(bridge(result.fit.mixture.n_components, result.groups))
    st.page_link(navigation.page("groups"), label="See the groups", icon=":material/arrow_forward:")
