"""Bringing a file in, and correcting how it was read. A refused file changes nothing."""

from dataclasses import replace
from typing import Any

import streamlit as st

from gmm_core import DataError
from gmm_core.tables.table import Layout
from gmm_ui.escaping import markdown_text
from gmm_ui.panels import controls
from gmm_ui.session import state
from gmm_ui.session.opening import DECIMALS, ENCODINGS, SEPARATORS, File, opened_file
from gmm_ui.views.data.corrections import corrections

_AUTOMATIC = "automatic"
_OF_CELLS = ("missing", "levels", "leave_out", "put_back")
_KINDS = {"text": "text", "workbook": "a workbook", "parquet": "Parquet", "npy": "a NumPy array"}


def uploader() -> None:
    def take_upload() -> None:
        if upload := st.session_state["uploader"]:
            _offer(File(upload.name, upload.getvalue()))

    st.file_uploader(
        "Or upload your own: CSV, Excel, Parquet, JSON, SPSS, Stata, SAS and more",
        key="uploader",
        on_change=take_upload,
    )
    with (
        st.popover("Paste cells", icon=":material/content_paste:", type="tertiary"),
        st.form("paste", border=False),
    ):
        st.text_area("Cells copied from a spreadsheet", key="pasted", height=160, width=420)
        st.form_submit_button(
            "Use these cells",
            on_click=lambda: _offer(
                File("Pasted cells", st.session_state["pasted"].encode(), pasted=True)
            ),
        )


def read_offered_file() -> None:
    if (file := st.session_state.get("offered file")) is None:
        return
    try:
        with st.spinner("Reading the file"):
            before = st.session_state.get("file")
            if before and before.content is file.content and before.options == file.options:
                state.extend(state.UPLOAD, file.source)
            else:
                state.adopt(state.UPLOAD, file.source)
            st.session_state["file"] = file
    except DataError as error:
        st.session_state["refusal"] = (file, str(error))
    del st.session_state["offered file"]


def refusal() -> None:
    if "refusal" not in st.session_state:
        return
    file, reason = st.session_state["refusal"]
    what = f"{file.name}, read that way," if file.options else file.name
    if "sheet" in file.options:
        what = f"The sheet “{file.options['sheet']}”"
    what = what if file.labels is None else "The file of labels"
    st.error(markdown_text(f"{what} was not loaded. {reason} Your data and fit are unchanged."))
    with controls.toolbar():
        # A file that was read, and refused only for its columns, has a layout to correct.
        layout = file.source.table.layout if "source" in vars(file) else None
        _options(replace(file, labels=None), layout or Layout("text"), "refused")
        st.button("Dismiss", on_click=st.session_state.pop, args=("refusal", None))


def how_it_was_read() -> None:
    file = st.session_state.get("file") or opened_file()
    if file is None or state.source_key() != state.UPLOAD:
        return
    layout = file.source.table.layout or Layout("text")
    with st.expander(markdown_text(_understood(layout)), icon=":material/tune:"):
        with controls.toolbar():
            _options(file, layout, "current")
        corrections(file.source.table, file.options, lambda new: _change(file, new))

        def take_labels() -> None:
            if upload := st.session_state["label uploader"]:
                _offer(replace(file, labels=upload.getvalue()))

        st.file_uploader(
            "Labels from a second file, with one row for each row of this one",
            key="label uploader",
            on_change=take_labels,
        )


def _offer(file: File) -> None:
    st.session_state["offered file"] = file
    st.session_state.pop("refusal", None)


def _change(file: File, new: dict[str, Any]) -> None:
    options = {**file.options, **new}
    _offer(replace(file, options={k: v for k, v in options.items() if v is not None}))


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


def _options(file: File, layout: Layout, which: str) -> None:
    def wiring(option: str, value: object) -> dict[str, Any]:
        def change(new: object) -> None:
            # Another sheet has its own header row, and another layout its own names and rows.
            stale = file.options if option == "sheet" else () if option == "decimal" else _OF_CELLS
            is_unset = new is False or (new == _AUTOMATIC and option != "sheet")
            _change(file, dict.fromkeys(stale) | {option: None if is_unset else new})

        return controls.wired(f"{which} {option}", value, change) | {"width": 170}

    def select(label: str, option: str, names: dict[str, str]) -> None:
        names = {_AUTOMATIC: _AUTOMATIC} | names
        value = file.options.get(option, _AUTOMATIC)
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
            "Header row (0 for none)", 0, 10_000, value=None, placeholder=_AUTOMATIC, **header
        )
    st.toggle("Samples are columns", **wiring("transpose", "transpose" in file.options))
