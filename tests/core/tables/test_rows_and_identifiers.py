"""Which rows are data and which numbers are names, judged without knowing the language."""

import numpy as np
import pandas as pd
import pytest

from gmm_core.notes import NoteKind
from gmm_core.tables.reading import read_table

RNG = np.random.default_rng(0)
VALUES = pd.DataFrame(RNG.normal([20, 5, 300], [4, 1, 50], (60, 3)).round(2), columns=list("xyz"))
CODES = [f"P-{at}" for at in range(60)]
NAMES = ["".join(RNG.choice(list("abcdefgh"), 6)) for _ in range(60)]


def text_of(names=CODES, name="probe"):
    return VALUES.set_axis(pd.Index(names, name=name)).to_csv()


def read(text, **options):
    return read_table(text.encode(), **options)


def closing(title, statistic):
    return ",".join([title, *(f"{value:.2f}" for value in VALUES.agg(statistic))]) + "\n"


@pytest.mark.parametrize(
    ("names", "foot"),
    [
        (NAMES, closing("Keskiarvo", "mean")),
        (NAMES, closing("Átlag", "mean") + closing("Szórás", "std")),
        (CODES, closing("最小", "min") + closing("最大", "max")),
        (CODES, closing("", "median")),
        (CODES, "\n" + closing("Razem", "sum") + closing("Skośność", "skew")),
        (CODES, "Ende,,,\n"),
        (NAMES, "FIN\n"),
        (NAMES, "***\n"),
        (CODES, "Gewogen,,,\n,vor dem Füttern,,\n"),
    ],
)
def test_closing_statistics_footnotes_and_end_markers_are_left_out(names, foot):
    table = read(text_of(names) + foot)
    pd.testing.assert_frame_equal(table.frame[list("xyz")], VALUES)
    assert table.notes[-1].kind is NoteKind.LEFT_OUT


def test_ordinary_last_rows_stay():
    for seed in range(40):
        rng = np.random.default_rng(seed)
        values = rng.normal(3, 1, (rng.integers(5, 40), rng.integers(1, 5))).round(seed % 2)
        text = pd.DataFrame(values, NAMES[: len(values)]).add_prefix("v").to_csv(float_format="%g")
        assert len(read(text).frame) == len(values)


def test_a_new_category_at_the_end_stays_though_it_equals_a_statistic():
    top = "kind,x\n" + "".join(f"owl,{value}\n" for value in VALUES["x"])
    assert len(read(f"{top}elk,{VALUES['x'].max()}\n").frame) == 61
    assert len(read(f"{top}elk,{VALUES['x'].mean():.2f}\nelk,3\nelk,4\n").frame) == 63


@pytest.mark.parametrize("first", ["1", "Ann"])
def test_a_first_row_of_unknown_words_for_missing_is_data(first):
    others = range(2, 61) if first == "1" else NAMES[1:]
    lines = text_of([first, *others]).splitlines()
    table = read("\n".join([lines[0], f"{first},brak,brak,brak", *lines[2:]]))
    assert (len(table.frame), table.measurements, table.units) == (60, tuple("xyz"), {})


def test_the_user_leaves_out_or_puts_back_any_row():
    text = text_of() + closing("Total", "sum")
    assert read(text, leave_out=[2, 5]).lines.tolist() == [3, 4, *range(6, 62)]
    table = read(text, put_back=[62])
    assert (len(table.frame), table.notes) == (61, ())
    assert len(read("a,b\n1,2\n3,4,5\n6,7\n", leave_out=[3]).frame) == 2
    assert len(read("a,b\ncm,kg\n1,2\n6,7\n", put_back=[2]).frame) == 3
    assert read_table(VALUES.to_parquet(), leave_out=[1]).lines[0] == 2


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Proben-Nr.", RNG.integers(100, 130, 60)),
        ("Employee number", RNG.choice(9000, 60, replace=False) + 1000),
        ("Näyte", RNG.choice(900_000, 60, replace=False) + 100_000),
        ("Näyte", RNG.choice(150, 60, replace=False) + 500),
        ("ID", [f"{at}.50" for at in range(60)]),
        ("Näyte", [f"{at // 20}.{at % 20 + 1}" for at in range(60)]),
    ],
)
def test_identifiers_are_not_fitted_and_stay_as_typed(name, values):
    table = read(text_of(values, name))
    assert table.measurements == tuple("xyz")
    assert table.frame[name].astype(str).tolist() == list(map(str, values))


@pytest.mark.parametrize("name", ["income", "cell number"])
def test_large_whole_measurements_are_no_identifiers(name):
    assert name in read(text_of(RNG.lognormal(11, 1, 60).astype(int), name)).measurements


def test_an_unnamed_serial_number_and_class_are_not_fitted():
    frame = VALUES.assign(kind=np.repeat([1, 2, 7], [40, 15, 5]))
    table = read(frame.set_axis(RNG.integers(8000, 9e7, 60)).to_csv(header=False))
    assert table.measurements == ("column 2", "column 3", "column 4")


@pytest.mark.parametrize("axis", [[220.0, 222.5, 225.0, 227.5], [1801.2, 1750.9, 1603.3, 1422.8]])
def test_words_and_then_wavelengths_are_a_header(axis):
    frame = pd.DataFrame(
        RNG.random((9, 5)).round(3), pd.Index(CODES[:9], name="probe"), ["c", *axis]
    )
    assert read(frame.to_csv()).measurements == ("c", *map(str, axis))


def test_a_header_with_tabs_over_numbers_with_blanks():
    table = read("body mass\twing\ttail\n" + VALUES.to_csv(sep=" ", header=False, index=False))
    assert table.measurements == ("body mass", "wing", "tail")


def test_samples_in_columns_are_noticed_and_can_be_transposed():
    across = VALUES.set_axis(CODES).T.rename_axis("probe").reset_index()
    for content in (("Title\n" + across.to_csv(index=False)).encode(), across.to_parquet()):
        assert read_table(content).notes[0].kind is NoteKind.TRANSPOSE
        table = read_table(content, transpose=True)
        pd.testing.assert_frame_equal(table.frame.drop(columns="probe"), VALUES)


@pytest.mark.parametrize("seed", range(3))
def test_the_last_values_of_a_skewed_column_with_limits_are_no_statistics(seed):
    rng = np.random.default_rng(seed)
    values = np.exp(np.r_[rng.normal(0, 0.8, 700), rng.normal(3.5, 0.7, 300)])
    seen = values[values >= 1]
    near = [seen.mean(), seen.std()] * 2 + rng.normal(0, 0.5, 4)
    cells = ["<1" if value < 1 else f"{value:.3f}" for value in (*values, *near)]
    assert len(read_table("\n".join(["titre", *cells]).encode()).frame) == len(cells)


@pytest.mark.parametrize("seed", range(10))
def test_last_rows_of_rare_flags_are_no_statistics(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(1 * (rng.random((900, 7)) < 0.03)).add_prefix("flag ")
    frame["visits"], frame["age"] = rng.poisson(0.4, 900), rng.integers(18, 40, 900)
    frame["income"] = rng.lognormal(3, 1, 900).round(3)
    assert len(read(frame.to_csv(index=False)).frame) == 900


def test_a_run_of_years_is_a_header_even_over_numbers_of_their_size(rng):
    frame = pd.DataFrame(rng.integers(0, 5000, (40, 6)), columns=range(1990, 1996))
    assert list(read(frame.to_csv(index=False)).frame) == [*map(str, range(1990, 1996))]


@pytest.mark.parametrize("name", ["schoolid", "statefip", "ccode"])
def test_identifiers_written_as_one_word_are_not_fitted(name, rng):
    frame = pd.DataFrame({"acid": rng.integers(20, 90, 200), name: rng.integers(20, 900, 200)})
    assert list(read(frame.to_csv(index=False)).measurements) == ["acid"]
