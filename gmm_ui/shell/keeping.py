"""Around every page: finding the visitor's work again, saving it, and saying when it is gone."""

from pathlib import Path
from typing import Any

import streamlit as st

from gmm_core import DataError
from gmm_core.project.project_file import SUFFIX
from gmm_core.tables.examples import DEFAULT_EXAMPLE
from gmm_ui.canvas.mount import mount
from gmm_ui.escaping import markdown_text
from gmm_ui.locations import PAGES
from gmm_ui.panels.downloads import download, file_stem, files_to_fetch
from gmm_ui.session import addresses, choices, projects, state, uploads, workspace
from gmm_ui.session.opening import opened_file
from gmm_ui.shell.privacy import keep_uploads_off_disk

_SCRIPT = Path(__file__).with_name("keeping.js")
_DAY = 24 * 3600


def run_page(current: st.Page) -> None:
    _begin(current.url_path)
    _go_to_project()
    try:
        _menu(current.url_path)
        if not _is_lost():
            st.session_state.pop("forgotten", None)
        if _is_lost() and st.session_state.get("lost on") == current.url_path:
            _ask_for_the_file()
        else:
            current.run()
    except state.DataLostError:
        # Some pages need no data set, so only running a page shows whether it can go on.
        st.session_state["lost on"] = current.url_path
        st.rerun()
    except DataError as error:
        st.error(markdown_text(str(error)))
    _go_to_project()
    _end()


def _begin(page: str) -> None:
    keep_uploads_off_disk()
    is_new = workspace.arrive()
    held = workspace.workspace()
    if is_new and not held.has_commands_file and (opened := opened_file()):
        held.has_commands_file = True
        uploads.take(opened)
        if page or st.query_params:
            st.session_state.pop(projects.NEXT_PAGE, None)
        is_new = bool(st.query_params)
    addresses.read_address(page, is_new)


def _go_to_project() -> None:
    if (page := st.session_state.pop(projects.NEXT_PAGE, None)) is not None:
        scripts = {script.stem: script for script in PAGES.glob("*.py")}
        st.switch_page(scripts.get(page, scripts["data"]))


def _end() -> None:
    for text in st.session_state.pop(uploads.NEWS, ()):
        st.toast(text, duration="long")
    addresses.write_address()
    choices.remember()
    held = workspace.workspace()
    data = {
        "cookie": f"{workspace.COOKIE}={held.token}",
        "epoch": held.epoch,
        "heard": held.has_browsers_choices,
        "choices": list(held.choices.items()),
        "downloads": files_to_fetch(),
    }
    with st.container(key="keeping"):
        mount(_SCRIPT, data, _receive)
        _run_on_reconnecting()


def _receive(event: dict[str, Any]) -> None:
    choices.receive(event["choices"])
    # The command's file was opened before the browser could say what had been chosen for it.
    if (file := state.current_file()) and file is opened_file():
        uploads.take_remembered(file, state.UPLOAD)


@st.fragment(run_every=_DAY)
def _run_on_reconnecting() -> None:
    """A page with a timer is run again as soon as it reconnects. Any other loses its next click."""


def _is_lost() -> bool:
    return state.source_key() == state.LOST


def _menu(page: str) -> None:
    with st.container(key="my_data"), st.popover("My data", type="tertiary"):
        if not _is_lost():
            name = file_stem(state.source_titles()[state.source_key()]) + SUFFIX
            download(
                "Save project",
                lambda: projects.saved_project(page),
                name,
                "application/octet-stream",
                width="stretch",
            )
        _uploader("Open a project", "project uploader")
        st.button(
            "Forget my data",
            icon=":material/delete:",
            on_click=_forget,
            args=(page,),
            width="stretch",
        )
        st.text(
            f"Your tables and choices stay in the server's memory for {workspace.KEEP_HOURS:g} "
            "hours after you last use them, for this browser alone. Forgetting cannot be undone.",
            width=300,
        )


def _uploader(label: str, key: str) -> None:
    def take() -> None:
        if (file := uploads.uploaded(key)) and not uploads.take(file):
            refused = st.session_state.pop(uploads.REFUSAL)
            st.session_state["not opened"] = f"{file.name} was not loaded. {refused.reason}", key

    st.file_uploader(label, key=key, on_change=take)
    if st.session_state.get("not opened", ("", ""))[1] == key:
        st.error(markdown_text(st.session_state.pop("not opened")[0]))


def _forget(page: str) -> None:
    workspace.forget()
    workspace.arrive()
    state.switch_to(state.LOST)
    st.session_state.update({"forgotten": True, "lost on": page})


def _ask_for_the_file() -> None:
    if st.session_state.get("forgotten"):
        st.subheader("Your data is forgotten", anchor=False)
        st.markdown("Your tables, drawing and choices are gone from the server and this browser.")
    else:
        st.subheader("Your data is no longer here", anchor=False)
        st.markdown(
            "This page showed a table or drawing of your own. The server has restarted or freed "
            "its memory, or the address comes from another browser. **Choose the file again**: in "
            "the browser where you worked on it, the same file gets its choices back."
        )
    _uploader("Your file, or a saved project", "lost uploader")
    st.button("Go on with an example", on_click=state.switch_to, args=(DEFAULT_EXAMPLE,))
