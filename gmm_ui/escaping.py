"""Keeping the user's names and cells as text, wherever they are shown."""

import html
import re
from collections.abc import Sequence
from itertools import takewhile

from gmm_core.tables.names import ScaledName

_LONGEST_NAME = 60


def markdown_text(text: str) -> str:
    """For labels, captions and messages, which Streamlit renders as Markdown.

    Escaping punctuation would leave links and arrows live; a code span stops them all. The shell
    styles such spans as ordinary text.
    """
    flat = " ".join(text.split())
    # Streamlit rewrites icon codes even in code spans.
    flat = flat.replace(":material/", ":\u200bmaterial/")
    fence = "`" * (1 + max(map(len, re.findall("`+", flat)), default=0))
    return f"{fence} {flat} {fence}"


def plotly_text(text: str) -> str:
    """Plotly renders tags, expands %{…} in hover templates, and typesets what lies between $."""
    escaped = html.escape(shortened(text), quote=False)
    return escaped.replace("%", "&#37;").replace("$", "&#36;")


def shortened(text: str, most: int = _LONGEST_NAME) -> str:
    flat = " ".join(text.split())
    return flat if len(flat) <= most else f"{flat[: most - 1]}…"


def apart(names: Sequence[str], most: int = _LONGEST_NAME) -> list[str]:
    """Shortened together: names that begin alike keep the place where they differ, or a number."""
    cut = [shortened(name, most) for name in names]
    texts = list(cut)
    for at, name in enumerate(names):
        if len(name) > most and cut.count(cut[at]) > 1:
            alike = (other for other, text in zip(names, cut, strict=True) if text == cut[at])
            shared = name[: len(list(takewhile(_all_equal, zip(*alike, strict=False))))]
            # From the start of the word that differs, if there is room for it.
            start = max(shared.rfind(" ") + 1, shared.rfind("_") + 1, len(shared) - most // 4)
            texts[at] = shortened(f"{name[: most // 3]}…{name[start:]}", most)
    for at in [n for n, text in enumerate(texts) if len(names[n]) > most and texts.count(text) > 1]:
        number = f" {at + 1}"
        texts[at] = shortened(texts[at], most - len(number)) + number
    return [
        ScaledName(text, name.scale, name.ends) if isinstance(name, ScaledName) else text
        for text, name in zip(texts, names, strict=True)
    ]


def _all_equal(letters: tuple[str, ...]) -> bool:
    return len(set(letters)) == 1


def bulleted(texts: Sequence[str]) -> str:
    return "\n".join(f"- {markdown_text(text)}" for text in texts)
