"""Controls for what the reader made of rows and cells: missing codes, worded scales, and rows."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from gmm_core import DataError
from gmm_core.tables.table import Table
from gmm_ui.escaping import markdown_text
from gmm_ui.panels import controls
from gmm_ui.typed_lists import numbers, row_numbers, rows_text

_MOST_ANSWERS = 50  # offered for a scale; a column with more is free text
_Change = Callable[[dict[str, Any]], None]  # takes options of `read_table`


def corrections(table: Table, options: Mapping[str, Any], change: _Change) -> None:
    with controls.toolbar():
        for label, option in (("Leave out rows", "leave_out"), ("Put back rows", "put_back")):
            _rows(label, option, options, change)
    if mistake := st.session_state.pop("mistyped list", None):
        st.error(markdown_text(mistake))
    names = list(table.frame)
    with controls.toolbar():
        first = next(iter((*table.codes, *table.levels, *table.measurements)), names[0])
        name = st.session_state.get("corrected column", first)
        name = name if name in names else first
        keep = controls.wired("corrected column", name, _keep_column)
        st.selectbox("In the column", names, width=220, **keep)
        if name in table.levels or table.frame[name].dtype.kind == "O":
            _levels(table, name, options, change)
        elif table.frame[name].dtype.kind in "iuf":
            _codes(table, name, options, change)


def _keep_column(name: str) -> None:
    st.session_state["corrected column"] = name


def _typed(key: str, text: str, take: Callable[[str], None]) -> dict[str, Any]:
    def checked(text: str) -> None:
        try:
            take(text)
        except DataError as error:
            st.session_state["mistyped list"] = str(error)

    return controls.wired(key, text, checked) | {"width": 220}


def _rows(label: str, option: str, options: Mapping[str, Any], change: _Change) -> None:
    def take(text: str) -> None:
        change({option: row_numbers(text) or None})

    wiring = _typed(option, rows_text(options.get(option, ())), take)
    st.text_input(label, placeholder="such as 3, 10-12", **wiring)


def _codes(table: Table, name: str, options: Mapping[str, Any], change: _Change) -> None:
    def take(text: str) -> None:
        change({"missing": {**options.get("missing", {}), name: numbers(text)}})

    codes = ", ".join(f"{code:.15g}" for code in table.codes.get(name, ()))
    st.text_input("Numbers that mean missing", placeholder="none", **_typed("missing", codes, take))


def _levels(table: Table, name: str, options: Mapping[str, Any], change: _Change) -> None:
    """A form, so that the file is read again once, when the whole order has been picked."""
    order = list(table.levels.get(name, ()))
    typed = table.unreadable.get(name, {}).values() if order else table.frame[name].dropna()
    spellings = {str(word).lower(): str(word) for word in (*set(typed), *order)}
    if len(spellings) > _MOST_ANSWERS:
        return
    # Questions that share a scale change together.
    alike = [other for other, scores in table.levels.items() if list(scores) == order] or [name]

    def take() -> None:
        chosen = dict.fromkeys(alike, st.session_state["widget levels"])
        change({"levels": {**options.get("levels", {}), **chosen}})

    with st.form("levels", border=False):
        st.session_state["widget levels"] = order
        label = "Answers from lowest to highest; none keeps the words"
        st.multiselect(label, sorted(spellings.values()), key="widget levels")
        target = f"the {len(alike)} columns on this scale" if len(alike) > 1 else "this column"
        st.form_submit_button(f"Use for {target}", on_click=take)
