"""Every column's curve, beside the matrix of pairs. A wide table is shown a block at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import plotly.graph_objects as go
import streamlit as st

from gmm_core import DataError, Mixture, progress
from gmm_core.density.estimate import Smoothing
from gmm_core.density.views import peaks
from gmm_core.project.dataset import Dataset
from gmm_core.wording import counted, listed
from gmm_ui.charts.base import MAIN_HEIGHT
from gmm_ui.charts.estimates import Axis, Plot, Plotter
from gmm_ui.escaping import apart
from gmm_ui.panels import controls
from gmm_ui.session import settings
from gmm_ui.session.cache import cached
from gmm_ui.session.waiting import working
from gmm_ui.views.density.choices import ALONE
from gmm_ui.views.density.overview_figures import curves_figure, matrix_figure
from gmm_ui.views.density.sentences import CLEAR_PEAKS, cautions

_MOST_ROWS = 30_000
_CURVES_AT_ONCE = 36
_NOTES_IN_VIEW = 3


@dataclass(frozen=True)
class Blocks:
    curves: range
    pairs: tuple[tuple[int, int], ...]


@dataclass(frozen=True, eq=False)
class _Sheet:
    figure: go.Figure
    peaks: dict  # how many each plot that could be made has
    notes: tuple[str, ...]
    sampling: str


def block_picker(axes: Sequence[Axis]) -> Blocks:
    count = len(axes)
    side = 5 if count == 6 else 4
    curves = _block("Curves", "density.curves", range(count), _CURVES_AT_ONCE)
    across = _block("Pairs across", "density.across", range(count - 1), side)
    up = _block("Pairs up", "density.up", range(across.start + 1, count), side)
    return Blocks(curves, tuple((x, y) for y in up for x in across if x < y))


def overview(
    dataset: Dataset,
    axes: tuple[Axis, ...],
    blocks: Blocks,
    smoothing: Smoothing,
    split: str | Mixture | None,
) -> None:
    with working("Estimating densities"):
        singles = _curves(dataset, tuple((n, axes[n]) for n in blocks.curves), smoothing, split)
        shown = tuple((n, axes[n]) for n in sorted({n for pair in blocks.pairs for n in pair}))
        pairs = _matrix(dataset, shown, blocks.pairs, smoothing, split) if blocks.pairs else None
    controls.say(_sentence(axes, singles, pairs))
    left, right = st.columns([2, 3]) if pairs else (st.container(), None)
    scrolls = len(blocks.curves) > 12
    with left, st.container(height=MAIN_HEIGHT if scrolls else "content", border=False):
        _clickable(singles.figure, "curves")
    if pairs and right:
        with right:
            _clickable(pairs.figure, "pairs")
    notes = [*dict.fromkeys((*singles.notes, *(pairs.notes if pairs else ())))]
    controls.note(
        "Click a plot to open it. h is the bandwidth, in the column's units.",
        CLEAR_PEAKS,
        "The parts add up to the dashed curve." * bool(split),
        singles.sampling,
        *notes[:_NOTES_IN_VIEW],
    )
    controls.more_notes(notes[_NOTES_IN_VIEW:])


def _block(label: str, key: str, columns: range, size: int) -> range:
    if len(columns) <= size and not columns.start > 1:
        return columns
    return controls.blocks(label, key, columns, size)


@cached
def _curves(
    dataset: Dataset,
    numbered: tuple[tuple[int, Axis], ...],
    smoothing: Smoothing,
    split: str | Mixture | None,
) -> _Sheet:
    plotter = Plotter(dataset, smoothing, split, _MOST_ROWS)
    plots = {place: _attempt(plotter, [axis], 256) for place, axis in numbered}
    figure = curves_figure(dict(numbered), plots)
    made = [plot for plot in plots.values() if isinstance(plot, Plot)]
    notes = [note for plot in made for note in cautions(plot.whole)]
    notes += [note for _, axis in numbered for note in plotter.omissions(axis)]
    return _Sheet(figure, _peak_counts(plots), (*_reasons(plots), *notes), plotter.rows.note)


@cached
def _matrix(
    dataset: Dataset,
    numbered: tuple[tuple[int, Axis], ...],
    pairs: tuple[tuple[int, int], ...],
    smoothing: Smoothing,
    split: str | Mixture | None,
) -> _Sheet:
    plotter, axes = Plotter(dataset, smoothing, split, _MOST_ROWS), dict(numbered)
    plots = {(x, y): _attempt(plotter, [axes[x], axes[y]], 60) for x, y in pairs}
    figure = matrix_figure(axes, plots)
    return _Sheet(figure, _peak_counts(plots), _reasons(plots), plotter.rows.note)


def _attempt(plotter: Plotter, axes: Sequence[Axis], points: int) -> Plot | str:
    progress.report()
    try:
        return plotter.plot(axes, points)
    except DataError as refusal:
        return str(refusal)


def _peak_counts(plots: Mapping) -> dict:
    return {key: len(peaks(plot.whole)) for key, plot in plots.items() if isinstance(plot, Plot)}


def _reasons(plots: Mapping) -> tuple[str, ...]:
    return tuple(plot for plot in plots.values() if isinstance(plot, str))


def _sentence(axes: Sequence[Axis], singles: _Sheet, pairs: _Sheet | None) -> str:
    kinds = {"column": singles.peaks, "pair": pairs.peaks if pairs else {}}
    counts = {(place,): count for place, count in singles.peaks.items()} | kinds["pair"]
    if not counts:
        return "None of these columns has a density to draw."
    most = max(counts, key=counts.__getitem__)
    if counts[most] == 1:
        return "No plot here has more than one clear peak."
    names = listed([f"“{name}”" for name in apart([axes[place].name for place in most])])
    names = f"the pair {names}, taken together" if len(most) == 2 else names
    if len(counts) == 1:
        return f"{names} has {counts[most]} clear peaks."
    tallies = [
        f"{sum(count > 1 for count in found.values())} of {counted(len(found), kind)}"
        for kind, found in kinds.items()
        if found
    ]
    leader = f"None has more than the {counts[most]} in {names}."
    return f"There is more than one clear peak in {listed(tallies)} shown. {leader}"


def _clickable(figure: go.Figure, name: str) -> None:
    # A chart remembers its selection, and a second click on the same plot would only clear that.
    key = f"{name} {st.session_state.setdefault('density clicks', 0)}"
    controls.chart(figure, key, **controls.clicks(key, _open))


def _open(point: Mapping[str, object]) -> None:
    if "customdata" in point:
        across, up, *_ = *str(point["customdata"]).split(), ALONE
        settings.update({"density.tab": "plot", "density.x": across, "density.y": up})
        st.session_state["density clicks"] += 1
