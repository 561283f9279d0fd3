"""Which rows are set aside, and which tables are refused."""

import numpy as np
import pandas as pd
import pytest

from gmm_core import DataError, GaussianMixture, prepare
from tests import oracle


def outlying_rows(rows, weights=None):
    return np.flatnonzero(prepare(rows, weights).outliers).tolist()


@pytest.mark.parametrize(("column", "factor"), [(0, 10), (1, 100), (2, 0.1), (3, 10), (3, -1)])
def test_a_typing_slip_is_set_aside(column, factor):
    rows = oracle.penguins()[0].to_numpy(copy=True)
    rows[20, column] *= factor
    assert outlying_rows(rows) == [20]


def test_codes_for_missing_on_both_sides_are_set_aside(rng):
    rows = rng.normal(50, 8, (400, 2))
    rows[:15, 0], rows[15:18, 0], rows[18, 0] = -999, 9999, -9999
    assert outlying_rows(rows) == list(range(19))


def test_a_row_far_off_a_tight_correlation_is_set_aside(rng):
    x = rng.normal(size=500)
    rows = np.c_[x, x + rng.normal(0, 0.02, 500)]
    rows[7] = [1.5, -1.5]
    assert outlying_rows(rows) == [7]


def test_a_small_real_group_is_not_wild(rng):
    assert outlying_rows(np.r_[rng.normal(size=(1000, 2)), rng.normal(60, 1, (8, 2))]) == []


def test_a_rare_flag_is_not_wild(rng):
    assert outlying_rows(np.c_[rng.normal(size=500), np.arange(500) < 3]) == []


@pytest.mark.parametrize("draw", ["normal", "exponential", "lognormal", "standard_cauchy"])
def test_an_honest_tail_is_seldom_wild(rng, draw):
    assert sum(bool(outlying_rows(getattr(rng, draw)(size=(500, 1)))) for _ in range(100)) <= 3


def test_wild_rows_leave_the_fit_and_its_bic_alone_unless_put_back(rng):
    rows = np.r_[rng.normal(0, 1, (200, 1)), rng.normal(6, 1, (200, 1))]
    spoilt = np.r_[rows, [[9999]]]
    assert GaussianMixture(2).fit(spoilt).bic(spoilt) == pytest.approx(
        GaussianMixture(2).fit(rows).bic(rows)
    )
    kept = GaussianMixture(1, set_aside_outliers=False).fit(spoilt)
    assert kept.means_[0, 0] == pytest.approx(spoilt.mean())


@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        (lambda t: 0.1, "constant"),
        (lambda t: np.nan, "empty"),
        (lambda t: t["a"] - 2 * t["b"], "follows exactly from “a”, “b”"),
        (lambda t: t["a"].where(t.index != 4, np.inf), "infinite value in row 5"),
        (lambda t: "text", "does not hold numbers"),
        (lambda t: t["a"] ** 2 * 1e200, "too large"),
    ],
)
def test_a_useless_column_is_named(rng, extra, reason):
    table = pd.DataFrame(rng.normal(size=(50, 2)), columns=["a", "b"]).assign(odd=extra)
    with pytest.raises(DataError, match=f"“odd”.*{reason}") as refusal:
        GaussianMixture(2).fit(table)
    assert refusal.value.column == 2


def test_a_sum_in_float32_is_still_dependent(rng):
    parts = rng.normal(100, 5, (200, 2)).astype(np.float32)
    with pytest.raises(DataError, match="Column 3 follows"):
        prepare(np.c_[parts, parts.sum(axis=1)])


@pytest.mark.parametrize(
    ("rows", "components", "weights", "reason"),
    [
        ([[1.0], [2.0]] * 9, 3, None, "only 2"),
        (np.eye(3, 5) + np.arange(15).reshape(3, 5) ** 2, 1, None, "too few"),
        (np.arange(60.0)[:, None], 51, None, "1 to 50"),
        (np.arange(303.0).reshape(3, 101), 1, None, "limit is 100"),
        ([[1.0], [2.0], [4.0]], 1, [1, -1, 1], "row 2"),
    ],
)
def test_what_cannot_be_fitted_is_refused(rows, components, weights, reason):
    with pytest.raises(DataError, match=reason):
        GaussianMixture(components).fit(rows, sample_weight=weights)
