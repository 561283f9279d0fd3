"""Tables that several pages show: a mixture's parameters, and some of the user's rows."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from gmm_core.arrays import Floats, Ints
from gmm_core.fitting.bayesian.posterior import Intervals
from gmm_core.project.dataset import Dataset
from gmm_core.tables.names import unique_names
from gmm_core.tables.table import Table
from gmm_ui.charts import palette
from gmm_ui.charts.mixtures import Shown
from gmm_ui.charts.ticks import as_stated, is_scaled, middle_range
from gmm_ui.escaping import apart
from gmm_ui.export.prose import unplaced_cells, zero_key, zero_rows
from gmm_ui.formatting import digits, span
from gmm_ui.panels import controls

_LISTED_COLUMNS = 40
_PREVIEW_CHARACTERS = 120
_NAME_LETTERS = 32  # a table cuts a longer cell short, at its end


def parameter_table(shown: Shown, dataset: Dataset, intervals: Intervals | None = None) -> None:
    """One column for each component, headed by its number over a stripe of its colour."""
    mixture, names = shown.mixture, apart(dataset.names, _NAME_LETTERS)

    def cell(kind: str, values: Floats, at: tuple[int, ...], spread: float, name: str = "") -> str:
        ends = [] if intervals is None else [end[at] for end in getattr(intervals, kind)]
        text, *others = (
            digits(value, spread) for value in as_stated(name, np.array([values[at], *ends]))
        )
        return f"{text}  ({others[0]} to {others[1]})" if others else text

    unplaced = unplaced_cells(dataset, mixture)
    # On a scale, the mean comes back as the median, and one sd each side as a range.
    kinds = {False: ("mean", "sd"), True: ("median", "middle 68%")}
    table = {
        "": ["weight", *(f"{name}: {kind}" for name in names for kind in kinds[is_scaled(name)])]
    }
    for k, number in enumerate(shown.numbers):
        cells = [cell("weights", mixture.weights, (k,), min(mixture.weights[k], 0.5))]
        for j, (name, spread) in enumerate(zip(names, mixture.deviations[k], strict=True)):
            low, _, high = middle_range(name, mixture.means[k, j], spread)
            if unplaced[k, j]:
                cells += [unplaced[k, j], "–"]
            elif is_scaled(name):
                cells += [
                    cell("means", mixture.means, (k, j), (high - low) / 2, name),
                    span(low, high),
                ]
            else:
                cells += [
                    cell(kind, getattr(mixture, kind), (k, j), spread)
                    for kind in ("means", "deviations")
                ]
        table[f"Component {number}"] = cells
    tints = ["", *(f"background-color: {palette.translucent(slot, 0.14)}" for slot in shown.slots)]
    rows = [*zip(*table.values(), strict=True), *map(tuple, zero_rows(dataset, mixture))]
    styled = pd.DataFrame(rows, columns=list(table)).style.apply(lambda _: tints, axis=1)
    st.dataframe(styled, hide_index=True, height="content" if len(names) < 7 else 460)
    controls.note(zero_key(dataset, mixture))


def as_typed(dataset: Dataset, positions: Ints, columns: int, names: Iterable[str]) -> pd.DataFrame:
    """Some rows of the first columns, with the cells of those `names` as the file has them."""
    rows = dataset.frame.iloc[positions, :columns].reset_index(drop=True)
    typed = dataset.source.table.unreadable
    for name in rows.columns.intersection([name for name in names if name in typed]):
        pairs = zip(positions.tolist(), rows[name].astype("str"), strict=True)
        rows[name] = [typed[name].get(at, cell) for at, cell in pairs]
    return rows


def rows_table(dataset: Dataset, positions: Ints, extra: dict[str, np.ndarray]) -> None:
    """Some of the user's rows, with their numbers, after the `extra` columns."""
    rows = as_typed(dataset, positions, _LISTED_COLUMNS, dataset.frame)
    table = pd.concat([pd.DataFrame({"row": dataset.row_numbers(positions)} | extra), rows], axis=1)
    table.columns = unique_names(list(table.columns))[0]
    st.dataframe(table, hide_index=True, height=min(420, 36 * len(table) + 40), placeholder="–")


def preview_table(head: pd.DataFrame, table: Table, **extra: Any) -> None:
    """The first rows of a table, by their numbers in its file, with long text cut short."""
    head = head.set_axis(table.row_numbers(np.arange(len(head))))
    for name in head.select_dtypes("str"):
        head[name] = head[name].str[:_PREVIEW_CHARACTERS]
    st.dataframe(head, placeholder="–", **extra)


def text_table(rows: Sequence[Sequence[str]]) -> None:
    """The first row is the header."""
    table = pd.DataFrame(rows[1:], columns=[" ", *unique_names(list(rows[0][1:]))[0]])
    st.dataframe(table, hide_index=True, height="content" if len(table) < 13 else 460)
