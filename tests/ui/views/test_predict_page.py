import re

import numpy as np
import pandas as pd
import pytest

from gmm_core import read_table
from gmm_ui.views.predict import sections


def test_a_long_eruption_predicts_a_long_wait(visitor, figures):
    visitor.open("predict", {"data": "faithful", "k": 2, "given.0": 4.5})
    assert figures["posterior"].data[0].y[1] > 0.999
    assert "between 70 and 92." in visitor.text
    assert "an extrapolation" not in visitor.text
    assert "an extrapolation" in visitor.change("given.0", 40.0).text


def test_two_peaks_are_shown_as_two_with_a_word_on_the_mean(visitor):
    rng = np.random.default_rng(0)
    visitor.upload(
        pd.DataFrame({"x": rng.normal(size=400), "y": rng.normal(np.tile([-8, 8], 200))})
    )
    assert "or between" in visitor.open("predict").text
    assert "valley" in visitor.text


def test_a_column_fitted_in_logs_is_given_in_its_own_units(visitor, figures):
    visitor.open("predict", {"data": "faithful", "logs": 0, "k": 2, "given.0": 2})
    assert figures["predictive"].layout.shapes[0].x0 == np.log(2)
    assert figures["posterior"].data[0].y[0] > 0.99


def test_conditional_synthetic_rows_hold_the_given_value(visitor, figures):
    settings = {
        "data": "faithful",
        "given.0": 2,
        "predict.tab": "synthetic",
        "predict.draw": "given",
    }
    visitor.open("predict", settings)
    synthetic = figures["synthetic"].data[1]
    assert set(synthetic.y) == {2}
    assert 52 < synthetic.x.mean() < 57


def test_a_value_far_from_all_rows_is_refused_and_can_be_changed(visitor):
    visitor.open("predict", {"given.0": "1e20"})
    assert "too far from every" in visitor.errors[0]
    assert not visitor.change("given.0", 45.0).errors


def test_the_box_shows_every_digit_that_is_used(visitor):
    for typed in ("2.86", "2.94", "2.860001"):
        visitor.open("predict", {"data": "faithful", "given.0": typed})
        box = visitor.app.get_by_key("widget given.0")
        assert box.proto.format % box.value == typed


def test_a_zero_informs_a_prediction_and_has_its_chance_among_the_parameters(visitor, rng):
    deep = np.arange(800) % 2
    cost = rng.lognormal(6, 0.5, 800).round() * (rng.random(800) < np.where(deep, 0.95, 0.2))
    visitor.upload(pd.DataFrame({"cost": cost, "depth": rng.normal(20 + 10 * deep)}))
    for known, depth in (("0", 20), ("400", 30)):
        visitor.open("predict", {"given.0": known})
        median = re.search(r"About ([\d.]+) \(the median", visitor.text)[1]
        assert abs(float(median) - depth) < 1
    table = visitor.open("fit", {"fit.tab": "parameters"}).app.dataframe[0].value.set_index("")
    chances = sorted(float(cell.rstrip("%")) for cell in table.loc["cost: zero"])
    np.testing.assert_allclose(chances, [5, 80], atol=5)
    assert "leave out the zeros" in visitor.text


def test_synthetic_rows_are_written_as_the_real_ones_were_typed(visitor, monkeypatch, rng):
    files = []
    monkeypatch.setattr(sections, "download", lambda _, build, *__: files.append(build()))
    lead = rng.lognormal(size=600).round(2)
    answers = rng.choice(["Disagree", "Neutral", "Agree"], 600)
    table = {"lead": np.where(lead < 0.5, "<0.5", lead.astype(str)), "view": answers}
    visitor.upload(pd.DataFrame(table | {"age": rng.normal(40, 9, 600).round()}))
    visitor.open("predict", {"predict.tab": "synthetic"})
    drawn = read_table(files[-1])
    assert abs(np.isinf(drawn.intervals["lead"][:, 0]).mean() - (lead < 0.5).mean()) < 0.06
    assert {word.lower() for word in drawn.levels["view"]} >= {"disagree", "neutral", "agree"}


def test_an_answer_is_given_in_its_words_and_predicted_as_two_chances(visitor, figures, rng):
    ticks = rng.random((400, 6)) < np.where(rng.random((400, 1)) < 0.5, 0.9, 0.1)
    visitor.upload(pd.DataFrame(np.where(ticks, "Yes", "No")).add_prefix("sign "))
    box = visitor.open("predict").app.get_by_key("widget given.0")
    assert box.options == ["No", "Yes"]
    visitor.change("given.0", 1.0)
    bars = figures["predictive"].data[0]
    assert bars.x[1] == pytest.approx(ticks[ticks[:, 0], 1].mean(), abs=0.06)
