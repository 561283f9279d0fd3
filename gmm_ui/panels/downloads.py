"""Download buttons. A file is built on a click, on a thread that cannot see the session."""

import re
from collections.abc import Callable
from pathlib import PurePath

import streamlit as st


def download(
    label: str, build: Callable[[], bytes | str], name: str, mime: str, width: int = 160
) -> None:
    icon = ":material/download:"
    st.download_button(label, build, name, mime, on_click="ignore", icon=icon, width=width)


def file_stem(title: str) -> str:
    return "-".join(re.findall(r"\w+", PurePath(title).stem.lower()))[:60] or "mixture"
