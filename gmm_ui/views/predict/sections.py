"""The Predict page's sections: what the fitted model expects, given some of a row."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from gmm_core.analysis.projection import column_view
from gmm_core.prediction.predictive import tail_probability
from gmm_core.project.dataset import Dataset
from gmm_core.project.question import Question
from gmm_core.project.result import FitResult
from gmm_core.tables.names import heading
from gmm_ui.charts.group_numbers import jitter_note
from gmm_ui.charts.mixtures import columns_figure, weight_bars
from gmm_ui.escaping import markdown_text, shortened
from gmm_ui.export.group_prose import limit_sign, value_text
from gmm_ui.export.spreadsheet import csv_bytes
from gmm_ui.formatting import digits, percent
from gmm_ui.panels import controls
from gmm_ui.panels.downloads import download
from gmm_ui.session import settings
from gmm_ui.views.predict import figures as pictures

_FAR = 1e-3
_MOST_DECIMALS = 6
_MOST_PANELS = 12
_MOST_SHOWN = 20_000
_MOST_CELLS = 5_000_000


def ask(result: FitResult) -> Question:
    dataset, features = result.dataset, result.dataset.features
    count = len(dataset.names)
    columns = settings.positions("given", count, (0,))
    wiring = controls.wired(
        "given", list(columns), lambda new: settings.put("given", settings.join_positions(new))
    )
    st.multiselect(
        "Columns that you know",
        range(count),
        format_func=features.own_name,
        placeholder="None",
        **wiring,
    )
    if features.loadings is not None:
        st.caption(
            "This fit uses principal components. To give or predict a column itself, fit without "
            "them on the Data page. “Score a file” takes rows in the table's own columns."
        )
    with st.container(horizontal=True):
        known = {j: _value(dataset, j) for j in columns}
    return Question(dataset, result.fit.mixture, result.groups.model, known)


def posterior(question: Question) -> None:
    mixture, given, titles = question.mixture, question.given, question.groups.titles
    weights = question.component_probabilities
    if given and tail_probability(mixture, given) < _FAR:
        st.warning("Hardly any rows have values like these, so the answer is an extrapolation.")
    if len(titles) > 1:
        st.markdown("**Which group?**" if question.known else "**The groups' shares**")
        controls.chart(
            pictures.chance_bars(titles, question.group_probabilities, of_groups=True),
            "group posterior",
        )
    title = "Which component?" if question.known else "The components' weights"
    with st.expander(title, len(titles) == 1):
        slots, best = range(mixture.n_components), int(weights.argmax())
        controls.chart(
            weight_bars([str(k + 1) for k in slots], weights.tolist(), slots, 170, 1), "posterior"
        )
        if question.known:
            st.caption(
                f"Component {best + 1} is likeliest, at {percent(weights[best])}; "
                f"its weight is {percent(mixture.weights[best])}."
            )


def one_column(question: Question) -> None:
    dataset = question.dataset
    if not question.others:
        for column, value in list(question.given.items())[:1]:
            figure = pictures.observation_figure(dataset, question.mixture, column, value)
            controls.chart(figure, "observation")
        st.caption("Every column is given, so only the group is left to infer.")
        return
    with controls.row():
        target = _pick(question, "Predict", "view.target", label_visibility="collapsed")
        controls.say(_prediction(question, target))
    if target in dataset.features.yes_no:
        yes = question.yes_chance(target)
        figure = pictures.chance_bars(
            _answers(dataset, target), np.array([1 - yes, yes]), of_groups=False
        )
    elif question.given:
        figure = pictures.slice_figure(question, target, _marks(question, target))
    else:
        traces = pictures.marked_predictive(question.predictive(target), _marks(question, target))
        figure = columns_figure([dataset.names[target]], [traces])
    controls.chart(figure, "predictive")


def every_column(question: Question) -> None:
    if _nothing_left(question):
        return
    columns = question.others[:_MOST_PANELS]
    if drawn := [j for j in columns if j not in question.dataset.features.yes_no]:
        traces = [
            pictures.predictive_traces(question.predictive(j), legend=j == drawn[0]) for j in drawn
        ]
        controls.chart(
            columns_figure([question.dataset.names[j] for j in drawn], traces), "predictives"
        )
    regions = [_prediction(question, j) for j in columns]
    names = [question.dataset.features.own_name(j) for j in columns]
    st.dataframe({"column": names, "prediction": regions}, hide_index=True)
    if len(columns) < len(question.others):
        st.caption(
            f"The first {len(columns)} of {len(question.others)}; “One column” shows any of them."
        )


def two_columns(question: Question) -> None:
    if len(question.others) < 2:
        st.info("A joint prediction needs two columns that are not given.")
        return
    with controls.toolbar():
        first = _pick(question, "Across", "view.first")
        second = _pick(question, "Up", "view.second", without=first)
    view = column_view(question.dataset.names, [first, second])
    controls.chart(
        pictures.joint_figure(question.dataset, view, question.predictive(first, second)), "joint"
    )


def synthetic_rows(question: Question) -> None:
    dataset = question.dataset
    with controls.toolbar():
        kinds = {"plain": "From the whole model", "given": "With the given values"}
        plain = controls.segments("Draw", "predict.draw", kinds) == "plain"
        most = _MOST_CELLS // len(dataset.names)
        count = controls.integer(
            "Rows",
            "predict.rows",
            10,
            min(most, 1_000_000),
            min(max(len(dataset.fitted), round(dataset.training.total)), 1_000),
            width=130,
        )
        seed = controls.integer("Seed", "predict.seed", 0, 9_999, 0, width=110)
        question = replace(question, known={}) if plain else question
        if _nothing_left(question):
            return
        rows, components = question.draw(count, seed)
        download(
            "Download",
            lambda: csv_bytes(_as_typed(dataset, question.recorded(rows, components, seed))),
            "synthetic.csv",
            "text/csv",
        )
    shown = question.recorded(rows[:_MOST_SHOWN], components[:_MOST_SHOWN], seed)
    rows, columns = dataset.features.read(shown).rows, question.others[:4]
    traces = [
        pictures.synthetic_traces(dataset, j, rows[:, j], legend=j == columns[0]) for j in columns
    ]
    each = columns_figure([dataset.names[j] for j in columns], traces)
    if len(dataset.names) == 1:
        controls.chart(each, "synthetic columns")
        return
    left, right = st.columns(2)
    with left:
        view = column_view(dataset.names, [*columns, *question.known][:2])
        controls.chart(pictures.synthetic_figure(dataset, view, rows), "synthetic")
        controls.note(jitter_note(dataset, view))
    with right:
        controls.chart(each, "synthetic columns")


def _as_typed(dataset: Dataset, drawn: pd.DataFrame) -> pd.DataFrame:
    """With worded answers as their words, and a cell at a typed limit as `<0.5`."""
    for name in drawn.columns.intersection(dataset.features.columns):
        column = drawn[name]
        texts = dataset.source.table.words(name)
        for end in (column.min(), column.max()):
            if sign := limit_sign(dataset, name, end):
                texts[end] = f"{sign}{end:.12g}"
        if texts:
            drawn[name] = column.astype(object).replace(texts)
    return drawn.rename(columns=lambda name: heading(name, dataset.source.table.units.get(name)))


def _value(dataset: Dataset, column: int) -> float:
    features, training = dataset.features, dataset.training
    # The median row's own value, since the mean can lie between two groups.
    some = np.sort(dataset.rows[dataset.some(_MOST_SHOWN), column])
    some = some[~np.isnan(some)]
    middle = some[len(some) // 2] if len(some) else training.centre[column]
    typical = features.to_own(column, middle)
    spread = features.to_own(column, middle + training.scale[column]) - typical
    places = 1 - int(np.floor(np.log10(spread)))
    if column in features.ratings:
        typical = float(features.recordings[column].write(np.array([middle]))[0])
        places, spread = 12, 4 * features.recordings[column].resolution.steps.min()
    key = f"given.{column}"
    value = settings.number(key, -1e100, 1e100, float(f"{round(typical, places):.15g}"))
    label = markdown_text(shortened(name := features.own_name(column), 24))
    wiring = controls.wired(key, float(value), lambda new: settings.put(key, new))
    if value in (words := dataset.source.table.words(name)):
        st.selectbox(label, sorted(words), format_func=words.__getitem__, width=165, **wiring)
        return value
    st.number_input(
        label,
        step=float(f"{spread / 4:.1g}"),
        format="%g" if value == float(f"{value:g}") else "%.12g",
        width=165,
        **wiring,
    )
    return value


def _pick(
    question: Question, label: str, key: str, without: int | None = None, **extra: Any
) -> int:
    options = {str(j): question.dataset.names[j] for j in question.others if j != without}
    return int(controls.select(label, key, options, width=190, **extra))


def _nothing_left(question: Question) -> bool:
    if not question.others:
        st.info("Every column is given, so nothing is left to predict.")
    return not question.others


def _marks(question: Question, column: int) -> list[tuple[float, str]]:
    """The median and the intervals' ends: the place of each, and its number in the data's units."""
    intervals, median = question.intervals(column, pictures.MASS), question.median(column)
    values, spread = np.r_[median, intervals.ravel()], 3 * np.diff(intervals).min()
    places = question.dataset.features.scales[column].forward(values).tolist()
    dataset, name = question.dataset, question.dataset.features.own_name(column)
    # No more decimals than the column has: a spread of 100 gets none.
    spreads = [10.0 ** (2 - n) for n in range(_MOST_DECIMALS) if (values == values.round(n)).all()]
    spread = max([spread, *spreads]) or None
    texts = (limit_sign(dataset, name, value) + digits(value, spread) for value in values)
    return list(zip(places, texts, strict=True))


def _answers(dataset: Dataset, column: int) -> list[str]:
    """A yes-or-no column's two values, as they were typed."""
    name, ends = dataset.features.columns[column], dataset.features.recordings[column].span
    return [value_text(dataset, name, end) for end in ends]


def _prediction(question: Question, column: int) -> str:
    if column in question.dataset.features.yes_no:
        yes = _answers(question.dataset, column)[1]
        return f"It is {yes} with probability {percent(question.yes_chance(column))}."
    (middle, median), *ends = _marks(question, column)
    pairs = list(zip(ends[::2], ends[1::2], strict=False))
    spans = ", or ".join(
        f"at {low}" if low == high else f"between {low} and {high}" for (_, low), (_, high) in pairs
    )
    sentence = f"About {median} (the median). {pictures.MASS:.0%} of the probability lies {spans}."
    if not any(low[0] <= middle <= high[0] for low, high in pairs):
        sentence += " The median falls in the valley between the peaks, so it is a poor guess."
    if (zero := question.zero_chance(column)) >= _FAR:
        sentence = f"It is zero with probability {percent(zero)}. If not: a{sentence[1:]}"
    return sentence
