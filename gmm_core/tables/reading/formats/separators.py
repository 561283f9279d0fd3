"""Which separator a text uses: the one that leaves whole numbers under a header that fits."""

import csv
import re
from collections import Counter

from gmm_core.notes import Note, NoteKind
from gmm_core.tables.reading.cells.spellings import Kind, is_range, kind_of, unit_of
from gmm_core.wording import quoted

BLANKS = " "
NONE = ""
# In order of preference, where two explain a text equally well.
_CANDIDATES = ("\t", ";", "|", ",", NONE, BLANKS)
_HEAD_BYTES = 60_000
_LEAST_LINES = 12
_LONGEST_LINE = 100_000

_Rows = list[list[str]]


def sample_lines(text: bytes) -> list[str]:
    """The first lines that hold something, in a quantity that is quick to try out."""
    lines = []
    for found in re.finditer(rb"[^\n]+", text):
        if found[0].strip():
            lines.append(found[0][:_LONGEST_LINE].decode(errors="ignore"))
        if found.end() > _HEAD_BYTES and len(lines) >= _LEAST_LINES:
            break
    return lines


def choose_separator(lines: list[str], decimal: str | None) -> tuple[str, list[Note]]:
    """The best separator, and a note if the text could as well be read in another way."""
    present = [mark for mark in _CANDIDATES if any(mark in line for line in lines)]
    scores = {mark: _score(lines, mark) for mark in present}
    best = max(scores, key=lambda mark: scores[mark])
    if best == "\t" and _is_padded_with_tabs(split_lines(lines, best)):
        return BLANKS, []
    cells = [line.strip() for line in lines]
    if best not in (",", BLANKS) or any(kind_of(cell) is Kind.TEXT for cell in cells):
        return best, []
    # Two columns would have a comma in every row, and no second number such as 05.
    if best == "," and (decimal == "," or any(re.search(r"^[^,]*$|,0\d", c) for c in cells)):
        return NONE, []
    text = (
        f"A row such as {quoted(cells[0])} could be one number or several. It was read as "
        "several columns; if that is wrong, set the separator to none."
    )
    return best, [Note(NoteKind.FILE, text)]


def _is_padded_with_tabs(rows: _Rows) -> bool:
    """Typists add tabs until columns line up, so rows differ in tabs but not in values."""
    cells = [row for row in rows if sum(map(bool, row)) > 1]
    places = {tuple(at for at, cell in enumerate(row) if cell) for row in cells}
    return (
        len({len(row) for row in places}) == 1
        and len({row[-1] for row in places}) > 1
        and len(set(map(len, cells))) > 1
    )


def split_lines(lines: list[str], separator: str) -> _Rows:
    if separator == NONE:
        return [[line.strip().strip('"')] for line in lines]
    if separator == BLANKS:
        return [[cell.strip('"') for cell in re.findall(r'"[^"]*"|\S+', line)] for line in lines]
    return [
        [
            cell.strip()
            for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        ]
        for line in lines
    ]


def usual_width(rows: _Rows) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0]


def _score(lines: list[str], separator: str) -> float:
    """Roughly, how many characters end up in numbers, in rows that line up."""
    rows = split_lines(lines, separator)
    in_numbers = [_in_numbers(row) for row in rows]
    data = [at for at, size in enumerate(in_numbers) if size and not lines[at].startswith("#")]
    if not data or len(data) < (len(rows) - data[0]) / 4 or len(data) == 1 < len(rows) / 4:
        return _score_of_words(rows, separator)
    width = usual_width([rows[at] for at in data])
    if separator != NONE and width == 1:
        return 0
    if separator == BLANKS:
        # Names with spaces in them make aligned text ragged; its columns are found later.
        aligned = sum("  " in lines[at].strip() for at in data) > len(data) / 2
        regular = [at for at in data if aligned or len(rows[at]) == width]
    else:
        regular = [at for at in data if len(rows[at]) == width]
    first = next(at for at in data if len(rows[at]) == width or at == regular[0])
    # A row with a gap, such as `5,`, may stand between the names and the first whole row.
    header = next(
        (line.strip() for line in lines[:first][::-1] if re.search(r"[^\d\s,.-]", line)), ""
    )
    score = sum(in_numbers[at] for at in regular)
    if separator == NONE:
        # A title can be a number, so the names may come after the first one.
        names = (line for line in lines[first:_LEAST_LINES] if re.fullmatch(r"\D+,\D+", line))
        header = next(names, header)
        return score * _fit_of_one_column(header, [lines[at].strip() for at in data])
    named = not header or len(split_lines([header], separator)[0]) > 1
    if separator == BLANKS:
        # A tab in the header alone is one more blank.
        hard_mark = re.search(r"[;\t|]|,\S" if "\t" in lines[first] else r"[;|]|,\S", header)
        return score * (0.7 if named and not hard_mark else 0.7 * aligned * (not hard_mark))
    if separator == "," and width == 2 and ", " in header and ", " not in lines[first]:
        named = False
    return score * (1 if named else 0.3)


def _in_numbers(row: list[str]) -> int:
    return sum(len(cell) + 1 for cell in row if kind_of(cell) is Kind.NUMBER or is_range(cell))


def _fit_of_one_column(header: str, lines: list[str]) -> float:
    """Lines such as `1,5` or `3 750` are one number unless the header names two columns."""
    if re.search(r"[;\t|]|,\S", header) and unit_of(header) is None:
        return 0.2
    pieces = {len(line.split(" ")) for line in lines}
    if pieces != {1} and len(pieces) == 1 and (not header or {len(header.split())} == pieces):
        return 0.6 if len({unit_of(line) for line in lines}) == 1 else 0
    return 1


def _score_of_words(rows: _Rows, separator: str) -> float:
    """Without numbers to go by, a separator must be in nearly every row. Any number beats it."""
    if separator == NONE:
        return 0.1
    split = sum(len(row) > 1 for row in rows) / len(rows)
    return 0.2 if separator != BLANKS and split > 0.8 and len(rows[0]) > 1 else 0
