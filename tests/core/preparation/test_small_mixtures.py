import numpy as np
import pytest
from scipy import stats

from gmm_core.preparation.small_mixtures import small_mixtures_bic


@pytest.mark.parametrize("ceiling", [9, 0.5])
def test_one_gaussian_has_the_bic_of_scipys_censored_fit(ceiling, rng):
    values = np.sort(rng.normal(size=300))
    exact, above = values[values < ceiling], np.full(np.sum(values > ceiling), ceiling)
    best = stats.norm(*stats.norm.fit(stats.CensoredData(exact, right=above)))
    expected = 3 * np.log(300) - 2 * (best.logpdf(exact).sum() + best.logsf(above).sum())
    found = small_mixtures_bic(np.r_[exact, above[:1]][None], 300, len(above) / 300)
    assert found[0, 0] == pytest.approx(expected, abs=0.01)
