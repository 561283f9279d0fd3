"""Counts on a bound, long tails, peaks, and what is sent to be drawn."""

import numpy as np
import pandas as pd
import pytest
import seaborn
from matplotlib.figure import Figure
from scipy import stats
from scipy.signal import find_peaks

from gmm_core.density import views
from gmm_core.density.estimate import kde
from gmm_core.density.rows import counted_rows, unweighted
from gmm_core.density.tails import with_smooth_tails
from gmm_ui.charts.columns import label_groups


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


def mass(estimate):
    return np.trapezoid(estimate.density, estimate.axes[0])


@pytest.mark.parametrize("law", [stats.poisson(2), stats.poisson(0.5), stats.geom(0.4, loc=-1)])
def test_counts_keep_the_shape_of_their_probabilities(rng, law):
    estimate, counts = kde(law.rvs(5000, rng)), np.arange(4)
    heights = np.interp(counts, estimate.axes[0], estimate.density)
    assert law.pmf(heights.argmax()) == pytest.approx(law.pmf(counts).max())
    np.testing.assert_allclose(heights / heights.sum(), law.pmf(counts) / law.cdf(3), atol=0.1)
    assert estimate.axes[0][0] == 0
    assert mass(estimate) == pytest.approx(1, abs=0.002)


def test_a_rounded_measurement_keeps_its_height_at_the_bound(rng):
    assert kde(rng.exponential(size=5000).round(1)).density[0] > 0.8


@pytest.mark.parametrize("weighted", [False, True])
def test_scotts_curve_is_seaborns(rng, weighted):
    values, weights = rng.gamma(2, size=300), rng.random(300) if weighted else None
    x, y = seaborn.kdeplot(x=values, weights=weights, ax=Figure().subplots()).lines[0].get_data()
    estimate = kde(values, "scott", weights=weights, bounds=None)
    np.testing.assert_allclose(np.interp(x, estimate.axes[0], estimate.density), y, atol=3e-4)


def test_a_long_tail_loses_its_bumps_and_nears_the_truth(rng):
    plain = kde(rng.lognormal(size=2000))
    smooth, tail = with_smooth_tails(plain), plain.axes[0] > 4
    truth = stats.lognorm(1).pdf(plain.axes[0][tail])
    errors = [np.abs(e.density[tail] - truth).sum() for e in (plain, smooth)]
    bumps = [len(find_peaks(e.density[tail], prominence=1e-4)[0]) for e in (plain, smooth)]
    assert errors[1] < 0.6 * errors[0]
    assert bumps[1] < bumps[0] / 3
    assert mass(smooth) == pytest.approx(mass(plain), abs=0.005)
    parts = views.split_by_label(smooth, rng.integers(3, size=2000)).values()
    np.testing.assert_allclose(sum(part.density for part in parts), smooth.density, atol=1e-3)


def test_a_small_tight_group_in_a_long_tail_keeps_its_peak(rng):
    plain = kde(np.r_[rng.lognormal(size=2000), rng.normal(25, 0.1, 30)])
    heights = [np.interp(25, e.axes[0], e.density) for e in (plain, with_smooth_tails(plain))]
    assert heights[1] > 0.65 * heights[0]


@pytest.mark.parametrize("columns", [1, 2])
def test_peaks_are_those_of_the_groups(rng, columns):
    rows = rng.normal(size=(900, columns))
    assert len(views.peaks(kde(rows))) == 1
    found = views.peaks(kde(rows + 7 * rng.integers(3, size=(900, 1))))
    assert sorted(found[:, 0]) == pytest.approx([0, 7, 14], abs=0.7)


def test_thinning_keeps_the_mass_of_a_narrow_peak(rng):
    estimate = kde(rng.normal(500 * rng.integers(3, size=900)), factor=0.5)
    thin = views.coarsened(estimate, 200)
    assert len(thin.axes[0]) <= 200 < len(estimate.axes[0])
    assert mass(thin) == pytest.approx(1, abs=0.02)


def test_sampled_rows_follow_their_weights(rng):
    whole = counted_rows(3, np.array([1e9, 0, 3e9]), 4000)
    assert np.bincount(whole.positions) / 4000 == pytest.approx([0.25, 0, 0.75], abs=0.03)
    kept = unweighted(counted_rows(4000, np.tile([0.5, 1.5], 2000), 4000)).positions
    assert np.mean(kept % 2) == pytest.approx(0.75, abs=0.03)


def test_rare_and_empty_labels_share_the_last_code():
    groups = label_groups(pd.Series(["c", "c", "a", "a", "b", None]), 2)
    assert (groups.names, groups.codes.tolist(), groups.pooled) == (
        ("a", "c"),
        [1, 1, 0, 0, 2, 2],
        1,
    )
