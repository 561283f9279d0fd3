"""The joint verdict on sets of vectors whose truth is known."""

import numpy as np
import pandas as pd
import pytest

from gmm_core.analysis.decoder import load_encodings
from gmm_core.analysis.latent import check_group, check_latent, is_significant
from gmm_core.errors import DataError


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_standard_normal_rows_are_seldom_called_anything_else(rng):
    verdicts = [check_latent(table).verdict for table in rng.normal(size=(200, 25, 4))]
    assert verdicts.count("standard normal") >= 184


@pytest.mark.parametrize(("rows", "others"), [(100, 0), (2000, 0), (2000, 8)])
def test_a_random_sign_is_caught_though_marginals_and_covariance_are_standard(rng, rows, others):
    x = rng.normal(size=rows)
    report = check_latent(np.c_[x, x * rng.choice([-1, 1], rows), rng.normal(size=(rows, others))])
    assert report.verdict == "not normal"
    assert not is_significant(report.checks.standard)


def test_two_peaks_are_found_in_a_column_or_hidden_by_a_rotation(rng):
    table = rng.normal(size=(4000, 10))
    table[:, 3] = (table[:, 3] + rng.choice([-3, 3], 4000)) / np.sqrt(10)
    assert check_latent(table).reasons[0].startswith("“column 4” is not normal")
    assert check_latent(table @ np.linalg.qr(rng.normal(size=(10, 10)))[0]).verdict == "not normal"


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        (lambda z: z, "standard normal"),
        (lambda z: 1.04 * z, "close"),
        (lambda z: z + 0.02 * (z**2 - 1), "close"),
        (lambda z: z + 0.5, "normal but not standard"),
        (lambda z: z * 1e-3, "normal but not standard"),
        (lambda z: z @ [[1, 0.8], [0, 0.6]], "normal but not standard"),
        (lambda z: np.c_[z, z.sum(axis=1)], "normal but not standard"),
        (np.exp, "not normal"),
        (lambda z: np.r_[z, [[300, 0]]], "not normal"),
        (lambda z: np.r_[0 * z, [[1, 1]]], "not normal"),
    ],
)
def test_the_verdict_follows_the_size_of_the_departure(rng, change, verdict):
    assert check_latent(change(rng.normal(size=(30_000, 2)))).verdict == verdict


def test_unused_dimensions_are_named_and_do_not_spoil_the_verdict(rng):
    codes = pd.DataFrame(rng.normal(size=(100, 2)), columns=["a", "b"])
    padded = codes.assign(faint=0.01 * rng.exponential(size=100), dead=0.1)
    report, plain = check_latent(padded), check_latent(codes)
    assert report.unused.tolist() == [False, False, True, True]
    assert report.verdict == plain.verdict == "standard normal"
    assert report.checks.energy.statistic == pytest.approx(plain.checks.energy.statistic)
    assert "“faint”, “dead”" in report.reasons[-1]


def test_a_measurement_in_small_units_is_not_called_unused(rng):
    table = np.c_[rng.normal([600, 0.1], [300, 0.01], (100, 2)), np.ones(100)]
    assert check_latent(table).unused.tolist() == [False, False, True]


def test_incomplete_rows_are_left_out_and_counted(rng):
    codes = rng.normal(size=(100, 2))
    report = check_latent(np.r_[[[np.nan, 1], [1, np.inf]], codes])
    assert report.missing == 2
    assert report.checks == check_latent(codes).checks


def test_a_group_is_checked_on_the_dimensions_that_the_whole_set_uses(rng):
    codes = np.r_[rng.normal(size=(100, 2)), rng.normal(4, [1, 0.01], size=(100, 2))]
    overall = check_latent(codes)
    assert check_group(codes[:100], overall).verdict == "standard normal"
    assert check_group(codes[100:], overall).verdict == "normal but not standard"
    assert not check_group(codes[100:], overall).unused.any()


def test_the_bundled_encodings_use_every_dimension_and_are_not_normal():
    report = check_latent(load_encodings().means)
    assert not report.unused.any()
    assert report.verdict == "not normal"
    assert "1,000 rows drawn at random" in report.reasons[-1]


@pytest.mark.parametrize(
    ("codes", "reason"),
    [
        (np.full((30, 2), 0.1), "Every row is the same"),
        (np.eye(20), "too few complete rows"),
        (np.full((30, 2), np.nan), "too few complete rows"),
        (np.eye(200)[:, :101], "limit is 100"),
        (np.r_[np.arange(30), 1e200], "too extreme"),
    ],
)
def test_refusals_give_the_reason(codes, reason):
    with pytest.raises(DataError, match=reason):
        check_latent(codes)
