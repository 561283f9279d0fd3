"""Bringing a file in, and correcting how it was read. A refused file changes nothing."""

from dataclasses import replace
from typing import Any

import streamlit as st

from gmm_core.limits import MAX_ROWS
from gmm_core.project.project_file import is_project
from gmm_core.tables.table import Layout
from gmm_ui.escaping import markdown_text
from gmm_ui.panels import controls
from gmm_ui.session import state, uploads
from gmm_ui.session.opening import DECIMALS, ENCODINGS, SEPARATORS, File
from gmm_ui.session.workspace import work
from gmm_ui.views.data.corrections import corrections

_AUTOMATIC = "automatic"
_OF_CELLS = ("missing", "levels", "leave_out", "put_back")
_KINDS = {"text": "text", "workbook": "a workbook", "parquet": "Parquet", "npy": "a NumPy array"}


def uploader() -> None:
    def take_upload() -> None:
        if upload := st.session_state["uploader"]:
            _offer(uploads.as_file(upload), state.UPLOAD, is_new=True)

    def take_cells() -> None:
        cells = File("Pasted cells", st.session_state["pasted"].encode(), on_disk=False)
        _offer(cells, state.PASTED, is_new=True)

    st.file_uploader(
        "Drop a file: CSV, Excel, Parquet, JSON, SPSS, Stata, SAS and more",
        key="uploader",
        on_change=take_upload,
    )
    with (
        st.popover("Paste cells", icon=":material/content_paste:", type="tertiary"),
        st.form("paste", border=False),
    ):
        st.text_area("Cells copied from a spreadsheet", key="pasted", height=160, width=420)
        st.form_submit_button("Use these cells", on_click=take_cells)


def read_offered_file() -> bool:
    """Whether one was taken. In the page, as a callback could have no spinner."""
    is_taken = False
    if (offer := st.session_state.get("offered file")) is not None:
        with st.spinner("Reading the file"):
            is_taken = uploads.take(*offer)
            del st.session_state["offered file"]
    return is_taken


def refusal() -> None:
    if (refused := uploads.refusal()) is None:
        return
    key, file, reason = refused
    what = f"{file.name}, read that way," if file.options else file.name
    if "sheet" in file.options:
        what = f"The sheet “{file.options['sheet']}”"
    held = work().files.get(key)
    if file.labels is not None and not (held and held.labels is file.labels):
        what = "The file of labels"
    st.error(markdown_text(f"{what} was not loaded. {reason} Your data and fit are unchanged."))
    with controls.toolbar():
        if not is_project(file.content):
            # A file that was read, and refused only for its columns, has a layout to correct.
            layout = file.table.layout if file.is_read else None
            _options(replace(file, labels=None), key, layout or Layout("text"), "refused")
        st.button("Dismiss", on_click=st.session_state.pop, args=(uploads.REFUSAL, None))


def how_it_was_read() -> None:
    if (file := state.current_file()) is None:
        return
    key, layout = state.source_key(), file.table.layout or Layout("text")
    with st.expander(markdown_text(_understood(layout)), icon=":material/tune:"):
        with controls.toolbar():
            _options(file, key, layout, "current")
        corrections(file.source.table, file.options, lambda new: _change(file, key, new))
        if file.labels is not None:
            without = replace(file, labels=None)
            st.button("Remove the labels of the second file", on_click=_offer, args=(without, key))
            return

        def take_labels() -> None:
            if upload := st.session_state["label uploader"]:
                _offer(replace(file, labels=uploads.as_file(upload).content), key)

        st.file_uploader(
            "Labels from a second file, with one row for each row of this one",
            key="label uploader",
            on_change=take_labels,
        )


def _offer(file: File, key: str, is_new: bool = False) -> None:
    st.session_state["offered file"] = file, key, is_new


def _change(file: File, key: str, new: dict[str, Any]) -> None:
    options = {**file.options, **new}
    _offer(replace(file, options={k: v for k, v in options.items() if v is not None}), key)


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


def _options(file: File, key: str, layout: Layout, which: str) -> None:
    def wiring(option: str, value: object) -> dict[str, Any]:
        def change(new: object) -> None:
            # Another sheet has its own header row, and another layout its own names and rows.
            stale = file.options if option == "sheet" else () if option == "decimal" else _OF_CELLS
            is_unset = new is False or (new == _AUTOMATIC and option != "sheet")
            _change(file, key, dict.fromkeys(stale) | {option: None if is_unset else new})

        return controls.wired(f"{which} {option}", value, change) | {"width": 170}

    def select(label: str, option: str, names: dict[str, str]) -> None:
        value = file.options.get(option, _AUTOMATIC)
        names = {_AUTOMATIC: _AUTOMATIC, **names, value: names.get(value, value)}
        st.selectbox(label, list(names), format_func=names.__getitem__, **wiring(option, value))

    if len(layout.sheets) > 1:
        st.selectbox("Sheet", layout.sheets, **wiring("sheet", layout.sheet))
    if layout.kind == "text":
        select("Separator", "separator", SEPARATORS)
    if layout.kind not in {"workbook", "parquet", "npy"}:
        select("Encoding", "encoding", ENCODINGS)
    select("Decimal mark", "decimal", DECIMALS)
    if layout.kind in {"text", "workbook"}:
        header = wiring("header_row", file.options.get("header_row"))
        st.number_input(
            "Header row (0 for none)", 0, MAX_ROWS, value=None, placeholder=_AUTOMATIC, **header
        )
    st.toggle("Samples are columns", **wiring("transpose", "transpose" in file.options))
