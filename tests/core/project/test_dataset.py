import numpy as np
import pandas as pd
import pytest

from gmm_core import DataError, DataSpec, Mixture, fit_table
from gmm_core.project.dataset import build_dataset
from gmm_core.tables.examples import EXAMPLES, load_example
from gmm_core.tables.features import choose_features
from gmm_core.tables.reading import table_from_frame
from gmm_core.tables.source import Source


@pytest.mark.parametrize("key", EXAMPLES)
def test_every_example_fits_whole_and_says_where_it_is_from(key):
    source = load_example(key)
    dataset = build_dataset(source, DataSpec())
    assert not dataset.left_out
    assert not dataset.training.outliers.any()
    assert any(word in source.about for word in ("Generated", "CC", "GPL"))


def test_logarithms_are_undone_and_counts_keep_their_zeros():
    frame = pd.DataFrame({"mass": [1.0, 10, 100], "count": [0, 1, 5]})
    features = choose_features(frame, ["mass", "count"], logs=["mass", "count"])
    assert features.names == ("log(mass)", "log(1 + count)")
    np.testing.assert_allclose(
        features.restore(features.apply(frame), None, np.random.default_rng(0)), frame
    )


def test_principal_components_are_uncorrelated_and_free_of_units(rng):
    frame = pd.DataFrame(
        rng.normal(size=(200, 6)) @ rng.normal(size=(6, 6)), columns=list("abcdef")
    )
    plain, scaled = (
        choose_features(f, list(f), principal=3).apply(f)
        for f in (frame, frame * np.logspace(0, 9, 6))
    )
    np.testing.assert_allclose(np.corrcoef(plain.T), np.eye(3), atol=1e-9)
    np.testing.assert_allclose(scaled, plain, atol=1e-8)


def test_a_table_of_nothing_but_constants_is_refused():
    table = table_from_frame(pd.DataFrame({"a": [1.5] * 9, "b": [2.5] * 9}))
    with pytest.raises(DataError, match="constant"):
        build_dataset(Source("", table, ""), DataSpec(("a", "b")))


def test_flags_for_zeros_do_not_count_against_the_limit_on_columns(rng):
    rows = rng.lognormal(3, 0.5, (300, 60)).round(1) * (rng.random((300, 60)) < 0.6)
    source = Source("t", table_from_frame(pd.DataFrame(rows).add_prefix("c")), digest="")
    assert build_dataset(source, DataSpec(principal=0)).search_data.data.n_columns == 120


def test_a_row_with_no_survey_weight_is_left_out_and_the_weights_still_hold(rng):
    frame = pd.DataFrame({"x": rng.normal(size=50), "survey weight": rng.uniform(1, 2, 50)})
    frame.loc[7, "survey weight"] = np.nan
    dataset = fit_table(frame).dataset
    assert (dataset.columns, dataset.rows_used) == (("x",), 49)


def test_components_that_overlap_in_their_values_are_told_apart_by_their_gaps(rng):
    has_cows = rng.random(900) < 0.4
    frame = pd.DataFrame({"area": rng.normal(3 * has_cows), "cows": rng.normal(70, 9, 900)})
    frame.loc[~has_cows, "cows"] = np.nan
    mixture = Mixture([0.6, 0.4], [[0, 70], [3, 70]], [np.diag([1, 81])] * 2)
    shares = fit_table(frame).dataset.presence(mixture)[:, 1]
    assert shares[0] == 0 and shares[1] > 0.9
