"""Each browser's work, kept in memory beyond its sessions, within a time and a budget.

A reload, or a long disconnection, starts a new session. It finds the browser's workspace by a
secret cookie, and goes on from a copy of the work of the tab that was used last.
"""

import os
import re
import secrets
import threading
import time
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, WeakSet

import streamlit as st

from gmm_core.tables.source import Source
from gmm_ui.session import server
from gmm_ui.session.memo import Cache
from gmm_ui.session.opening import File, opened_file

COOKIE = "gmm_explorer"
LOST = "lost"  # the data set that stands for one of the visitor's that is no longer held
KEEP_HOURS = float(os.environ.get("GMM_EXPLORER_KEEP_HOURS") or 24)
# For all visitors together: thirty of them with a 10 MB file each, and its results.
BUDGET_BYTES = float(os.environ.get("GMM_EXPLORER_MEMORY_MB") or 2_000) * 1e6

_RESULT_BYTES = 100_000_000
_AWAY_SECONDS = 600  # with no tab open for longer, what can be worked out again is freed
_BARE_BYTES = 50_000  # counted for any workspace, so that their number is bounded too
_COPIES_OF_A_TABLE = 4  # as read, on its scales, standardised, and in a results table
_MOST_SCREENS = 100  # browsers keep 50 steps of history a tab
_EARLIER_BYTES = 100_000_000  # of files and drawings that only Back can still reach
_TOKEN = re.compile(r"[0-9a-f]{32}")


@dataclass(eq=False)
class Work:
    """What one tab has made."""

    session: str = ""
    values: dict[str, str] = field(default_factory=dict)  # the settings
    shelf: dict[str, dict[str, str]] = field(default_factory=dict)  # those of other data sets
    files: dict[str, File] = field(default_factory=dict)
    sources: dict[str, Source] = field(default_factory=dict)  # read from the files, or drawn

    def copy_for(self, session: str) -> "Work":
        return Work(
            session, dict(self.values), dict(self.shelf), dict(self.files), dict(self.sources)
        )


class Screen(NamedTuple):
    """What a page showed of the visitor's own data, which its address may not spell out."""

    key: str
    origin: File | Source
    digest: str  # of the source
    values: dict[str, str]
    shown: dict[str, str]  # those of the values that the page read


@dataclass(eq=False)
class Workspace:
    token: str
    latest: Work | None = None
    tabs: WeakSet[Work] = field(default_factory=WeakSet)
    screens: OrderedDict[str, Screen] = field(default_factory=OrderedDict)
    # By a file's digest. The browser has a copy, which outlives the server.
    choices: dict[str, Any] = field(default_factory=dict)
    has_browsers_choices: bool = False
    has_commands_file: bool = False
    results: Cache = field(default_factory=lambda: Cache(_RESULT_BYTES))
    epoch: str = field(default_factory=lambda: secrets.token_hex(8))
    seen: float = field(default_factory=time.time)
    closed: bool = False

    def keep_screen(self, name: str, screen: Screen) -> None:
        with _lock:
            self.screens[name] = screen
            self.screens.move_to_end(name)
            current = self._current()
            while len(self.screens) > _MOST_SCREENS:
                self.screens.popitem(last=False)
            earlier: dict[int, int] = {}
            for old, each in reversed([*self.screens.items()]):
                if parts := {k: n for k, n in _parts(each.origin).items() if k not in current}:
                    earlier |= parts
                    if sum(earlier.values()) > _EARLIER_BYTES:
                        del self.screens[old]

    def size(self) -> int:
        parts = self._current()
        for screen in self.screens.values():
            parts |= _parts(screen.origin)
        texts = sum(len(text) for s in self.screens.values() for text in s.values.values())
        return _BARE_BYTES + self.results.size + sum(parts.values()) + texts

    def is_open(self) -> bool:
        return any(server.is_connected(tab.session) for tab in self.tabs)

    def shed(self) -> None:
        """Free what can be worked out again."""
        self.results.clear()
        if self.latest and not self.is_open():
            self._dismiss_sessions()
            kept = self.latest = self.latest.copy_for("")
            kept.files = {key: file.unread() for key, file in kept.files.items()}
            kept.sources = {key: s for key, s in kept.sources.items() if key not in kept.files}
            self.tabs = WeakSet([kept])

    def close(self) -> None:
        self.closed, self.latest, self.choices = True, None, {}
        self.screens.clear()
        self.results.clear()
        for tab in self.tabs:
            # A run that is under way must not go on with the default example.
            tab.values, tab.shelf, tab.files, tab.sources = {"data": LOST}, {}, {}, {}
        self._dismiss_sessions()
        if _workspaces.get(self.token) is self:
            del _workspaces[self.token]

    def _dismiss_sessions(self) -> None:
        for tab in self.tabs:
            if tab.session:
                server.dismiss(tab.session)

    def _current(self) -> dict[int, int]:
        origins: list[File | Source] = []
        for tab in self.tabs:
            origins += [*tab.files.values(), *tab.sources.values()]
        return {key: size for origin in origins for key, size in _parts(origin).items()}


_workspaces: dict[str, Workspace] = {}
_measured: WeakKeyDictionary[Source, int] = WeakKeyDictionary()
_lock = threading.RLock()


def arrive() -> bool:
    """Every run starts here. True if the session is new, or its workspace was closed under it."""
    with _lock:
        before = st.session_state.get("workspace")
        is_new = before is None or before.closed
        if is_new:
            token = before.token if before else cookie() or secrets.token_hex(16)
            st.session_state.clear()
            found = _workspaces.setdefault(token, Workspace(token))
            tab = (found.latest or Work()).copy_for(server.session_id())
            st.session_state.update({"workspace": found, "work": tab})
        workspace().tabs.add(work())
        workspace().latest, workspace().seen = work(), time.time()
    return is_new


def cookie() -> str | None:
    token = st.context.cookies.get(COOKIE)
    return token if isinstance(token, str) and _TOKEN.fullmatch(token) else None


def workspace() -> Workspace:
    return st.session_state["workspace"]


def work() -> Work:
    return st.session_state["work"]


def forget() -> None:
    """In every tab of this browser. The browser's copy of the choices is not taken back."""
    with _lock:
        token = workspace().token
        workspace().close()
        _workspaces[token] = Workspace(token, has_browsers_choices=True)


def tidy() -> None:
    """Over budget, results go before anyone's work, and the largest and longest unused first."""
    with _lock:
        now = time.time()
        for each in list(_workspaces.values()):
            if now - each.seen > KEEP_HOURS * 3600:
                each.close()
            elif now - each.seen > _AWAY_SECONDS and not each.is_open():
                each.shed()
        sizes = {each: each.size() for each in _workspaces.values()}
        # Whoever came last is spared, so that one large table can always be worked on.
        others = sorted(sizes, key=lambda each: each.seen)[:-1]
        others.sort(key=lambda each: sizes[each] * (now - each.seen), reverse=True)
        total = sum(sizes.values())
        for free in (Workspace.shed, Workspace.close):
            for each in others:
                if total <= BUDGET_BYTES:
                    return
                free(each)
                left = 0 if each.closed else each.size()
                total, sizes[each] = total - sizes[each] + left, left


def _parts(origin: File | Source) -> dict[int, int]:
    """Sizes by identity, since tabs and screens share what they hold."""
    if (opened := opened_file()) and origin in (opened, vars(opened).get("source")):
        return {}  # the server holds it for everyone
    if isinstance(origin, File):
        return {id(part): len(part) for part in (origin.content, origin.labels) if part}
    return {id(origin): _table_bytes(origin)}


def _table_bytes(source: Source) -> int:
    if source not in _measured:
        _measured[source] = _COPIES_OF_A_TABLE * int(source.table.frame.memory_usage().sum())
    return _measured[source]
