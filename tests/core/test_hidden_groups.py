"""Groups that one direction shows plainly, beside many columns of noise."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.metrics import adjusted_rand_score

from gmm_core import find_groups, prepare, select_model


def in_a_row(rng, rows, columns, count, correlation=0.0):
    """Five deviations apart: in the first column, or in a contrast of two correlated ones."""
    truth = rng.integers(count, size=rows)
    own = rng.normal(size=(rows, columns))
    direction = [0.5**0.5, -(0.5**0.5)] if correlation else [1, 0]
    own[:, :2] += 5 * np.outer(truth, direction)
    common = rng.normal(size=(rows, 1))
    return (1 - correlation) ** 0.5 * own + correlation**0.5 * common, truth


CASES = [(1000, 12, 6, 0), (150, 8, 3, 0), (600, 3, 6, 0), (2000, 20, 3, 0.5)]


@pytest.mark.parametrize("case", CASES)
def test_they_are_found(case, rng):
    rows, truth = in_a_row(rng, *case)
    assert adjusted_rand_score(truth, find_groups(rows).labels) > 0.9


@pytest.mark.parametrize("case", CASES)
def test_the_chosen_model_is_no_worse_than_the_true_one(case, rng):
    rows, truth = in_a_row(rng, *case)
    (size, columns), count = rows.shape, truth.max() + 1
    means = np.array([rows[truth == k].mean(axis=0) for k in range(count)])
    spread, free = np.cov((rows - means[truth]).T), columns * (columns + 1) / 2
    if not case[-1]:
        spread, free = np.diag(np.diag(spread)), columns
    density = np.bincount(truth) / size @ [multivariate_normal(m, spread).pdf(rows) for m in means]
    bic = (free + count * (columns + 1) - 1) * np.log(size) - 2 * np.log(density).sum()
    assert select_model(rows).table.bic.iloc[0] < bic


def test_a_reduction_keeps_the_one_column_that_shows_them(rng):
    rows, truth = in_a_row(rng, 800, 60, 3)
    groups = find_groups(rows * rng.lognormal(0, 2, 60))
    assert adjusted_rand_score(truth, groups.labels) > 0.9
    # Of sixty independent columns, each component can keep little more than one.
    features = groups.model.features
    assert features.variance_kept == pytest.approx(len(features.loadings) / 60, rel=0.5)


def test_a_reduction_keeps_a_small_group_that_one_column_shows(rng):
    truth = rng.random(1500) < 0.06
    rows = np.c_[rng.normal(12.0 * truth), rng.normal(size=(1500, 45))] * rng.lognormal(0, 2, 46)
    assert adjusted_rand_score(truth, find_groups(rows).labels) > 0.95


def test_the_noise_of_sparse_counts_makes_no_components(rng):
    levels = rng.uniform(-1, 5, 50) + rng.normal(size=(1500, 1)) + rng.normal(0, 0.5, (1500, 50))
    groups = find_groups(rng.poisson(np.exp(levels)))
    assert groups.n_groups == 1 and len(groups.model.features.loadings) < 6


def test_dozens_of_groups_in_many_columns_are_all_counted(rng):
    truth = np.arange(2500) % 25
    rows = rng.normal(size=(2500, 20)) + rng.normal(0, 2, (25, 20))[truth]
    assert find_groups(rows).n_groups == 25
    assert select_model(rows).table.n_components.iloc[0] == 25


def test_skew_rounding_and_an_even_spread_are_not_stretched(rng):
    size = 1000
    columns = rng.lognormal(size=size), rng.integers(5, size=size), rng.random(size)
    assert prepare(np.column_stack([*columns, rng.standard_t(3, size)])).stretch is None


def test_a_long_row_of_groups_is_found_across_columns_of_unequal_noise(rng):
    truth, way = rng.integers(8, size=1500), np.array([4, 2.5, 1, 0.7, 0.5, 0.3, 0.2, 0.2])
    rows = rng.normal(size=(1500, 8)) + np.outer(truth, 5 * way / np.linalg.norm(way))
    assert adjusted_rand_score(truth, find_groups(rows).labels) > 0.9
