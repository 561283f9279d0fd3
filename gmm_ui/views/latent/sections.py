"""The Latent page's pictures, for all the rows and for a label beside them."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from gmm_core import DataError, progress
from gmm_core.analysis import rivals
from gmm_core.analysis.latent import LatentReport
from gmm_core.project.dataset import Dataset
from gmm_core.wording import counted
from gmm_ui.charts import normality
from gmm_ui.charts.code_sets import CodeSet, dimensions_of
from gmm_ui.charts.held_out import scores_figure
from gmm_ui.escaping import markdown_text, shortened
from gmm_ui.formatting import digits
from gmm_ui.panels import controls, held_out
from gmm_ui.session import models
from gmm_ui.session.cache import cached
from gmm_ui.session.waiting import working
from gmm_ui.views.latent import verdict
from gmm_ui.views.latent.choices import Subset, checked, drawn, groups_of, sides_of

_MOST_CURVES = 10
_MOST_MAPPED_CELLS = 120_000
_RESCALED = "The pictures are standardised; the tests use the values as given."
_GUIDES = {
    "densities": "Even normal curves would not make the dimensions jointly normal.",
    "quantiles": "Sorted values, up, against those of N(0, 1), across, which make the line.",
    "covariance": "Variances are on the diagonal. N(0, I) has 1 there and 0 elsewhere.",
    "joint": "Distances are from the fitted Gaussian's mean. The scatter shows the pair whose "
    "squares are most correlated, in rings that hold 50% and 95% of N(0, I). Many rows make any "
    "departure significant, so the verdict goes by effect sizes.",
}


def side_by_side(
    dataset: Dataset, view: str, sides: Sequence[Subset], dimensions: range, rescaled: bool
) -> None:
    narrow = len(sides) > 1
    for side, column in zip(sides, st.columns(len(sides)), strict=True):
        with column:
            try:
                with working("Testing the rows"):
                    shown = drawn(dataset, side, rescaled)
                    figure = _figure(dataset, view, side, dimensions, rescaled, narrow)
            except DataError as refusal:
                st.info(markdown_text(f"{side.name}: {refusal}"))
                continue
            if narrow:
                report = shown.report
                controls.say(
                    f"{shortened(side.name)}: {report.verdict} ({report.moments.rows:,} rows)"
                )
            if view == "joint":
                _joint(figure, side, shown.report, narrow)
            else:
                controls.chart(figure, f"{view} {side.slot}")
            # Standardised means and deviations would say nothing.
            described = checked(dataset, side) if view == "densities" else shown
            controls.note(_finding(view, described.report), *shown.notes)
    controls.note(_GUIDES[view], _RESCALED * rescaled)


def each_label(dataset: Dataset, label: str | None, dimensions: range, rescaled: bool) -> None:
    if label is None:
        st.info("This table has no label. Choose one, or add a file of labels, on the Data page.")
        return
    with working("Testing each label's rows"):
        reports = _label_reports(dataset, label)
        pictures = _label_figures(dataset, label, dimensions, rescaled)
    verdicts = [report.verdict for _, report in reports[1:] if not isinstance(report, str)]
    tally = ", ".join(
        f"{counted(verdicts.count(kind), 'value')} “{kind}”" for kind in dict.fromkeys(verdicts)
    )
    controls.say(
        f"Verdicts on the values of “{shortened(label)}”: {tally or 'none has enough rows'}."
    )
    for name, figure in pictures.items():
        controls.chart(figure, f"label {name}")
    verdict.labels_table(reports)
    pooled = groups_of(dataset, label).pooled
    controls.note(
        "One label's codes need not be N(0, I), even where all of them together are.",
        "The small maps are covariances, on one scale." * ("covariances" in pictures),
        f"Curves are drawn for {_MOST_CURVES} values." * (len(verdicts) > _MOST_CURVES),
        f"The {pooled:,} rarest values are not shown." * bool(pooled),
        _RESCALED * rescaled,
    )


def held_out_scores(dataset: Dataset, overall: CodeSet) -> None:
    dimensions = zip(dimensions_of(dataset), overall.report.unused, strict=True)
    used = [
        column.fitted for column, unused in dimensions if not unused and column.fitted is not None
    ]
    result = models.current_result(dataset)
    scores = held_out.scores(
        result,
        "against standard",
        lambda: rivals.against_standard(
            *held_out.scored_rows(dataset), used, held_out.fold_fitter(result)
        ),
    )
    if scores is None:
        return
    controls.say(rivals.winner_sentence(scores))
    controls.chart(scores_figure(scores, 340), "held out")
    count = len(overall.report.names)
    controls.note(
        f"The mixture has the Fit page's settings, on the columns as given: {result.model}.",
        f"Scored on the {len(used)} of {count} dimensions that vary freely." * (len(used) < count),
        held_out.method_note(dataset),
    )


def _joint(figure: go.Figure, side: Subset, report: LatentReport, narrow: bool) -> None:
    picture, evidence = (st.container(), st.container()) if narrow else st.columns([5, 4])
    with picture:
        controls.chart(figure, f"joint {side.slot}")
    with evidence:
        verdict.checks_table(report)
        controls.note(*report.reasons)


def _finding(view: str, report: LatentReport) -> str:
    used = np.flatnonzero(~report.unused)
    moments, names = report.moments, [f"“{shortened(report.names[n], 24)}”" for n in used]
    if view == "densities":
        means, deviations = moments.mean[used], moments.deviations[used]
        return f"Means: {_between(means)}. Standard deviations: {_between(deviations)}."
    if view == "quantiles":
        central = np.abs(report.quantiles.expected) < 2
        gaps = np.abs(report.quantiles.observed[:, used].T - report.quantiles.expected)[:, central]
        worst = gaps.max(axis=1).argmax()
        return f"Within the central 95%, {names[worst]} strays most: by {_number(gaps.max())}."
    if view == "covariance":
        matrix = moments.covariance[np.ix_(used, used)]
        first, second = np.unravel_index(np.abs(np.triu(matrix, 1)).argmax(), matrix.shape)
        largest = _number(matrix[first, second])
        pair = f" The largest covariance is {largest}, of {names[first]} and {names[second]}."
        return f"Variances: {_between(np.diag(matrix))}.{pair * bool(first != second)}"
    return ""


def _number(value: float) -> str:
    return digits(value, max(1, abs(value)))


def _between(values: np.ndarray) -> str:
    return " to ".join(dict.fromkeys(map(_number, (values.min(), values.max()))))


@cached
def _figure(
    dataset: Dataset, view: str, side: Subset, dimensions: range, rescaled: bool, narrow: bool
) -> go.Figure:
    shown, overall = drawn(dataset, side, rescaled), drawn(dataset, Subset(), rescaled)
    match view:
        case "densities":
            sets = [(side.name, side.slot, shown)]
            return normality.densities_figure(sets, overall, dimensions, narrow)
        case "quantiles":
            return normality.quantiles_figure(
                side.name, side.slot, shown, overall, dimensions, narrow
            )
        case "covariance":
            return normality.covariance_figure(shown.report, overall.report, dimensions, narrow)
    return normality.joint_figure(side.slot, shown, overall, 260 if narrow else normality.HEIGHT)


@cached
def _label_reports(dataset: Dataset, label: str) -> list[tuple[str, LatentReport | str]]:
    sides = [Subset(), *sides_of(dataset, label)]
    reports: list[tuple[str, LatentReport | str]] = []
    for side in sides:
        try:
            reports.append((side.name, checked(dataset, side).report))
        except DataError as refusal:
            reports.append((side.name, str(refusal)))
        progress.report(len(reports) / len(sides))
    return reports


@cached
def _label_figures(
    dataset: Dataset, label: str, dimensions: range, rescaled: bool
) -> dict[str, go.Figure]:
    values, overall = groups_of(dataset, label).names, drawn(dataset, Subset(), rescaled)
    outcomes = zip(sides_of(dataset, label), _label_reports(dataset, label)[1:], strict=True)
    sets = [
        (values[side.code], side.code, drawn(dataset, side, rescaled))
        for side, (_, report) in outcomes
        if not isinstance(report, str)
    ]
    if not sets:
        return {}
    mapped = [("all rows", 0, overall), *sets][
        : _MOST_MAPPED_CELLS // len(overall.report.names) ** 2
    ]
    return {
        "densities": normality.densities_figure(sets[:_MOST_CURVES], overall, dimensions, False),
        "covariances": normality.covariances_figure(mapped),
    }
