"""One column or pair: its large plot, the kernels that make it, and its rivals."""

from dataclasses import dataclass, replace

import plotly.graph_objects as go
import streamlit as st

from gmm_core import DataError, Mixture
from gmm_core.analysis import rivals
from gmm_core.density.estimate import Estimate, Smoothing
from gmm_core.density.views import of_some_rows
from gmm_core.project.dataset import Dataset
from gmm_core.wording import counted
from gmm_ui.charts.densities import GROUP_SHARES
from gmm_ui.charts.density_plots import MOST_MARKS, Layers, large_figure
from gmm_ui.charts.estimates import Axis, Plotter
from gmm_ui.charts.held_out import scores_figure
from gmm_ui.charts.kernels import kernels_figure, models_figure
from gmm_ui.charts.ticks import is_scaled
from gmm_ui.escaping import markdown_text
from gmm_ui.panels import controls, held_out
from gmm_ui.session import models
from gmm_ui.session.cache import cached
from gmm_ui.session.waiting import working
from gmm_ui.views.density.sentences import (
    CLEAR_PEAKS,
    bandwidth_sentence,
    cautions,
    listed,
    peaks_sentence,
)

_MOST_ROWS = 1_000_000
_MOST_SPLIT_ROWS = 200_000
_KERNEL_COUNTS = (1, 2, 3, 5, 10, 20, 50, 100, 200, 400)
_SHARES = listed([f"{share:.0%}" for share in GROUP_SHARES])


@dataclass(frozen=True, eq=False)
class _Picture:
    figure: go.Figure
    sentence: str
    notes: tuple[str, ...]


def large_plot(
    dataset: Dataset,
    axes: tuple[Axis, ...],
    smoothing: Smoothing,
    split: str | Mixture | None,
    layers: Layers,
) -> None:
    with working("Estimating the density"):
        picture = _large(dataset, axes, smoothing, split, layers)
    _show(picture, "density")


def kernels_picker() -> tuple[int, bool]:
    count = controls.slider("Rows", "density.rows", _KERNEL_COUNTS, 20, width=190)
    return int(count), controls.toggle("Stack them", "density.stack", True)


def kernels(dataset: Dataset, axis: Axis, smoothing: Smoothing, count: int, stacked: bool) -> None:
    with working("Estimating the density"):
        picture = _kernels(dataset, axis, smoothing, count, stacked)
    _show(picture, "kernels")


def against_models(dataset: Dataset, axes: tuple[Axis, ...], smoothing: Smoothing) -> None:
    # A mixture says nothing of the zeros that mean none, and is Gaussian on its own scales alone.
    asked = axes
    axes = tuple(
        replace(a, log=None) if is_scaled(a.column.name) or not a.log else a for a in asked
    )
    estimate, left_out = _plain(dataset, axes, smoothing)
    columns = tuple(axis.column.fitted for axis in axes if axis.column.fitted is not None)
    if len(columns) < len(axes):
        absent = next(axis.column.name for axis in axes if axis.column.fitted is None)
        if dataset.features.loadings is not None:
            raise DataError(f"The mixture is of principal components. Choose one, not “{absent}”.")
        raise DataError(f"“{absent}” is fixed by the other columns, so the mixture leaves it out.")
    result = models.current_result(dataset)
    mixture = result.fit.mixture
    sentence = st.container()
    left, right = st.columns([5, 2])
    with left:
        controls.chart(_overlay(dataset, axes, smoothing, mixture, columns), "models")
    wider = f", fitted to {mixture.n_columns} columns together" * (len(columns) < mixture.n_columns)
    with right:
        scores = held_out.scores(
            result,
            ("against kernels", axes, smoothing),
            lambda: rivals.against_kernels(
                *held_out.scored_rows(dataset),
                columns,
                held_out.fold_fitter(result),
                estimate,
                smoothing,
            ),
        )
        if scores is not None:
            sentence.markdown(markdown_text(rivals.winner_sentence(scores)))
            controls.chart(scores_figure(scores, 280), "held out")
            controls.note(held_out.method_note(dataset))
    controls.note(
        f"The mixture is the Fit page's: {result.model}{wider}.",
        "Here the columns are drawn as they are fitted." * (axes != asked),
        f"Contours enclose {_SHARES} of each density." * (len(axes) == 2),
        *left_out,
        *cautions(estimate),
    )


def _show(picture: _Picture, key: str) -> None:
    controls.say(picture.sentence)
    controls.chart(picture.figure, key)
    controls.note(*picture.notes)


@cached
def _large(
    dataset: Dataset,
    axes: tuple[Axis, ...],
    smoothing: Smoothing,
    split: str | Mixture | None,
    layers: Layers,
) -> _Picture:
    most = _MOST_SPLIT_ROWS if split else max(_MOST_ROWS, len(dataset.rows))
    plotter = Plotter(dataset, smoothing, None if layers.surface else split, most)
    plot = plotter.plot(axes)
    marked = layers.rug and not layers.surface and plot.whole.sample.values.shape[1] > MOST_MARKS
    notes = (
        bandwidth_sentence(plot.whole),
        CLEAR_PEAKS,
        "The parts add up to the dashed curve." * bool(plot.parts),
        "The surface is that of all the rows together." * bool(layers.surface and split),
        *_left_out(plotter, axes),
        f"{MOST_MARKS:,} of the rows are marked." * marked,
        *cautions(plot.whole),
    )
    return _Picture(large_figure(plot, layers), peaks_sentence(plot.whole), notes)


@cached
def _plain(
    dataset: Dataset, axes: tuple[Axis, ...], smoothing: Smoothing
) -> tuple[Estimate, list[str]]:
    """The textbook's estimate, with one kernel for all the rows; and what it leaves out."""
    plotter = Plotter(dataset, smoothing, None, _MOST_SPLIT_ROWS)
    return plotter.estimate(axes), _left_out(plotter, axes)


def _left_out(plotter: Plotter, axes: tuple[Axis, ...]) -> list[str]:
    return [plotter.rows.note, *(note for axis in axes for note in plotter.omissions(axis))]


@cached
def _kernels(
    dataset: Dataset, axis: Axis, smoothing: Smoothing, count: int, stacked: bool
) -> _Picture:
    whole, left_out = _plain(dataset, (axis,), smoothing)
    few = of_some_rows(whole, count)
    shown, rows = few.sample.values.size, whole.sample.values.size
    area = f"an area of 1/{shown}" if few.sample.weights is None else "an area set by its weight"
    which = f"all {counted(rows, 'row')}" if shown == rows else f"{shown} of the {rows:,} rows"
    sentence = f"The curve is a sum of Gaussian bumps, one a row, each with {area}: here {which}."
    notes = (
        "This is a mixture with one fixed component for each row; nothing is fitted.",
        bandwidth_sentence(whole),
        *left_out,
        *cautions(whole),
    )
    return _Picture(kernels_figure(whole, few, stacked), sentence, notes)


@cached
def _overlay(
    dataset: Dataset,
    axes: tuple[Axis, ...],
    smoothing: Smoothing,
    mixture: Mixture,
    columns: tuple[int, ...],
) -> go.Figure:
    positions = dataset.some(_MOST_SPLIT_ROWS)
    weights = dataset.weights_at(positions)
    gaussian = rivals.one_gaussian(dataset.rows[:, list(columns)][positions], weights)
    drawn = {rivals.GAUSSIAN: gaussian, rivals.MIXTURE: mixture.marginal(columns)}
    return models_figure(_plain(dataset, axes, smoothing)[0], drawn)
