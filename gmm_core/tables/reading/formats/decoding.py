"""From bytes to text. Nothing tells old code pages apart in a table, so the user names those."""

import re

import numpy as np
from charset_normalizer import from_bytes

from gmm_core.errors import DataError
from gmm_core.notes import Note, NoteKind
from gmm_core.wording import quoted

NOT_A_TABLE = "Save the table as CSV, Excel, OpenDocument or Parquet."
# In order of preference. Offered more code pages, the library takes "año" for Chinese.
_UNICODE = {"utf_32": "UTF-32", "utf_16": "UTF-16", "utf_8": "UTF-8"}
_WESTERN = {"cp1252": "Windows-1252", "latin_1": "Latin-1"}
_NO_CHARACTER_SET = re.compile(r"(?i).*(puny|idna|escape).*")


def decode(content: bytes, chosen: str | None, usual: object) -> tuple[bytes, str, list[Note]]:
    """The text as UTF-8 with plain line ends, and the name of the encoding it came in.

    `usual` is an earlier file's encoding, which stands in for the guess of a Western one.
    """
    words, name = (_as(content, chosen), chosen) if chosen else _guessed(content)
    is_guess = not chosen and name in _WESTERN.values()
    if is_guess and isinstance(usual, str) and not usual.upper().startswith("UTF"):
        words, name = _as(content, usual), usual
    text = words.lstrip("\ufeff").encode(errors="replace").replace(b"\0", b"").rstrip(b"\x1a")
    if b"\r" in text:
        text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    _refuse_other_formats(text[:4096])
    advice = f"The text was read as {name}. If names look garbled, set the encoding."
    return text, name, [Note(NoteKind.FILE, advice)] if is_guess else []


def _guessed(content: bytes) -> tuple[str, str]:
    names = _UNICODE | _WESTERN
    # A table is mostly digits and punctuation, which the default threshold takes for noise.
    matches = from_bytes(
        content, cp_isolation=list(names), threshold=np.inf, preemptive_behaviour=False
    )
    return next(
        (str(match), name)
        for code, name in names.items()
        for match in matches
        if code in match.could_be_from_charset
    )


def _as(content: bytes, encoding: str) -> str:
    try:
        if _NO_CHARACTER_SET.fullmatch(encoding):
            raise LookupError
        return content.decode(encoding)
    except UnicodeError:
        raise DataError(f"The file is not in {quoted(encoding)}. Set another encoding.") from None
    except (LookupError, TypeError, ValueError):
        raise DataError(
            f"No encoding is called {quoted(str(encoding))}. Try a name such as cp1251 or gbk."
        ) from None


def _refuse_other_formats(head: bytes) -> None:
    if len(re.findall(rb"[\x01-\x08\x0e-\x1a\x1c-\x1e]", head)) > len(head) / 100:
        raise DataError(
            f"The file is not text, nor any kind of table that can be read. {NOT_A_TABLE}"
        )
    if re.match(rb"\s*(<(\?xml|!doctype|html|table|meta)|\{\\rtf)", head, re.I):
        raise DataError(f"The file is a web page, XML or rich text. {NOT_A_TABLE}")
