"""The figures for papers, drawn with seaborn. `paper.figure_bytes` styles and saves them."""

from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedFormatter, FixedLocator, MaxNLocator

from gmm_core.analysis.projection import View, column_view
from gmm_core.project.result import FitResult
from gmm_ui.charts import palette
from gmm_ui.charts.group_numbers import DOUBTFUL, best_view, cutoffs_of, group_curves, group_dots
from gmm_ui.charts.mixtures import MOST_DOTS, Shown
from gmm_ui.charts.numbers import criterion_lines, curves_of, dots_of, histogram_of_column
from gmm_ui.charts.ticks import is_scaled, scale_note, ticks
from gmm_ui.escaping import shortened
from gmm_ui.export.captions import MOST_COLUMNS
from gmm_ui.formatting import printable

_WIDTH = 6.5  # inches: the text of a journal's page
_INK = "#1D2733"
_MOST_VECTOR_DOTS = 4_000  # over all the panels, roughly
_MOST_FAMILIES_NAMED = 5
_SHORTEST_WITH_SCALE = 25  # characters: a small panel's ticks must show its scale by themselves


def groups(figure: Figure, result: FitResult, view: View) -> None:
    """In the view that separates them best, whatever view is given."""
    dataset, found = result.dataset, result.groups
    view = best_view(dataset, found)
    figure.set_size_inches(_WIDTH, 4.2)
    axes = figure.subplots()
    if len(view.names) == 1:
        _bars(axes, result, 0)
        for group, points in enumerate(group_curves(found)):
            axes.plot(*points.T, color=palette.colour(group), linewidth=1.5)
        for place in dataset.features.scales[0].forward(cutoffs_of(found)):
            axes.axvline(place, color=_INK, linestyle="--", linewidth=0.8)
        axes.set_ylabel("density")
    else:
        _, points, labels, sureness, diameters = group_dots(dataset, found, view)
        style: dict[str, Any] = {
            "lw": 0.6,
            "alpha": 0.8,
            "rasterized": len(points) > _MOST_VECTOR_DOTS,
        }
        (x, y), own = points.T, labels >= 0
        edges = [*map(palette.colour, labels[own].tolist())]
        faces = np.where(sureness[own] < DOUBTFUL, "white", edges)
        axes.scatter(x[own], y[own], diameters[own] ** 2 / 3, fc=faces, edgecolors=edges, **style)
        axes.scatter(x[~own], y[~own], 12, palette.NEUTRAL, marker="x", **style)
        axes.set_ylabel(_label(view.names[1], 60))
        _own_ticks(axes.yaxis, view.names[1])
    axes.set_xlabel(_label(view.names[0], 80))
    _own_ticks(axes.xaxis, view.names[0])
    _legend(figure, [_label(title, 24) for title in found.model.titles], 4)


def fit(figure: Figure, result: FitResult, view: View) -> None:
    figure.set_size_inches(_WIDTH, 4.2)
    axes = figure.subplots()
    if len(view.names) == 1:
        _curves(axes, result, 0)
        axes.set_ylabel("density")
    else:
        _scatter(axes, result, view, scale=1)
        seen = _seen(result, view)
        for k, centre in zip(seen.slots, seen.mixture.means, strict=True):
            badge = {"boxstyle": "circle,pad=0.25", "fc": palette.colour(k), "ec": "white"}
            axes.annotate(str(k + 1), centre, color="white", ha="center", va="center", bbox=badge)
        axes.set_ylabel(_label(view.names[1], 50))
        _own_ticks(axes.yaxis, view.names[1])
    axes.set_xlabel(_label(view.names[0], 60))
    _own_ticks(axes.xaxis, view.names[0])
    _component_legend(figure, result)


def marginals(figure: Figure, result: FitResult, view: View) -> None:
    names = result.dataset.names[: MOST_COLUMNS["marginals"]]
    across = min(len(names), 2 if len(names) == 4 else 3)
    down = -(-len(names) // across)
    figure.set_size_inches(_WIDTH, max(1.9 * down + 0.4, 3))
    for column, name in enumerate(names):
        axes = figure.add_subplot(down, across, column + 1)
        _curves(axes, result, column)
        axes.set(xlabel=_label(name, 84 // across), yticks=[])
        axes.set_ylabel("" if column % across else "density")
        axes.xaxis.set_major_locator(MaxNLocator(4))
        _own_ticks(axes.xaxis, name, 3)
    _component_legend(figure, result)


def pairs(figure: Figure, result: FitResult, view: View) -> None:
    names = result.dataset.names
    size = min(len(names), MOST_COLUMNS["pairs"]) - 1
    figure.set_size_inches(_WIDTH, _WIDTH * (0.65 if size == 1 else 0.95))
    grid = figure.subplots(size, size, sharex="col", sharey="row", squeeze=False)
    for (row, column), axes in np.ndenumerate(grid):
        if column > row:
            axes.remove()
            continue
        _scatter(axes, result, column_view(names, [column, row + 1]), scale=1 / size)
        for side, name in ((axes.xaxis, names[column]), (axes.yaxis, names[row + 1])):
            side.set_major_locator(MaxNLocator(3 if size > 3 else 4))
            _own_ticks(side, name, 3)
        if row == size - 1:
            axes.set_xlabel(_label(names[column], 80 // size))
        if column == 0:
            axes.set_ylabel(_label(names[row + 1], 75 // size if size > 1 else 50))
    _component_legend(figure, result)


def criteria(figure: Figure, result: FitResult, view: View) -> None:
    figure.set_size_inches(_WIDTH, 3.6)
    axes, criterion = figure.subplots(), result.criterion
    for place, (family, points) in enumerate(
        criterion_lines(result.ranking.candidates, criterion).items()
    ):
        style = {"color": "#C5CAD1", "zorder": 1, "markersize": 3}
        if place < _MOST_FAMILIES_NAMED:
            style = {"color": palette.colour(place), "zorder": 20 - place, "label": family.code}
        x, y = points.T
        marker = "os^Dv"[place] if place < _MOST_FAMILIES_NAMED else "o"
        sns.lineplot(x=x, y=y, marker=marker, errorbar=None, legend=False, ax=axes, **style)
    point = result.chosen.n_components, result.chosen.value(criterion)
    axes.plot(*point, "o", ms=12, mfc="none", mec=_INK, zorder=21, label="this model")
    axes.set(xlabel="number of components", ylabel=f"{criterion.upper()} (lower is better)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.legend(loc="outside upper center", ncols=6, frameon=False)


def _label(name: str, most: int) -> str:
    return printable(shortened(name, most)) + scale_note(name) * (most > _SHORTEST_WITH_SCALE)


def _own_ticks(axis: Axis, name: str, count: int = 5) -> None:
    if is_scaled(name):
        places, texts = ticks(name, count)
        axis.set_major_locator(FixedLocator(places))
        axis.set_major_formatter(FixedFormatter(texts))


def _scatter(axes: Axes, result: FitResult, view: View, scale: float) -> None:
    dataset, mixture = result.dataset, result.fit.mixture
    slots = range(mixture.n_components)
    points, colours, sizes, _ = dots_of(dataset, mixture, slots, view, dataset.some(MOST_DOTS))
    if (seen := ~np.isnan(points).any(axis=1)).any():
        sns.scatterplot(
            x=points[seen, 0],
            y=points[seen, 1],
            c=np.array(colours)[seen].tolist(),
            s=scale * sizes[seen] ** 2 / 3,
            linewidth=0,
            alpha=0.8,
            rasterized=len(points) / scale**2 > _MOST_VECTOR_DOTS,
            ax=axes,
        )
    shown = _seen(result, view)
    for k, ellipse in zip(shown.slots, shown.mixture.ellipses(), strict=True):
        axes.plot(*ellipse.outline(145).T, color=palette.colour(k), linewidth=0.7 + 0.6 * scale)


def _bars(axes: Axes, result: FitResult, column: int) -> None:
    bars = histogram_of_column(result.dataset, column)
    style = {"element": "step", "color": "#D5D9DE", "lw": 0}
    sns.histplot(x=bars.middles, weights=bars.heights, bins=bars.edges.tolist(), ax=axes, **style)


def _curves(axes: Axes, result: FitResult, column: int) -> None:
    _bars(axes, result, column)
    seen = _seen(result, column_view(result.dataset.names, [column]))
    curves = curves_of(seen.mixture)
    axes.plot(*curves.total.T, color=_INK, linewidth=1.5)
    for k, points in curves.components.items():
        axes.plot(*points.T, color=palette.colour(seen.slots[k]), linewidth=1.1)


def _seen(result: FitResult, view: View) -> Shown:
    return Shown.of(result.fit.mixture).over(result.dataset).seen_in(view)


def _component_legend(figure: Figure, result: FitResult) -> None:
    shown = Shown.of(result.fit.mixture)
    _legend(figure, [shown.label(k) for k in shown.slots], 6, "component: weight")


def _legend(figure: Figure, texts: list[str], across: int, title: str | None = None) -> None:
    keys = [Line2D([], [], color=palette.colour(slot), lw=2.5) for slot in range(len(texts))]
    figure.set_figheight(figure.get_figheight() + 0.2 * ((len(keys) - 1) // across))
    figure.legend(keys, texts, loc="outside upper center", ncols=across, frameon=False, title=title)
