"""Taking a file in. A refused one changes nothing, and a corrected one loses nothing."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from gmm_core import DataError
from gmm_core.project.project_file import is_project
from gmm_ui.session import choices, projects, server, settings, state, workspace
from gmm_ui.session.opening import File

REFUSAL = "refusal"
NEWS = "news of files"  # for the end of the run, which may be on another page

_OF_ROWS = ("leave_out", "put_back")  # a corrected file may number its rows differently


class Refusal(NamedTuple):
    key: str
    file: File
    reason: str


def uploaded(widget: str) -> File | None:
    """The file that an uploader has just been given. Once released, it reports one more change."""
    if not isinstance(upload := st.session_state[widget], UploadedFile):
        return None
    server.release_upload(upload.file_id)
    return File(upload.name, upload.getvalue())


def take(file: File, key: str = state.UPLOAD, is_new: bool = True) -> bool:
    """Unless it `is_new`, the visitor has asked for this file to be read in just this way."""
    st.session_state.pop(REFUSAL, None)
    try:
        if is_project(file.content):
            projects.open_project(file.content)
        else:
            _take_table(file, key, is_new)
    except DataError as error:
        st.session_state.pop(NEWS, None)
        st.session_state[REFUSAL] = Refusal(key, file, str(error))
        return False
    workspace.tidy()
    return True


def refusal() -> Refusal | None:
    return st.session_state.get(REFUSAL)


def _take_table(file: File, key: str, is_new: bool) -> None:
    before = workspace.work().files.get(key)
    is_same = before is not None and before.digest == file.digest
    if before and is_same and is_new:
        file, is_new = replace(before, name=file.name, on_disk=file.on_disk), False
    if before and is_same and file.labels is not None and file.labels is before.labels:
        file = _with_labels_that_fit(file, before)
    if is_new and take_remembered(file, key):
        return
    values = state.settings_of(key)
    if before and file.labels is not None and file.labels is not before.labels:
        values.pop("labels", None)  # so that the new ones are chosen
    version = before and _as_version_of(before, file, is_new)
    if before and version and _carry_over(key, version, before, values):
        if is_new and (values or version.options):
            _tell("This file has the same columns as the last, so your choices are kept.")
    else:
        state.adopt(key, file)
        if version and values:
            _tell("Your choices do not suit the table as it is now, so they were reset.")
    if before and before.labels is not None and version and not is_same:
        _tell("The labels from a second file belonged to the last table. Add them again.")


def _tell(text: str) -> None:
    st.session_state.setdefault(NEWS, []).append(text)


def _with_labels_that_fit(file: File, before: File) -> File:
    """Labels may be matched by position, so they never pass to another sheet."""
    if _sheet(file) == _sheet(before):
        with suppress(DataError):
            if file.source:
                return file
    _tell("The labels from the second file do not belong to these rows, and were removed.")
    return replace(file, labels=None)


def _sheet(file: File) -> str | None:
    return file.table.layout.sheet if file.table.layout else None


def take_remembered(file: File, key: str) -> bool:
    """Whether this content had choices, and has them back."""
    if not (found := choices.remembered(file)) or not any(found):
        return False
    reading, values = found
    try:
        file = file if reading == file.options else replace(file, options=reading)
        choices.adopt_with(key, file, values, list(file.source.table.frame))
    except DataError:
        return False
    _tell("This file has its earlier choices back.")
    return True


def _as_version_of(before: File, file: File, is_new: bool) -> File | None:
    """`file`, perhaps read as the one before it was, if it is that table corrected."""
    if before.digest == file.digest and _sheet(file) == _sheet(before):
        return file
    options = {name: value for name, value in before.options.items() if name not in _OF_ROWS}
    is_namesake = is_new and options and file.name == before.name
    for version in (replace(file, options=options), file) if is_namesake else (file,):
        with suppress(DataError):
            if set(version.table.frame) == set(before.table.frame):
                return version
    return None


def _carry_over(key: str, file: File, before: File, values: Mapping[str, str]) -> bool:
    fitted = _fitted(before)
    try:
        choices.adopt_with(key, file, values, list(before.source.table.frame))
    except DataError:
        return False
    if fitted is not None and fitted != _fitted(file):
        settings.take(state.follows_fitted_columns)
    return True


def _fitted(file: File) -> tuple[str, ...] | None:
    dataset = st.session_state.get("dataset")
    return dataset.features.names if dataset and dataset.source is file.source else None
