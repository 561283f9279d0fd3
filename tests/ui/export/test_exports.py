"""What the Export tab gives is the fit on screen, whatever the data and its names."""

import base64
import io
import json
import re
import runpy
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from gmm_core import DataSpec, ModelSpec, fit_table, load_model
from gmm_core.analysis.projection import column_view
from gmm_core.tables.examples import load_example
from gmm_core.tables.reading import table_from_frame
from gmm_core.tables.source import Source
from gmm_ui.export.captions import figure_titles
from gmm_ui.export.paper import figure_bytes
from gmm_ui.export.report import report_html
from gmm_ui.export.script import python_script
from gmm_ui.locations import SITE
from gmm_ui.panels import result_files as export
from gmm_ui.views.predict import scoring

HOSTILE = [r"$\frac{a$ costs $5", "<img src=x onerror=1>", "=''' \"\"\" {x} \\\x1b"]


def groups(names, rows=60):
    rng = np.random.default_rng(0)
    values = rng.normal(1, 0.15, (rows, len(names))) + np.arange(rows)[:, None] % 2
    return pd.DataFrame(np.exp(values).round(4), columns=names)


@pytest.fixture
def offered(monkeypatch):
    """The latest download under each label."""
    files, download = {}, export.download

    def record(label, build, name, *others, **named):
        files[label] = name, build
        download(label, build, name, *others, **named)

    for panel in (export, scoring):
        monkeypatch.setattr(panel, "download", record)
    return files


@pytest.fixture
def reproduce(visitor, offered, tmp_path, monkeypatch):
    """Run the script of the Export tab, and compare its fit with the model of that tab."""

    def compare(settings):
        visitor.open("fit", {"fit.tab": "export"} | settings)
        assert "could not be used" not in visitor.text
        monkeypatch.chdir(tmp_path)
        if "Script's data" in offered:
            name, click = offered["Script's data"]
            (tmp_path / name).write_bytes(click())
        name, click = offered["Python script"]
        (tmp_path / name).write_text(click(), "utf-8")
        ran, shown = runpy.run_path(name), load_model(offered["Model"][1]())
        assert ran["result"].dataset.features.names == shown.features.names
        for part in ("weights", "means", "covariances"):
            wanted = getattr(shown.mixture, part)
            assert getattr(ran["mixture"], part) == pytest.approx(wanted, rel=1e-9)
        assert len(click().splitlines()) < 40
        return shown

    return compare


@pytest.mark.parametrize("settings", [{}, {"by": "icl"}, {"by": "aic", "k": 4, "family": "EEE"}])
def test_the_script_reproduces_an_example(reproduce, settings):
    reproduce({"data": "cities"} | settings)


def test_the_script_runs_as_its_first_lines_say(tmp_path):
    script = python_script(
        fit_table(load_example("cities"), model=ModelSpec(2, "full", alone=True))
    )
    (tmp_path / "fit.py").write_text(script, "utf-8")
    (command,) = re.findall(r"^ +(PYTHONPATH=.*)", script, re.M)
    paths = {"CLONE/.venv/bin/python": sys.executable, "CLONE": str(SITE), "SCRIPT": "fit.py"}
    command = re.sub("|".join(paths), lambda word: shlex.quote(paths[word[0]]), command)
    ran = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert "weights:" in ran.stdout, ran.stderr


def test_the_script_reproduces_a_built_sample(reproduce):
    assert reproduce({"data": "built", "built": "80~3~1_0_1~1_6_1"}).mixture.n_components == 2


def test_the_script_reproduces_pasted_cells(visitor, reproduce, offered):
    cells = groups(HOSTILE[2:]).to_csv(index=False, sep="\t")
    visitor.open("data").app.text_area(key="pasted").set_value(cells)
    visitor.press("Use these cells")
    reproduce({})
    assert "Script's data" in offered


def test_the_script_honours_every_choice_and_hostile_names(visitor, reproduce, tmp_path):
    frame = groups(HOSTILE).assign(times=np.arange(60) % 3 + 1)
    frame.iloc[5, 0], frame.iloc[7, 1] = np.nan, 9e3
    name, content = "it's {a} file.csv", frame.to_csv(index=False).encode()
    (tmp_path / name).write_bytes(content)
    visitor.upload(content, name)
    model = reproduce({"cols": "0.1.2", "logs": "0", "weight": "3", "pcs": 2, "wild": 1, "k": 2})
    assert model.features.transforms == ("log", "none", "none")
    assert model.mixture.n_columns == 2


def test_the_script_reads_the_file_as_the_visitor_did(visitor, reproduce, tmp_path):
    content = groups(["x"]).to_csv(index=False, sep="\t", decimal=",", float_format="%.3f").encode()
    (tmp_path / "table.csv").write_bytes(content)
    visitor.upload(content).change("current decimal", ",")
    assert reproduce({}).mixture.means.max() < 10


def test_the_results_hold_every_row_and_imputed_cells_on_request(visitor, offered):
    frame = groups(["a", "b"])
    frame.iloc[3, 0], frame.iloc[7, 1] = np.nan, 9e5
    visitor.upload(frame).open("fit", {"fit.tab": "export", "k": 2}).change("export.impute", True)
    results = pd.read_csv(io.BytesIO(offered["Results table"][1]()))
    pd.testing.assert_frame_equal(results[["a", "b"]], frame)
    assert (results["component"] == results.index % 2 + 1).all()
    assert results.index[results["set_aside"]].tolist() == [7]
    assert 4 < results["a_imputed"][3] < 12


def score(visitor, key, content):
    uploader = next(each for each in visitor.app.file_uploader if each.key.startswith(key))
    uploader.set_value(("new.csv", content, "text/csv"))
    return visitor.run()


def test_a_new_file_is_scored_by_the_current_fit_or_a_saved_model(visitor, offered):
    visitor.open("predict", {"data": "cities", "predict.tab": "score"})
    score(visitor, "rows to score", "x,temperature (°C)\n-2.5,30.5\n4.5,5.5\n1.5,\n".encode())
    assert "Left blank: 1 row" in visitor.text
    assert pd.read_csv(io.BytesIO(offered["Scored rows"][1]()))["component"][:2].tolist() == [2, 1]
    saved = {
        "format": "gmm-explorer-model",
        "version": 1,
        "columns": [{"name": "x", "transform": "none", "unit": None}],
        "projection": None,
        "family": "EEE",
        "weights": [0.5, 0.5],
        "means": [[-2], [2]],
        "covariances": [[[1]], [[1]]],
    }
    score(visitor, "saved model", json.dumps(saved).encode())
    assert pd.read_csv(io.BytesIO(offered["Scored rows"][1]()))["component"].tolist() == [1, 2, 2]
    assert "lacks 1" in score(visitor, "rows to score", b"y,z\n1.5,2\n2.5,3\n").errors[0]
    assert "not a model" in score(visitor, "saved model", b"{}").errors[0]


@pytest.fixture(scope="module")
def hostile():
    frame = groups(HOSTILE).assign(**{"<b>kind": ["<script>", "</table>"] * 30})
    source = Source("</title><script>.csv", table_from_frame(frame), "hostile")
    data = DataSpec(tuple(HOSTILE), ("<b>kind",), logs=(HOSTILE[1],))
    result = fit_table(source, data, ModelSpec(3, "full"))
    return result, column_view(result.dataset.names, [0, 1])


def test_figures_keep_names_as_text_and_do_not_disturb_one_another(hostile):
    import matplotlib.pyplot as plt

    settings, kinds = dict(plt.rcParams), ["fit", *figure_titles(hostile[0]), "fit"]
    with ThreadPoolExecutor(3) as pool:
        pictures = list(pool.map(lambda kind: figure_bytes(kind, *hostile, "svg"), kinds))
    assert HOSTILE[0] in ElementTree.fromstring(pictures[0]).itertext()
    assert pictures[0] == pictures[-1]
    assert not plt.get_fignums()
    assert dict(plt.rcParams) == settings


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_figures_come_in_each_format(hostile, suffix, start):
    content = figure_bytes("fit", *hostile, suffix)
    assert content.startswith(start)
    assert b"/Type3" not in content


def test_the_report_is_self_contained_and_keeps_names_as_text(hostile):
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed(report_html(*hostile).decode())
    assert not {tag for tag, _ in tags} & {"script", "link", "a", "b", "iframe"}
    sources = [attributes["src"] for _, attributes in tags if "src" in attributes]
    assert len(sources) == 5
    for source in sources:
        picture = base64.b64decode(source.removeprefix("data:image/svg+xml;base64,"))
        assert ElementTree.fromstring(picture).tag.endswith("svg")
        assert not re.search(rb'href="(?!#|data:)', picture)
    assert {HOSTILE[0], "<script>", "Data", "Choice of model", "Parameters"} <= set(texts)
    methods = " ".join(texts[texts.index("Methods") :])
    assert re.search(f"uses the logarithm of .*“{HOSTILE[1]}”", methods)
    assert re.search("favoured 2 components .* chosen by the analyst, and has 3", methods)


def test_pages_start_without_seaborn():
    code = "import sys, gmm_ui.panels.result_files; sys.exit('seaborn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=SITE, check=False).returncode == 0
