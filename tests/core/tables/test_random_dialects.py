"""Random tables in random dialects read back, and random bytes give nothing but DataError."""

import csv
import io
import random

import numpy as np
import pytest

from gmm_core.errors import DataError
from gmm_core.tables.reading import read_table

WORDS = ["Adélie", "red fox", "owl, barn", 'the "big" one', "elk;moose", "Größe", "yew"]
NAMES = ["length", "mass (g)", "höhe", "x", "depth, m", "CD8", "flow rate"]


def random_file(rng):
    """The bytes of a file, the numbers in it, its names if it has them, and its words."""
    count, width = rng.randint(4, 40), rng.randint(1, 5)
    separator, decimal = rng.choice(",;\t|"), rng.choice(".,")
    thousands = rng.choice(["", "", "\u00a0", "'", ".,".replace(decimal, "")])
    marks = str.maketrans({",": thousands, ".": decimal})
    # The first column has one or two decimals, which settles the decimal mark.
    digits = [rng.choice([1, 2]), *(rng.randint(0, 4) for _ in range(width - 1))]
    scales = [10 ** rng.randint(2, 6) for _ in digits]
    units = [rng.choice(["", "", "", "%", " kg"]) for _ in digits]
    numbers = np.array(
        [
            [round(rng.gauss(0, s), d) for s, d in zip(scales, digits, strict=True)]
            for _ in range(count)
        ]
    )
    rows = [
        [f"{v:,.{d}f}".translate(marks) + u for v, d, u in zip(row, digits, units, strict=True)]
        for row in numbers
    ]
    for _ in range(count // 8):
        row, column = rng.randrange(count), rng.randrange(width)
        numbers[row, column] = np.nan
        rows[row][column] = rng.choice(["NA", "n/a", "#DIV/0!", "-"])
    names = rng.sample(NAMES, width)
    words = [rng.choice(WORDS) for _ in rows] if rng.random() < 0.6 else None
    if words:
        place = rng.randint(0, width)
        for row, word in zip([names, *rows], ["kind", *words], strict=True):
            row.insert(place, word)
    names = names if rng.random() < 0.8 else None
    if words and rng.random() < 0.3:
        rows.append([f"{v:.4f}".translate(marks) for v in np.nansum(numbers, axis=0)])
        rows[-1].insert(place, "Total")
    if rng.random() < 0.3:
        rows.insert(rng.randrange(1, count), [])
    above = rng.choice([[], [], [["Survey of 2024"], []], [["# run 7"]]])
    stream = io.StringIO()
    csv.writer(
        stream,
        delimiter=separator,
        lineterminator=rng.choice(["\n", "\r\n", "\r"]),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows([*above, names, *rows] if names else rows)
    code = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    return stream.getvalue().encode(code), numbers, names, words


@pytest.mark.parametrize("seed", range(250))
def test_a_random_table_reads_back(seed):
    content, numbers, names, words = random_file(random.Random(seed))
    table = read_table(content)
    if any("one number or several" in note for note in table.notes):
        table = read_table(content, separator="")
    np.testing.assert_array_equal(table.frame.select_dtypes("number"), numbers)
    assert names is None or list(table.frame) == names
    assert table.frame.select_dtypes("str").T.to_numpy().tolist() == ([words] if words else [])


@pytest.mark.parametrize("seed", range(20))
def test_random_bytes_are_refused(seed):
    with pytest.raises(DataError):
        read_table(random.Random(seed).randbytes(300 + 200 * seed))


def mangled_file(rng):
    if rng.random() < 0.5:
        pieces = [*',,;\t  \n\n\n"#.-%|é', "1", "25", "3.5", "x", "NA", "Total", "---", "mm", "\0"]
        return "".join(rng.choices(pieces, k=rng.randint(0, 40))).encode()
    content = bytearray(random_file(rng)[0])
    for _ in range(rng.randint(0, 5)):
        content[rng.randrange(len(content))] = rng.choice(b'",;\n \xff\0#1')
    return bytes(content[: rng.randint(0, len(content))])


def random_options(rng):
    choices = {"separator": [*",;\t ", ""], "decimal": ".,", "header_row": range(4)}
    return {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.15}


@pytest.mark.parametrize("seed", range(400))
def test_mangled_text_gives_a_sound_table_or_a_refusal(seed):
    rng = random.Random(seed)
    try:
        table = read_table(mangled_file(rng), **random_options(rng))
    except DataError as error:
        assert str(error).endswith(".")
    else:
        assert len(table.frame)
        assert list(table.roles) == list(table.frame)
        assert not np.isinf(table.frame[list(table.measurements)].to_numpy(float)).any()
