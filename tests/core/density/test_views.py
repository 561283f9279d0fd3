"""Contours, marginals, groups and single kernels agree with the estimate they come from."""

import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator

from gmm_core.density import views
from gmm_core.density.estimate import kde
from gmm_core.errors import DataError


def skewed_pair(count=200):
    rng = np.random.default_rng(0)
    first = rng.exponential(size=count)
    return np.c_[first, rng.normal(first, 0.5)]


def assert_same_density(actual, expected):
    assert np.abs(actual - expected).max() < 0.005 * expected.max()


def test_contours_enclose_their_shares_of_draws_from_the_estimate():
    rng, rows, shares = np.random.default_rng(1), skewed_pair(), [0.25, 0.5, 0.95]
    estimate = kde(rows, bounds=None)
    noise = rng.multivariate_normal([0, 0], estimate.kernel_covariance, 40_000)
    surface = RegularGridInterpolator(estimate.axes, estimate.density, "linear", False, 0)
    heights = surface(rng.choice(rows, 40_000) + noise)
    enclosed = [np.mean(heights > level) for level in views.contour_levels(estimate, shares)]
    assert enclosed == pytest.approx(shares, abs=0.015)


@pytest.mark.parametrize("column", [0, 1])
def test_a_marginal_is_the_integral_over_the_other_column(column):
    estimate = kde(skewed_pair())
    integral = np.trapezoid(estimate.density, estimate.axes[1 - column], axis=1 - column)
    assert_same_density(views.marginal(estimate, column).density, integral)


@pytest.mark.parametrize("columns", [1, 2])
def test_each_rows_kernel_adds_up_to_the_density(columns):
    estimate = kde(skewed_pair(30)[:, :columns], weights=np.arange(1, 31))
    kernels = views.row_kernels(estimate)
    assert len(kernels) == 30
    assert_same_density(kernels.sum(axis=0), estimate.density)


@pytest.mark.parametrize("columns", [1, 2])
def test_labelled_groups_add_up_and_follow_their_rows(columns):
    rows = np.r_[[[np.nan, 0], [1e6, 1e6]], skewed_pair()][:, :columns]
    labels = np.where(rows[:, 0] > 1, "high", "low").astype(object)
    labels[:3] = "gap", "outlier", None
    estimate = kde(rows)
    groups = views.split_by_label(estimate, labels)
    assert list(groups) == ["high", "low", "outlier", None]
    assert groups["high"].share == pytest.approx(np.sum(labels == "high") / 201)
    assert not groups["high"].density[estimate.axes[0] < 0.1].max() > 0.01
    assert groups["outlier"].beyond == 1
    assert_same_density(sum(group.density for group in groups.values()), estimate.density)


def test_components_share_rows_by_responsibility():
    estimate = kde(skewed_pair())
    parts = views.split_by_component(estimate, np.tile([0.25, 0.75, 0], (200, 1)))
    assert [part.share for part in parts] == pytest.approx([0.25, 0.75, 0])
    assert_same_density(parts[0].density, estimate.density / 4)
    assert not parts[2].density.any()


def test_views_refuse_what_cannot_be_drawn():
    estimate = kde(skewed_pair(2000))
    with pytest.raises(DataError, match="at most 50 groups"):
        views.split_by_label(estimate, np.arange(2000))
    with pytest.raises(DataError, match="2 labels for 2,000 rows"):
        views.split_by_label(estimate, ["a", "b"])
    with pytest.raises(DataError, match="own kernel"):
        views.row_kernels(estimate)


@pytest.mark.parametrize("shape", [(2000,), (300, 2)])
def test_a_flat_density_shows_a_second_peak_no_more_often_than_stated(shape):
    rng, tries = np.random.default_rng(0), 60
    counts = [len(views.peaks(kde(rng.uniform(5, 7, shape), factor=0.6))) for _ in range(tries)]
    assert np.mean(np.array(counts) > 1) <= views.PEAK_ERROR_RATE
