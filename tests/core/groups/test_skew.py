import numpy as np
import pytest
from scipy import stats

from gmm_core.groups import skew


@pytest.mark.parametrize(
    ("curve", "fit", "charge"),
    [
        (stats.johnsonsu(-1.5, 1.2, scale=1.5), skew._as_skewed, 0),
        (stats.johnsonsb(0.8, 0.9, scale=8), skew._as_bounded, skew._TIGHT_BOUNDS),
    ],
)
def test_the_grid_of_scales_comes_close_to_scipys_fit(curve, fit, charge, rng):
    places = np.sort(curve.rvs(500, rng))
    start = curve.dist.fit(places, *curve.args, loc=0, **curve.kwds)
    best = curve.dist.logpdf(places, *start).sum() + 250 * np.log(2 * np.pi)
    assert best - 3 < fit(places, np.ones(500)) + charge <= best + 1e-6


def test_a_plateau_comes_close_to_the_uniform_density(rng):
    places = np.sort(rng.uniform(0, 7, 300))
    best = stats.uniform(places[0], np.ptp(places)).logpdf(places).sum() + 150 * np.log(2 * np.pi)
    assert best - 6 < skew._as_level(places, np.ones(300)) <= best
