"""Thirty visitors on one server, on loopback, while one more fits a million rows. Linux only.

The thirty speak Streamlit's own protocol, since thirty browsers would use up the cores themselves.
Each pastes an awkward table of their own, of up to 5,000 rows.
"""

import random
import re
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

from benchmarks.browser import saved_table
from benchmarks.serving import Server, Tab, launch_chromium, serve
from benchmarks.timing import Figure, overlapping_groups
from gmm_ui.locations import APP
from gmm_ui.session.upkeep import SWEEP_SECONDS

VISITORS = 30

_PAUSE_SECONDS = (3, 9)
_SESSION_SECONDS = 3  # how long the server keeps a session that has disconnected
_WALK = (
    ("groups", "groups.tab=profiles"),
    ("groups", "groups={k}"),
    ("density", ""),
    ("fit", ""),
    ("fit", "k={k}"),
    ("fit", "fit.tab=parameters"),
    ("compare", ""),
    ("compare", "compare.tab=parameters"),
    ("predict", ""),
    ("predict", "given.0={value}"),
    ("latent", ""),
    ("em", ""),
    ("em", "em.k={k}&em.seed={value}"),
    ("build", ""),
)


class Visitor:
    def __init__(self, number: int, socket: ClientConnection) -> None:
        self.number, self.socket = number, socket
        self.seconds: list[float] = []
        self.first_answer = 0.0  # seconds from pasting to the groups
        self.errors = 0
        self.names_seen: set[int] = set()
        self.widgets: dict[str, str] = {}

    def act(self, page: str, query: str = "", pasted: str = "") -> None:
        request = BackMsg()
        request.rerun_script.page_name, request.rerun_script.query_string = page, query
        if pasted:
            states = request.rerun_script.widget_states.widgets
            states.add(id=self.widgets["text_area"], string_value=pasted)
            states.add(id=self.widgets["button"], trigger_value=True)
        started = time.perf_counter()
        self.socket.send(request.SerializeToString())
        while not self._finished(self.socket.recv(timeout=120, decode=False)):
            pass
        self.seconds.append(time.perf_counter() - started)

    def _finished(self, received: bytes) -> bool:
        self.names_seen |= {int(found) for found in re.findall(rb"visitor(\d+)_", received)}
        message = ForwardMsg.FromString(received)
        element = message.delta.new_element
        self.errors += element.HasField("exception") or element.alert.format == element.alert.ERROR
        if element.HasField("text_area"):
            self.widgets["text_area"] = element.text_area.id
        if element.button.is_form_submitter:
            self.widgets["button"] = element.button.id
        return message.HasField("script_finished") and not message.script_finished


def _awkward_table(number: int) -> pd.DataFrame:
    rng = np.random.default_rng(number)
    rows = overlapping_groups(int(5_000 * 0.04 ** rng.random()), int(rng.integers(2, 9)), 3, number)
    some = rng.random(rows.shape) < 0.2
    kinds = (
        np.exp(rows / 2),
        np.where(some, 0, np.exp(rows / 2)),
        np.where(some, np.nan, rows),
        (rows / 2 + 4).round().clip(1, 7),
        rows.clip(-1),
    )
    return pd.DataFrame(kinds[number % len(kinds)].round(3)).add_prefix(f"visitor{number}_")


def _visit(address: str, number: int) -> Visitor:
    pace = random.Random(number)
    time.sleep(pace.uniform(0, 20))
    with _socket(address) as socket:
        visitor = Visitor(number, socket)
        visitor.act("data")
        time.sleep(pace.uniform(0, 30))
        visitor.act("data", pasted=_awkward_table(number).to_csv(index=False))
        visitor.act("groups")
        visitor.first_answer = visitor.seconds.pop() + visitor.seconds.pop()
        for page, query in _WALK:
            time.sleep(pace.uniform(*_PAUSE_SECONDS))
            visitor.act(page, query.format(k=pace.randint(2, 6), value=pace.randint(1, 55)))
    return visitor


def _megabytes(server: Server, field: str = "VmRSS") -> int:
    status = Path(f"/proc/{server.pid}/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) // 1024


def _large_fit(address: str, table: Path) -> None:
    with sync_playwright() as playwright:
        time.sleep(35)
        Tab(launch_chromium(playwright), address).open("data").upload(table).go_to("Fit")


def _socket(address: str) -> ClientConnection:
    return connect(f"{address.replace('http', 'ws')}/_stcore/stream", max_size=None, proxy=None)


def _look_in(address: str, pages: Iterable[str]) -> None:
    with _socket(address) as socket:
        teacher = Visitor(-1, socket)
        for page in pages:
            teacher.act(page)


def measure() -> Iterator[Figure]:
    command = [sys.executable, "-m", "streamlit", "run", str(APP)]
    command.append(f"--server.disconnectedSessionTTL={_SESSION_SECONDS}")
    with serve(command) as server, tempfile.TemporaryDirectory() as folder:
        table = saved_table(Path(folder), 1_000_000, 5)
        _look_in(server.address, dict(_WALK))
        before = _megabytes(server)
        with ThreadPoolExecutor(VISITORS) as room:
            visits = [room.submit(_visit, server.address, number) for number in range(VISITORS)]
            _large_fit(server.address, table)
            visitors = [visit.result() for visit in visits]
        time.sleep(_SESSION_SECONDS + 5)
        _look_in(server.address, ["data", "fit"])  # Streamlit drops old sessions as a new one comes
        time.sleep(SWEEP_SECONDS + 2)
        after, peak = _megabytes(server), _megabytes(server, "VmHWM")
    seconds = np.concatenate([visitor.seconds for visitor in visitors])
    yield Figure(
        f"{VISITORS} visitors, {len(seconds)} actions",
        f"median {np.median(seconds):.2f} s, 95% within {np.quantile(seconds, 0.95):.1f} s, "
        f"slowest {seconds.max():.1f} s",
        "95% in 3 s",
    )
    firsts = [visitor.first_answer for visitor in visitors]
    yield Figure(
        "From pasting to the groups",
        f"median {np.median(firsts):.1f} s, slowest {max(firsts):.1f} s",
        "15 s",
    )
    own = sum(visitor.number in visitor.names_seen for visitor in visitors)
    crossed = sum(len(visitor.names_seen - {visitor.number}) for visitor in visitors)
    yield Figure(
        "Errors; tables seen by their owner; by anyone else",
        f"{sum(visitor.errors for visitor in visitors)}; {own}; {crossed}",
        f"0; {VISITORS}; 0",
    )
    yield Figure(
        "Server memory before, at its peak, and after all have left",
        f"{before}, {peak}, {after} MB",
    )
