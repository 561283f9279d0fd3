"""Downloads of a result, each of which is built on a click."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from gmm_core.analysis.projection import View
from gmm_core.project.result import FitResult
from gmm_core.project.results_table import results_table
from gmm_core.project.saving import model_json, model_of
from gmm_ui.export import captions, paper, script, workbook
from gmm_ui.export.report import report_html
from gmm_ui.export.spreadsheet import csv_bytes, dialect_of, parquet_bytes
from gmm_ui.panels import controls
from gmm_ui.panels.downloads import download, file_stem
from gmm_ui.session import models

_PREVIEW_DPI = 130
_PREVIEW_WIDTHS = {"groups": 620, "fit": 620, "marginals": 600, "pairs": 430, "criteria": 680}


def downloads(result: FitResult, view: View) -> None:
    stem = file_stem(result.dataset.source.title)
    left, right = st.columns([1, 1], gap="large")
    with left:
        _results(result, stem)
        with controls.row():
            build = partial(report_html, result, view)
            download("Report", build, f"{stem}-report.html", "text/html")
            st.caption(
                "One page: the groups, their outcomes, data notes, the density model and methods."
            )
        with controls.row():
            download(
                "Model",
                lambda: model_json(model_of(result)),
                f"{stem}-model.json",
                "application/json",
            )
            st.caption("Score new files with it on the Predict page, or with `gmm-explorer score`.")
        _script(result, stem)
    with right:
        _figures(result, view, stem)


def _results(result: FitResult, stem: str) -> None:
    dataset, imputed = result.dataset, False
    table, row = dataset.source.table, controls.row()
    gaps = np.isnan(dataset.rows)
    if (gaps.any(axis=1) & ~gaps.all(axis=1)).any():
        imputed = controls.toggle(
            "Add imputed cells to the results",
            "export.impute",
            help="Each missing cell's mean and standard deviation, given the rest of its row.",
        )

    def results() -> pd.DataFrame:
        return results_table(table, model_of(result), set_aside=dataset.outliers, imputed=imputed)

    with row:
        dialect = dialect_of(table.layout)
        download(
            "Results table",
            lambda: csv_bytes(results(), *dialect),
            f"{stem}-results.csv",
            "text/csv",
        )
        if workbook.holds(len(table.frame), table.frame.shape[1]):
            download(
                "For Excel",
                lambda: workbook.workbook_bytes(results()),
                f"{stem}-results.xlsx",
                workbook.MIME,
                125,
            )
        st.caption(
            "Every row, with its group and component, their probabilities, and if it is unusual."
        )


def _script(result: FitResult, stem: str) -> None:
    code = script.python_script(result)
    with controls.row():
        download("Python script", lambda: code, f"fit-{stem}.py", "text/x-python")
        st.caption("Reproduces this fit, with your choices of columns and model.")
    if name := script.companion_name(result.dataset):
        with controls.row():
            build = partial(parquet_bytes, result.dataset.source.table)
            download("Script's data", build, name, "application/vnd.apache.parquet")
            st.caption("These rows are in no file of yours, so keep this one beside the script.")
    st.expander("Show the script").code(code)


def _figures(result: FitResult, view: View, stem: str) -> None:
    with controls.toolbar():
        titles = captions.figure_titles(result)
        kind = controls.select("Figure for a paper", "export.figure", titles, width=180)
        for suffix, mime in paper.FORMATS.items():
            build = partial(paper.figure_bytes, kind, result, view, suffix)
            download(suffix.upper(), build, f"{stem}-{kind}.{suffix}", mime, width=90)
    with st.spinner("Drawing the figure"):
        preview = models.cached_for(
            result,
            ("paper figure", kind, view.columns, kind == "groups" and result.groups.model.titles),
            lambda: paper.figure_bytes(kind, result, view, "png", _PREVIEW_DPI),
        )
    st.image(preview, width=_PREVIEW_WIDTHS[kind])
    controls.note(captions.omissions(kind, result, view))
