"""Scoring a new file with the current fit or a saved model. Both stay in the visitor's session."""

from collections.abc import Callable, Hashable
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from gmm_core import DataError, Model, load_model, read_table, results_table
from gmm_core.project.result import FitResult
from gmm_core.project.results_table import unusable_cells
from gmm_core.project.saving import model_of
from gmm_core.tables.table import Table
from gmm_core.wording import counted, listed, quoted
from gmm_ui.escaping import markdown_text
from gmm_ui.export.prose import scoring_notes, scoring_outcome
from gmm_ui.export.spreadsheet import csv_bytes, dialect_of, with_plain_types
from gmm_ui.panels import controls
from gmm_ui.panels.downloads import download, file_stem
from gmm_ui.session import models
from gmm_ui.session.cache import Value
from gmm_ui.session.opening import DECIMALS, ENCODINGS, SEPARATORS
from gmm_ui.typed_lists import numbers, row_numbers

_PREVIEW_ROWS = 100
_PREVIEW_COLUMNS = 40
_PREVIEW_CHARACTERS = 120
_NOTES_IN_VIEW = 3


def score_a_file(result: FitResult) -> None:
    left, right = st.columns(2)
    upload = left.file_uploader("A file of new rows", key="rows to score")
    saved = right.file_uploader("A saved model, in place of the current fit", key="saved model")
    if upload is None:
        st.session_state.pop("scoring", None)
    try:
        model, model_key = model_of(result), (models.fit_key(result), result.groups.model.titles)
        if saved is not None:
            model = _latest("model", saved.file_id, lambda: load_model(saved.getvalue()))
        needed = listed([quoted(name) for name in model.features.columns])
        controls.note(
            f"The {'saved model' if saved else 'current fit'} has "
            f"{counted(model.mixture.n_components, 'component')}. It finds {needed} by name, in "
            "any order; other columns are passed through."
        )
        if upload is not None:
            _score(upload, model, saved.file_id if saved else model_key)
    except DataError as error:
        st.error(markdown_text(str(error)))


def _latest(name: str, key: Hashable, compute: Callable[[], Value]) -> Value:
    """These may be large, so only the newest of each is held."""
    held = st.session_state.setdefault("scoring", {})
    if name not in held or held[name][0] != key:
        held.pop(name, None)
        with st.spinner("Scoring"):
            held[name] = key, compute()
    return held[name][1]


def _score(upload: UploadedFile, model: Model, model_key: Hashable) -> None:
    bar = st.container(horizontal=True, vertical_alignment="center")
    button, sentence = bar.container(width="content"), bar.container()
    with bar:
        more = controls.more()
    with more:
        options = _read_options(upload.file_id)
    sheet_key = f"score sheet {upload.file_id}"
    options["sheet"] = st.session_state.get(sheet_key)
    table_key = (upload.file_id, model_key, *options.values())
    table = _latest(
        "table", table_key, lambda: read_table(upload.getvalue(), like=model.reading, **options)
    )
    with more:
        if table.layout and len(sheets := table.layout.sheets) > 1:
            st.selectbox("Sheet", sheets, None, placeholder="automatic", key=sheet_key)
        imputed = model.features.loadings is None and controls.toggle(
            "Add imputed cells", "score.impute"
        )
    _notes([*scoring_notes(table), *unusable_cells(table, model)])
    results = _latest(
        "results",
        (table_key, model_key, imputed),
        lambda: results_table(table, model, imputed=imputed),
    )
    with button:
        name, dialect = f"{file_stem(upload.name)}-scored.csv", dialect_of(table.layout)
        download("Scored rows", lambda: csv_bytes(results, *dialect), name, "text/csv")
    with sentence:
        controls.say(scoring_outcome(table, model, results))
    _preview(results, table)


def _read_options(file_id: str) -> dict[str, Any]:
    """Keyed by the file, so that the next one starts from automatic again."""

    def unset(name: str) -> dict[str, Any]:
        return {"placeholder": "automatic", "key": f"score {name} {file_id}"}

    def select(label: str, names: dict[str, str]) -> str | None:
        return st.selectbox(label, list(names), None, names.__getitem__, **unset(label))

    def typed(label: str) -> str:
        return st.text_input(label, key=f"score {label} {file_id}")

    return {
        "separator": select("Separator", SEPARATORS),
        "decimal": select("Decimal mark", DECIMALS),
        "header_row": st.number_input(
            "Header row (0 for none)", 0, 10_000, None, **unset("header")
        ),
        "encoding": select("Encoding", ENCODINGS),
        "transpose": st.toggle("Samples are columns", key=f"score transpose {file_id}"),
        "missing": numbers(typed("More numbers that mean missing")),
        "leave_out": row_numbers(typed("Leave out rows")),
        "put_back": row_numbers(typed("Put back rows")),
    }


def _notes(notes: list[str]) -> None:
    controls.note(*notes[:_NOTES_IN_VIEW])
    if rest := notes[_NOTES_IN_VIEW:]:
        with st.expander(counted(len(rest), "more note")):
            controls.note(*rest)


def _preview(results: pd.DataFrame, table: Table) -> None:
    """The new columns come first here, where a wide table would hide them."""
    own = table.frame.shape[1]
    order = [*range(own, results.shape[1]), *range(min(own, _PREVIEW_COLUMNS))]
    head = with_plain_types(results.iloc[:_PREVIEW_ROWS].iloc[:, order])
    for name in head.select_dtypes("str"):
        head[name] = head[name].str[:_PREVIEW_CHARACTERS]
    added = head.iloc[:, : results.shape[1] - own].select_dtypes(float)
    formats = dict.fromkeys(added, st.column_config.NumberColumn(format="%.3f"))
    st.dataframe(
        head.set_axis(table.row_numbers(head.index.to_numpy())),
        height=250,
        placeholder="–",
        column_config=formats,
    )
    if head.shape != results.shape:
        st.caption("This is a preview. The download has every row and column.")
