"""A real server on loopback, and Chromium to visit it."""

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.serving import CHROMIUM, Tab, launch_chromium, serve

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        pytest.skip(
            "Browser tests need `chromium` on PATH: `apt-get install chromium` on Debian, "
            "or your system's own package."
        )
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="session")
def server(browser):
    with serve() as running:
        yield running


@pytest.fixture
def new_tab(browser, server):
    """Each tab is a fresh browser. None may raise a script error, or ask any other host."""
    tabs = []

    def open_tab(address=None, **settings):
        tabs.append(Tab(browser, address or server.address, **settings))
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.page.context.close()
    assert not [problem for tab in tabs for problem in tab.problems]


@pytest.fixture
def tab(new_tab):
    return new_tab()
