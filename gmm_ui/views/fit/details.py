"""The Fit page's closer looks at one model."""

import numpy as np
import pandas as pd
import streamlit as st

from gmm_core import Mixture
from gmm_core.analysis.agreement import match_components
from gmm_core.analysis.projection import View
from gmm_core.project.dataset import Dataset
from gmm_core.project.result import FitResult
from gmm_core.tables.names import unique_names
from gmm_core.wording import counted
from gmm_ui.charts.group_numbers import DOUBTFUL
from gmm_ui.charts.mixtures import MOST_DOTS, MOST_PAIRED, Shown, marginals_figure, sample_note
from gmm_ui.export.prose import goodness, zero_key
from gmm_ui.formatting import digits, percent
from gmm_ui.panels import controls
from gmm_ui.panels.tables import parameter_table, rows_table
from gmm_ui.session import models, settings
from gmm_ui.views.fit.figures import doubt_figure, pairs_figure, profiles_figure

_LISTED_ROWS = 25
_MOST_OUTLIERS = 1_000


def parameters(result: FitResult) -> None:
    dataset, fit = result.dataset, result.fit
    parameter_table(Shown.of(fit.mixture), dataset)
    controls.note("In the data's units; sd is the standard deviation.", goodness(result))
    if dataset.truth is not None:
        st.markdown("**The truth that the rows were drawn from**")
        slots = match_components(fit.mixture, dataset.truth)
        order = np.argsort(slots)
        parameter_table(Shown(dataset.truth.take(order), slots[order].tolist()), dataset)
    if len(dataset.names) > 1:
        _covariance(dataset, fit.mixture)


def profiles(result: FitResult) -> None:
    dataset, mixture = result.dataset, result.fit.mixture
    controls.chart(profiles_figure(dataset, mixture), "profiles")
    between = mixture.weights @ (mixture.means - mixture.mean) ** 2 / np.diag(mixture.covariance)
    leader = (
        f"The components differ most in “{dataset.names[between.argmax()]}”, where they "
        f"explain {percent(between.max())} of the variance."
    )
    controls.note(
        "Bars are one standard deviation.",
        zero_key(dataset, mixture),
        leader * (mixture.n_components > 1),
    )


def marginals(result: FitResult) -> None:
    columns = _some_columns(result.dataset, 12)
    controls.chart(marginals_figure(result.dataset, result.fit.mixture, columns), "marginals")
    st.caption("Where the grey curve misses the bars, the model misses the data.")


def pairs(result: FitResult) -> None:
    columns = _some_columns(result.dataset, MOST_PAIRED)
    if len(columns) < 2:
        st.info("Pairs need at least two columns.")
        return
    controls.chart(pairs_figure(result.dataset, result.fit.mixture, columns), "pairs")
    if len(result.dataset.fitted) > 400:
        st.caption("On a large table each panel shows the same even sample of the rows.")


def doubtful_rows(result: FitResult, view: View) -> None:
    dataset, mixture = result.dataset, result.fit.mixture
    scores, fitted = models.row_scores(result), dataset.fitted
    left, right = st.columns([3, 2])
    with left:
        shown = dataset.some(MOST_DOTS)
        doubt = 1 - scores.confidence[shown]
        controls.chart(doubt_figure(dataset, mixture, view, shown, doubt, "uncertainty"), "doubt")
        unsure = int((scores.confidence[fitted] < DOUBTFUL).sum())
        controls.note(
            f"Uncertainty is the probability of the other components. It is above "
            f"{1 - DOUBTFUL:.0%} for {counted(unsure, 'row')} ({percent(unsure / len(fitted))}).",
            sample_note(dataset),
        )
    with right:
        st.markdown("**The least likely rows**")
        # A density over fewer cells is in other units, so only complete rows can be ranked.
        complete = fitted[np.isfinite(dataset.rows.sum(axis=1))[fitted]]
        rare = complete[np.argsort(scores.log_density[complete])[:_LISTED_ROWS]]
        extra = {
            "log density": scores.log_density[rare].round(2),
            "component": scores.component[rare] + 1,
        }
        rows_table(dataset, rare, extra)
        if len(complete) < len(fitted):
            st.caption("Among the rows with no missing cell.")
    if len(outliers := np.flatnonzero(dataset.outliers)):
        st.markdown(
            f"**{counted(len(outliers), 'row')} with outliers set aside** (see the Data page)"
        )
        rows_table(dataset, outliers[:_MOST_OUTLIERS], {})


def _some_columns(dataset: Dataset, most: int) -> list[int]:
    count = len(dataset.names)
    if count <= most:
        return list(range(count))
    chosen = settings.positions("view.columns", count, tuple(range(most)))[:most]
    wiring = controls.wired(
        "view.columns",
        list(chosen),
        lambda new: settings.put("view.columns", settings.join_positions(new)),
    )
    st.multiselect(
        "Columns",
        range(count),
        format_func=dataset.names.__getitem__,
        max_selections=most,
        **wiring,
    )
    return list(chosen) or [0]


def _covariance(dataset: Dataset, mixture: Mixture) -> None:
    options = {str(k): f"Component {k + 1}" for k in range(mixture.n_components)}
    k = int(
        controls.select(
            "Covariance matrix (variances on the diagonal)", "view.component", options, width=320
        )
    )
    names = unique_names(dataset.features.names)[0]
    matrix = pd.DataFrame(mixture.covariances[k], index=names, columns=names).map(digits)
    st.dataframe(matrix)
