"""The Compare page's sections."""

from collections.abc import Callable, Hashable

import numpy as np
import streamlit as st

from gmm_core.analysis.agreement import Agreement, cross
from gmm_core.analysis.comparison import CONCENTRATIONS, counts_in_use, held_out
from gmm_core.analysis.projection import View
from gmm_core.arrays import Floats, at_most
from gmm_core.fitting.bayesian.posterior import Intervals
from gmm_core.wording import counted
from gmm_ui.charts import palette
from gmm_ui.charts.base import axis, dots, figure
from gmm_ui.charts.mixtures import MOST_DOTS, fit_figure, sample_note, weight_bars
from gmm_ui.formatting import digits
from gmm_ui.panels import controls
from gmm_ui.panels.agreement import label_tables
from gmm_ui.panels.held_out import scales_note
from gmm_ui.panels.tables import parameter_table, rows_table
from gmm_ui.session.cache import Value, cache_for
from gmm_ui.session.waiting import working
from gmm_ui.views.compare.choices import Comparison
from gmm_ui.views.compare.figures import scores_figure, steadiness_figure

_REFITTED_ROWS = 3_000
_MOST_LABELS = 12

_FEW_SEEDS, _MANY_SEEDS = 10, 50  # many only for the textbook's single runs, on a small table
_QUICK_CELLS = 2_000


def side_by_side(comparison: Comparison, view: View) -> None:
    top = max(side.weights.max() for side in comparison.sides.values())
    for column, (title, side) in zip(st.columns(2), comparison.sides.items(), strict=True):
        with column:
            picture = fit_figure(comparison.dataset, comparison.shown(side), view, 345)
            heading = {
                "text": f"{title}: {counted(len(side.in_use), 'component')}",
                "font": {"size": 16},
            }
            picture.update_layout(title=heading, showlegend=False)
            controls.chart(picture, title)
            numbers = comparison.numbers(side)
            order = np.lexsort((numbers, side.slots < 0))
            names = [str(numbers[k]) if side.slots[k] >= 0 else "pruned" for k in order]
            bars = weight_bars(
                names, side.weights[order].tolist(), side.slots[order].tolist(), 120, top
            )
            controls.chart(bars, f"weights {title}")
    controls.note(
        "Bars are the weights. Matching components share a colour.",
        sample_note(comparison.dataset),
        _scope(comparison),
    )


def labels(comparison: Comparison) -> None:
    names = comparison.dataset.labels[:_MOST_LABELS]
    if not names:
        st.info("This data set has no label column. Choose one on the Data page.")
        return
    for title in comparison.sides:
        label_tables(title, {name: _agreement(comparison, title, name) for name in names})
    index, title, name = max(
        (_agreement(comparison, t, n).adjusted_rand, t, n) for t in comparison.sides for n in names
    )
    controls.note(
        "Rows are components. The adjusted Rand index is 1 for the same grouping and about 0 for "
        f"unrelated ones. The closest here is “{name}” with the {title} fit, at {index:.2f}.",
        f"Only the first {_MOST_LABELS} labels are shown."
        * (len(comparison.dataset.labels) > _MOST_LABELS),
        _scope(comparison),
    )


def parameters(comparison: Comparison) -> None:
    columns = st.columns([2, 3])
    for column, (title, side) in zip(columns, comparison.sides.items(), strict=True):
        intervals = None
        if comparison.posterior and side is comparison.fits.bayesian:
            live = comparison.live(side)
            intervals = Intervals(
                *(ends[:, live] for ends in comparison.posterior.credible_intervals())
            )
        with column:
            controls.say("with 95% credible intervals" * (intervals is not None), lead=title)
            parameter_table(comparison.shown(side), comparison.dataset, intervals)
    controls.note(
        "sd is the standard deviation. Variational intervals run narrow where components overlap."
    )


def prediction(comparison: Comparison) -> None:
    rows, weights, sampled = _rows_to_refit(comparison)
    with working("Refitting both models without each fifth of the rows"):
        scores = _recall(comparison, "held out", lambda: held_out(comparison.method, rows, weights))
    lead, error = scores.lead("bayesian", over="likelihood")
    winner = "The Bayesian fit" if lead > 0 else "Maximum likelihood"
    verdict = (
        f"{winner} predicts new rows better"
        if abs(lead) > 2 * error
        else "Neither predicts new rows clearly better"
    )
    st.markdown(
        f"{verdict}: they differ by "
        f"{digits(abs(lead), 10 * error)} ± {digits(error, 10 * error)} "
        "in log density per row."
    )
    means = dict(zip(comparison.sides, map(scores.mean, ("likelihood", "bayesian")), strict=True))
    controls.chart(scores_figure(means), "held out")
    controls.note(
        "Five-fold cross-validation; higher is better. The same rows test both, so the gap is "
        "known better than either score.",
        scales_note(comparison.dataset),
        sampled,
    )


def differing_rows(comparison: Comparison, view: View) -> None:
    dataset, fits = comparison.dataset, comparison.fits
    if not len(fits.differing):
        st.info("The two models put every row in the same component.")
        return
    listed = fits.differing[:: len(fits.differing) // 500 + 1]
    positions = fits.positions[listed]
    left, right = st.columns(2)
    with left:
        traces = []
        for rows, colour, size in (
            (dataset.some(MOST_DOTS), palette.FAINT, 6),
            (positions, palette.colour(4), 9),
        ):
            points = view.of_rows(dataset.rows[rows], fits.likelihood.mixture)
            heights = points[:, 1] if points.shape[1] > 1 else dataset.row_numbers(rows)
            traces.append(
                dots(points[:, 0], heights, {"color": colour, "size": size}, hoverinfo="x+y")
            )
        controls.chart(
            figure(traces, xaxis=axis(view.names[0]), yaxis=axis((*view.names, "row")[1])),
            "differing",
        )
    with right:
        numbers = {
            title: comparison.numbers(side)[side.components[listed]]
            for title, side in comparison.sides.items()
        }
        if comparison.posterior is None:
            # Each of scikit-learn's fits numbers its own components, so 0 need not match 0.
            left_side, right_side = comparison.sides.values()
            matches = {slot: f"like {k}" for k, slot in enumerate(left_side.slots.tolist())}
            slots = right_side.slots[right_side.components[listed]].tolist()
            title = list(numbers)[1]
            pairs = zip(numbers[title], slots, strict=True)
            numbers[title] = np.array([f"{k} ({matches.get(slot, 'new')})" for k, slot in pairs])
        rows_table(dataset, positions, numbers)
    controls.note(
        f"Showing {len(listed):,} of {counted(len(fits.differing), 'such row')}.",
        "The fits number their components separately. In brackets is the Bayesian component's "
        "counterpart under maximum likelihood, if it has one." * (comparison.posterior is None),
    )


def steadiness(comparison: Comparison) -> None:
    rows, weights, sampled = _rows_to_refit(comparison)
    seeds = _FEW_SEEDS if comparison.posterior or rows.size > _QUICK_CELLS else _MANY_SEEDS
    own_seed = getattr(comparison.method, "seed", 0)
    trials = [(seed, None) for seed in range(seeds)] + [(own_seed, a) for a in CONCENTRATIONS]
    with working("Refitting with other seeds and priors"):
        counts = _recall(
            comparison,
            f"counts {seeds}",
            lambda: counts_in_use(comparison.method, rows, weights, trials),
        )
    by_seed = counts[:seeds]
    by_concentration = dict(zip(CONCENTRATIONS, counts[seeds:], strict=True))
    if min(by_seed) == max(by_seed):
        st.markdown(
            f"All {seeds} seeds keep {counted(by_seed[0], 'component')}: the count holds still."
        )
    else:
        st.markdown(
            f"Over {seeds} seeds the count runs from {min(by_seed)} to {max(by_seed)}, so any one "
            "count is partly an accident of its seed."
        )
    controls.chart(
        steadiness_figure(by_seed, by_concentration, comparison.method.most), "steadiness"
    )
    controls.note("A larger α is a prior belief in more components.", sampled)


def _scope(comparison: Comparison) -> str:
    if comparison.posterior:
        return ""
    return (
        f"scikit-learn's defaults, on the columns as given and "
        f"{len(comparison.fits.positions):,} complete "
        f"rows{' without their weights' * (comparison.dataset.weights is not None)}. "
        "It numbers from 0."
    )


def _recall(comparison: Comparison, name: Hashable, compute: Callable[[], Value]) -> Value:
    dataset = comparison.dataset
    fitted = comparison.fits.likelihood.mixture.means.tobytes()
    key = (name, dataset.digest, dataset.labels, comparison.method, fitted)
    return cache_for(dataset.source.public).get_or_compute(key, compute)


def _agreement(comparison: Comparison, title: str, label: str) -> Agreement:
    def compute() -> Agreement:
        side, positions = comparison.sides[title], comparison.fits.positions
        weights = comparison.dataset.weights_at(positions)
        return cross(
            comparison.numbers(side)[side.components],
            comparison.dataset.frame[label].iloc[positions],
            weights,
        )

    return _recall(comparison, ("agreement", title, label), compute)


def _rows_to_refit(comparison: Comparison) -> tuple[Floats, Floats | None, str]:
    dataset, fitted = comparison.dataset, comparison.fits.positions
    positions = at_most(fitted, _REFITTED_ROWS)
    sampled = f"Refits use a sample of {_REFITTED_ROWS:,} rows." * (len(positions) < len(fitted))
    weights = dataset.weights if comparison.posterior else None
    return dataset.rows[positions], None if weights is None else weights[positions], sampled
