"""The Latent page, as a visitor uses it."""

import numpy as np
import pandas as pd
import pytest

from gmm_core.analysis.decoder import load_encodings
from gmm_ui.session import models

TABS = ("densities", "quantiles", "covariance", "joint", "labels", "scores", "digits")
HOSTILE = "![x](//a.invalid/x.png) <b>%{x}</b> $y$"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def codes(rng, rows, dimensions):
    return pd.DataFrame(rng.normal(size=(rows, dimensions))).add_prefix("z")


def test_measurements_get_a_picture_a_verdict_and_a_way_to_the_vae(visitor, figures, monkeypatch):
    monkeypatch.setattr(models, "result_of", None)
    visitor.open("latent", {"data": "penguins"})
    assert "Not normal" in visitor.text
    assert "hardly latent codes" in visitor.text
    assert len([trace for trace in figures["densities 0"].data if trace.dx]) == 4
    assert "These are encoder means" in visitor.press("Try the VAE").text
    assert "These are sampled codes" in visitor.press("Show sampled codes").text


def test_it_opens_on_the_autoencoder_and_leaves_the_other_pages_their_data(visitor):
    assert "These are encoder means" in visitor.open("latent").text
    assert "Palmer penguins" in visitor.open("data").text
    visitor.open("fit", {"data": "faithful", "k": 2})
    assert "These are encoder means" in visitor.open("latent").text
    assert "data" not in visitor.link
    assert visitor.open("fit").link["data"] == "faithful"
    assert "hardly latent codes" in visitor.open("latent").change("data", "faithful").text


def test_a_random_sign_fails_the_joint_tests_alone(visitor):
    visitor.open("latent", {"data": "iris", "latent.tab": "joint"}).press("Try y = ±x")
    grades = visitor.app.dataframe[0].value.set_index("check")["departure"]
    assert "Not normal" in visitor.text
    assert grades["Energy test"] == "large"
    assert grades["Mean 0 and covariance I"] == "within chance"


def test_a_label_is_shown_beside_all_the_rows(visitor, figures):
    visitor.open("latent", {"data": "vae", "latent.tab": "covariance", "latent.value": 3})
    encodings = load_encodings()
    for slot, rows in enumerate((encodings.means, encodings.means[encodings.digits == 3])):
        (heat,) = figures[f"covariance {slot}"].data
        np.testing.assert_allclose(heat.z, np.cov(rows.T, ddof=0), atol=1e-9)
        assert heat.text[0][0] == f"{rows[:, 0].var():.2f}"


def test_unused_dimensions_are_named_even_if_the_fit_leaves_them_out(visitor, rng):
    visitor.upload(codes(rng, 300, 2).assign(dead=0.25, faint=rng.normal(0, 0.01, 300)))
    visitor.open("latent", {"latent.tab": "scores"})
    assert "Consistent with N(0, I)" in visitor.text
    assert "“dead” and “faint” (2 of 4 dimensions)" in visitor.text
    assert "Scored on the 2 of 4 dimensions" in visitor.text


def test_weights_change_the_verdict(visitor, rng):
    frame = pd.DataFrame({"z": np.r_[rng.normal(size=200), rng.normal(6, size=200)]})
    visitor.upload(frame.assign(w=np.r_[rng.uniform(1, 2, 200), np.zeros(200)]))
    visitor.change("weight", "w").open("latent")
    assert "Consistent with N(0, I)" in visitor.text


def test_the_decoder_draws_from_both_models_and_each_mean(visitor):
    cheap = {"k": 3, "family": "VVI", "alone": 1}
    visitor.open("latent", {"data": "vae", "latent.tab": "digits"} | cheap)
    assert [len(images.proto.imgs) for images in visitor.app.get("image")] == [1, 1, 3]
    assert "fall in gaps" in visitor.press("Draw again").text
    assert "needs all its dimensions" in visitor.open("latent", visitor.link | {"cols": "0.1"}).text


def test_a_label_with_thousands_of_values_shows_the_commonest(visitor, rng):
    names = np.r_[np.repeat(["common"], 100), np.arange(2900)]
    visitor.upload(codes(rng, 3000, 2).assign(label=[f"n{name}" for name in names]))
    visitor.change("labels", ["label"]).open("latent", {"latent.tab": "labels"})
    assert "The 2,881 rarest values are not shown" in visitor.text
    assert "1 value “standard normal”" in visitor.text


def test_every_one_of_a_hundred_dimensions_can_be_reached(visitor, figures, rng):
    visitor.upload(codes(rng, 150, 100)).open("latent", {"latent.dimensions": 97})
    assert figures["densities 0"].layout.xaxis4.title.text == "z99"
    visitor.change("latent.tab", "covariance")
    assert figures["covariance 0"].data[0].z.shape == (100, 100)


def test_five_rows_get_a_reason(visitor, rng):
    visitor.upload(codes(rng, 5, 2)).open("latent")
    assert "too few complete rows" in visitor.text
    assert not visitor.errors


def test_a_skewed_column_is_tested_as_given_unless_a_scale_is_asked_for(visitor, rng):
    visitor.upload(pd.DataFrame({"z": rng.lognormal(size=400)})).open("latent")
    assert "Not normal" in visitor.text
    assert "Consistent with N(0, I)" in visitor.open("latent", {"logs": 0}).text


@pytest.mark.parametrize("dimensions", [1, 3])
def test_awkward_tables_and_stale_settings_raise_nothing(visitor, figures, rng, dimensions):
    frame = codes(rng, 40, dimensions).add_prefix(HOSTILE)
    frame.iloc[0, 1:] = np.nan
    visitor.upload(frame.assign(label=[f"{HOSTILE}{n // 37}" for n in range(40)]))
    stale = {"latent.label": 9, "latent.dimensions": 13, "latent.standardise": 1}
    for tab in TABS:
        for value in (0, 1, 7):
            visitor.open("latent", stale | {"latent.tab": tab, "latent.value": value})
            assert not visitor.errors
    assert {"densities 1", "joint 1", "label covariances", "held out"} <= set(figures)
    assert not any("<b>" in str(figure.to_dict()) for figure in figures.values())


def test_a_long_list_of_unused_dimensions_adds_up(visitor, rng):
    visitor.upload(codes(rng, 300, 2).assign(**{f"dead{n}": 0.25 for n in range(20)}))
    assert "“dead11” and 8 more (20 of 22 dimensions)" in visitor.open("latent").text
