"""Tables that several pages show: a mixture's parameters, and some of the user's rows."""

import numpy as np
import pandas as pd
import streamlit as st

from gmm_core.arrays import Floats, Ints
from gmm_core.fitting.bayesian.posterior import Intervals
from gmm_core.project.dataset import Dataset
from gmm_core.tables.names import unique_names
from gmm_ui.charts import palette
from gmm_ui.charts.mixtures import Shown
from gmm_ui.formatting import digits

_LISTED_COLUMNS = 40


def parameter_table(
    shown: Shown, names: tuple[str, ...], intervals: Intervals | None = None
) -> None:
    """One column for each component, headed by its number over a stripe of its colour."""
    mixture = shown.mixture

    def cell(kind: str, values: Floats, at: tuple[int, ...], spread: float) -> str:
        text = digits(values[at], spread)
        if intervals is None:
            return text
        low, high = (digits(ends[at], spread) for ends in getattr(intervals, kind))
        return f"{text}  ({low} to {high})"

    table = {"": ["weight", *(f"{name}: {kind}" for name in names for kind in ("mean", "sd"))]}
    for k, number in enumerate(shown.numbers):
        cells = [cell("weights", mixture.weights, (k,), min(mixture.weights[k], 0.5))]
        for j, spread in enumerate(mixture.deviations[k]):
            cells.append(cell("means", mixture.means, (k, j), spread))
            cells.append(cell("deviations", mixture.deviations, (k, j), spread))
        table[f"Component {number}"] = cells
    tints = ["", *(f"background-color: {palette.translucent(slot, 0.14)}" for slot in shown.slots)]
    styled = pd.DataFrame(table).style.apply(lambda _: tints, axis=1)
    st.dataframe(styled, hide_index=True, height="content" if len(names) < 7 else 460)


def rows_table(dataset: Dataset, positions: Ints, extra: dict[str, np.ndarray]) -> None:
    """Some of the user's rows, with their numbers, after the `extra` columns."""
    rows = dataset.frame.iloc[positions, :_LISTED_COLUMNS].reset_index(drop=True)
    table = pd.concat([pd.DataFrame({"row": dataset.row_numbers(positions)} | extra), rows], axis=1)
    table.columns = unique_names(list(table.columns))[0]
    st.dataframe(table, hide_index=True, height=min(420, 36 * len(table) + 40))
