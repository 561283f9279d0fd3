"""Estimates and their scores against the direct sum of the kernels."""

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import gaussian_kde, multivariate_normal, norm

from gmm_core.density import grid
from gmm_core.density.estimate import kde
from gmm_core.density.scoring import log_density


def direct_log_density(estimate, rows, points, weights=None):
    kernel = multivariate_normal(cov=estimate.kernel_covariance)
    terms = np.array([kernel.logpdf(points - row) for row in rows])
    shares = np.ones(len(rows)) if weights is None else weights
    return logsumexp(terms.T, b=shares / shares.sum(), axis=-1).T


def worst_error(estimate, rows, weights=None):
    points = np.stack(np.meshgrid(*estimate.axes, indexing="ij"), axis=-1)
    direct = np.exp(direct_log_density(estimate, rows, points, weights))
    return np.abs(estimate.density - direct).max() / direct.max()


def pair(count, correlation, seed=0):
    covariance = [[1, correlation], [correlation, 1]]
    return np.random.default_rng(seed).multivariate_normal([0, 0], covariance, count)


@pytest.mark.parametrize("rule", ["auto", "scott", "silverman", "plugin"])
@pytest.mark.parametrize("factor", [0.02, 1, 20])
def test_one_column_matches_the_direct_sum(rule, factor):
    rows = np.random.default_rng(0).standard_t(2, size=(150, 1))
    assert worst_error(kde(rows, rule, factor=factor), rows) < 0.001


@pytest.mark.parametrize("route", [0, np.inf], ids=["lattice", "patches"])
@pytest.mark.parametrize(
    ("correlation", "factor"), [(0, 1), (0.8, 0.15), (-0.99, 1), (0.99999, 1), (0.5, 10)]
)
def test_two_columns_match_the_direct_sum(monkeypatch, route, correlation, factor):
    monkeypatch.setattr(grid, "VALUES_PER_NODE", route)
    rows = pair(50, correlation) * [1e-3, 40] + [7, -1e4]
    weights = np.random.default_rng(1).exponential(size=50)
    estimate = kde(rows, "scott", factor=factor, weights=weights, points=40, bounds=None)
    spread = rows.std(axis=0)  # SciPy takes a badly scaled covariance for a singular one.
    points = np.stack(np.meshgrid(*estimate.axes, indexing="ij"), axis=-1) / spread
    kernel = multivariate_normal(cov=estimate.kernel_covariance / np.outer(spread, spread))
    bumps = [kernel.pdf(points - row) for row in rows / spread]
    direct = np.average(bumps, axis=0, weights=weights) / spread.prod()
    assert np.abs(estimate.density - direct).max() < 0.005 * direct.max()


def test_more_rows_than_one_block_all_count():
    rows = np.sort(np.random.default_rng(0).normal(size=70_000))
    estimate = kde(rows)
    points = estimate.axes[0][::16]
    direct = [norm.pdf(point, rows, estimate.bandwidths[0]).mean() for point in points]
    np.testing.assert_allclose(estimate.density[::16], direct, atol=1e-4)


def test_a_huge_heap_is_binned_as_its_weighted_twin_is():
    rows = np.r_[np.random.default_rng(0).normal(size=1000), np.full(1_000_000, 0.3)]
    plain, weighted = kde(rows, "scott"), kde(rows, "scott", weights=np.ones(len(rows)))
    np.testing.assert_allclose(plain.density, weighted.density, atol=1e-5 * plain.density.max())


def test_a_kernel_too_narrow_to_compute_is_widened_and_says_so():
    rows = pair(30, 0)
    estimate = kde(rows, "scott", factor=0.001, points=48)
    assert estimate.widened
    assert not kde(rows, "scott").widened
    assert worst_error(estimate, rows) < 0.005


@pytest.mark.parametrize("rule", ["scott", "silverman"])
@pytest.mark.parametrize("columns", [1, 2])
@pytest.mark.parametrize("weighted", [False, True])
def test_reference_rules_are_scipys(rule, columns, weighted):
    rows = pair(200, 0.6)[:, :columns]
    weights = np.linspace(0.1, 3, 200) if weighted else None
    np.testing.assert_allclose(
        kde(rows, rule, weights=weights).kernel_covariance,
        gaussian_kde(rows.T, rule, weights).covariance,
    )


@pytest.mark.parametrize("columns", [1, 2])
def test_log_density_is_right_far_into_the_tails(columns):
    rows = np.r_[pair(400, 0.9), [[500, -500]], np.full((100, 2), 1.0)][:, :columns]
    new = np.r_[pair(100, 0.9, 1), 4 * pair(100, 0, 2), [[499, -500], [1e4, 0]]][:, :columns]
    estimate = kde(rows)
    expected = direct_log_density(estimate, rows, new)
    assert expected.min() < -1000
    np.testing.assert_allclose(log_density(estimate, new), expected, atol=0.04, rtol=1e-9)


def test_an_absurd_row_changes_other_scores_only_by_its_share():
    rows, new = pair(99, 0)[:, :1], np.array([[0.0], [20.0]])
    estimate = kde(np.r_[rows, [[1e300]]])
    expected = direct_log_density(estimate, rows, new) + np.log(0.99)
    np.testing.assert_allclose(log_density(estimate, new), expected, atol=0.002)


def test_log_density_folds_at_a_bound_and_marks_impossible_rows():
    rows = np.random.default_rng(0).exponential(size=(300, 1))
    estimate = kde(rows)
    new = np.array([[0.0], [0.1], [30.0]])
    folded = np.logaddexp(*(direct_log_density(estimate, rows, side) for side in (new, -new)))
    np.testing.assert_allclose(log_density(estimate, new), folded, atol=0.01)
    np.testing.assert_equal(log_density(estimate, [-1, np.nan]), [-np.inf, np.nan])


def test_log_density_on_a_log_axis_is_per_unit_of_the_data():
    estimate = kde(np.random.default_rng(0).lognormal(3, size=300), log=True)
    points = np.geomspace(0.01, 1e4, 2000)
    assert np.trapezoid(np.exp(log_density(estimate, points)), points) == pytest.approx(1, abs=2e-3)
