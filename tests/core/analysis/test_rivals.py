"""Held-out scores against the entropies of known distributions."""

import numpy as np
import pytest
from scipy import stats

from gmm_core import GaussianMixture, kde
from gmm_core.analysis import rivals
from gmm_core.analysis.rivals import GAUSSIAN, KERNELS, MIXTURE, STANDARD
from gmm_core.density.estimate import Smoothing
from gmm_core.density.views import mixture_on


def two_components(rows, weights):
    return GaussianMixture(2, n_init=8).fit(rows, sample_weight=weights).mixture_


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def against_kernels(rows, **options):
    return rivals.against_kernels(
        rows, None, [0], two_components, kde(rows[:, 0], **options), Smoothing()
    )


def test_the_true_model_scores_its_entropy_and_no_fitted_one_beats_it(rng):
    scores = rivals.against_standard(rng.normal(size=(1000, 3)), None, [0, 2], two_components)
    assert scores.mean(STANDARD)[0] == pytest.approx(-2 * stats.norm.entropy(), abs=0.08)
    assert all(scores.lead(STANDARD, other)[0] > -0.005 for other in (GAUSSIAN, MIXTURE))


def test_two_peaks_favour_the_mixture_and_the_kernels(rng):
    rows = rng.normal(8 * rng.integers(2, size=(800, 1)), size=(800, 2))
    rows[:20, 0] = np.nan
    scores = against_kernels(rows)
    assert len(scores.weights) == 780
    for name in (MIXTURE, KERNELS):
        assert scores.mean(name)[0] == pytest.approx(-stats.norm.entropy() - np.log(2), abs=0.08)
    assert rivals.winner_sentence(scores).endswith("ahead of one Gaussian.")


def test_one_negative_row_is_scored_though_its_fold_would_find_a_bound(rng):
    scores = against_kernels(np.r_[rng.exponential(size=300), -0.05][:, None])
    assert np.isfinite(scores.log_densities[KERNELS]).sum() == 301


def test_cutting_rows_off_gives_the_kernels_no_advantage(rng):
    scores = against_kernels(rng.normal(size=(1500, 1)), bounds=(0, None))
    assert scores.lead(KERNELS, GAUSSIAN)[0] == pytest.approx(0, abs=0.04)


def test_a_mixture_keeps_its_mass_on_a_log_axis(rng):
    rows = rng.normal(50, 5, (500, 1))
    estimate = kde(rows, log=True)
    density = mixture_on(estimate, rivals.one_gaussian(rows, None))
    assert np.trapezoid(density, estimate.axes[0]) == pytest.approx(1, abs=0.005)
