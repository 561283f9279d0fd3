"""Both estimators behave as scikit-learn expects."""

import pickle

import numpy as np
import pytest
from sklearn import mixture as peer
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from gmm_core import BayesianGaussianMixture, GaussianMixture
from tests import oracle

EXCUSED = {
    "check_array_api_input": "Two of its columns follow exactly from others, which is refused.",
    "check_sample_weight_equivalence_on_dense_data": (
        "It fits 30 columns to fewer rows, which is refused for a full covariance. "
        "test_search.py checks that weights equal repeated rows."
    ),
}


@parametrize_with_checks(
    [GaussianMixture(), BayesianGaussianMixture(2)],
    expected_failed_checks=lambda _: EXCUSED,
    xfail_strict=True,
)
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check would skip itself
    check(estimator)


def test_a_grid_search_over_a_pipeline_finds_the_count(rng):
    rows = np.r_[rng.normal(0, 1, (150, 2)), rng.normal(8, 1, (150, 2))]
    pipeline = make_pipeline(StandardScaler(), GaussianMixture())
    folds = KFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(pipeline, {"gaussianmixture__n_components": [1, 2, 8]}, cv=folds).fit(
        rows
    )
    assert search.best_params_ == {"gaussianmixture__n_components": 2}


@pytest.mark.parametrize(
    "model", [GaussianMixture(3, covariance_type="VEV"), BayesianGaussianMixture(5)]
)
def test_a_clone_and_a_pickle_give_the_same_answers(model):
    rows = oracle.penguins()[0]
    fitted = clone(model).fit(rows)
    for copy in (pickle.loads(pickle.dumps(fitted)), clone(fitted).fit(rows)):
        assert (copy.predict_proba(rows) == fitted.predict_proba(rows)).all()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("family", "precisions"),
    [
        ("full", [np.eye(3)] * 2),
        ("tied", np.eye(3)),
        ("diag", np.ones((2, 3))),
        ("spherical", np.ones(2)),
    ],
)
def test_plain_em_and_its_attributes_match_scikit_learn(rng, family, precisions):
    rows = oracle.random_mixture(rng, 2, 3, spread=1).sample(300, rng)[0]
    settings = {"covariance_type": family, "tol": 0, "max_iter": 7, "weights_init": [0.3, 0.7]}
    settings |= {"means_init": rows[:2], "precisions_init": precisions}
    ours = GaussianMixture(2, **settings).fit(rows)
    theirs = peer.GaussianMixture(2, reg_covar=0, **settings).fit(rows)
    for name in (
        "weights",
        "means",
        "covariances",
        "precisions",
        "precisions_cholesky",
        "lower_bound",
        "n_iter",
    ):
        np.testing.assert_allclose(
            getattr(ours, f"{name}_"), getattr(theirs, f"{name}_"), atol=1e-9
        )
    assert (ours.bic(rows), ours.aic(rows)) == pytest.approx((theirs.bic(rows), theirs.aic(rows)))
    doubt = -np.log(theirs.predict_proba(rows).max(axis=1)).sum()
    assert ours.icl(rows) == pytest.approx(theirs.bic(rows) + 2 * doubt)
