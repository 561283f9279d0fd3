"""The settings and habits of programs written for scikit-learn's mixtures."""

import numpy as np
import pytest
from sklearn import mixture as peer
from sklearn.exceptions import ConvergenceWarning, NotFittedError

from gmm_core import BayesianGaussianMixture, DataError, GaussianMixture

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

BOTH = pytest.mark.parametrize("kind", [GaussianMixture, BayesianGaussianMixture])
FAMILIES = pytest.mark.parametrize("family", ["full", "tied", "diag", "spherical"])


@pytest.fixture
def rows(rng):
    return np.r_[rng.normal(0, [1, 3], (150, 2)), rng.normal([4, 9], [2, 1], (100, 2))]


@BOTH
@FAMILIES
def test_every_setting_and_attribute_exists_in_the_same_shape(rows, kind, family):
    theirs = getattr(peer, kind.__name__)(n_components=3, covariance_type=family).fit(rows)
    for ours in (kind(3, covariance_type=family), kind(**theirs.get_params())):
        ours.fit(rows)
        assert len(ours.lower_bounds_) == ours.n_iter_
        assert ours.lower_bounds_[-1] == ours.lower_bound_
        for name in vars(theirs).keys() - {"lower_bound_", "lower_bounds_"}:
            assert np.shape(getattr(ours, name)) == np.shape(getattr(theirs, name)), name


@FAMILIES
def test_reg_covar_gives_scikit_learns_fit(rows, family):
    settings = {"covariance_type": family, "reg_covar": 0.8, "tol": 1e-10}
    ours = GaussianMixture(2, **settings).fit(rows)
    theirs = peer.GaussianMixture(2, means_init=ours.means_, random_state=0, **settings).fit(rows)
    np.testing.assert_allclose(ours.covariances_, theirs.covariances_, rtol=1e-5)
    assert ours.lower_bound_ == pytest.approx(theirs.lower_bound_)


def test_reg_covar_brings_no_spike_back(rng):
    rows = np.r_[np.zeros(100), rng.normal(0, 1, 200)][:, None]
    plain, ridged = (GaussianMixture(2, reg_covar=r).fit(rows) for r in (0, 1e-6))
    np.testing.assert_allclose(ridged.covariances_, plain.covariances_, rtol=0.05)


@BOTH
@pytest.mark.parametrize("method", ["kmeans", "k-means++", "random", "random_from_data"])
def test_more_starts_of_each_kind_are_no_worse(rows, kind, method):
    one, five = (kind(3, init_params=method, n_init=n, max_iter=8).fit(rows) for n in (1, 5))
    assert five.lower_bound_ >= one.lower_bound_ > one.lower_bounds_[0]


def test_the_kmeans_start_is_a_partition_by_nearest_mean(rows):
    start = GaussianMixture(2, init_params="kmeans", max_iter=0).fit(rows)
    nearest = ((rows[:, None] - start.means_) ** 2).sum(axis=2).argmin(axis=1)
    for k in range(2):
        assert start.weights_[k] == pytest.approx((nearest == k).mean())
        np.testing.assert_allclose(start.covariances_[k], np.cov(rows[nearest == k].T, ddof=0))


@pytest.mark.parametrize(
    ("name", "value"), [("weights", [0.2, 0.8]), ("precisions", [np.eye(2), 2 * np.eye(2)])]
)
def test_one_part_of_a_start_is_enough(rows, name, value):
    model = GaussianMixture(2, max_iter=0, **{f"{name}_init": value}).fit(rows)
    np.testing.assert_allclose(getattr(model, f"{name}_"), value, atol=1e-12)
    best = GaussianMixture(2).fit(rows).score(rows)
    assert model.set_params(max_iter=500).fit(rows).score(rows) == pytest.approx(best, abs=1e-4)


@BOTH
@FAMILIES
def test_warm_steps_one_at_a_time_are_one_run(rows, kind, family):
    whole = kind(2, covariance_type=family, init_params="kmeans").fit(rows)
    stepped = kind(2, covariance_type=family, warm_start=True, max_iter=1)
    bounds = [stepped.fit(rows).lower_bound_ for _ in range(whole.n_iter_)]
    np.testing.assert_allclose(bounds, whole.lower_bounds_)
    np.testing.assert_allclose(stepped.covariances_, whole.covariances_)
    assert stepped.converged_


@BOTH
def test_a_warm_start_follows_new_rows_and_keeps_its_shape(rows, kind):
    model = kind(2).fit(rows).set_params(warm_start=True)
    means = model.means_
    np.testing.assert_allclose(model.fit(rows + 1).means_, means + 1, atol=0.02)
    with pytest.raises(DataError, match="columns"):
        model.fit(rows[:, :1])
    with pytest.raises(DataError, match="n_components"):
        model.set_params(n_components=3).fit(rows)


@BOTH
@pytest.mark.parametrize("method", [None, "kmeans"])
def test_stopping_short_warns_and_verbose_prints(rows, kind, method, capsys, recwarn):
    kind(2, init_params=method).fit(rows)
    assert not recwarn.list
    assert not capsys.readouterr().out
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        kind(2, init_params=method, max_iter=2, verbose=2, verbose_interval=2).fit(rows)
    assert ("Iteration 2" if method else "Pass 2") in capsys.readouterr().out


@BOTH
def test_samples_are_fresh_and_repeat_after_the_same_fit(rows, kind):
    model = kind(2)
    first, again = ([model.sample(2)[0] for _ in range(3)] for _ in map(model.fit, [rows] * 2))
    assert len(np.unique(first)) == 12
    np.testing.assert_array_equal(first, again)
    assert not np.isin(model.set_params(random_state=1).sample(2)[0], first).any()


@FAMILIES
@pytest.mark.parametrize("matrices", ["covariances_", "precisions_", "precisions_cholesky_"])
@pytest.mark.parametrize("fitted", [False, True])
def test_assigned_attributes_are_followed(rows, family, matrices, fitted):
    theirs = peer.GaussianMixture(3, covariance_type=family, random_state=0).fit(rows)
    ours = GaussianMixture(2, covariance_type=family)
    if fitted:
        ours.fit(rows)
    for name in ("weights_", "means_", matrices):
        setattr(ours, name, getattr(theirs, name))
    np.testing.assert_allclose(ours.score_samples(rows), theirs.score_samples(rows))
    assert ours.bic(rows) == pytest.approx(theirs.bic(rows))


@BOTH
def test_a_change_in_place_is_followed(rows, kind):
    model = kind(2).fit(rows)
    model.means_[0] = 500
    model.weights_[:] = [1, 0]
    assert model.sample(20)[0].min() > 400


def test_half_a_model_is_not_fitted_and_a_wrong_one_is_refused():
    model = GaussianMixture(1)
    model.weights_, model.means_ = [1.0], [[0.0]]
    with pytest.raises(NotFittedError):
        model.sample()
    model.covariances_ = [[[-1.0]]]
    with pytest.raises(DataError, match="covariances_ must be positive definite"):
        model.sample()


@BOTH
def test_the_kind_of_weights_says_how_much_evidence_they_are(rows, kind):
    listed, weights = np.repeat(rows, 3, axis=0), np.full(len(rows), 3)
    for weight_kind, same in (("counts", listed), ("relative", rows)):
        weighted = {"sample_weight": weights, "weight_kind": weight_kind}
        ours, expected = kind(2).fit(rows, **weighted), kind(2).fit(same)
        assert ours.lower_bound_ == pytest.approx(expected.lower_bound_, rel=1e-3)
        if kind is GaussianMixture:
            assert ours.bic(rows, **weighted) == pytest.approx(expected.bic(same), rel=1e-5)


@BOTH
def test_masked_cells_are_missing(rng, rows, kind):
    mask = rng.random(rows.shape) < 0.1
    masked = np.ma.array(np.where(mask, -999, rows * 100).astype(int), mask=mask)
    gappy = masked.astype(float).filled(np.nan)
    ours, expected = kind(2).fit(masked), kind(2).fit(gappy)
    np.testing.assert_array_equal(ours.score_samples(masked), expected.score_samples(gappy))


@BOTH
@pytest.mark.parametrize(
    "setting",
    [{"reg_covar": -1}, {"n_init": 0}, {"init_params": "best"}, {"means_init": np.zeros((3, 2))}],
)
def test_a_bad_setting_is_refused_by_name(rows, kind, setting):
    with pytest.raises(DataError, match=next(iter(setting))):
        kind(2, **setting).fit(rows)


def test_a_handful_of_whole_numbers_shows_no_coarse_grid():
    rows = [[1, 2], [1, 4], [1, 0], [10, 2], [10, 4], [10, 0]]
    assert GaussianMixture(2).fit(rows).means_ == pytest.approx(np.array([[1, 2], [10, 2]]))


def test_with_no_random_state_numpys_global_seed_decides(rng):
    rows, draws = rng.normal(size=(50, 2)), []
    for seed in (3, 3, 4):
        np.random.seed(seed)  # noqa: NPY002
        draws.append(GaussianMixture(1, random_state=None).fit(rows).sample(1)[0].tolist())
    assert draws[0] == draws[1] != draws[2]


@pytest.mark.parametrize("kind", [GaussianMixture, BayesianGaussianMixture])
@pytest.mark.parametrize("family", ["full", "tied", "diag", "spherical"])
def test_reg_covar_lets_in_constant_and_dependent_columns(kind, family, rng):
    truth = np.arange(200) % 2
    rows = rng.normal(6 * truth[:, None], 1, (200, 2))
    rows = np.c_[rows, rows.sum(axis=1), np.full(200, 0.7)]
    model = kind(n_components=2, covariance_type=family, reg_covar=1e-2).fit(rows)
    assert abs(np.corrcoef(model.predict(rows), truth)[0, 1]) > 0.97
    assert np.isfinite(model.score(rows))
    if kind is GaussianMixture and family == "diag":
        assert model.covariances_[:, 3] == pytest.approx(1e-2)
