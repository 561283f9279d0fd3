"""Cells that give a range, and tables that give a count for each value."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from gmm_core.notes import NoteKind
from gmm_core.tables.reading import read_table

INF, NAN = np.inf, np.nan


def column(*cells):
    return read_table("\n".join(["x", *cells]).encode())


def table_of(**columns):
    return read_table(pd.DataFrame(columns).to_csv(index=False).encode())


@pytest.mark.parametrize(
    ("cell", "ends"),
    [
        *((cell, (-INF, 0.5)) for cell in ["<0.5", "<= 0.5", "≤0,5", "< 0.5 mg/L"]),
        *((cell, (200, INF)) for cell in [">200", "≥ 200", "200+", "200 or more"]),
    ],
)
def test_a_limit_is_an_open_range_even_in_most_cells(cell, ends):
    table = column(cell, cell, "3", cell, "7", cell)
    assert table.measurements == ("x",)
    np.testing.assert_array_equal(table.frame["x"], [NAN, NAN, 3, NAN, 7, NAN])
    np.testing.assert_array_equal(table.intervals["x"][1:3], [ends, (NAN, NAN)])
    assert table.unreadable["x"] == dict.fromkeys([0, 1, 3, 5], cell)
    (note,) = (note for note in table.notes if note.kind is NoteKind.INTERVALS)
    assert (note.column, note.rows) == ("x", (2, 3, 5, 7))
    assert "4 cells" in note


@pytest.mark.parametrize("form", ["{}-{}", "{}–{}", "{} to {}", '"[{},{})"', "{} - {} cm"])
def test_a_bin_is_its_midpoint_and_its_ends(form):
    table = column(*(form.format(low, low + 2) for low in (10, 12, 14, 12)))
    assert table.frame["x"].tolist() == [11, 13, 15, 13]
    assert table.intervals["x"][0].tolist() == [10, 12]


def test_bins_of_whole_numbers_meet_half_way():
    ends = column("<10", "10-12", "13-15", "16+").intervals["x"]
    assert ends.tolist() == [[-INF, 9.5], [9.5, 12.5], [12.5, 15.5], [15.5, INF]]


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01", "2024-02", "2024-11"],
        ["2019-2020", "2020-2021", "2021-2022"],
        ["1-2", "1-3", "2-3"],
        ["555-1234", "2000-3187", "4100-9000"],
        ["01-02", "03-04", "05-06"],
        ["2-1", "0-1", "1-2"],
    ],
)
def test_dates_scores_and_part_numbers_are_no_bins(cells):
    table = column(*cells)
    assert not table.intervals
    assert table.frame["x"].tolist() == cells


def test_a_note_is_a_string_that_survives_pickling():
    (note,) = pickle.loads(pickle.dumps(column("<1", "2", "3").notes))
    assert (note.kind, note.column, note.rows) == (NoteKind.INTERVALS, "x", (2,))
    assert " ".join([note]) == note.text


@pytest.mark.parametrize("name", ["count", "Stück"])
def test_a_tally_is_known_by_its_shape(name):
    rng = np.random.default_rng(0)
    values, counts = np.unique(np.rint(rng.normal([20, 35], 4, (900, 2))), return_counts=True)
    table = table_of(length=values, **{name: counts})
    assert (table.counts, table.measurements) == (name, ("length",))
    assert [note.kind for note in table.notes] == [NoteKind.TALLY]


def test_percentages_running_totals_and_two_way_tallies():
    sizes = np.arange(1, 41)
    shares = (100 * norm.pdf(sizes, 20, 5)).round(2)
    assert table_of(size=sizes, p=shares).counts == "p"
    counts = np.rint(shares * 7)
    full = table_of(size=sizes, n=counts, pct=shares, running=counts.cumsum())
    assert (full.counts, full.measurements) == ("n", ("size",))
    draws = np.rint(np.random.default_rng(0).normal(50, 3, (2000, 2)))
    pairs, counts = np.unique(draws, axis=0, return_counts=True)
    table = table_of(a=pairs[:, 0], b=pairs[:, 1], n=counts)
    assert (table.counts, table.measurements) == ("n", ("a", "b"))


def test_bins_with_an_open_end_are_a_tally():
    table = table_of(age=["0-9", "10-19", "20-29", "30+"], count=[14, 9, 22, 30])
    assert table.counts == "count"
    both = table_of(low=[0, 5, 10], high=[5, 10, None], n=[4, 9, 2])
    assert (both.counts, both.measurements) == ("n", ("low",))
    assert both.intervals["low"].tolist() == [[0, 5], [5, 10], [10, INF]]
    bounds = table_of(length=[2, 4, 6, 8, "Inf"], freq=[3, 12, 20, 6, 2])
    assert bounds.counts == "freq"
    assert bounds.intervals["length"][[0, 1, -1]].tolist() == [[-INF, 2], [2, 4], [8, INF]]


@pytest.mark.parametrize("name", ["id", "day", "year", "time", "quadrat", "x"])
def test_a_series_of_counts_is_no_tally(name):
    for seed in range(10):
        counts = np.random.default_rng(seed).poisson(3 + seed, 40)
        table = table_of(**{name: np.arange(1, 41)}, count=counts)
        assert table.counts is None
        assert "count" in table.measurements


@pytest.mark.parametrize(("line", "total"), [("-,-", 60), ("NA,7", 67)])
def test_a_tally_may_have_a_line_with_no_value(line, total):
    table = read_table(f"size,count\n{line}\n1,2\n2,9\n3,21\n4,18\n5,7\n6,3\n".encode())
    assert table.counts == "count" and table.frame["count"].sum(skipna=False) == total
