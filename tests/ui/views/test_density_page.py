"""The Density page, as a visitor uses it."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import gaussian_kde

from gmm_core.tables.examples import load_example
from gmm_ui.session import models

TABS = ("overview", "plot", "kernels", "models")
HOSTILE = "![x](//a.invalid/x.png) <b>%{x}</b> $y$"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def traces(figure, kind):
    return [trace for trace in figure.data if trace.type == kind]


def curves(figure):
    return [trace for trace in traces(figure, "scatter") if trace.dx]


def grid_of(curve):
    return curve.x0 + curve.dx * np.arange(len(curve.y))


def openers(figure):
    return [trace.customdata[0] for trace in figure.data if trace.customdata]


def test_it_opens_on_every_curve_and_pair_without_choosing_a_model(visitor, figures, monkeypatch):
    monkeypatch.setattr(models, "result_of", None)
    visitor.open("density")
    assert len(curves(figures["curves 0"])) == 4
    assert len(traces(figures["pairs 0"], "contour")) == 6
    assert "1 of 4 columns and 4 of 6 pairs" in visitor.text
    visitor.change("density.tab", "plot").change("density.tab", "kernels")


@pytest.mark.parametrize("split", ["0", "component"])
def test_groups_add_up_to_the_whole(visitor, figures, split):
    visitor.open("density", {"density.tab": "plot", "density.split": split})
    whole, *parts = curves(figures["density"])
    assert len(parts) >= 3
    np.testing.assert_allclose(sum(part.y for part in parts), whole.y, atol=1e-3 * whole.y.max())


def test_scotts_rule_draws_scipys_curve_and_states_its_bandwidth(visitor, figures):
    visitor.open("density", {"density.tab": "plot", "density.rule": "scott", "density.x": 2})
    oracle = gaussian_kde(load_example("penguins").table.frame["flipper_length_mm"].dropna())
    (curve,) = curves(figures["density"])
    np.testing.assert_allclose(curve.y, oracle(grid_of(curve)), atol=1e-5)
    assert f"is {np.sqrt(oracle.covariance[0, 0]):.2f} in" in visitor.text


def test_a_pair_has_marginals_and_a_surface(visitor, figures):
    visitor.open("density", {"density.tab": "plot", "density.y": 1})
    assert len(traces(figures["density"], "bar")) == 2
    assert "taken together, has 2 clear peaks" in visitor.text
    visitor.change("density.surface", True)
    assert traces(figures["density"], "surface")


def test_stacked_kernels_reach_their_sum(visitor, figures):
    visitor.open("density", {"density.tab": "kernels", "density.rows": 10})
    bumps = np.concatenate([t.y for t in figures["kernels"].data if t.fill == "toself"])
    assert np.isnan(bumps).sum() == 10
    total = curves(figures["kernels"])[0].y.max()
    assert np.nanmax(bumps) == pytest.approx(total, rel=0.02)


def test_one_gaussian_loses_on_two_peaks(visitor, figures):
    visitor.open("density", {"data": "cities", "density.tab": "models"})
    assert "ahead of one Gaussian" in visitor.text
    for curve in curves(figures["models"]):
        assert np.trapezoid(curve.y, grid_of(curve)) == pytest.approx(1, abs=0.02)


def test_bounds_and_log_axes_say_what_they_leave_out(visitor, figures, rng):
    visitor.upload(pd.DataFrame({"dose": np.r_[0, 0, 0, rng.exponential(size=300), 1e6]}))
    visitor.open("density", {"density.tab": "plot", "density.log.0": 0})
    assert "no mass below 0" in visitor.text
    assert "1 row beyond the plot" in visitor.text
    visitor.change("density.bounds.0", "none")
    assert curves(figures["density"])[0].x0 < 0
    visitor.change("density.log.0", "1")
    assert "3 rows at or below zero" in visitor.text
    visitor.change("density.log.0", "0").change("density.bounds.0", "set")
    visitor.change("density.low.0", 0.5)
    assert curves(figures["density"])[0].x0 == 0.5
    assert "must be below" in visitor.change("density.high.0", 0.1).text


def test_a_scaled_column_is_described_in_its_own_units_without_its_zeros(visitor, figures, rng):
    visitor.upload(pd.DataFrame({"spend": np.r_[np.zeros(150), rng.lognormal(6, 1, 600)]}))
    visitor.open("density", {"density.tab": "plot"})
    peak = re.search(r"1 clear peak, near ([\d,]+)", visitor.text)[1]
    assert 250 < float(peak.replace(",", "")) < 650
    assert "Not drawn in “spend”: 150 zeros." in visitor.text
    ticks = figures["density"].layout.xaxis
    shown = [float(text.replace(",", "")) for text in ticks.ticktext]
    np.testing.assert_allclose(np.exp(ticks.tickvals), shown)
    visitor.change("density.bounds.0", "set").change("density.low.0", 100)
    assert "no mass below 100" in visitor.text


def test_a_skewed_column_gives_a_pair_no_more_peaks_than_the_overview(visitor, rng):
    visitor.upload(pd.DataFrame({"a": rng.lognormal(0, 1.2, 800), "b": rng.normal(size=800)}))
    assert "No plot here has more than one" in visitor.open("density").text
    assert "has 1 clear peak" in visitor.change("density.tab", "plot").change("density.y", "1").text


def test_columns_that_the_fit_leaves_out_get_their_reasons(visitor, figures, rng):
    celsius = rng.normal(15, 5, 60)
    visitor.upload(pd.DataFrame({"C": celsius, "F": 1.8 * celsius + 32, "height": 2.5}))
    visitor.open("density")
    assert len(curves(figures["curves 0"])) == 2
    assert "“height” is 2.5 in every row" in visitor.text
    assert "lie on one straight line" in visitor.text
    visitor.open("density", {"density.tab": "models", "density.x": 1})
    assert "the mixture leaves it out" in visitor.text


def test_a_table_of_tallies_gives_the_curve_of_its_rows(visitor, another_visitor, figures, rng):
    rows = pd.DataFrame({"size": rng.normal(20, 3, 2000).round(1)})
    visitor.upload(rows).open("density", {"density.tab": "plot"})
    (expected,) = curves(figures["density"])
    another_visitor.upload(rows.value_counts().reset_index()).change("weight", "count")
    another_visitor.open("density", {"density.tab": "plot"})
    np.testing.assert_allclose(curves(figures["density"])[0].y, expected.y, atol=1e-6)


def test_every_curve_and_pair_of_a_wide_table_can_be_reached(visitor, figures, rng):
    visitor.upload(pd.DataFrame(rng.normal(size=(40, 11))).add_prefix("v")).open("density")
    assert len(openers(figures["curves 0"])) == 11
    reached = set()
    for across in (1, 5, 9):
        for up in range(across + 1, 12, 4):
            visitor.open("density", {"density.across": across, "density.up": up})
            reached |= set(openers(figures["pairs 0"]))
    assert len(reached) == 55


def test_a_hundred_split_columns_send_under_three_megabytes(visitor, figures, rng):
    frame = pd.DataFrame(rng.normal(size=(400, 100))).add_prefix("v")
    visitor.upload(frame.assign(group=rng.choice(list("abcdefghijkl"), 400)))
    visitor.open("density", {"density.split": 100, "density.up": 98, "density.curves": 37})
    visitor.change("density.up", "50")
    assert len(openers(figures["pairs 0"])) == 16
    assert sum(len(figures[key].to_json()) for key in ("curves 0", "pairs 0")) < 3e6
    assert "2 other values" in [trace.name for trace in figures["pairs 0"].data]


@pytest.mark.parametrize("shape", [(5, 1), (5, 3), (2, 1), (60, 2)])
def test_awkward_tables_and_stale_settings_raise_nothing(visitor, figures, rng, shape):
    frame = pd.DataFrame(rng.lognormal(size=shape)).add_prefix(HOSTILE)
    frame.iloc[0, 1:] = np.nan
    visitor.upload(frame.assign(label=[f"{HOSTILE}{n % 2}" for n in range(len(frame))]))
    stale = {"density.x": 7, "density.y": 1, "density.up": 9, "density.log.0": 1}
    for tab in TABS:
        for split in (shape[1], "component"):
            visitor.open("density", stale | {"density.tab": tab, "density.split": split})
            assert not visitor.errors
    assert {"curves 0", "density", "kernels"} <= set(figures)
    assert not any("<b>" in str(figure.to_dict()) for figure in figures.values())
