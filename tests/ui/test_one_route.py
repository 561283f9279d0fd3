"""The app, the command, the script and Python give one model for one table and one request."""

import runpy

import numpy as np
import pandas as pd
import pytest

from gmm_core import DataError, DataSpec, ModelSpec, fit_table, load_model, read_table
from gmm_ui.cli import main
from gmm_ui.panels.player import runs
from gmm_ui.views.fit import model_choice


def many_columns(rng, columns):
    shifts = 4 * rng.normal(size=(2, columns))[np.arange(90) % 2]
    return pd.DataFrame(shifts + rng.normal(size=(90, columns))).round(3).add_prefix("x")


@pytest.mark.parametrize(
    ("columns", "link", "flags", "model"),
    [
        (120, {}, [], ModelSpec()),
        (9, {"k": 3, "by": "icl"}, ["-k", "3", "--criterion", "icl"], ModelSpec(3, None, "icl")),
        (
            9,
            {"family": "VVI", "seed": 4},
            ["--family=diag", "--seed=4"],
            ModelSpec(None, "diag", seed=4),
        ),
    ],
)
def test_every_route_gives_the_same_model(
    visitor, rng, tmp_path, monkeypatch, columns, link, flags, model
):
    monkeypatch.chdir(tmp_path)
    many_columns(rng, columns).to_csv("table.csv", index=False)
    shown = []
    monkeypatch.setattr(model_choice, "answer", shown.append)
    visitor.upload((tmp_path / "table.csv").read_bytes()).open("fit", link | {"fit.tab": "export"})
    (tmp_path / "script.py").write_text(visitor.app.code[0].value, "utf-8")
    assert main(["fit", "table.csv", "--model", "model.json", *flags]) == 0

    app, saved = shown[-1].fit, load_model("model.json")
    fits = [
        runpy.run_path("script.py")["result"].fit,
        fit_table(read_table("table.csv"), model=model).fit,
    ]
    for other in (saved, *fits):
        assert other.family == app.family
        np.testing.assert_array_equal(other.mixture.covariances, app.mixture.covariances)


def test_the_em_pages_best_fit_is_the_fit_pages(visitor, monkeypatch):
    shown = []
    monkeypatch.setattr(model_choice, "answer", shown.append)
    visitor.open("fit", {"data": "iris", "k": 4, "family": "VVV"})
    result = shown[-1]
    assert runs.best_fit(result.dataset, 4, result.fit.family) is result.fit


@pytest.mark.parametrize(
    "spec",
    [
        DataSpec(("c", "a"), ("b",), logs=("a",), weight="d", principal=2, keep_outliers=True),
        DataSpec(labels=(), weight="", weight_kind="relative"),
        ModelSpec(7, "tied", "aic", groups=3, seed=12, alone=True),
    ],
)
def test_a_specification_reads_back_what_it_writes(spec):
    options, names = dict(spec.options()), ["a", "b", "c", "d"]
    texts = {name: options[name].to_link(value, names) for name, value in spec.changes().items()}
    assert (
        type(spec)(**{name: options[name].from_link(texts[name], names) for name in texts}) == spec
    )


@pytest.mark.parametrize("field", [{"components": 0}, {"criterion": "dic"}, {"family": "XYZ"}])
def test_an_impossible_specification_is_refused(field):
    with pytest.raises(DataError):
        ModelSpec(**field)
