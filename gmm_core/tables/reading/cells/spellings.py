"""How numbers, units and missing values are written.

The patterns run both in Python, on a sample, and in Arrow, on whole columns.
"""

import re
import unicodedata
from enum import Enum, auto

# In a column of words, "none" or "-" may be a category, so only these count as missing there.
MISSING_TEXT = ("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "#N/A", "\\N")
MISSING_NUMBER = (
    r"(?i:n\.?a\.?|n/a|-?nan|nat|<na>|null|\(null\)|none|nil|missing|unknown|blank|\(blank\)|empty"
    r"|n\.?d\.?|n/d|k\.? ?a\.?|no data|not available|not measured|not applicable|#n/a|#nv|\\n"
    r"|[-–—]+|\.+|\?+|\*+|…|/|)"
)
ERROR = r"#[A-ZÀ-Ü¡¿][A-ZÀ-Ü/0_]*[!?]|#N/[AD]|#NV|#{3,}|Err:[0-9]+|(?i:[-+]?inf(?:inity)?)|[-+]?∞"

GROUP_GAP = "[ '’\u00a0\u2009\u202f]"
_CURRENCY = r"(?:US|R|A|C|NZ|HK)?\$|[€£¥₹₩₽]|EUR|USD|GBP|CHF"
_LETTERS = "A-Za-zµμΩÅ°º℃℉"
_UNIT = rf"[%‰€£¥₹₩₽$]|[{_LETTERS}][{_LETTERS}/·²³]{{0,11}}(?:\^-?[0-9]|[23]|\.)?"
_DIGITS = (
    rf"(?:[0-9]{{1,3}}(?:{GROUP_GAP}[0-9]{{3}})+(?:[.,][0-9]+)?|[.,]?[0-9]+(?:[.,][0-9]+)*\.?)"
)
DECORATED_NUMBER = (
    rf"'?(?P<sign>[-+−–(]?) ?(?P<currency>{_CURRENCY}|)[ \xa0]?(?P<inner_sign>[-−(]?)"
    rf"(?P<digits>{_DIGITS})(?P<exponent>[eEdD][-+]?[0-9]+|)"
    rf"[ \xa0{chr(0x202F)}]?(?P<unit>{_UNIT}|)(?P<close>[-)]?)"
)
_GROUPED = r"[1-9][0-9]{{0,2}}(?:{0}[0-9]{{3}})+|[1-9][0-9]?(?:{0}[0-9]{{2}})+{0}[0-9]{{3}}"
WITH_POINT = rf"(?:[0-9]*|{_GROUPED.format(',')})(?:\.[0-9]*)?"
WITH_COMMA = r"(?:[0-9]*|[1-9][0-9]{0,2}(?:\.[0-9]{3})+)(?:,[0-9]+)?"

_END = rf"[-−]?(?:{_CURRENCY})?{_DIGITS}(?:[eE][-+]?[0-9]+)?"
_END_UNIT = rf"(?: ?(?:{_UNIT}))?"
_BRACKETED_END = r"[-+]?(?:[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?|[Ii]nf|∞)"
BELOW = rf"(?:<=?|=<|[≤＜]|(?i:under|below|less than|up to)) *({_END})({_END_UNIT})"
UNDETECTED = (
    r"(?i:(?:< ?|below )(?:l?lo[dqr]|[mr]?dl|rl|detection(?: limit)?)|bdl|blo?[dq]"
    r"|not detected|non-?detect|undetect(?:ed|able))"
)
ABOVE = (
    rf"(?:>=?|=>|[≥＞]|(?i:over|above|more than)) *({_END}{_END_UNIT})"
    rf"|({_END}) ?(?:\+|(?:or|and) (?:more|over|above))({_END_UNIT})"
)
BIN = rf"({_END})%? *(?:[-–—]|to|bis|à|\.\.) *<? ?({_END})({_END_UNIT})"
BRACKETED_BIN = rf"[\[(\]] *({_BRACKETED_END}) *[,;] *({_BRACKETED_END}) *[\])\[]"

_NUMBER = re.compile(DECORATED_NUMBER)
_VALID_DIGITS = re.compile(f"{WITH_POINT}|{WITH_COMMA}")
_MISSING = re.compile(f"{MISSING_NUMBER}|{ERROR}|{BELOW}|{UNDETECTED}|{ABOVE}|[~≈] ?-?[0-9.,]+")
_RANGE = re.compile(f"{BELOW}|{ABOVE}|{BIN}")
_KNOWN_UNIT = re.compile(
    r"[%‰€£¥$#1-]|(?:[kcdmµμunpMG]?(?:m|g|s|l|L|mol|M|Hz|Pa|N|J|W|Wh|V|A|eV|B|bar|cal|pc)"
    r"|[°º] ?[CF]?|℃|℉|deg ?[CF]?|K|C|F|h|hr|min|sec|d|yr|in|ft|mi|lb|oz|t|ha|ppm|ppb|dB|mmHg|bpm"
    r"|rpm|mph|psi|rad|IU|U|a\.?u\.?|EUR|USD|GBP|CHF|(?i:kg|year|day|hour|minute|second|degree"
    r"|gram|met(?:re|er)|inch|inche|count|percent|unit))s?(?:\^?-?[123]|[²³])?"
)


class Kind(Enum):
    EMPTY = auto()
    MISSING = auto()  # stands in for a number: NA, #DIV/0!, <0.5
    NUMBER = auto()
    TEXT = auto()


def kind_of(cell: str) -> Kind:
    if not cell:
        return Kind.EMPTY
    if unit_of(cell) is not None:
        return Kind.NUMBER
    # Sodium heads more columns than it marks gaps in.
    return Kind.MISSING if cell != "Na" and _MISSING.fullmatch(cell) else Kind.TEXT


def is_range(cell: str) -> bool:
    return bool(_RANGE.fullmatch(cell))


def holds_its_end(limit: str) -> bool:
    """As `6+` and `≤5` do."""
    return bool(re.search(r"[=≤≥]|(?<![eE])\+|(?i:up to|\b(?:or|and) )", limit))


def unit_of(cell: str) -> str | None:
    """The unit beside a number: "" if it has none, and None if the cell is not a number."""
    match = _NUMBER.fullmatch(cell if cell.isascii() else unicodedata.normalize("NFKC", cell))
    if not match or not _VALID_DIGITS.fullmatch(re.sub(GROUP_GAP, "", match["digits"])):
        return None
    return match["currency"] + match["unit"]


def shape_of(cell: str) -> str:
    """What `P01` and `P117` have in common."""
    return re.sub("[0-9]+", "0", cell)


def is_unit(cell: str) -> bool:
    """Whether a cell reads as a unit and not as a name: `mm`, `km/h`, `(anything)`."""
    if cell[:1] + cell[-1:] in ("()", "[]"):
        return True
    return all(_KNOWN_UNIT.fullmatch(part) for part in re.split(r"[/·*]| (?![CF]$)", cell))
