"""Correcting how a file was read: its layout and rows, missing codes, worded scales and labels."""

from dataclasses import replace
from functools import partial

import streamlit as st

from gmm_core.tables.table import Layout, Table
from gmm_ui.escaping import markdown_text
from gmm_ui.panels import controls, reading
from gmm_ui.panels.reading import DECIMALS, SEPARATORS, Change, Options
from gmm_ui.panels.upload import offer, reread
from gmm_ui.session import state, uploads
from gmm_ui.typed_lists import numbers

_MOST_ANSWERS = 50  # offered for a scale; a column with more is free text
_KINDS = {"text": "text", "workbook": "a workbook", "parquet": "Parquet", "npy": "a NumPy array"}


def how_it_was_read() -> None:
    if (file := state.current_file()) is None:
        return
    key, layout = state.source_key(), file.table.layout or Layout("text")
    change = partial(reread, file, key)
    with st.expander(markdown_text(_understood(layout)), icon=":material/tune:"):
        with controls.toolbar():
            reading.layout_controls(file.options, layout, change, "current")
        _cells(file.source.table, file.options, change)
        if file.labels is not None:
            without = replace(file, labels=None)
            st.button("Remove the labels of the second file", on_click=offer, args=(without, key))
            return

        def take_labels() -> None:
            if second := uploads.uploaded("label uploader"):
                offer(replace(file, labels=second.content), key)

        st.file_uploader(
            "Labels from a second file, with one row for each row of this one",
            key="label uploader",
            on_change=take_labels,
        )


def _understood(layout: Layout) -> str:
    parts = [f"Read as {_KINDS.get(layout.kind, layout.kind)}"] + ["transposed"] * layout.transposed
    if layout.sheet is not None:
        parts.append(f"sheet “{layout.sheet}”")
    if layout.encoding:
        parts.append(layout.encoding)
    if layout.separator is not None:
        parts.append(f"separator {SEPARATORS.get(layout.separator, layout.separator)}")
    if layout.decimal:
        parts.append(f"decimal {DECIMALS[layout.decimal]}")
    if layout.header_row is not None:
        parts.append(f"header in row {layout.header_row}" if layout.header_row else "no header")
    return ", ".join(parts) + ". Change this, or add labels."


def _cells(table: Table, options: Options, change: Change) -> None:
    with controls.toolbar():
        reading.row_controls(options, change)
    reading.show_mistake()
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


def _codes(table: Table, name: str, options: Options, change: Change) -> None:
    def take(text: str) -> None:
        change({"missing": {**options.get("missing", {}), name: numbers(text)}})

    codes = ", ".join(f"{code:.15g}" for code in table.codes.get(name, ()))
    reading.typed_list("Numbers that mean missing", "missing", codes, take, "none")


def _levels(table: Table, name: str, options: Options, change: Change) -> None:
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
