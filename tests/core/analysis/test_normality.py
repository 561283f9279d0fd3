"""The normality statistics against their definitions, and their false-alarm rates."""

import numpy as np
import pytest
from scipy import integrate, stats
from scipy.spatial.distance import pdist

from gmm_core.analysis import normality


def distances_of(table):
    rows = np.arange(len(table))
    moments = normality.moments_of(table, rows)
    whiten = normality.whitening(moments.covariance)
    return normality.squared_distances(table, rows, moments.mean, whiten)


def shape_checks(table):
    sample = table[: normality.PAIRED_ROWS]
    return normality.shape_checks(sample, distances_of(table), table.shape[1])


def standard_check(table):
    covariance = np.atleast_2d(np.cov(table.T, bias=True))
    return normality.standard_check(table.mean(axis=0), covariance, len(table))


def test_moments_are_scipys_across_blocks_and_far_from_the_origin():
    table = np.random.default_rng(0).gamma(2, size=(9000, 3))
    moments = normality.moments_of(table + 1e6, np.arange(9000))
    np.testing.assert_allclose(moments.covariance, np.cov(table.T, bias=True), atol=1e-8)
    np.testing.assert_allclose(moments.skewness, stats.skew(table), rtol=1e-7)
    np.testing.assert_allclose(moments.excess_kurtosis, stats.kurtosis(table), rtol=1e-7)


@pytest.mark.parametrize(("rows", "columns"), [(150, 3), (50, 40)])
def test_statistics_match_their_definitions_in_any_units(rows, columns):
    rng = np.random.default_rng(0)
    table = rng.gamma(3, size=(rows, columns))
    centred = table - table.mean(axis=0)
    whitened = np.linalg.solve(np.linalg.cholesky(np.cov(table.T, bias=True)), centred.T).T
    products = whitened @ whitened.T
    to_normal = integrate.quad_vec(
        lambda length: stats.ncx2.sf(length**2, columns, np.diag(products)), 0, 30
    )[0].mean()
    between_normals = np.sqrt(2) * stats.chi.mean(columns)
    energy = rows * (2 * to_normal - between_normals) - 2 * pdist(whitened).sum() / rows
    checks = shape_checks(table * np.geomspace(1e-6, 1e6, columns) + 3)
    expected = [np.mean(products**3), np.mean(np.diag(products) ** 2), energy]
    assert [check.statistic for check in checks] == pytest.approx(expected, rel=1e-3)


def test_the_energy_test_works_at_the_limit_on_columns():
    energy = shape_checks(np.random.default_rng(0).standard_t(3, size=(120, 100)))[2]
    assert 0 < energy.statistic < 20
    assert np.isfinite(energy.effect)


def test_the_standard_statistic_is_twice_the_log_likelihood_ratio():
    table = np.random.default_rng(0).normal(0.2, 1.3, (80, 3))
    fitted = stats.multivariate_normal(table.mean(axis=0), np.cov(table.T, bias=True))
    ratio = fitted.logpdf(table).sum() - stats.norm.logpdf(table).sum()
    assert standard_check(table).statistic == pytest.approx(2 * ratio)


@pytest.mark.parametrize("shape", [(10, 1), (14, 5), (30, 20), (120, 3)])
def test_false_alarms_come_at_the_stated_rate(shape):
    p_values = []
    for table in np.random.default_rng(0).normal(size=(300, *shape)):
        checks = (*shape_checks(table), standard_check(table))
        p_values.append([check.p_value for check in checks])
    assert np.mean(np.less_equal(p_values, 0.1), axis=0) == pytest.approx(0.1, abs=0.055)


@pytest.mark.parametrize("shape", [(12, 4), (80, 3)])
def test_searching_for_the_worst_direction_raises_no_extra_alarms(shape):
    tables = np.random.default_rng(0).normal(size=(200, *shape)) * np.arange(1, shape[1] + 1)
    assert 0.02 < np.mean([normality.direction_check(t)[0].p_value <= 0.1 for t in tables]) < 0.15


def test_kurtosis_of_a_large_table_raises_false_alarms_at_the_stated_rate():
    rng = np.random.default_rng(0)
    sample = rng.normal(size=(20, 4))
    tables = (rng.normal(size=(1100, 4)) for _ in range(400))
    p_values = [normality.shape_checks(sample, distances_of(t), 4)[1].p_value for t in tables]
    assert np.mean(np.less_equal(p_values, 0.1)) == pytest.approx(0.1, abs=0.045)


def test_distances_follow_their_exact_law_where_chi_squared_fails():
    tables = np.random.default_rng(0).normal(size=(300, 15, 10))
    firsts = [distances_of(table)[0] for table in tables]
    assert stats.kstest(firsts, normality.distance_law(15, 10).cdf).pvalue > 0.01
    assert stats.kstest(firsts, stats.chi2(10).cdf).pvalue < 1e-6


def test_thinned_quantiles_keep_the_extremes_and_lie_on_the_diagonal():
    values = np.random.default_rng(0).normal(size=50_000)
    pairs = normality.quantile_pairs(values, stats.norm)
    assert len(pairs.observed) <= normality.QQ_POINTS
    assert pairs.observed[[0, -1]].tolist() == [values.min(), values.max()]
    assert np.median(np.abs(pairs.observed - pairs.expected)) < 0.03
