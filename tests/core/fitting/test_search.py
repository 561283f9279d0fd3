"""What a default fit must find, and must not."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_expit
from scipy.stats import norm
from sklearn import mixture as peer
from sklearn.metrics import adjusted_rand_score

from gmm_core import DataError, GaussianMixture, Mixture
from gmm_core.families import FULL
from gmm_core.fitting.constraint import Constraint
from gmm_core.fitting.degeneracy import degenerate
from gmm_core.fitting.misfit import worst_misfits
from gmm_core.kernel.batch import MixtureBatch
from gmm_core.preparation.training import prepare
from tests import oracle

SEEDS = pytest.mark.parametrize("seed", range(3))


def agreement(groups, seed=0):
    labels = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    found = GaussianMixture(len(groups), random_state=seed).fit_predict(np.vstack(groups))
    return adjusted_rand_score(labels, found)


@pytest.mark.parametrize("family", ["full", "tied", "diag", "spherical"])
def test_it_does_as_well_as_ten_restarts_of_scikit_learn(rng, family):
    rows = oracle.random_mixture(rng, 6, 3).sample(500, rng)[0]
    theirs = peer.GaussianMixture(6, covariance_type=family, n_init=10, tol=1e-5, random_state=0)
    assert (
        GaussianMixture(6, covariance_type=family).fit(rows).score(rows)
        > theirs.fit(rows).score(rows) - 1e-4
    )


@SEEDS
def test_overlapping_groups_are_fitted_to_convergence(seed):
    rng = np.random.default_rng(seed)
    x = np.r_[rng.normal(0, 1, 3000), rng.normal(1.8, 1, 1000)]

    def loss(p):
        terms = [
            log_expit(s * p[0]) + norm.logpdf(x, m, np.exp(w))
            for s, m, w in ((1, *p[1:3]), (-1, *p[3:]))
        ]
        return -np.logaddexp(*terms).sum()

    model = GaussianMixture(2).fit(x[:, None])
    assert model.converged_
    assert model.score_samples(x[:, None]).sum() > -minimize(loss, [1, 0, 0, 2, 0]).fun - 0.02


@SEEDS
@pytest.mark.parametrize("columns", [2, 6])
def test_long_parallel_groups_are_found(seed, columns):
    rng = np.random.default_rng(seed)
    turn = np.linalg.qr(rng.normal(size=(columns, columns)))[0]
    groups = [
        np.c_[rng.normal(7 * k, 1, 200), rng.normal(0, 40, (200, columns - 1))] @ turn
        for k in range(3)
    ]
    assert agreement(groups, seed) > 0.95


@SEEDS
def test_a_small_tight_group_inside_a_wide_one_is_found(seed):
    rng = np.random.default_rng(seed)
    rows = np.r_[
        rng.normal(0, 5, (2000, 2)), rng.normal(30, 5, (1000, 2)), rng.normal(2, 0.1, (40, 2))
    ]
    assert GaussianMixture(3, random_state=seed).fit(rows).mixture_.deviations.min() < 0.15


@pytest.mark.parametrize("place", [(12, 0), (0, 0)], ids=["outside", "between"])
def test_thinning_a_large_table_keeps_a_rare_group(rng, place):
    common = [rng.normal(centre, 1, (100_000, 2)) for centre in ((0, 9), (0, -9))]
    model = GaussianMixture(3).fit(np.vstack([*common, rng.normal(place, 0.5, (40, 2))]))
    assert model.weights_.min() * 200_040 == pytest.approx(40, abs=2)


def test_many_groups_are_each_found(rng):
    assert (
        agreement([rng.normal((7 * (k % 5), 7 * (k // 5)), 1, (40, 2)) for k in range(20)]) > 0.97
    )


def test_the_same_seed_gives_the_same_fit():
    rows = oracle.penguins()[0]
    assert (GaussianMixture(5).fit(rows).means_ == GaussianMixture(5).fit(rows).means_).all()


@pytest.mark.parametrize("family", ["full", "tied", "diag", "VEE", "EVI"])
def test_units_origin_and_float32_do_not_change_the_groups(family):
    rows = oracle.penguins()[0].to_numpy()
    model = GaussianMixture(3, covariance_type=family)
    plain = model.fit_predict(rows)
    assert (model.fit_predict(rows * [1e-9, 1, 1e9, 25.4] + [0, 1.7e9, 0, 0]) == plain).all()
    assert (model.fit_predict(rows.astype(np.float32)) == plain).all()


def test_rounded_values_give_no_spikes(rng):
    rows = np.r_[rng.normal(10, 1.5, (800, 1)).round(), [[10.37]]]
    assert GaussianMixture(6).fit(rows).mixture_.deviations.min() >= 0.5 - 1e-9


@pytest.mark.parametrize("components", [2, 3])
@pytest.mark.parametrize("share", [0.1, 0.5])
def test_a_heap_of_equal_values_gives_no_spike(rng, components, share):
    rows = rng.normal(size=(600, 2))
    rows[: int(600 * share), 0] = 0
    assert GaussianMixture(components).fit(rows).mixture_.deviations.min() > 0.05


def test_counts_as_weights_equal_repeated_rows(rng):
    rows = np.r_[rng.normal(0, 2, (700, 2)), rng.normal(8, 2, (300, 2))].round()
    distinct, counts = np.unique(rows, axis=0, return_counts=True)
    repeated, weighted = (
        GaussianMixture(2).fit(rows),
        GaussianMixture(2).fit(distinct, sample_weight=counts),
    )
    np.testing.assert_allclose(weighted.covariances_, repeated.covariances_, atol=1e-2)
    assert weighted.bic(distinct, counts) == pytest.approx(repeated.bic(rows), abs=0.01)


def test_missing_cells_are_used_without_the_bias_of_dropping_them(rng):
    rows = rng.multivariate_normal([0, 0], [[1, 0.9], [0.9, 1]], 3000)
    rows[rows[:, 0] > 0, 1] = np.nan
    np.testing.assert_allclose(GaussianMixture(1).fit(rows).means_[0], 0, atol=0.1)


def test_round_components_are_refused_in_units_too_far_apart_for_a_float(rng):
    rows = rng.normal(6 * (np.arange(60)[:, None] % 2), 1, (60, 2)) * [1e100, 1e-100]
    with pytest.raises(DataError, match="comparable units"):
        GaussianMixture(2, covariance_type="VII").fit(rows)
    labels = GaussianMixture(2, covariance_type="VII", standardize=True).fit_predict(rows)
    assert adjusted_rand_score(np.arange(60) % 2, labels) == 1


@SEEDS
def test_splits_go_where_the_rows_are_least_gaussian(seed):
    """Two peaks lie across a thin direction of the lighter component, and along no column."""
    rng = np.random.default_rng(seed)
    turn = np.linalg.qr(rng.normal(size=(6, 6)))[0]
    own = rng.normal(size=(3_000, 6)) * np.geomspace(1, 5, 6)
    own[:1_000, 0] = own[:1_000, 0] / 3 + rng.choice([-1, 1], 1_000)
    own[:1_000, 5] += 60
    data = prepare(own @ turn)
    model = data.to_batch(GaussianMixture(2).fit(own @ turn).mixture_)
    found = worst_misfits(model, data, 1, rng)
    assert model.weights[0, found.components] == pytest.approx([1 / 3], abs=0.01)
    assert abs(found.steps[0] * data.scale @ turn[0]) > 0.9


def test_a_component_on_two_rows_of_a_subsample_is_degenerate_whatever_they_weigh(rng):
    data = prepare(rng.normal(size=(20_000, 3)))
    few = data.subset(np.arange(400), np.full(400, 50.0), row_worth=50)
    pair = few.columns[:, :2]
    batch = MixtureBatch(
        np.array([[0.995, 0.005]]),
        np.array([[np.zeros(3), pair.mean(axis=1)]]),
        np.array([[np.eye(3), np.cov(pair, ddof=0) + 1e-2 * np.eye(3)]]),
    )
    assert degenerate(batch, few, Constraint.of(few, FULL))[0]
    assert not degenerate(batch, data, Constraint.of(data, FULL))[0]


def test_a_component_on_one_level_is_degenerate_however_its_neighbour_is_cut_up(rng):
    data = prepare(np.c_[np.tile([10, 30, 60], 100), rng.normal(size=300)])
    for pieces in (1, 2, 4):
        weights, means = [*[2 / 3 / pieces] * pieces, 1 / 3], [*[[20, 0]] * pieces, [60, 0]]
        mixture = Mixture(weights, means, [np.diag([100.0, 1])] * (pieces + 1))
        assert degenerate(data.to_batch(mixture), data, Constraint.of(data, FULL))[0]
