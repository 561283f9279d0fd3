"""Printing the user's text without letting it control the terminal."""

import codecs
import io
import sys

from gmm_ui.formatting import printable

_STAND_INS = {"−": "-", "±": "+/-", "“": '"', "”": '"', "…": "..."}


def tolerate_any_text() -> None:
    """A pipe on Windows cannot hold every name, nor even a minus sign."""

    def stand_in(error: UnicodeError) -> tuple[str, int]:
        if not isinstance(error, UnicodeEncodeError):
            raise error
        return _STAND_INS.get(error.object[error.start], "?"), error.start + 1

    codecs.register_error("stand-in", stand_in)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="stand-in")


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))
