"""Keeping the user's names and cells as text, wherever they are shown."""

import html
import re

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
