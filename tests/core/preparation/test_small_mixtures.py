import numpy as np
import pytest
from scipy import stats

from gmm_core.preparation.small_mixtures import small_mixtures_bic


@pytest.mark.parametrize("limits", [(-9, 9), (-0.5, 9), (-1, 0.7)])
def test_one_gaussian_has_the_bic_of_scipys_censored_fit(limits, rng):
    values = np.sort(rng.normal(size=300))
    left, right = values[values < limits[0]], values[values > limits[1]]
    exact = values[len(left) : 300 - len(right)]
    known = stats.CensoredData(exact, left=left * 0 + limits[0], right=right * 0 + limits[1])
    best = stats.norm(*stats.norm.fit(known))
    tails = len(left) * best.logcdf(limits[0]) + len(right) * best.logsf(limits[1])
    beyond = np.array([len(left), len(right)]) / 300
    found = small_mixtures_bic(exact[None], 300, np.array([limits]), beyond)[0, 0]
    assert found == pytest.approx(
        3 * np.log(300) - 2 * (best.logpdf(exact).sum() + tails), abs=0.01
    )
