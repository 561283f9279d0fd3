"""The bundled autoencoder's encodings and decoder belong together."""

import numpy as np
import pytest
from sklearn.neighbors import NearestCentroid

from gmm_core.analysis.decoder import BUNDLED, decode, load_encodings, shares_in_gaps
from gmm_core.errors import DataError


def test_decoded_images_look_like_their_digits():
    encodings = load_encodings()
    images, digits = decode(encodings.means[::10]), encodings.digits[::10]
    assert images.shape == (500, 28, 28)
    assert 0 <= images.min() < 0.01 < 0.99 < images.max() <= 1
    centres = images[:, 13:15, 13:15].mean(axis=(1, 2))
    assert centres[digits == 0].mean() < 0.1 < 0.8 < centres[digits == 1].mean()
    flat = images.reshape(500, -1)
    assert NearestCentroid().fit(flat[::2], digits[::2]).score(flat[1::2], digits[1::2]) > 0.7


def test_sampled_codes_scatter_by_the_encoders_deviations():
    encodings = load_encodings()
    noise = (encodings.sample(np.random.default_rng(0)) - encodings.means) / encodings.deviations
    assert noise.shape == (5000, 10)
    assert noise.std(axis=0) == pytest.approx(1, abs=0.05)


def test_the_bundled_model_is_under_a_megabyte():
    assert 0 < sum(path.stat().st_size for path in BUNDLED.glob("mnist_*")) < 1_000_000


@pytest.mark.parametrize("codes", [np.zeros((3, 9)), np.full(10, np.nan)])
def test_codes_that_do_not_fit_are_refused(codes):
    with pytest.raises(DataError, match="10 dimensions"):
        decode(codes)


def test_about_one_fresh_draw_in_twenty_falls_in_a_gap_and_far_ones_all_do():
    codes, fresh = np.random.default_rng(0).normal(size=(2, 2000, 4))
    assert shares_in_gaps(codes, fresh, fresh + 20) == pytest.approx([0.05, 1], abs=0.02)
