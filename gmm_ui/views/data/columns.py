"""The Data page's view of the chosen table: its examples, its columns' roles, and its notes."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from gmm_core import DataError
from gmm_core.limits import MAX_FITTED_COLUMNS
from gmm_core.preparation.scales import SCALE_WORDS
from gmm_core.project.dataset import Dataset
from gmm_core.project.specs import DataSpec
from gmm_core.tables.examples import EXAMPLES
from gmm_core.wording import counted, listed
from gmm_ui.escaping import bulleted, markdown_text
from gmm_ui.panels import controls
from gmm_ui.panels.gallery import gallery
from gmm_ui.panels.tables import as_typed, preview_table
from gmm_ui.session import state

_PREVIEW_CELLS = 8_000
_NOTES_IN_VIEW = 5
_SCALES_IN_VIEW = 12
_AS_IT_IS = "as it is"
_WEIGHT_KINDS = {
    "counts": "Counts: each is that many rows",
    "relative": "Relative, as a survey's are: they add no evidence",
}


def examples() -> None:
    menu, cards = st.columns([1, 3], vertical_alignment="bottom")
    with menu:
        controls.data_menu(state.source_key())
    with cards:
        gallery(list(EXAMPLES), state.switch_to, state.source_key())


def summary(dataset: Dataset) -> None:
    rows, columns = dataset.frame.shape
    title = markdown_text(dataset.source.title)
    st.markdown(f"#### {title}: {counted(rows, 'row')}, {counted(columns, 'column')}")
    controls.note(dataset.source.about)


def roles(dataset: Dataset) -> None:
    spec, numeric = dataset.spec, state.numeric_columns(dataset.source)

    def wiring(field: str, value: object) -> dict[str, Any]:
        return controls.wired(field, value, lambda new: _change(dataset, field, new))

    offered = [*dict.fromkeys((*numeric, *dataset.columns))]
    st.multiselect(
        "Columns to fit",
        offered,
        wrap=len(dataset.columns) <= 16,
        **wiring("columns", list(dataset.columns)),
    )
    labels, rest = st.columns([6, 1], vertical_alignment="bottom")
    labels.multiselect(
        "Labels (never fitted)",
        list(dataset.frame),
        wrap=len(dataset.labels) <= 16,
        **wiring("labels", list(dataset.labels)),
    )
    with rest, controls.more():
        st.selectbox(
            "Row weights",
            [*dict.fromkeys((*numeric, *filter(None, [spec.weight])))],
            index=None,
            placeholder="Every row counts once",
            **wiring("weight", spec.weight or None),
        )
        if dataset.weighting is not None:
            st.radio(
                "Weights, and rows that repeat",
                list(_WEIGHT_KINDS),
                format_func=_WEIGHT_KINDS.__getitem__,
                **wiring("weight_kind", dataset.weighting.kind),
            )
        st.number_input(
            "Fit this many principal components (0 fits the columns)",
            0,
            MAX_FITTED_COLUMNS,
            value=None,
            placeholder="automatic",
            **wiring("principal", spec.principal),
        )
        st.toggle("Keep outliers in the fit", **wiring("keep_outliers", spec.keep_outliers))
        st.toggle("Fit every column as it is given", **wiring("as_given", spec.as_given))
    _scales(dataset)
    if problem := st.session_state.pop("spec problem", None):
        st.error(markdown_text(f"That change was not made. {problem}"))


def _scales(dataset: Dataset) -> None:
    features, chosen = dataset.features, dataset.spec.scales
    kinds = {
        name: r.scale.kind for name, r in zip(features.columns, features.recordings, strict=True)
    }
    scaled = [f"{SCALE_WORDS[kind]} of {name}" for name, kind in kinds.items() if kind != "none"]
    title = f"Scales: {listed(scaled) or 'every column as it is'}"
    box = st.expander(
        markdown_text(title), icon=":material/straighten:", key="scales open", on_change="rerun"
    )
    if not box.open:
        return
    with box:
        st.caption(
            "A scale straightens a skewed column before it is fitted. Results are always in its "
            "own units."
        )
        names = list(kinds)
        if len(names) > _SCALES_IN_VIEW:
            names = [st.selectbox("Column", names, key="scale column")]
        with controls.toolbar():
            for name in names:
                words = {
                    kind: _AS_IT_IS if kind == "none" else word
                    for kind, word in SCALE_WORDS.items()
                }
                options = {
                    "found": "automatic" if name in chosen else f"automatic: {words[kinds[name]]}"
                } | words
                wiring = controls.wired(
                    f"scale {name}", chosen.get(name, "found"), partial(_rescale, dataset, name)
                )
                st.selectbox(
                    markdown_text(name),
                    list(options),
                    format_func=options.__getitem__,
                    width=215,
                    **wiring,
                )


def _rescale(dataset: Dataset, column: str, kind: str) -> None:
    _apply(dataset.spec.with_scale(column, None if kind == "found" else kind))


def notes(dataset: Dataset) -> None:
    if every := dataset.all_notes:
        st.markdown(bulleted(every[:_NOTES_IN_VIEW]))
    controls.more_notes(every[_NOTES_IN_VIEW:])
    if dataset.outliers.any() and not dataset.spec.keep_outliers:
        st.button("Put the outliers back", on_click=_change, args=(dataset, "keep_outliers", True))


def preview(dataset: Dataset) -> None:
    frame = dataset.frame
    count = min(max(_PREVIEW_CELLS // frame.shape[1], 10), 500, len(frame))
    head = as_typed(dataset, np.arange(count), 200, dataset.source.table.intervals)
    preview_table(head, dataset.source.table, height=290)
    if head.shape != frame.shape:
        st.caption(f"The first {counted(len(head), 'row')} and {counted(head.shape[1], 'column')}.")


def _change(dataset: Dataset, field: str, value: Any) -> None:
    changes: dict[str, Any] = {field: tuple(value) if isinstance(value, list) else value}
    # A column has one role, and its newest wins.
    claimed = value if field in {"columns", "labels"} else [value] * (field == "weight")
    for other in {"columns", "labels"} - {field}:
        changes[other] = tuple(n for n in getattr(dataset, other) if n not in claimed)
    if field != "weight" and dataset.spec.weight in claimed:
        changes["weight"] = ""
    if field == "weight":
        changes |= {"weight": value or "", "weight_kind": None}
    _apply(replace(dataset.spec, **changes))


def _apply(spec: DataSpec) -> None:
    try:
        state.change_spec(spec)
    except DataError as error:
        st.session_state["spec problem"] = str(error)
