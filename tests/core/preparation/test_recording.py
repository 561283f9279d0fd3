"""Scales, limits, zeros and weights: that each is found, and that the fit then gets it right."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from gmm_core import DataSpec, GaussianMixture, ModelSpec, fit_table, read_table

ONE = ModelSpec(components=1, family="full", alone=True)

SCALES = {
    "none": lambda rng: rng.normal(50, 8, 800),
    "log": lambda rng: rng.lognormal(3, 1, 800),
    "share": lambda rng: 1 / (1 + np.exp(rng.normal(0, 2, 800))),
    "signed": lambda rng: np.sinh(rng.normal(1, 2.5, 800)),
}


@pytest.mark.parametrize("kind", SCALES)
def test_a_column_gets_the_scale_on_which_it_is_gaussian(kind, rng):
    frame = pd.DataFrame({"x": SCALES[kind](rng)})
    assert fit_table(frame, model=ONE).dataset.features.scales[0].kind == kind
    assert fit_table(frame, DataSpec(as_given=True), ONE).dataset.features.transforms == ("none",)


def test_two_unequal_groups_are_no_reason_for_a_logarithm(rng):
    frame = pd.DataFrame({"x": np.r_[rng.normal(10, 2, 700), rng.normal(30, 2, 100)]})
    assert fit_table(frame, model=ONE).dataset.features.transforms == ("none",)


def test_the_fit_to_cells_below_a_limit_maximises_the_censored_likelihood(rng):
    values = rng.normal(10, 2, 500).round(4)
    seen = values[values >= 9]
    text = "x\n" + "\n".join("<9" if value < 9 else str(value) for value in values)
    fit = fit_table(read_table(text.encode()), DataSpec(plain=("x",)), ONE).fit

    def loss(parameters):
        normal = stats.norm(*parameters)
        return -normal.logpdf(seen).sum() - (500 - len(seen)) * normal.logcdf(9)

    best = optimize.minimize(loss, [10, 2], method="Nelder-Mead", options={"xatol": 1e-7})
    assert [fit.mixture.means[0, 0], fit.mixture.deviations[0, 0]] == pytest.approx(
        best.x, abs=0.01
    )
    assert fit.log_likelihood == pytest.approx(-best.fun, abs=0.02)


def test_piles_at_the_limits_of_several_columns_give_the_uncensored_parameters(rng):
    covariance = 0.6 + 0.4 * np.eye(3)
    rows = rng.multivariate_normal(np.zeros(3), covariance, 4_000).round(3)
    frame = pd.DataFrame(rows.clip([-0.5, -0.3, -9], [9, 9, 0.6]), columns=list("abc"))
    result = fit_table(frame, DataSpec(plain=tuple("abc")), ONE)
    assert result.fit.mixture.means[0] == pytest.approx(0, abs=0.06)
    assert result.fit.mixture.covariances[0] == pytest.approx(covariance, abs=0.1)


def test_zeros_beside_amounts_are_none_and_no_component(rng):
    amounts = rng.lognormal(4, 0.6, (900, 2)).round(2) * (rng.random((900, 2)) < [0.7, 1])
    result = fit_table(pd.DataFrame(amounts, columns=["milk", "bread"]))
    assert result.fit.mixture.n_components == result.groups.n_groups == 1
    drawn = result.groups.sample(4_000, rng)[0]
    assert (drawn == 0).mean().tolist() == pytest.approx([0.3, 0], abs=0.04)


def test_one_slip_costs_its_cell_and_not_its_row(rng):
    frame = pd.DataFrame(rng.normal(170, 8, (300, 3)).round(1), columns=list("abc"))
    frame.loc[7, "b"] *= 100
    dataset = fit_table(frame, model=ONE).dataset
    assert np.argwhere(dataset.cells.unusable).tolist() == [[7, 1]]
    assert dataset.training.n_rows == 300


@pytest.mark.parametrize("factor", [1e-3, 1, 5_000])
def test_survey_weights_add_no_evidence_whatever_their_size(factor, rng):
    rows, weights = rng.normal(size=(300, 2)), rng.lognormal(0, 0.3, 300)
    frame = pd.DataFrame(rows, columns=["a", "b"]).assign(w=weights * factor)
    result = fit_table(frame, DataSpec(weight="w"))
    assert result.fit.mixture.n_components == 1
    assert result.dataset.training.total == pytest.approx(weights.sum() ** 2 / (weights @ weights))


def test_counts_are_as_many_rows(rng):
    rows, counts = rng.normal(size=(40, 2)), rng.integers(1, 6, 40)
    counted = GaussianMixture().fit(rows, sample_weight=counts, weight_kind="counts")
    repeated = GaussianMixture().fit(np.repeat(rows, counts, axis=0))
    assert counted.covariances_ == pytest.approx(repeated.covariances_, rel=1e-6)
