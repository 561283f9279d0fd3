"""What the held-out comparisons of the Density and Latent pages share."""

import hashlib
from collections.abc import Callable, Hashable

import streamlit as st

from gmm_core import DataError, Mixture
from gmm_core.analysis import rivals
from gmm_core.arrays import Floats
from gmm_core.project.dataset import Dataset
from gmm_core.project.result import FitResult
from gmm_core.project.route import refit
from gmm_ui.charts.ticks import is_scaled
from gmm_ui.escaping import markdown_text
from gmm_ui.session import models
from gmm_ui.session.cache import Value
from gmm_ui.session.waiting import working

_MOST_ROWS = 5_000


def scored_rows(dataset: Dataset) -> tuple[Floats, Floats | None]:
    positions = dataset.some(_MOST_ROWS)
    return dataset.rows[positions], dataset.weights_at(positions)


def fold_fitter(result: FitResult) -> rivals.Fitter:
    """Refits the chosen model. The folds never change, so each is fitted once for all plots."""

    def fit(rows: Floats, weights: Floats | None) -> Mixture:
        content = rows.tobytes() + (b"" if weights is None else weights.tobytes())
        return models.cached_for(
            result,
            ("fold", hashlib.sha256(content).digest()),
            lambda: refit(result, rows, weights),
        )

    return fit


def method_note(dataset: Dataset) -> str:
    sampled = f" On a sample of {_MOST_ROWS:,} rows." * (len(dataset.fitted) > _MOST_ROWS)
    outliers = " Rows with outliers are left out." * bool(dataset.training.outliers.any())
    return (
        "Higher is better. Each fifth of the rows is scored by models fitted to the rest. Bars "
        f"are two standard errors of the gap to the best.{sampled}{outliers} {scales_note(dataset)}"
    )


def scales_note(dataset: Dataset) -> str:
    scaled = any(map(is_scaled, dataset.names))
    return "Densities are on the columns' scales, which shifts every score alike." * scaled


def scores(result: FitResult, name: Hashable, compute: Callable[[], Value]) -> Value | None:
    """Or nothing, with the reason on the page."""
    try:
        with working("Refitting without each fifth of the rows"):
            return models.cached_for(result, name, compute)
    except DataError as refusal:
        st.info(markdown_text(f"The models cannot be refitted with rows held out. {refusal}"))
        return None
