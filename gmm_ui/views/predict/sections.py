"""The Predict page's sections: what the fitted model expects, given some of a row."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from gmm_core import Mixture
from gmm_core.analysis.projection import column_view
from gmm_core.arrays import Floats
from gmm_core.prediction.predictive import highest_density_intervals, tail_probability
from gmm_core.project.dataset import Dataset
from gmm_core.project.result import FitResult
from gmm_core.tables.names import unique_names
from gmm_ui.charts.mixtures import columns_figure, weight_bars
from gmm_ui.escaping import markdown_text, shortened
from gmm_ui.export.spreadsheet import csv_bytes
from gmm_ui.formatting import digits, percent
from gmm_ui.panels import controls
from gmm_ui.session import settings
from gmm_ui.views.predict import figures as pictures

_FAR = 1e-3
_MOST_PANELS = 12
_MOST_CELLS = 5_000_000


@dataclass(frozen=True, eq=False)
class Question:
    dataset: Dataset
    mixture: Mixture
    given: dict[int, float]  # in fitted units

    @property
    def others(self) -> list[int]:
        return [j for j in range(self.mixture.n_columns) if j not in self.given]

    @cached_property
    def conditional(self) -> Mixture:
        return self.mixture.condition(self.given)

    def predictive(self, *columns: int) -> Mixture:
        return self.conditional.marginal([self.others.index(j) for j in columns])

    def draw(self, count: int, seed: int) -> tuple[Floats, np.ndarray]:
        """Whole rows, which hold the given values, and the component of each."""
        rows = np.empty((count, self.mixture.n_columns))
        rows[:, list(self.given)] = list(self.given.values())
        rows[:, self.others], components = self.conditional.sample(
            count, np.random.default_rng(seed)
        )
        return rows, components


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
    with st.container(horizontal=True):
        given = {j: features.to_fitted(j, _value(dataset, j)) for j in columns}
    return Question(dataset, result.fit.mixture, given)


def posterior(question: Question) -> None:
    mixture, given = question.mixture, question.given
    weights = mixture.weights
    if given:
        weights = mixture.marginal(list(given)).responsibilities([list(given.values())])[0]
        if tail_probability(mixture, given) < _FAR:
            st.warning("These values lie far outside the data, so the answer is an extrapolation.")
    st.markdown("**Which component?**" if given else "**The weights, before anything is known**")
    slots = range(mixture.n_components)
    controls.chart(
        weight_bars([str(k + 1) for k in slots], weights.tolist(), slots, 190, 1), "posterior"
    )
    best = int(weights.argmax())
    if given:
        st.caption(
            f"Component {best + 1} is likeliest, at {percent(weights[best])}; "
            f"its weight is {percent(mixture.weights[best])}."
        )


def one_column(question: Question) -> None:
    dataset = question.dataset
    if not question.others:
        column, value = next(iter(question.given.items()))
        controls.chart(
            pictures.observation_figure(dataset, question.mixture, column, value), "observation"
        )
        st.caption("Every column is given, so only the component is left to infer.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        target = _pick(question, "Predict", "view.target", label_visibility="collapsed")
        predictive = question.predictive(target)
        controls.say(_region_sentence(dataset, target, predictive))
    if question.given:
        figure = pictures.slice_figure(
            dataset, question.mixture, question.given, target, predictive
        )
    else:
        figure = columns_figure([dataset.names[target]], [pictures.predictive_traces(predictive)])
    controls.chart(figure, "predictive")


def every_column(question: Question) -> None:
    if _nothing_left(question):
        return
    columns = question.others[:_MOST_PANELS]
    traces = [
        pictures.predictive_traces(question.predictive(j), legend=j == columns[0]) for j in columns
    ]
    controls.chart(
        columns_figure([question.dataset.names[j] for j in columns], traces), "predictives"
    )
    regions = [_region_sentence(question.dataset, j, question.predictive(j)) for j in columns]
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
            min(len(dataset.fitted), 1_000),
            width=130,
        )
        seed = controls.integer("Seed", "predict.seed", 0, 9_999, 0, width=110)
        question = Question(dataset, question.mixture, {}) if plain else question
        if _nothing_left(question):
            return
        rows, components = question.draw(count, seed)
        st.download_button(
            "Download",
            lambda: csv_bytes(synthetic_table(dataset, rows, components)),
            "synthetic.csv",
            "text/csv",
            on_click="ignore",
            icon=":material/download:",
        )
    columns = question.others[:4]
    traces = [
        pictures.synthetic_traces(dataset, j, rows[:, j], legend=j == columns[0]) for j in columns
    ]
    each = columns_figure([dataset.names[j] for j in columns], traces)
    if len(dataset.names) == 1:
        controls.chart(each, "synthetic columns")
        return
    left, right = st.columns(2)
    with left:
        view = column_view(dataset.names, [*columns, *question.given][:2])
        controls.chart(pictures.synthetic_figure(dataset, view, rows), "synthetic")
    with right:
        controls.chart(each, "synthetic columns")


def synthetic_table(dataset: Dataset, rows: Floats, components: np.ndarray) -> pd.DataFrame:
    table = dataset.features.restore(rows)
    table[unique_names([*table.columns, "component"])[0][-1]] = components + 1
    return table


def _value(dataset: Dataset, column: int) -> float:
    features, training = dataset.features, dataset.training
    typical = features.to_own(column, training.centre[column])
    spread = features.to_own(column, training.centre[column] + training.scale[column]) - typical
    places = 1 - int(np.floor(np.log10(spread)))
    key = f"given.{column}"
    value = settings.number(key, -1e100, 1e100, float(f"{round(typical, places):.15g}"))
    st.number_input(
        markdown_text(shortened(features.own_name(column), 24)),
        step=float(f"{spread / 4:.1g}"),
        format=f"%.{max(places, 0)}f" if places < 8 else "%.4e",
        width=165,
        **controls.wired(key, float(value), lambda new: settings.put(key, new)),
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


def _region_sentence(dataset: Dataset, column: int, predictive: Mixture) -> str:
    intervals = highest_density_intervals(predictive, pictures.MASS)
    ends = [[dataset.features.to_own(column, end) for end in pair] for pair in intervals]
    spread = 3 * min(high - low for low, high in ends)
    spans = [f"{digits(low, spread)} and {digits(high, spread)}" for low, high in ends]
    sentence = f"{pictures.MASS:.0%} of the probability lies between {', or between '.join(spans)}."
    if not any(low <= predictive.mean[0] <= high for low, high in intervals):
        sentence += " The mean falls in the valley between the peaks, so it is a poor guess."
    return sentence
