"""Wide tables in which some rows lack most of the columns."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal, ortho_group
from sklearn.metrics import adjusted_rand_score

from gmm_core import Mixture, find_groups, fit_table, load_model, save_model
from gmm_core.preparation.gaps import Gaps, Noise

COLUMNS, NOISE = 12, 0.5


@pytest.fixture
def known(rng):
    """A mixture of three scores, and the Gaussians that it makes of all the columns."""
    axes = ortho_group.rvs(COLUMNS, random_state=rng)[:3]
    roots = rng.normal(size=(2, 3, 3))
    mixture = Mixture([0.3, 0.7], rng.normal(size=(2, 3)), roots @ roots.mT + np.eye(3))
    rest = NOISE * (np.eye(COLUMNS) - axes.T @ axes)
    gaps = Gaps(axes, Noise(NOISE, np.array([0.1, 0.2, 0.3]), 1.0))
    return gaps, mixture, mixture.means @ axes, axes.T @ mixture.covariances @ axes + rest


def predicted(gaps, rows, missing):
    scores = np.where(missing, 0, rows) @ gaps.axes.T
    gaps.predict(scores, missing)
    return scores


@pytest.mark.parametrize("seen", [2, 5, 11])
def test_chances_and_draws_are_those_of_the_cells_themselves(known, seen, rng):
    gaps, mixture, means, covariances = known
    row, missing = rng.normal(size=COLUMNS), np.tile(np.arange(COLUMNS) >= seen, (20_000, 1))
    densities, expected = [], []
    for mean, covariance in zip(means, covariances, strict=True):
        own, away = covariance[:seen, :seen], (row - mean)[:seen]
        densities.append(multivariate_normal(cov=own).pdf(away))
        expected.append(gaps.axes @ (mean + covariance[:, :seen] @ np.linalg.solve(own, away)))
    chances = mixture.weights * densities / (mixture.weights @ densities)

    scores = predicted(gaps, row, missing)
    found = softmax(gaps.log_terms(mixture, scores[:1], missing[:1])[0])
    assert found == pytest.approx(chances, abs=1e-3)
    drawn = gaps.drawn(mixture, scores, missing, rng)
    assert drawn.mean(axis=0) == pytest.approx(chances @ expected, abs=0.05)


def test_scores_are_the_regression_on_the_cells_that_are_there(known, rng):
    gaps, row, seen = known[0], rng.normal(size=COLUMNS), 4
    axes = gaps.axes
    covariance = axes.T * (NOISE / gaps.noise.shares - NOISE) @ axes + NOISE * np.eye(COLUMNS)
    whole = covariance[:, :seen] @ np.linalg.solve(covariance[:seen, :seen], row[:seen])
    assert predicted(gaps, row, np.arange(COLUMNS)[None] >= seen)[0] == pytest.approx(axes @ whole)


def panel(rng, count):
    """Half of the rows have the first quarter of the columns alone."""
    truth = rng.integers(count, size=1200)
    rows = rng.normal(size=(1200, 64)) + rng.normal(size=(count, 64))[truth]
    rows[::2, 16:] = np.nan
    return rows * rng.lognormal(size=64), truth


@pytest.mark.parametrize("count", [3, 8])
def test_rows_with_few_cells_join_their_own_groups(count, rng):
    rows, truth = panel(rng, count)
    groups = find_groups(rows)
    assert groups.n_groups == count and adjusted_rand_score(truth, groups.labels) > 0.9
    order = rng.permutation(len(rows))
    assert adjusted_rand_score(groups.labels[order], find_groups(rows[order]).labels) == 1


def test_scales_that_half_of_the_rows_were_not_asked_make_no_group(rng):
    rows = rng.normal(size=(1000, 6)).repeat(10, axis=1) + rng.normal(size=(1000, 60))
    rows[::2, 12:] = np.nan
    assert find_groups(rows * rng.lognormal(size=60)).n_groups == 1


def test_a_saved_model_places_such_rows_alike(rng, tmp_path):
    frame = pd.DataFrame(panel(rng, 3)[0]).rename(columns="v{}".format)
    result = fit_table(frame)
    save_model(result, tmp_path / "model.json")
    model = load_model(tmp_path / "model.json")
    placed = model.groups.place(model.features.read(frame))
    assert placed.probabilities == pytest.approx(result.groups.placement.probabilities, abs=1e-6)
