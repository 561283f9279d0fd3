"""The user's rows come back whole, with correct results beside them."""

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import trapezoid
from scipy.stats import multivariate_normal, norm

from gmm_core import DataError, Mixture, Model, read_table, results_table
from gmm_core.preparation.recording import Recording
from gmm_core.preparation.scales import Scale
from gmm_core.tables.features import Features

MIXTURE = Mixture(
    [0.3, 0.7], [[1, 2], [2, 1]], [[[0.4, 0.2], [0.2, 0.3]], [[0.3, -0.1], [-0.1, 0.2]]]
)
SCALES = {"none": Scale(), "log": Scale("log"), "log1p": Scale("log", 1)}
MODEL = Model(Features(("x", "y"), (Recording(),) * 2), MIXTURE)
FILE = b"id,y,x\n007,2.5,1.5\n008,<0.5,2.25\n009,,\n010,1.25,\n011,0.75,3.5\n"


def joint(points):
    parts = zip(MIXTURE.weights, MIXTURE.means, MIXTURE.covariances, strict=True)
    return np.array([w * multivariate_normal(mean, cov).pdf(points) for w, mean, cov in parts])


def test_every_row_keeps_its_place_and_its_own_cells():
    table = read_table(FILE)
    results = results_table(table, MODEL, set_aside=np.arange(5) == 4)
    assert list(results)[:4] == ["id", "y", "x", "component"]
    assert results["id"].tolist() == ["007", "008", "009", "010", "011"]
    assert results["y"][:2].tolist() == [2.5, "<0.5"]
    assert results["set_aside"].tolist() == [False] * 4 + [True]
    assert table.frame["y"].dtype == float


def test_scores_agree_with_scipy_on_the_cells_that_a_row_has():
    results = results_table(read_table(FILE), MODEL)
    only_x = MIXTURE.weights * norm(MIXTURE.means[:, 0], MIXTURE.deviations[:, 0]).pdf(2.25)
    for row, terms in ((0, joint([1.5, 2.5])), (1, only_x), (4, joint([3.5, 0.75]))):
        found, shares = results.iloc[row], terms / terms.sum()
        assert found["component"] == shares.argmax() + 1
        assert [found["probability_1"], found["probability_2"]] == pytest.approx(shares, abs=1e-11)
        assert found["uncertainty"] == pytest.approx(shares.min(), abs=1e-11)
        assert found["log_density"] == pytest.approx(np.log(terms.sum()))


def test_a_row_with_no_fitted_cell_is_blank():
    added = results_table(read_table(FILE), MODEL, imputed=True).iloc[:, 3:]
    assert added.iloc[2].isna().all()
    assert added.drop(index=2).notna().all(axis=None)


def test_new_columns_never_take_a_name_of_the_users():
    table = read_table(b"x,y,Component,gmm_uncertainty\n1.5,2.5,a,u\n2.5,1.5,b,v\n")
    results = results_table(table, MODEL)
    pd.testing.assert_frame_equal(results.iloc[:, :4], table.frame)
    assert all(name.startswith("gmm2_") for name in results.columns[4:])


@pytest.mark.parametrize(
    ("transform", "undo"), [("none", np.array), ("log", np.exp), ("log1p", np.expm1)]
)
def test_imputed_cells_are_the_moments_in_the_users_units(transform, undo):
    model = Model(Features(("x", "y"), (Recording(SCALES[transform]), Recording())), MIXTURE)
    results = results_table(read_table(FILE), model, imputed=True)
    grid = np.linspace(-6, 10, 4001)
    density = joint(np.c_[grid, np.full_like(grid, 1.25)]).sum(axis=0)
    density /= trapezoid(density, grid)
    mean = trapezoid(undo(grid) * density, grid)
    deviation = np.sqrt(trapezoid((undo(grid) - mean) ** 2 * density, grid))
    assert results.loc[3, ["x_imputed", "x_imputed_sd"]].tolist() == pytest.approx(
        [mean, deviation]
    )
    assert results.loc[0, ["x_imputed", "x_imputed_sd"]].tolist() == [1.5, 0]
    assert np.isnan(results.loc[3, "x"])


def test_units_stay_in_the_header_and_the_results_can_be_scored_again():
    model = Model(MODEL.features, MIXTURE, units={"x": "kg"})
    results = results_table(read_table(b"x,y\n1.5 kg,2.5\n2.5 kg,1.5\n3.5 kg,1\n"), model)
    assert results.columns[0] == "x (kg)"
    again = results_table(read_table(results.to_csv(index=False).encode()), model)
    assert again["gmm_log_density"].tolist() == results["log_density"].tolist()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"x,z\n1.5,2\n2.5,3\n", "lacks 1 .*“y”"),
        (b"x,y\n1.5,a\n2.5,b\n", "“y” does not hold numbers"),
        (b"x,y\n1.5 g,2\n2.5 g,3\n4.5 g,1\n", "is in “g”, but the model was fitted in “kg”"),
    ],
)
def test_a_table_that_does_not_suit_the_model_is_refused(content, message):
    with pytest.raises(DataError, match=message):
        results_table(read_table(content), Model(MODEL.features, MIXTURE, units={"x": "kg"}))


def test_one_row_with_an_empty_column_can_be_scored():
    results = results_table(read_table(b"x,y\n2.25,\n"), MODEL, imputed=True)
    assert results["component"].tolist() == [2]
    assert 0 < results["y_imputed"][0] < 3
