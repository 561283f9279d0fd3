"""Intervals, tests and imputations mean what they say."""

import numpy as np
import pytest

from gmm_core import GaussianMixture, Mixture, prepare
from gmm_core.analysis.bootstrap import bootstrap
from gmm_core.analysis.ratio_test import ratio_test
from gmm_core.analysis.validation import cross_validate
from gmm_core.families import FULL
from gmm_core.prediction.imputation import impute
from gmm_core.prediction.predictive import (
    highest_density_intervals,
    highest_density_levels,
    tail_probability,
)
from tests import oracle

PAIR = Mixture([0.35, 0.65], [[0], [5]], [[[1]], [[1.44]]])


def test_bootstrap_intervals_cover_the_truth_as_often_as_they_say(rng):
    hits = []
    for _ in range(90):
        rows = PAIR.sample(300, rng)[0]
        fitted = GaussianMixture(2, means_init=PAIR.means).fit(rows).mixture_
        result = bootstrap(prepare(rows), fitted, FULL, rows[:1], resamples=39, level=0.9)
        true = (PAIR.weights, PAIR.means, PAIR.deviations)
        hits.append(
            [
                ((low <= t) & (t <= high)).mean()
                for (low, high), t in zip(result.intervals, true, strict=True)
            ]
        )
    np.testing.assert_allclose(np.mean(hits, axis=0), 0.9, atol=0.08)


def test_only_rows_near_the_border_are_unstable(rng):
    rows = PAIR.sample(300, rng)[0]
    fitted = GaussianMixture(2).fit(rows).mixture_
    grid = np.linspace(0, 5, 501)[:, None]
    border = grid[fitted.scores(grid).confidence.argmin()]
    stability = bootstrap(prepare(rows), fitted, FULL, [[0], border, [5]], resamples=60).stability
    np.testing.assert_allclose(stability, [1, 0.5, 1], atol=0.2)


def p_value(rows, replicates=19):
    return ratio_test(
        prepare(rows), GaussianMixture(1).fit(rows).mixture_, FULL, replicates=replicates
    ).p_value


def test_the_ratio_test_sees_a_second_component(rng):
    assert p_value(PAIR.sample(200, rng)[0]) == 0.05


def test_the_ratio_tests_p_values_are_even_when_there_is_none(rng):
    values = [p_value(rng.normal(0, 3, (80, 1)).round(), replicates=9) for _ in range(30)]
    assert np.mean(values) == pytest.approx(0.55, abs=0.17)


def test_imputation_is_the_conditional_mean_and_deviation(rng):
    mixture = oracle.random_mixture(rng, 3, 4)
    rows = oracle.with_gaps(mixture.sample(30, rng)[0], 0.4, rng)
    filled, deviations = impute(mixture, rows)
    for row, shares, *found in zip(
        rows, oracle.responsibilities(mixture, rows), filled, deviations, strict=True
    ):
        parts = [
            oracle.completed(m, c, row)
            for m, c in zip(mixture.means, mixture.covariances, strict=True)
        ]
        mean = shares @ [centre for centre, _ in parts]
        variance = shares @ [np.diag(spread) + (centre - mean) ** 2 for centre, spread in parts]
        np.testing.assert_allclose(found, [mean, np.sqrt(variance)], atol=1e-8)


def test_a_highest_density_region_skips_the_valley_and_holds_its_mass(rng):
    mixture = Mixture([0.5, 0.5], [[-6], [6]], [[[1]], [[1]]])
    expected = [(-7.96, -4.04), (4.04, 7.96)]
    np.testing.assert_allclose(highest_density_intervals(mixture), expected, atol=0.02)
    densities = np.exp(mixture.log_density(mixture.sample(20_000, rng)[0]))
    assert (densities > highest_density_levels(mixture, [0.8])).mean() == pytest.approx(
        0.8, abs=0.015
    )


def test_values_are_strange_only_far_from_every_component():
    assert tail_probability(PAIR, {0: 5 + 1.96 * 1.2}) == pytest.approx(0.05, abs=1e-3)


def test_no_row_is_scored_by_a_model_that_saw_it():
    def memoriser(training, weights, test):
        return np.isin(test[:, 0], training).astype(float)

    assert cross_validate(np.arange(23.0)[:, None], None, {"it": memoriser}).mean("it") == (0, 0)
