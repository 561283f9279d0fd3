from itertools import islice

import numpy as np
import pytest
from scipy.special import multigammaln
from sklearn import mixture as peer

from gmm_core import BayesianGaussianMixture, Mixture, prepare
from gmm_core.fitting.bayesian.inference import variational_steps
from gmm_core.fitting.starts import simple_start
from tests import oracle

KINDS = pytest.mark.parametrize("kind", ["dirichlet_process", "dirichlet_distribution"])
FAMILIES = pytest.mark.parametrize("family", ["full", "tied", "diag", "spherical"])
PRIORS = {
    "mean_precision_prior": 0.3,
    "mean_prior": np.array([1.0, -2.0]),
    "degrees_of_freedom_prior": 3.5,
    "covariance_prior": np.array([[2.0, 0.4], [0.4, 1.0]]),
}


def priors_for(family):
    compact = {"diag": np.array([2.0, 1.0]), "spherical": 1.5}
    scatter = compact.get(family, PRIORS["covariance_prior"])
    return PRIORS | {"covariance_type": family, "covariance_prior": scatter}


@KINDS
@FAMILIES
@pytest.mark.parametrize("ridge", [0, 0.3])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_steps_match_scikit_learns_from_the_same_priors_and_start(rng, kind, family, ridge):
    rows = oracle.random_mixture(rng, 2, 2).sample(200, rng)[0] * [1, 3]
    start = Mixture(np.full(4, 0.25), rows[:4], [np.eye(2)] * 4)
    ones = {"full": start.covariances, "tied": np.eye(2), "diag": np.ones((4, 2))}

    class Started(peer.BayesianGaussianMixture):
        def _initialize_parameters(self, X, random_state, xp=None):
            self._initialize(X, oracle.responsibilities(start, X))

    settings = priors_for(family) | {"weight_concentration_prior_type": kind}
    settings |= {"n_components": 4, "tol": 0, "max_iter": 9, "reg_covar": ridge}
    given = {"means_init": start.means, "precisions_init": ones.get(family, np.ones(4))}
    ours = BayesianGaussianMixture(**settings, **given).fit(rows)
    theirs = Started(**settings).fit(rows)
    for name in vars(theirs):
        if name.endswith("_") and not name.startswith("lower_bound"):
            ours_, theirs_ = getattr(ours, name), getattr(theirs, name)
            assert np.shape(ours_) == np.shape(theirs_), name
            np.testing.assert_allclose(ours_, theirs_, rtol=1e-6, atol=1e-12, err_msg=name)
    if not ridge:
        # Their bound is taken after each M-step and ours after each E-step, so the two interleave.
        halves = np.c_[ours.lower_bounds_, theirs.lower_bounds_].ravel()
        assert np.diff(halves).min() > -1e-8


@FAMILIES
def test_every_family_finds_its_own_count(rng, family):
    rows = (rng.normal(size=(3, 100, 6)) + 2.5 * np.arange(3)[:, None, None]).reshape(-1, 6)
    model = BayesianGaussianMixture(7, covariance_type=family, n_init=2)
    assert model.fit(rows).n_components_in_use_ == 3
    assert model.fit(rows[:100]).n_components_in_use_ == 1
    assert model.set_params(reg_covar=1e-3).fit(rows).weights_[3:].tolist() == [0] * 4


@pytest.mark.parametrize("family", ["diag", "spherical"])
def test_a_diagonal_component_pays_for_no_correlations(rng, family):
    rows = np.r_[rng.normal(0, 1, (100, 40)), rng.normal(1, 1, (100, 40))]
    assert BayesianGaussianMixture(4, covariance_type=family).fit(rows).n_components_in_use_ == 2


def test_with_one_component_the_bound_is_the_exact_evidence(rng):
    rows = rng.normal(size=(40, 2))
    model = BayesianGaussianMixture(
        1, weight_concentration_prior_type="dirichlet_distribution", **PRIORS
    ).fit(rows)
    strength, mean, degrees, scatter = PRIORS.values()
    away = rows.mean(axis=0) - mean
    updated = scatter + 39 * np.cov(rows.T) + strength * 40 / (strength + 40) * np.outer(away, away)
    evidence = (
        multigammaln((degrees + 40) / 2, 2)
        - multigammaln(degrees / 2, 2)
        + degrees / 2 * np.linalg.slogdet(scatter)[1]
        - (degrees + 40) / 2 * np.linalg.slogdet(updated)[1]
        + np.log(strength / (strength + 40))
        - 40 * np.log(np.pi)
    )
    assert model.posterior_.lower_bound == pytest.approx(evidence)


@pytest.mark.parametrize("gaps", [0, 0.2])
def test_the_bound_never_falls(rng, gaps):
    sample = prepare(
        oracle.with_gaps(oracle.random_mixture(rng, 3, 3).sample(200, rng)[0], gaps, rng)
    )
    steps = islice(variational_steps(sample, simple_start(sample, 6, "random", rng)), 50)
    assert np.diff([step.lower_bound for step in steps]).min() > -1e-3


@KINDS
@pytest.mark.parametrize("seed", range(4))
def test_the_penguins_have_three_for_every_seed(kind, seed):
    model = BayesianGaussianMixture(9, weight_concentration_prior_type=kind, random_state=seed)
    assert set(model.fit_predict(oracle.penguins()[0])) == {0, 1, 2}
    assert model.weights_[3:].tolist() == [0] * 6


@pytest.mark.parametrize(("rows", "columns"), [(30, 1), (500, 2), (200, 8), (60_000, 2)])
def test_one_normal_has_one(rng, rows, columns):
    assert BayesianGaussianMixture().fit(rng.normal(size=(rows, columns))).n_components_in_use_ == 1


def test_missing_cells_leave_the_count_alone(rng):
    rows = oracle.with_gaps(oracle.penguins()[0].to_numpy(), 0.15, rng)
    assert BayesianGaussianMixture(7).fit(rows).n_components_in_use_ == 3


def test_neither_distance_nor_a_wide_neighbour_widens_a_group(rng):
    groups = [rng.normal(0, 0.1, (100, 1)), rng.normal(1000, 10, (100, 1))]
    model = BayesianGaussianMixture(4).fit(np.vstack(groups))
    np.testing.assert_allclose(
        model.mixture_.deviations[:2, 0], [g.std() for g in groups], rtol=0.05
    )


def test_credible_intervals_cover_the_truth(rng):
    truth = Mixture([0.3, 0.7], [[0], [9]], [[[1]], [[2.25]]])
    hits = []
    for _ in range(60):
        intervals = (
            BayesianGaussianMixture(2)
            .fit(truth.sample(200, rng)[0])
            .posterior_.credible_intervals()
        )
        true = (truth.weights, truth.means, truth.deviations)
        hits.append(
            [
                ((low <= t) & (t <= high)).mean()
                for (low, high), t in zip(intervals, true, strict=True)
            ]
        )
    np.testing.assert_allclose(np.mean(hits, axis=0), 0.945, atol=0.065)
