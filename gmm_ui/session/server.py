"""What the app asks of Streamlit's server, for which it has no public names.

With no server, as in a test of one page, there is nothing to ask.
"""

import threading
from collections.abc import Callable
from typing import Any

from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

_DOWNLOADS = "downloads of {}"  # holds files as a session would


def session_id() -> str:
    context = get_script_run_ctx(suppress_warning=True)
    return context.session_id if context else ""


def is_history_step() -> bool:
    """Whether Back or Forward started this run."""
    context = get_script_run_ctx()
    return bool(context and context.is_history_navigation)


def is_connected(session: str) -> bool:
    return bool((runtime := _runtime()) and runtime.is_active_session(session))


def release_upload(file_id: str) -> None:
    """Streamlit would keep every file that a session ever uploaded."""
    if runtime := _runtime():
        runtime.uploaded_file_mgr.remove_file(session_id(), file_id)


def dismiss(session: str) -> None:
    """Make a session let go of all that it holds: run it again if it is open, or else end it."""

    def act(runtime: Any) -> None:
        runtime.uploaded_file_mgr.remove_session_files(session)
        if session == asking:
            return
        if open_session := runtime.get_app_session(session):
            open_session.request_rerun(open_session._client_state)
        else:
            runtime.close_session(session)

    asking = session_id()
    _release(_DOWNLOADS.format(session))
    _on_event_loop(act)


def drop_expired_sessions() -> None:
    """Streamlit does this only when someone else disconnects."""
    _on_event_loop(lambda runtime: runtime._session_mgr._session_storage._cache.expire())


def publish(content: bytes, name: str, mime: str, key: str, seconds: float) -> str:
    """The address of a file that stays this long. Streamlit's own go after anyone's two runs."""
    if not (runtime := _runtime()):
        return ""
    files, holder = runtime.media_file_mgr, _DOWNLOADS.format(session_id())
    address = files.add(content, mime, key, name, is_for_static_download=True)
    with files._lock:
        held = files._files_by_session_and_coord
        held[holder][key] = held[session_id()].pop(key)
    timer = threading.Timer(seconds, _release, (holder, key))
    timer.daemon = True
    timer.start()
    return address


def _release(holder: str, key: str | None = None) -> None:
    if not (runtime := _runtime()):
        return
    files = runtime.media_file_mgr
    with files._lock:
        held = files._files_by_session_and_coord.pop(holder, {})
        if key and (others := {k: file for k, file in held.items() if k != key}):
            files._files_by_session_and_coord[holder] = others
    files.remove_orphaned_files()  # marks a download
    files.remove_orphaned_files()  # and deletes it


def _on_event_loop(act: Callable[[Any], object]) -> None:
    if runtime := _runtime():
        runtime._get_async_objs().eventloop.call_soon_threadsafe(act, runtime)


def _runtime() -> Any:
    runtime = Runtime.instance() if Runtime.exists() else None
    return runtime if type(runtime) is Runtime else None
