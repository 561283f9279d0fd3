"""Scoring a new file with the current fit or a saved model. Both stay in the workspace."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from gmm_core import DataError, Model, read_table, results_table
from gmm_core.notes import Note, NoteKind
from gmm_core.project.project_file import model_in
from gmm_core.project.result import FitResult
from gmm_core.project.results_table import plain_names, unusable_cells
from gmm_core.project.saving import model_of
from gmm_core.tables.table import Layout, Table
from gmm_core.wording import counted, listed, quoted
from gmm_ui.escaping import markdown_text, shortened
from gmm_ui.export.prose import scoring_notes, scoring_outcome
from gmm_ui.export.spreadsheet import csv_bytes, dialect_of, with_plain_types
from gmm_ui.panels import controls, reading
from gmm_ui.panels.downloads import download, file_stem
from gmm_ui.panels.tables import preview_table
from gmm_ui.session import models
from gmm_ui.session.cache import Value
from gmm_ui.session.opening import File
from gmm_ui.session.uploads import uploaded
from gmm_ui.session.workspace import work
from gmm_ui.typed_lists import numbers

_ROWS, _MODEL = "rows to score", "saved model"
_PREVIEW_ROWS = 100
_PREVIEW_COLUMNS = 40
_NOTES_IN_VIEW = 3
_ANSWERS = ("group", "group_name", "unusual", "unusual_cells")


def score_a_file(result: FitResult) -> None:
    left, right = st.columns(2)
    with left:
        rows = _held_file("A file of new rows", _ROWS)
    with right:
        saved = _held_file("A saved model or project, in place of the current fit", _MODEL)
    try:
        model = model_of(result)
        model_key: Hashable = models.fit_key(result), result.groups.model.titles
        if saved is not None:
            model_key = saved.digest
            model = _latest("model", model_key, lambda: model_in(saved.content))
        needed = listed([quoted(name) for name in model.features.columns])
        controls.note(
            f"The {'saved model' if saved else 'current fit'} has "
            f"{counted(model.mixture.n_components, 'component')}. It finds {needed} by name, in "
            "any order; other columns are passed through."
        )
        if rows is not None:
            _score(rows, model, model_key)
    except DataError as error:
        st.error(markdown_text(str(error)))


def _held_file(label: str, key: str) -> File | None:
    """An uploader forgets its file when it leaves the screen, so it only hands files over."""
    file = work().files.get(key)
    widget = key if file is None else f"{key} after {id(file.content)}"  # a new key empties it

    def take() -> None:
        if given := uploaded(widget):
            work().files[key] = given

    def remove() -> None:
        work().files.pop(key, None)
        st.session_state.pop("scoring", None)

    st.file_uploader(label, key=widget, on_change=take)
    if file is not None:
        with controls.row():
            st.text(shortened(file.name))
            st.button("Remove", f"remove {key}", on_click=remove, type="tertiary")
    return file


def _latest(name: str, key: Hashable, compute: Callable[[], Value]) -> Value:
    """These may be large, so only the newest of each is held."""
    held = st.session_state.setdefault("scoring", {})
    if name not in held or held[name][0] != key:
        held.pop(name, None)
        with st.spinner("Scoring"):
            held[name] = key, compute()
    return held[name][1]


def _score(file: File, model: Model, model_key: Hashable) -> None:
    bar = controls.row()
    button, sentence = bar.container(width="content"), bar.container()
    with bar:
        more = controls.more()
    table_key, layout = (file.digest, model_key, repr(file.options)), None
    try:
        table = _latest(
            "table", table_key, lambda: read_table(file.content, like=model.reading, **file.options)
        )
        layout = table.layout
    finally:  # a file that was refused needs these most
        with more:
            _read_options(file, layout or Layout("text"))
        reading.show_mistake()
    with more:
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
        name, dialect = f"{file_stem(file.name)}-scored.csv", dialect_of(table.layout)
        download("Scored rows", lambda: csv_bytes(results, *dialect), name, "text/csv")
    with sentence:
        controls.say(scoring_outcome(table, model, results))
    _preview(results, table)


def _read_options(file: File, layout: Layout) -> None:
    """They stay with their file, so that the next one starts from automatic again."""

    def change(changes: dict[str, Any]) -> None:
        work().files[_ROWS] = work().files.get(_ROWS, file).with_options(changes)

    def take_codes(text: str) -> None:
        change({"missing": numbers(text) or None})

    reading.layout_controls(file.options, layout, change, "score")
    codes = ", ".join(f"{code:.15g}" for code in file.options.get("missing", ()))
    reading.typed_list("More numbers that mean missing", "score missing", codes, take_codes, "none")
    reading.row_controls(file.options, change, "score")


def _notes(notes: list[Note]) -> None:
    """Those on cells that were lost come first."""
    notes = sorted(
        notes, key=lambda note: note.kind not in (NoteKind.UNREADABLE, NoteKind.OUTLIERS)
    )
    controls.note(*notes[:_NOTES_IN_VIEW])
    controls.more_notes(notes[_NOTES_IN_VIEW:])


def _preview(results: pd.DataFrame, table: Table) -> None:
    """The answers come first here, where a wide table would hide them."""
    own, added = np.split(results.columns.to_numpy(), [table.frame.shape[1]])
    answers = added[np.isin(plain_names(list(added)), _ANSWERS)]
    order = dict.fromkeys([*answers, *own[:_PREVIEW_COLUMNS], *added])
    head = with_plain_types(results.iloc[:_PREVIEW_ROWS][list(order)])
    formats = dict.fromkeys(
        head[added].select_dtypes(float), st.column_config.NumberColumn(format="%.3f")
    )
    preview_table(head, table, height=250, column_config=formats)
    if head.shape != results.shape:
        st.caption("This is a preview. The download has every row and column.")
