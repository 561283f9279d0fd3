"""Controls for the options of `read_table`, for a file to fit or one to score."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from gmm_core import DataError
from gmm_core.limits import MAX_ROWS
from gmm_core.tables.table import Layout
from gmm_ui.escaping import markdown_text
from gmm_ui.panels import controls
from gmm_ui.typed_lists import row_numbers, rows_text

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "spaces", "": "none"}
DECIMALS = {".": "point", ",": "comma"}
ENCODINGS = {
    "utf-8": "UTF-8",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
    "mac_roman": "Old Macintosh",
    "cp850": "DOS",
}
_AUTOMATIC = "automatic"
_OF_CELLS = ("missing", "levels", "leave_out", "put_back")
_MISTAKE = "mistyped list"

Options = Mapping[str, Any]
Change = Callable[[dict[str, Any]], None]  # takes the options that change; None unsets one


def layout_controls(options: Options, layout: Layout, change: Change, which: str) -> None:
    """`which` tells apart the controls of several files."""

    def wiring(option: str, value: object) -> dict[str, Any]:
        def take(new: object) -> None:
            # Another sheet has its own header row, and another layout its own names and rows.
            stale = options if option == "sheet" else () if option == "decimal" else _OF_CELLS
            is_unset = new is False or (new == _AUTOMATIC and option != "sheet")
            change(dict.fromkeys(stale) | {option: None if is_unset else new})

        return controls.wired(f"{which} {option}", value, take) | {"width": 170}

    def select(label: str, option: str, names: dict[str, str]) -> None:
        value: str = options.get(option, _AUTOMATIC)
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
        header = wiring("header_row", options.get("header_row"))
        st.number_input(
            "Header row (0 for none)", 0, MAX_ROWS, value=None, placeholder=_AUTOMATIC, **header
        )
    st.toggle("Samples are columns", **wiring("transpose", bool(options.get("transpose"))))


def row_controls(options: Options, change: Change, which: str = "") -> None:
    for label, option in (("Leave out rows", "leave_out"), ("Put back rows", "put_back")):

        def take(text: str, option: str = option) -> None:
            change({option: row_numbers(text) or None})

        key, text = f"{which} {option}".lstrip(), rows_text(options.get(option, ()))
        typed_list(label, key, text, take, "such as 3, 10-12")


def typed_list(label: str, key: str, text: str, take: Callable[[str], None], hint: str) -> None:
    """`take` may refuse the text, for `show_mistake` to say why."""

    def checked(text: str) -> None:
        try:
            take(text)
        except DataError as error:
            st.session_state[_MISTAKE] = str(error)

    st.text_input(label, placeholder=hint, width=220, **controls.wired(key, text, checked))


def show_mistake() -> None:
    if mistake := st.session_state.pop(_MISTAKE, None):
        st.error(markdown_text(mistake))
