"""Downloads of a fit. Each is built on a click, on a thread that cannot see the session."""

from functools import partial

import numpy as np
import streamlit as st

from gmm_core.analysis.projection import View
from gmm_core.project.result import Findings
from gmm_core.project.results_table import results_table
from gmm_core.project.saving import model_json, model_of
from gmm_ui.export import paper, script
from gmm_ui.export.report import report_html
from gmm_ui.export.spreadsheet import csv_bytes, dialect_of
from gmm_ui.panels import controls
from gmm_ui.panels.downloads import download, file_stem
from gmm_ui.session import models

_PREVIEW_DPI = 130
_PREVIEW_WIDTHS = {"fit": 620, "marginals": 600, "pairs": 430, "criteria": 680}


def downloads(findings: Findings, view: View) -> None:
    stem = file_stem(findings.dataset.source.title)
    left, right = st.columns([1, 1], gap="large")
    with left:
        _results(findings, stem)
        with _row():
            build = partial(report_html, findings, view)
            download("Report", build, f"{stem}-report.html", "text/html")
            st.caption("One page: data notes, choice of model, parameters, figures and methods.")
        with _row():
            build = partial(model_json, model_of(findings))
            download("Model", build, f"{stem}-model.json", "application/json")
            st.caption("Score new files with it on the Predict page, or with `gmm-explorer score`.")
        _script(findings, stem)
    with right:
        _figures(findings, view, stem)


def _row() -> st.delta_generator.DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center")


def _results(findings: Findings, stem: str) -> None:
    dataset, imputed = findings.dataset, False
    table, row = dataset.source.table, _row()
    gaps = np.isnan(dataset.rows)
    if (gaps.any(axis=1) & ~gaps.all(axis=1)).any():
        imputed = controls.toggle(
            "Add imputed cells to the results",
            "export.impute",
            help="Each missing cell's mean and standard deviation, given the rest of its row.",
        )

    def build() -> bytes:
        wild = dataset.sample.outliers
        results = results_table(table, model_of(findings), set_aside=wild, imputed=imputed)
        return csv_bytes(results, *dialect_of(table.layout))

    with row:
        download("Results table", build, f"{stem}-results.csv", "text/csv")
        st.caption("Every row, with its component, probabilities, uncertainty and log density.")


def _script(findings: Findings, stem: str) -> None:
    code = script.python_script(findings)
    with _row():
        download("Python script", lambda: code, f"fit-{stem}.py", "text/x-python")
        st.caption("Reproduces this fit, with your choices of columns and model.")
    if name := script.companion_name(findings.dataset):
        with _row():
            build = partial(script.companion_file, findings.dataset)
            download("Script's data", build, name, "application/vnd.apache.parquet")
            st.caption("These rows are in no file of yours, so keep this one beside the script.")
    st.expander("Show the script").code(code)


def _figures(findings: Findings, view: View, stem: str) -> None:
    with controls.toolbar():
        titles = paper.figure_titles(findings)
        kind = controls.select("Figure for a paper", "export.figure", titles, width=180)
        for suffix, mime in paper.FORMATS.items():
            build = partial(paper.figure_bytes, kind, findings, view, suffix)
            download(suffix.upper(), build, f"{stem}-{kind}.{suffix}", mime, width=90)
    with st.spinner("Drawing the figure"):
        preview = models.remembered_for(
            findings,
            ("paper figure", kind, view.columns, findings.criterion),
            lambda: paper.figure_bytes(kind, findings, view, "png", _PREVIEW_DPI),
        )
    st.image(preview, width=_PREVIEW_WIDTHS[kind])
    controls.note(paper.omissions(kind, findings, view))
