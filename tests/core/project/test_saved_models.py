"""The JSON form of a model: exact, stable across versions, and strict about faults."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

from gmm_core import (
    DataError,
    Mixture,
    Model,
    ModelSpec,
    fit_table,
    load_model,
    read_table,
    results_table,
    save_model,
    select_model,
)
from gmm_core.preparation.recording import Recording
from gmm_core.preparation.scales import Scale
from gmm_core.project.saving import model_json, model_of
from gmm_core.tables.features import Features, choose_features

VERSION_1 = Path(__file__).with_name("saved_model_v1.json")


def test_a_file_of_version_1_still_scores_as_documented():
    model = load_model(VERSION_1)
    frame = pd.DataFrame({"visits": [0, 3], "größe": [9.0, 14.0], "mass": [5.0, 40.0]})
    plain = np.c_[np.log(frame["mass"]) - 2, frame["größe"] - 10, np.log1p(frame["visits"]) - 1]
    rows = plain @ np.array([[0.5, 0.25, 0], [-1, 0.125, 2]]).T
    density = 0.25 * multivariate_normal([-1, 0.5], [[1, 0.3], [0.3, 2]]).pdf(rows)
    density += 0.75 * multivariate_normal([2, -0.25], [[0.5, -0.1], [-0.1, 1.5]]).pdf(rows)
    assert model.mixture.log_density(model.features.apply(frame)) == pytest.approx(np.log(density))
    assert model.units == {"mass": "g"}
    assert (
        load_model(model_json(model)).features.apply(frame) == model.features.apply(frame)
    ).all()


def test_a_model_comes_back_bit_for_bit(tmp_path):
    rng = np.random.default_rng(0)
    scale, roots = np.array([1e-90, 1, 1e90]), rng.normal(size=(4, 3, 5))
    mixture = Mixture(
        rng.dirichlet(np.ones(4)),
        rng.normal(size=(4, 3)) * scale,
        roots @ roots.mT * np.outer(scale, scale),
    )
    features = Features(
        ('a "b"\\', "身長 🐧", "\x1b[0m"),
        tuple(Recording(Scale(*s)) for s in (["log"], [], ["log", 1])),
    )
    save_model(Model(features, mixture), tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert loaded.features.names == features.names
    for part in ("weights", "means", "covariances"):
        assert np.array_equal(getattr(loaded.mixture, part), getattr(mixture, part))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_model_saved_again_by_a_windows_editor_loads(encoding):
    content = VERSION_1.read_text("utf-8").replace("\n", "\r\n").encode(encoding)
    assert load_model(content).features.columns[1] == "größe"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 3', "format version 3"),
        ('"version": 1', '"version": true', "version must be 1"),
        ("gmm-explorer-model", "other", "not a model"),
        ('"family": "VVV",', "", "exactly these fields"),
        ('"family": "VVV"', '"family": "VVV", "offset": 3', "exactly these fields"),
        ('"family": "VVV"', '"family": "VVV", "family": "EEE"', "repeats a field"),
        ('"VVV"', '"round"', "mclust code"),
        ('"log1p"', '"sqrt"', "transform of “visits”"),
        ('"visits"', '"mass"', "repeats a column"),
        ('"visits"', r'"\ud800"', "must have a name"),
        ("[0.25, 0.75]", "[0.25, 0.5]", "sum to 1"),
        ("[0.25, 0.75]", "[true, false]", "finite numbers"),
        ("[0.25, 0.75]", '["0.25", 0.75]', "finite numbers"),
        ("[-1.0, 0.5]", "[NaN, 0.5]", "finite numbers"),
        ("[-1.0, 0.5]", f"[{10**400}, 0.5]", "finite numbers"),
        ("[-1.0, 0.5]", "[-1.0]", "equal lengths"),
        ("[2.0, 10.0, 1.0]", "[2.0, 10.0]", "each of the 3 columns"),
        (", [-1.0, 0.125, 2.0]", "", "Each mean must have 1"),
        ("[0.3, 2.0]", "[0.3, -2.0]", "component 1 is not symmetric positive"),
    ],
)
def test_a_fault_is_named(old, new, message):
    with pytest.raises(DataError, match=message):
        load_model(VERSION_1.read_text("utf-8").replace(old, new).encode())


@pytest.mark.parametrize("content", [b"", b"x,y\n1,2", b"\xff\xfe\xfd", b"[" * 100_000, b"[1]"])
def test_other_files_are_refused(content):
    with pytest.raises(DataError, match="not a model"):
        load_model(content)


@pytest.mark.parametrize("wrong", [None, True, "", -1, [], [[]], {}, [{}], {"name": []}])
def test_any_field_of_the_wrong_type_is_refused(wrong):
    fields = json.loads(VERSION_1.read_bytes())
    for record in (fields, fields["projection"], fields["columns"][0]):
        for key, right in list(record.items()):
            if (key, wrong) == ("unit", None):
                continue
            record[key] = wrong
            with pytest.raises(DataError):
                load_model(json.dumps(fields).encode())
            record[key] = right


def test_version_1_takes_a_typed_limit_for_a_missing_cell_as_it_always_has():
    tables = (
        read_table(f"visits,größe,mass\n0,9,5\n3,{cell},40\n2,11,8".encode()) for cell in ("<7", "")
    )
    typed, blank = (results_table(table, load_model(VERSION_1)) for table in tables)
    assert typed["log_density"].tolist() == blank["log_density"].tolist()
    assert "group" not in typed


def test_a_mixture_is_saved_under_the_family_that_it_was_fitted_in(rng):
    frame = pd.DataFrame(rng.normal(size=(80, 2)) + 6 * (np.arange(80) % 2)[:, None]).add_prefix(
        "x"
    )
    fitted = select_model(frame, n_components=2, families="VEE").best
    model = Model(choose_features(frame, list(frame)), fitted.mixture_)
    assert load_model(model_json(model)).family.code == "VEE"


@pytest.fixture(scope="module")
def recorded():
    """A table with a limit, zeros and a slip, and its model."""
    rng, group = np.random.default_rng(0), np.arange(300) % 2
    titres = np.exp(rng.normal(3 * group, 0.6)).round(2)
    spend = np.exp(rng.normal(4 + group, 0.4)).round(2) * (rng.random(300) > 0.3)
    spend[5] = 4e9
    lines = (f"{'<0.8' if t < 0.8 else t},{s}" for t, s in zip(titres, spend, strict=True))
    table = read_table("\n".join(["titre,spend", *lines]).encode())
    return table, model_of(fit_table(table, model=ModelSpec(2, "full", alone=True)))


def test_scales_limits_and_groups_come_back_and_score_the_same(recorded):
    table, model = recorded
    results = results_table(table, load_model(model_json(model)))
    pd.testing.assert_frame_equal(results, results_table(table, model))
    assert (results["group"] == np.arange(300) % 2 + 1).mean() > 0.97
    assert results.loc[5, ["unusual", "unusual_cells"]].tolist() == [True, "spend"]


def test_no_damage_to_version_2_gets_past_a_clear_refusal(recorded):
    table, model = recorded

    def places(node):
        for key in node if isinstance(node, dict) else range(min(len(node), 2)):
            yield node, key
            if isinstance(node[key], dict | list):
                yield from places(node[key])

    fields, refusals = json.loads(model_json(model)), 0
    for node, key in list(places(fields)):
        kept = node[key]
        for node[key] in ("x", [], -1):
            try:
                results_table(table, load_model(json.dumps(fields).encode()))
            except DataError:
                refusals += 1
        node[key] = kept
    assert refusals > 200


def test_the_file_lists_no_cells_but_the_two_ends_of_a_range(rng):
    cells = [float(f"{value:.3g}") for value in rng.lognormal(3, 1.5, 3_000)]
    result = fit_table(pd.DataFrame({"titre": cells}), model=ModelSpec(components=1, alone=True))
    numbers = []
    json.loads(model_json(model_of(result)), parse_float=lambda text: numbers.append(float(text)))
    assert set(numbers) & set(cells) <= {min(cells), max(cells), 1.0}


def test_cells_at_a_limit_score_the_same_after_saving(rng):
    frame = pd.DataFrame(
        rng.normal(size=(600, 2)).round(1).clip([-0.5, -9], [9, 0.8]), columns=["a", "b"]
    )
    result = fit_table(frame, model=ModelSpec(components=1, alone=True))
    table, model = result.dataset.source.table, model_of(result)
    assert [recording.limits for recording in model.features.recordings] == [
        (-0.5, np.inf),
        (-np.inf, 0.8),
    ]
    pd.testing.assert_frame_equal(
        results_table(table, load_model(model_json(model))), results_table(table, model)
    )


def test_a_row_with_gaps_is_projected_as_documented_after_saving(rng):
    frame = pd.DataFrame(rng.normal(size=(300, 3)) @ rng.normal(size=(3, 40))).add_prefix("x")
    frame += rng.normal(size=frame.shape)
    saved = model_json(model_of(fit_table(frame, model=ModelSpec(components=1, alone=True))))
    *arrays, noise = json.loads(saved)["projection"].values()
    centre, loadings, spreads = map(np.array, arrays)
    frame.iloc[0, 10:] = np.nan
    lost = (loadings * spreads)[:, 10:]
    scores = loadings @ np.nan_to_num(frame.iloc[0].to_numpy() - centre)
    signal = np.diag(1 - np.array(noise["shares"]))
    expected = np.linalg.solve(np.eye(len(lost)) - lost @ lost.T @ signal, scores)
    np.testing.assert_allclose(load_model(saved).features.apply(frame)[0], expected)


def test_typed_limits_of_dilutions_are_read_alike_after_saving(rng):
    steps = rng.normal(1, 2, 400).round().astype(int).clip(-1, 5)
    cells = np.array(["<10", "10", "20", "40", "80", "160", ">160"])[steps + 1]
    table = read_table("\n".join(["titre", *cells]).encode())
    result = fit_table(table)
    ends = load_model(model_json(model_of(result))).features.read(table).intervals
    np.testing.assert_array_equal(ends, result.dataset.cells.intervals)
    np.testing.assert_allclose(np.unique(np.exp(ends[np.isfinite(ends)])), [7.5, 240])
