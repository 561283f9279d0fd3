"""The Data page's view of the chosen table: its examples, its columns' roles, and its notes."""

from dataclasses import replace
from typing import Any

import streamlit as st

from gmm_core import DataError
from gmm_core.limits import MAX_FITTED_COLUMNS
from gmm_core.project.dataset import Dataset
from gmm_core.wording import counted
from gmm_ui.escaping import markdown_text
from gmm_ui.panels import controls
from gmm_ui.session import state

_OWN_TITLES = {state.UPLOAD: "Your file", state.DRAWING: "Your drawing"}
_PREVIEW_CELLS = 8_000
_PREVIEW_CHARACTERS = 120
_NOTES_IN_VIEW = 5


def examples() -> None:
    titles = {key: _OWN_TITLES.get(key, title) for key, title in state.source_titles().items()}
    wiring = controls.wired("data", state.source_key(), state.switch_to)
    st.pills(
        "Choose a data set",
        list(titles),
        format_func=titles.__getitem__,
        required=True,
        wrap=True,
        **wiring,
    )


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
        logs = [name for name in spec.logs if name in dataset.columns]
        st.multiselect("Take the logarithm of", dataset.columns, **wiring("logs", logs))
        st.selectbox(
            "Row weight: how many times each row counts",
            [*dict.fromkeys((*numeric, *filter(None, [spec.weight])))],
            index=None,
            placeholder="Every row counts once",
            **wiring("weight", spec.weight or None),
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
    if problem := st.session_state.pop("spec problem", None):
        st.error(markdown_text(f"That change was not made. {problem}"))


def notes(dataset: Dataset) -> None:
    every = [f"- {markdown_text(note)}" for note in (*dataset.notes, *dataset.source.table.notes)]
    if every:
        st.markdown("\n".join(every[:_NOTES_IN_VIEW]))
    if rest := every[_NOTES_IN_VIEW:]:
        st.expander(counted(len(rest), "more note")).markdown("\n".join(rest))
    if dataset.training.outliers.any():
        st.button("Put the outliers back", on_click=_change, args=(dataset, "keep_outliers", True))


def preview(dataset: Dataset) -> None:
    frame = dataset.frame
    head = frame.iloc[: min(max(_PREVIEW_CELLS // frame.shape[1], 10), 500), :200]
    texts = {name: head[name].str[:_PREVIEW_CHARACTERS] for name in head.select_dtypes("str")}
    head = head.copy()
    for name, cells in texts.items():
        head[name] = cells
    st.dataframe(
        head.set_axis(dataset.row_numbers(head.index.to_numpy())), height=290, placeholder="–"
    )
    if head.shape != frame.shape:
        st.caption(f"The first {counted(len(head), 'row')} and {counted(head.shape[1], 'column')}.")


def _change(dataset: Dataset, field: str, value: Any) -> None:
    changes: dict[str, Any] = {field: tuple(value) if isinstance(value, list) else value}
    if field == "weight":
        changes["weight"] = value or ""
    # A column has one role, and its newest wins.
    claimed = value if field in {"columns", "labels"} else [value] * (field == "weight")
    for other in {"columns", "labels"} - {field}:
        changes[other] = tuple(n for n in getattr(dataset, other) if n not in claimed)
    if field != "weight" and dataset.spec.weight in claimed:
        changes["weight"] = ""
    spec = replace(dataset.spec, **changes)
    try:
        state.change_spec(spec)
    except DataError as error:
        st.session_state["spec problem"] = str(error)
