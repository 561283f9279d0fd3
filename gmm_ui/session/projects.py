"""The visitor's work as a project file, and back."""

from contextlib import suppress

import streamlit as st

from gmm_core import DataError, ModelSpec
from gmm_core.project.project_file import Project, load_project, project_bytes
from gmm_core.project.saving import model_of
from gmm_core.tables.examples import EXAMPLES
from gmm_ui.export.spreadsheet import parquet_bytes
from gmm_ui.session import models, settings, state
from gmm_ui.session.opening import File
from gmm_ui.session.workspace import work

NEXT_PAGE = "page of the project"


def saved_project(page: str) -> bytes:
    with settings.off_screen():
        dataset = state.current_dataset()
        file = state.current_file() or File(
            dataset.source.title, parquet_bytes(dataset.source.table)
        )
        spec, model = models.current_spec(dataset), None
        with suppress(DataError):  # a table that cannot be fitted yet is still worth saving
            model = model_of(models.current_result(dataset))
        values = work().values | {"data": state.source_key()}
    table = file.name, file.content, file.options, file.labels
    return project_bytes(Project(*table, dataset.spec, spec, model, page, values))


def open_project(content: bytes) -> None:
    """Restore its screen, or raise `DataError` and leave everything as it was."""
    project = load_project(content)
    values = dict(project.settings)
    key = values.pop("data", state.UPLOAD)
    if key in EXAMPLES or (key == state.BUILT and key in values):
        state.start_afresh(key)
        settings.follow(values, whole=False)
    else:
        file = project_table(project)
        state.adopt(key if key in state.OWN else state.UPLOAD, file, spec=project.data)
        # The specifications name their columns, so they overrule the settings, which count them.
        others = {name: text for name, text in values.items() if name not in state.SPEC_KEYS}
        settings.follow(others, whole=False, checked=True)
        settings.put_spec(project.spec, ModelSpec())
    st.session_state[NEXT_PAGE] = project.page


def project_table(project: Project) -> File:
    return File(project.name, project.content, project.reading, project.labels, on_disk=False)
