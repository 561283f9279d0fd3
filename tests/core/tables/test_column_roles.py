"""The roles that columns get by default."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from gmm_core import read_table
from gmm_core.tables.reading import table_from_frame
from gmm_core.tables.table import Role

RNG = np.random.default_rng(0)
N = 124


def table_with(name, values):
    return table_from_frame(pd.DataFrame({"size": RNG.normal(size=len(values)), name: values}))


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("v", RNG.poisson(1.0, N), Role.MEASUREMENT),
        ("v", RNG.poisson(4, N), Role.MEASUREMENT),
        ("v", np.sort(RNG.poisson(2, N)), Role.MEASUREMENT),
        ("v", np.rint(RNG.normal(70, 9, N)), Role.MEASUREMENT),
        ("v", np.rint(RNG.normal(2000, 15, N)), Role.MEASUREMENT),
        ("v", np.sort(RNG.choice(9000, N, replace=False)), Role.MEASUREMENT),
        ("v", [1, 2, 3, 4], Role.MEASUREMENT),
        ("v", [0, 1, 1], Role.MEASUREMENT),
        ("lipid", RNG.integers(100, 200, N), Role.MEASUREMENT),
        ("visits per year", RNG.poisson(9, N), Role.MEASUREMENT),
        ("day", RNG.gamma(3, size=N), Role.MEASUREMENT),
        ("sample", RNG.poisson(40, N) + 0.5, Role.MEASUREMENT),
        ("children by type", RNG.gamma(3, size=N), Role.MEASUREMENT),
        ("v", RNG.integers(0, 2, N), Role.LABEL),
        ("v", np.repeat([0, 1, 2], [40, 50, 34]), Role.LABEL),
        ("v", RNG.integers(0, 10, 2000), Role.LABEL),
        ("label", np.repeat(np.arange(1, 32), 4), Role.LABEL),
        ("cluster_id", RNG.integers(-1, 5, N), Role.LABEL),
        ("Year", RNG.integers(2007, 2010, N), Role.LABEL),
        ("Month", RNG.integers(5, 10, N), Role.LABEL),
        ("v", RNG.choice(["a", "b"], N), Role.LABEL),
        ("v", RNG.random(N) > 0.5, Role.LABEL),
        ("v", pd.Categorical(RNG.choice([4, 6, 8], N)), Role.LABEL),
        ("v", np.arange(N), Role.IDENTIFIER),
        ("v", RNG.permutation(N) + 1, Role.IDENTIFIER),
        ("PatientID", RNG.integers(1000, 9999, N), Role.IDENTIFIER),
        ("Sample Number", np.tile(np.arange(62), 2), Role.IDENTIFIER),
        ("Day", np.tile(np.arange(1, 32), 4), Role.IDENTIFIER),
        ("v", 20240100 + RNG.integers(1, 29, N), Role.IDENTIFIER),
        ("v", pd.date_range("2024", periods=N), Role.IDENTIFIER),
        ("v", RNG.choice(["2024-01-05", "2024-02-07"], N), Role.IDENTIFIER),
        ("v", [f"bird {n}" for n in range(N)], Role.IDENTIFIER),
        ("v", np.ones(N), Role.IGNORED),
        ("v", np.full(N, np.nan), Role.IGNORED),
        ("v", np.r_[1.5, 2.5, np.full(N, np.nan)], Role.IGNORED),
    ],
)
def test_a_column_gets_a_sensible_role(name, values, role):
    assert table_with(name, values).roles[name] is role


def test_a_number_that_is_no_measurement_stays_numeric_and_says_why():
    table = table_with("year", RNG.integers(2007, 2010, N))
    assert table.frame["year"].dtype.kind == "i"
    assert table.notes == ("“year” is not a measurement: it holds years.",)


def test_the_only_numbers_in_a_table_are_fitted_unless_named_as_codes():
    values = RNG.integers(1, 4, N)
    assert table_from_frame(pd.DataFrame({"v": values})).measurements == ("v",)
    assert table_from_frame(pd.DataFrame({"class": values})).measurements == ()


def test_wine_has_thirteen_measurements_and_a_label():
    table = table_from_frame(load_wine(as_frame=True).frame)
    assert (len(table.measurements), table.labels) == (13, ("target",))


def test_a_frame_keeps_its_row_names_and_is_not_changed():
    frame = pd.DataFrame([[1.5, "2"], [np.inf, "3"]], index=["p", "q"], columns=[0, 0])
    before = frame.copy()
    table = table_from_frame(frame)
    assert list(table.frame) == ["index", "0", "0 (2)"]
    assert table.frame["0 (2)"].tolist() == [2, 3]
    assert table.unreadable == {"0": {1: "inf"}}
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("name", "mean", "is_weight"),
    [
        ("weight", 1, True),
        ("wt_final", 1.04, True),
        ("fnlwgt", 190_000, True),
        ("weight", 1.04, False),
        ("final weight", 35, False),
        ("weight (kg)", 1, False),
    ],
)
def test_a_weight_is_told_from_a_mass_by_its_name_and_its_mean(rng, name, mean, is_weight):
    values = rng.lognormal(0, 0.4, 200)
    frame = pd.DataFrame({"x": rng.normal(size=200), name: values * mean / values.mean()})
    assert (read_table(frame.to_csv(index=False).encode()).weight is not None) == is_weight


@pytest.mark.parametrize(
    ("values", "are_codes"),
    [
        ([65, 194, 291, 292, 392, 470, 690, 871], True),
        ([1, 2, 4, 8, 16, 32, 64, 128], False),
        ([49, 59, 199, 249, 899, 1299], False),
        ([1524, 1549, 1575, 1600, 1626, 1651], False),
    ],
    ids=["diagnoses", "dilutions", "prices", "inches in mm"],
)
def test_a_few_scattered_numbers_are_codes_unless_they_look_like_amounts(rng, values, are_codes):
    frame = pd.DataFrame({"x": rng.normal(size=300), "y": rng.choice(values, 300)})
    assert ("y" in read_table(frame.to_csv(index=False).encode()).labels) == are_codes


def test_a_ranking_with_ties_is_no_measurement(rng):
    frame = pd.DataFrame({"mark": rng.normal(60, 12, 300).round()})
    frame["place"] = frame["mark"].rank(method="min", ascending=False).astype(int)
    assert read_table(frame.to_csv(index=False).encode()).measurements == ("mark",)
