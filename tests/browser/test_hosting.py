"""Behind a proxy on loopback that presents a public name, as a host's does."""

import re
import socket
import socketserver
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

from benchmarks.serving import serve

CHECKOUT = Path(__file__).parents[2]
NAMES = re.compile(rb"(?im)^(Host: |Origin: http://)localhost:\d+")
CONNECTS = """() => new Promise((resolve) => {
    const socket = new WebSocket(`ws://${location.host}/_stcore/stream`);
    [socket.onopen, socket.onerror] = [() => resolve(true), () => resolve(false)];
})"""


def carry(source, target):
    with suppress(OSError):
        while chunk := source.recv(65_536):
            target.sendall(NAMES.sub(rb"\1lesson.invalid", chunk))
        target.shutdown(socket.SHUT_WR)


@contextmanager
def proxy_to(address):
    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", urlsplit(address).port)) as app:
                threading.Thread(target=carry, args=(self.request, app), daemon=True).start()
                carry(app, self.request)

    proxy = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay)
    proxy.daemon_threads = True
    threading.Thread(target=proxy.serve_forever, daemon=True).start()
    yield f"http://localhost:{proxy.server_address[1]}"
    proxy.shutdown()
    proxy.server_close()


def test_the_local_default_refuses_a_public_name(tab, server):
    with proxy_to(server.address) as proxied:
        for address, is_let_in in ((server.address, True), (proxied, False)):
            tab.page.goto(f"{address}/_stcore/health")
            assert tab.page.evaluate(CONNECTS) is is_let_in


def test_the_hosting_set_up_serves_a_chapter_under_a_public_name(new_tab):
    command = [sys.executable, "-m", "streamlit", "run", "hosting/app.py"]
    on_loopback = [*command, "--server.address=127.0.0.1"]
    with serve(on_loopback, CHECKOUT) as hosted, proxy_to(hosted.address) as proxied:
        page = new_tab(proxied).page
        page.goto(f"{proxied}/learn?learn.chapter=posterior")
        expect(page.get_by_text("Which component gave x = 2?")).to_be_visible()
        expect(page.get_by_role("heading", name="4. Which")).to_have_css("color", "rgb(29, 39, 51)")
