"""Numbers with sensible digits, and text that is safe to print."""

import math
import re

# Terminal controls, marks that reverse the direction of text, and what XML cannot hold.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """Tabs and line feeds stay."""
    return _UNPRINTABLE.sub("\ufffd", text)


def digits(value: float, spread: float | None = None) -> str:
    """Three significant digits or, for a location, as many as its `spread` makes meaningful."""
    scale = abs(value if spread is None else spread)
    if not math.isfinite(value) or not scale or not math.isfinite(scale):
        return f"{value:g}"
    places = 2 - math.floor(math.log10(scale))
    if places > 6 or abs(value) >= 1e13:
        significant = places + math.floor(math.log10(abs(value) or scale)) + 1
        return f"{value:.{min(max(significant, 1), 15)}g}".replace("-", "−")
    return f"{value:z,.{max(places, 0)}f}".replace("-", "−")


def percent(share: float) -> str:
    share = round(share, 9)  # arithmetic can leave a whole or a nothing just inside its range
    return f"{share:.1%}" if 0 < share < 0.095 or 0.995 < share < 1 else f"{share:.0%}"


def span(low: float, high: float) -> str:
    """A range, with the digits that its width and its nearer end make meaningful."""
    width = abs(high - low)
    return " to ".join(digits(end, min(width, abs(end)) or width) for end in (low, high))


def value(number: float, spread: float = math.inf) -> str:
    """As a cell could hold it: a whole number in full, and any other to four digits.

    There are more if it takes more to show two of its column's `spread`.
    """
    if math.isnan(number):
        return "–"
    if not 1e-4 <= abs(number) < 1e13:
        return f"{number:z.4g}".replace("-", "−")
    text = digits(number, min(abs(number) / 10, 10 * spread or math.inf))
    return text.rstrip("0").rstrip(".") if "." in text else text
