"""The table that a latent profile paper prints: a row for each K in one family."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from gmm_core.analysis.profile_table import profile_candidates, profile_table, ratio_p_values
from gmm_core.project.result import FitResult
from gmm_core.selection.candidates import best_of
from gmm_ui.export.spreadsheet import csv_bytes
from gmm_ui.panels import controls
from gmm_ui.panels.downloads import download, file_stem
from gmm_ui.panels.requests import on_request
from gmm_ui.session import models
from gmm_ui.session.waiting import working

_FORMATS = {"K": "%d", "parameters": "%d", "smallest class": "percent"}
_PLACES = 3


def show(result: FitResult) -> None:
    training, family = result.dataset.training, result.fit.family
    with working("Fitting each number of components"):
        fits = models.cached_for(
            result,
            "profile fits",
            partial(profile_candidates, training, result.ranking, result.chosen, result.spec.seed),
        )
        table = models.cached_for(result, "profile table", partial(profile_table, fits, training))
    slot = st.container()
    with st.container(horizontal=True):
        tests = on_request(
            "Add the bootstrap test for every K",
            "Simulating tables from each model",
            result.dataset,
            models.fit_key(result),
            partial(ratio_p_values, fits, training),
        )
        if tests is not None:
            table = table.assign(**{"bootstrap p, against K − 1": tests})
        name = f"{file_stem(result.dataset.source.title)}-profiles.csv"
        download("This table", partial(csv_bytes, table), name, "text/csv")
    slot.dataframe(
        table, hide_index=True, height="content", placeholder="–", column_config=_formats(table)
    )
    best = best_of(fits, result.criterion)
    if result.is_best and best is not result.chosen:
        st.info(
            f"This closer search found a better fit with K = {best.n_components} than the one that "
            "was chosen. Set that K and this family above to use it."
        )
    controls.note(
        f"In the family {family.code}: {family.description}. For the criteria, lower is better. "
        "Entropy is 1 if every row is sure of its class. A class's mean posterior is the average "
        "probability that its rows have of it.",
        "A degenerate fit cannot be chosen: it owes its criteria to a component that rests on one "
        "repeated value or on too few rows." * ("degenerate" in table),
    )


def _formats(table: pd.DataFrame) -> dict[str, Any]:
    numbers = table.select_dtypes("number")
    places = {name: f"%.{_PLACES if table[name].abs().max() <= 1 else 1}f" for name in numbers}
    return {
        name: st.column_config.NumberColumn(format=text)
        for name, text in (places | _FORMATS).items()
    }
