"""CSV files hold the same values as their frames, and no live formula."""

import codecs
import csv
import io

import numpy as np
import pandas as pd
import pytest

from gmm_core import read_table
from gmm_ui.export import spreadsheet
from gmm_ui.export.spreadsheet import csv_bytes, dialect_of


def cells(content, separator=","):
    text = io.StringIO(content.decode("utf-8-sig"), newline="")
    return list(csv.reader(text, delimiter=separator))


@pytest.mark.parametrize("kind", ["str", "category", object])
@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\xa0=1", " =1", "＝1", "-inf"]
)
def test_formulas_become_text_in_cells_and_headers(text, kind):
    frame = pd.DataFrame({text: pd.Series([text], dtype=kind), "n": [-1.5]})
    assert cells(csv_bytes(frame)) == [[f"'{text}", "n"], [f"'{text}", "-1.5"]]


@pytest.mark.parametrize("formula", ["=1+1", "-SUM(A1)", "＝1", "+A1", "+1+1", "-A1", "@A1"])
def test_another_separator_uncovers_no_formula(formula):
    content = csv_bytes(pd.DataFrame({"n": [1], "note": [f"a;{formula}"]}))
    assert cells(content, ";")[1][1].startswith(f"'{formula}")


def test_ordinary_text_is_unchanged():
    texts = ["-999", "-1,5", "+1e-3", "-", "a-b", 'say "hi", twice', "two\nlines", "1, -2", "a@b.c"]
    assert [row[0] for row in cells(csv_bytes(pd.DataFrame({"t": texts})))[1:]] == texts


def test_numbers_read_back_exactly_across_blocks(monkeypatch):
    monkeypatch.setattr(spreadsheet, "_BLOCK_CELLS", 70)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=200) * 10.0 ** rng.integers(-30, 30, 200)})
    frame = frame.assign(x=frame["x"].mask(rng.random(200) < 0.1), n=np.arange(200) - 100)
    frame["flag"] = frame["n"] > 0
    for separator, decimal in ((",", "."), (";", ",")):
        file = io.BytesIO(csv_bytes(frame, separator, decimal))
        read = pd.read_csv(file, sep=separator, dtype={"x": str})
        read["x"] = read["x"].str.replace(decimal, ".").astype(object).map(float)
        pd.testing.assert_frame_equal(read, frame, check_exact=True)


def test_every_kind_of_column_is_written_plainly():
    frame = pd.DataFrame(
        {
            "id": [123456789012.0, np.nan],
            "mixed": pd.Series([-1.5, "<0.5"], dtype=object),
            "day": pd.to_datetime(["2024-03-01", None]),
            "version": ["1.2", None],
            "empty": np.nan,
        }
    )
    assert cells(csv_bytes(frame, ";", ","), ";")[1:] == [
        ["123456789012", "-1,5", "2024-03-01", "1.2", ""],
        ["", "<0.5", "", "", ""],
    ]


def test_excel_is_told_of_utf8_only_where_it_matters():
    assert csv_bytes(pd.DataFrame({"größe": [1]})).startswith(codecs.BOM_UTF8)
    assert csv_bytes(pd.DataFrame({"size": [1]})).isascii()


def test_results_follow_the_dialect_of_the_users_file():
    assert dialect_of(read_table(b"a;b\n1,5;2,5\n2,5;3\n").layout) == (";", ",")
    assert dialect_of(read_table(b"a\tb\n1.5\t2.5\n2.5\t3\n").layout) == (",", ".")
