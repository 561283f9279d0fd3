import numpy as np
import pytest
from matplotlib.path import Path
from scipy import integrate, stats

from gmm_core import DataError, Mixture
from tests import oracle


@pytest.mark.parametrize("gaps", [0, 0.4])
@pytest.mark.parametrize(("components", "columns"), [(1, 1), (3, 2), (4, 7), (2, 14)])
def test_densities_and_responsibilities_match_scipy(rng, components, columns, gaps):
    mixture = oracle.random_mixture(rng, components, columns)
    rows = oracle.with_gaps(mixture.sample(60, rng)[0], gaps, rng)
    expected = oracle.responsibilities(mixture, rows)
    np.testing.assert_allclose(mixture.log_density(rows), oracle.log_density(mixture, rows))
    np.testing.assert_allclose(mixture.responsibilities(rows), expected, atol=1e-10)
    scores = mixture.scores(rows)
    assert (scores.component == expected.argmax(axis=1)).all()
    np.testing.assert_allclose(scores.confidence, expected.max(axis=1))


def test_a_row_with_no_cell_gets_the_prior(rng):
    mixture, empty = oracle.random_mixture(rng, 3, 2), [[np.nan, np.nan]]
    np.testing.assert_allclose(mixture.responsibilities(empty)[0], mixture.weights)
    assert mixture.log_density(empty)[0] == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("far", [1e4, 1e200])
def test_far_rows_keep_responsibilities_that_sum_to_one(rng, far):
    shares = oracle.random_mixture(rng, 3, 2).responsibilities([[far, -far]])
    assert shares.sum() == pytest.approx(1)


def test_a_component_of_no_weight_claims_no_row():
    mixture = Mixture([1, 0], [[0], [1e3]], [[[1]], [[1]]])
    assert mixture.responsibilities([[1e3]]).tolist() == [[1, 0]]


def test_samples_have_the_mixtures_moments_and_come_in_no_order(rng):
    mixture = oracle.random_mixture(rng, 3, 2)
    rows, components = mixture.sample(200_000, rng)
    np.testing.assert_allclose(rows.mean(axis=0), mixture.mean, atol=0.03)
    np.testing.assert_allclose(np.cov(rows.T), mixture.covariance, rtol=0.03, atol=0.03)
    np.testing.assert_allclose(np.bincount(components[:3000]) / 3000, mixture.weights, atol=0.03)


def test_a_marginal_is_the_integral_over_the_other_column(rng):
    mixture = oracle.random_mixture(rng, 2, 2)
    grid = np.linspace(-25, 25, 4001)
    joint = np.exp(mixture.log_density(np.c_[grid, np.full_like(grid, 0.3)]))
    marginal = np.exp(mixture.marginal([1]).log_density([[0.3]]))[0]
    assert marginal == pytest.approx(integrate.simpson(joint, x=grid))


def test_a_conditional_is_the_joint_over_the_marginal(rng):
    mixture = oracle.random_mixture(rng, 3, 4)
    rows = rng.normal(size=(10, 4))
    rows[:, [3, 1]] = [0.5, -2]
    expected = oracle.log_density(mixture, rows) - oracle.log_density(
        mixture, np.array([[np.nan, -2, np.nan, 0.5]])
    )
    np.testing.assert_allclose(
        mixture.condition({3: 0.5, 1: -2}).log_density(rows[:, [0, 2]]), expected
    )


@pytest.mark.parametrize("coverage", [0.5, 0.95])
def test_an_ellipse_holds_the_share_that_it_states(rng, coverage):
    covariance = [[0.25, 0.3], [0.3, 1]]
    outline = Mixture([1], [[1, 2]], [covariance]).ellipses(coverage)[0].outline(400)
    rows = stats.multivariate_normal([1, 2], covariance).rvs(40_000, rng)
    assert Path(outline).contains_points(rows).mean() == pytest.approx(coverage, abs=0.007)


@pytest.mark.parametrize(
    ("weights", "means", "covariances"),
    [
        ([0.5, 0.4], [[0], [1]], [[[1]], [[1]]]),
        ([1], [[np.nan]], [[[1]]]),
        ([1], [[0, 0]], [[[1, 2], [2, 1]]]),
        ([1], [[0, 0]], [[[1, 0.5], [0, 1]]]),
        ([1], [0], [1]),
    ],
)
def test_parameters_that_make_no_mixture_are_refused(weights, means, covariances):
    with pytest.raises(DataError):
        Mixture(weights, means, covariances)
