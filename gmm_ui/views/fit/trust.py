"""How far to trust a fit. Both checks take many refits, so they run on request."""

import streamlit as st

from gmm_core.analysis.bootstrap import RESAMPLES, bootstrap
from gmm_core.analysis.projection import View
from gmm_core.analysis.ratio_test import ratio_test
from gmm_core.project.result import FitResult
from gmm_core.wording import counted
from gmm_ui.charts.mixtures import MOST_DOTS, Shown, sample_note
from gmm_ui.formatting import percent
from gmm_ui.panels import controls
from gmm_ui.panels.requests import on_request
from gmm_ui.panels.tables import parameter_table
from gmm_ui.session import models
from gmm_ui.views.fit.figures import doubt_figure, ratio_test_figure

_STABLE = 0.9


def intervals(result: FitResult, view: View) -> None:
    dataset, fit = result.dataset, result.fit
    st.markdown("**How much would the fit move with other rows?**")
    shown = dataset.some(MOST_DOTS)
    resampled = on_request(
        f"Refit to {RESAMPLES} resamples",
        "Refitting to resampled rows",
        dataset,
        models.fit_key(result),
        lambda: bootstrap(dataset.training, fit.mixture, fit.family, dataset.rows[shown]),
    )
    if resampled is None:
        return
    parameter_table(Shown.of(fit.mixture), dataset, resampled.intervals)
    st.caption(f"With 95% bootstrap intervals, from {resampled.resamples} resamples.")
    figure = doubt_figure(
        dataset, fit.mixture, view, shown, 1 - resampled.stability, "share of refits that move it"
    )
    controls.chart(figure, "stability")
    controls.note(
        f"{percent((resampled.stability >= _STABLE).mean())} of the rows stay in their component "
        f"in at least {_STABLE:.0%} of the refits.",
        sample_note(dataset),
    )


def one_more(result: FitResult) -> None:
    dataset, fit = result.dataset, result.fit
    count = fit.mixture.n_components
    st.markdown("**Would one more component be more than chance?**")
    test = on_request(
        f"Test K = {count} against {count + 1}",
        "Simulating tables from this model",
        dataset,
        models.fit_key(result),
        lambda: ratio_test(dataset.training, fit.mixture, fit.family),
    )
    if test is None:
        return
    verdict = (
        "more than chance would give" if test.p_value <= 0.05 else "no more than chance would give"
    )
    st.markdown(
        f"The gain from {counted(count + 1, 'component')} is {verdict} (p = {test.p_value:.2f}, "
        f"from {len(test.simulated)} simulated tables of {test.rows:,} rows)."
    )
    controls.chart(ratio_test_figure(test), "ratio test")
