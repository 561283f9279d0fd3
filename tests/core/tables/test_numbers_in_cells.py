"""Numbers as people write them."""

import numpy as np
import pytest

from gmm_core.tables.reading import read_table

NAN = np.nan


def column(*cells, separator="\t", **options):
    rows = "".join(f'r{at}{separator}"{cell}"\n' for at, cell in enumerate(cells))
    return read_table(f"name{separator}x\n{rows}".encode(), **options)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12", "1,234,567"], [1234.5, 12, 1234567]),
        (["1.234,5", "12", "1.234"], [1234.5, 12, 1234]),
        (["1 234,5", "1\u00a0000", "2\u202f000"], [1234.5, 1000, 2000]),
        (["1'234.5", "1’000", "'7"], [1234.5, 1000, 7]),
        (["1,23,456", "5", "12,000"], [123456, 5, 12000]),
        (["123.456", "250", "312.125"], [123.456, 250, 312.125]),
        (["1.250", "950", "2.100"], [1250, 950, 2100]),
        (["0,125", "1,250", "3"], [0.125, 1.25, 3]),
        (["−1.5", "(2.5)", "3-", "+4", "–5"], [-1.5, -2.5, -3, 4, -5]),
        (["1e3", "1.5E-2", "2D+2", ".5", "5."], [1000, 0.015, 200, 0.5, 5]),
        (["1,5e3", "2,5E-1"], [1500, 0.25]),
        (["$1,200.50", "-$3", "($4.00)", "$-5"], [1200.5, -3, -4, -5]),
        (["１２.５", "3"], [12.5, 3]),
        (["1.5", "2,5", "3.25"], [1.5, 2.5, 3.25]),
        (["12 kg", "13", "14kg", "11"], [12, 13, 14, 11]),
        (["1", "NA", "n/a", "-", "?", ".", "NULL", "", "2"], [1, *[NAN] * 7, 2]),
        (["3.5", "-999", "4.5", "5"], [3.5, NAN, 4.5, 5]),
        (["-1200", "-999", "-800", "5"], [-1200, -999, -800, 5]),
    ],
)
def test_a_spelling_gives_its_value(cells, values):
    np.testing.assert_array_equal(column(*cells).frame["x"].to_numpy(float), values)


@pytest.mark.parametrize("unit", ["%", " kg", "°C", " m/s²", " €"])
def test_a_unit_in_the_cells_becomes_the_columns_unit(unit):
    table = column(f"12,5{unit}", f"7{unit}")
    assert table.frame["x"].tolist() == [12.5, 7]
    assert table.units == {"x": unit.strip()}


@pytest.mark.parametrize(
    "cells",
    [["3 kg", "4 kg", "500 g", "600 g"], ["5%", "7%", "0.06", "0.08"], ["1", "2", "1k", "2k"]],
)
def test_mixed_units_are_never_merged(cells):
    table = column(*cells)
    assert table.frame["x"].tolist() == cells
    assert table.measurements == ()
    assert any("one unit" in note for note in table.notes)


@pytest.mark.parametrize(
    "stray", ["#DIV/0!", "about 3", "1.2.3", "inf", "1e999", "5 x", "1,2,3", "(4"]
)
def test_an_unreadable_cell_is_missing_named_and_kept(stray):
    table = column("1.5", "2.5", stray, "3.5")
    np.testing.assert_array_equal(table.frame["x"], [1.5, 2.5, NAN, 3.5])
    assert table.unreadable == {"x": {2: stray}}
    assert any(f"“{stray}” in row 4" in note for note in table.notes)


def test_many_spreadsheet_errors_leave_a_column_numeric():
    assert column("#DIV/0!", "#REF!", "1.5", "#DIV/0!", "2.5").measurements == ("x",)


def test_an_ambiguous_mark_is_reported_and_can_be_settled():
    table = column("1,234", "2,500")
    assert table.frame["x"].tolist() == [1234, 2500]
    assert any("ambiguous" in note for note in table.notes)
    settled = column("1,234", "2,500", decimal=",")
    assert settled.frame["x"].tolist() == [1.234, 2.5]
    assert settled.notes == ()


def test_other_columns_settle_an_ambiguous_mark():
    assert read_table(b"a;b\n1,5;1.234\n2,5;2.500\n").frame["b"].tolist() == [1234, 2500]
    assert read_table(b"a;b\n1,5;1,234\n2,5;2,500\n").frame["b"].tolist() == [1.234, 2.5]


@pytest.mark.parametrize(
    "cells", [["007", "120", "033"], ["1234567890123456789", "1234567890123456788"]]
)
def test_identifiers_keep_their_exact_digits(cells):
    assert column(*cells).frame["x"].tolist() == cells


def test_words_that_mean_missing_only_among_numbers_stay_words():
    assert column("None", "Mild", "-").frame["x"].tolist() == ["None", "Mild", "-"]
    assert column("ZA", "NA", "BW").frame["x"].tolist() == ["ZA", "NA", "BW"]


def test_two_ways_of_storing_an_accent_are_one_category():
    assert column("Ade\u0301lie", "Adélie").frame["x"].nunique() == 1
