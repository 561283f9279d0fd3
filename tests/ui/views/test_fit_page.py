import numpy as np
import pandas as pd
import pytest
import streamlit as st

from gmm_core.project import route
from gmm_core.selection.candidates import ranked
from gmm_ui.charts import palette
from gmm_ui.session import models


def test_it_opens_on_the_best_model_and_says_that_the_criteria_differ(visitor):
    text = visitor.open("fit").text
    assert "the best density, chooses 4 components" in text
    assert "do not overlap, chooses 3." in text


def test_choosing_by_icl_shows_its_model(visitor):
    assert "Shown: 3 components" in visitor.open("fit").change("by", "icl").text


def test_k_and_the_family_can_be_chosen_and_enter_the_link(visitor):
    visitor.open("fit").change("k", 2).change("family", "VVI")
    assert "Shown: 2 components (VVI" in visitor.text
    assert visitor.link == {"k": "2", "family": "VVI"}
    assert "Shown: 4 components" in visitor.press("Back to the best").text


def test_the_parameters_are_in_the_datas_units(visitor):
    table = (
        visitor.open("fit", {"data": "faithful", "k": 2, "fit.tab": "parameters"})
        .app.dataframe[0]
        .value
    )
    waits = table.set_index("").loc["waiting (min): mean"].astype(float)
    np.testing.assert_allclose(waits, [54.5, 80], atol=0.2)


def test_one_column_gets_curves_over_a_histogram_and_the_truth(visitor, figures):
    visitor.open("fit", {"data": "cities"})
    bars, *curves = figures["fit"].data
    assert (bars.y * bars.width).sum() == pytest.approx(1)
    assert [curve.name for curve in curves][2:] == ["mixture", "truth"]
    assert np.trapezoid(curves[2].y, curves[2].x) == pytest.approx(1, abs=0.01)


def test_the_principal_components_are_on_offer(visitor, figures):
    visitor.open("fit").change("view.x", "pc")
    assert figures["fit"].layout.xaxis.title.text.startswith("PC1 (69")


def test_intervals_and_the_ratio_test_run_on_request_and_stay(visitor):
    visitor.open("fit", {"data": "cities", "fit.tab": "trust"})
    assert "bootstrap intervals" not in visitor.text
    text = visitor.press("Refit").press("Test K = 2").text
    assert "95% bootstrap intervals" in text
    assert "no more than chance" in text


def test_a_component_has_the_same_colour_on_compare(visitor, figures):
    visitor.open("fit", {"k": 3}).open("compare")
    centres = [figures[key].data[-1] for key in ("fit", "Maximum likelihood", "Bayesian")]
    for found in centres:
        assert list(found.marker.color) == [palette.colour(k) for k in range(3)]
        np.testing.assert_allclose(found.x, centres[0].x, atol=0.3)


def test_the_best_so_far_can_be_taken_and_the_comparison_taken_up_again(visitor, monkeypatch, rng):
    rank_models, leaders = route.rank_models, []

    def interrupted(data, criterion, *, watcher=None, **options):
        def watch(candidates):
            watcher(candidates)
            if len(candidates) > 20:
                leaders.append(ranked(candidates, "bic")[0])
                st.stop()

        return rank_models(data, criterion, watcher=watcher and watch, **options)

    visitor.upload(pd.DataFrame(rng.normal(size=(200, 2)) + np.arange(200)[:, None] % 2 * 6))
    with monkeypatch.context() as patch:
        patch.setattr(route, "rank_models", interrupted)
        patch.setattr(models, "_SECONDS_BETWEEN_RESULTS", 0)
        assert "Provisional" in visitor.open("fit").text
        visitor.press("Stop, and take the best so far")
    assert f"Only models with {leaders[0].n_components} components were tried" in visitor.text
    assert "chooses 2 components" in visitor.press("Compare every model").text


def test_no_range_of_a_count_is_negative(visitor, rng):
    counts = np.r_[rng.poisson(0.4, 600), rng.poisson(30 * rng.lognormal(0, 0.6, 300))]
    visitor.upload(pd.DataFrame({"visits": counts}))
    table = visitor.open("fit", {"fit.tab": "parameters"}).app.dataframe[0].value
    assert table.iloc[2, 0] == "visits: middle 68%"
    assert table.iloc[2, 1].startswith("0")


def test_a_component_has_no_place_where_its_rows_have_no_amount(visitor, rng, figures):
    is_on = np.arange(600) >= 200
    frame = pd.DataFrame(
        {
            "heat": rng.normal(20 + 30 * is_on, 3),
            "speed": np.where(is_on, rng.normal(1500, 10, 600), 0),
            "load": np.where(is_on, rng.normal(3, 1.5, 600), -9).clip(1),
        }
    )
    visitor.upload(frame.round(2)).open("fit", {"k": 2, "family": "VVI"})
    assert [trace.name for trace in figures["fit"].data if trace.name] == ["2: 67%"]
    table = visitor.change("fit.tab", "parameters").app.dataframe[0].value.set_index("")
    assert table["Component 1"][["speed: mean", "load: mean"]].tolist() == ["–", "≤ 1"]
    assert float(table["Component 2"]["speed: mean"].replace(",", "")) == pytest.approx(1500, abs=2)
