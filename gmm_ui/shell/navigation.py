"""What surrounds every page: navigation, links, and the handling of refused data."""

from contextvars import ContextVar
from pathlib import Path

import streamlit as st

from gmm_ui import glossary
from gmm_ui.locations import PAGES
from gmm_ui.session.upkeep import start_upkeep
from gmm_ui.shell.keeping import run_page
from gmm_ui.shell.privacy import forbid_address_lookup

TITLES = {
    "data": "Data",
    "groups": "Groups",
    "density": "Density",
    "fit": "Fit",
    "compare": "Compare",
    "predict": "Predict",
    "latent": "Latent",
    "em": "EM",
    "build": "Build",
}

_STYLE = Path(__file__).with_name("shell.css")

_inside = ContextVar("inside_shell", default=False)


def page(name: str) -> st.Page:
    return st.Page(PAGES / f"{name}.py", title=TITLES[name], url_path=name)


def enter() -> None:
    """Every page starts here: a deep link to a cold server runs the page without `app.py`."""
    if not _inside.get():
        run()
        st.stop()


def run() -> None:
    st.set_page_config(page_title="GMM Explorer", page_icon="🔔", layout="wide")
    # The default page can have no address of its own, so it only forwards to /data.
    home = st.Page(_go_to_data, title="GMM Explorer", default=True, visibility="hidden")
    current = st.navigation([home, *map(page, TITLES)], position="top")
    st.html(_STYLE)
    st.html(glossary.STYLE)
    forbid_address_lookup()
    start_upkeep()
    token = _inside.set(True)
    try:
        run_page(current)
    finally:
        _inside.reset(token)


def _go_to_data() -> None:
    st.switch_page(page("data"))
