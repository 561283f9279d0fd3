"""Bringing a file in. A refused file changes nothing."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gmm_core.project.project_file import is_project
from gmm_core.tables.table import Layout
from gmm_ui.escaping import markdown_text
from gmm_ui.panels import controls
from gmm_ui.panels.reading import layout_controls
from gmm_ui.session import state, uploads
from gmm_ui.session.opening import File
from gmm_ui.session.workspace import work


def uploader() -> None:
    def take_upload() -> None:
        if file := uploads.uploaded("uploader"):
            offer(file, state.UPLOAD, is_new=True)

    def take_cells() -> None:
        cells = File("Pasted cells", st.session_state["pasted"].encode(), on_disk=False)
        offer(cells, state.PASTED, is_new=True)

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
    if (offered := st.session_state.get("offered file")) is not None:
        with st.spinner("Reading the file"):
            is_taken = uploads.take(*offered)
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
            change = partial(reread, replace(file, labels=None), key)
            layout_controls(file.options, layout or Layout("text"), change, "refused")
        st.button("Dismiss", on_click=st.session_state.pop, args=(uploads.REFUSAL, None))


def offer(file: File, key: str, is_new: bool = False) -> None:
    st.session_state["offered file"] = file, key, is_new


def reread(file: File, key: str, changes: dict[str, Any]) -> None:
    offer(file.with_options(changes), key)
