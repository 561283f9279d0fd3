"""The groups as pictures: their rows, their merges, their profiles and their outcomes."""

import numpy as np
import plotly.graph_objects as go

from gmm_core.analysis.projection import View, usual_view
from gmm_core.groups.borders import PROFILE, Dip
from gmm_core.groups.description import Description
from gmm_core.groups.finding import Structure
from gmm_core.groups.groups import Groups
from gmm_core.groups.outcomes import Outcome
from gmm_core.project.dataset import Dataset
from gmm_ui.charts import palette
from gmm_ui.charts.base import Trace, axis, cloud, dots, figure, line, named_ticks, path, upright
from gmm_ui.charts.group_numbers import DOUBTFUL, cutoffs_of, group_curves, group_dots, jittered
from gmm_ui.charts.mixtures import MOST_DOTS, column_histogram
from gmm_ui.charts.numbers import diameters_of
from gmm_ui.escaping import plotly_text, shortened
from gmm_ui.export.group_prose import profile_cells
from gmm_ui.formatting import value

HEIGHT = 370  # with the verdict and the controls, it fits a projector

_MOST_NUMBERED_CELLS = 130


def rows_figure(dataset: Dataset, groups: Groups, view: View) -> go.Figure:
    if len(view.names) == 1:
        return curves_figure(dataset, groups, cutoffs_of(groups).tolist())
    shown, traces = group_dots(dataset, groups, view), []
    hover = "row %{customdata[0]:,}, probability %{customdata[1]:.2f}"
    hover += "<br>%{x:.4~g}, %{y:.4~g}" * (not jittered(dataset, view))
    for group, title in [(-1, "background"), *enumerate(groups.model.titles)]:
        if not (own := shown.labels == group).any():
            continue
        symbols = np.where(shown.sureness[own] < DOUBTFUL, "circle-open", "circle").tolist()
        marker = {"color": palette.colour(group), "symbol": symbols, "opacity": 0.8}
        if group < 0:
            marker = {"color": palette.NEUTRAL, "symbol": "x-thin-open"}
        rows = np.c_[dataset.row_numbers(shown.positions[own]), shown.sureness[own]]
        named = {"name": _title(title), "customdata": rows, "hovertemplate": hover}
        traces.append(cloud(shown.points[own], marker | {"size": shown.diameters[own]}, **named))
    return figure(traces, HEIGHT, xaxis=axis(view.names[0]), yaxis=axis(view.names[1], 38))


def provisional_figure(dataset: Dataset, first: Structure | None) -> go.Figure:
    if len(dataset.names) == 1:
        return figure([column_histogram(dataset, 0)], HEIGHT, xaxis=axis(dataset.names[0]))
    view, positions = usual_view(dataset.names, dataset.training), dataset.some(MOST_DOTS)
    cells, colours = dataset.cells.take(positions), [palette.FAINT] * len(positions)
    if first:
        labels = first.model.by_group(first.model.place(cells).probabilities).argmax(axis=1)
        colours = [*map(palette.colour, labels.tolist())]
    marker = {"color": colours, "size": diameters_of(dataset, positions), "opacity": 0.6}
    filled = np.where(np.isnan(cells.rows), dataset.training.centre, cells.rows)
    rows = cloud(view.of_rows(cells.rows if view.columns else filled), marker, hoverinfo="skip")
    return figure([rows], HEIGHT, xaxis=axis(view.names[0]), yaxis=axis(view.names[1]))


def curves_figure(dataset: Dataset, groups: Groups, cutoffs: list[float]) -> go.Figure:
    """For one column, with upright lines at the `cutoffs`, which are in the data's units."""
    traces = [column_histogram(dataset, 0)]
    for group, points in enumerate(group_curves(groups)):
        fill = {"fill": "tozeroy", "fillcolor": palette.translucent(group, 0.2), "showlegend": True}
        traces.append(
            path(points, palette.colour(group))
            | fill
            | {"name": _title(groups.model.titles[group])}
        )
    label = {"textposition": "end", "textangle": 0, "xanchor": "left", "yanchor": "top"}
    places = dataset.features.scales[0].forward(np.array(cutoffs, dtype=float))
    shapes = [
        upright(place, color=palette.NEUTRAL, dash="dash")
        | {"label": label | {"text": value(cutoff)}}
        for place, cutoff in zip(places.tolist(), cutoffs, strict=True)
    ]
    return figure(
        traces, HEIGHT, xaxis=axis(dataset.names[0]), yaxis=axis("density"), shapes=shapes
    )


def merges_figure(groups: Groups) -> go.Figure:
    """A tree from the components, at the foot, to one group. Each level is one merge."""
    model, size = groups.model, groups.model.mixture.n_components
    branches = {k: [k] for k in range(size)}
    for merge in model.hierarchy.merges:
        joined = branches[merge.first] + branches[merge.second]
        branches |= dict.fromkeys(joined, joined)
    places = np.argsort(branches[0]).astype(float)
    tips = {k: (places[k], float(size) + 0.5, [k]) for k in range(size)}
    traces: list[Trace] = []
    for done, merge in enumerate(model.hierarchy.merges):
        level = size - done - 0.5
        sides = (tips[merge.first], tips[merge.second])
        middle = (sides[0][0] + sides[1][0]) / 2
        for place, below, members in sides:
            within = len(set(model.membership[members])) == 1
            colour = palette.colour(model.membership[members[0]]) if within else palette.NEUTRAL
            traces.append(line([place, place, middle], [below, level, level], colour, 2.5))
        first, second = sorted(model.membership[list(merge)].tolist())
        if (clear := groups.dips.get((first, second))) is not None:
            marker = {
                "color": palette.NEUTRAL,
                "size": 11,
                "symbol": "circle" if clear else "circle-open",
            }
            hover = f"{'a' if clear else 'no'} clear dip<extra></extra>"
            traces.append(dots([middle], [level], marker, hovertemplate=hover))
        joined = sides[0][2] + sides[1][2]
        tips |= dict.fromkeys(joined, (middle, level, joined))
    centres = [places[model.membership == group].mean() for group in range(groups.n_groups)]
    ticks = named_ticks(model.titles, 14) | {"tickvals": centres, "showgrid": False}
    traces.append(line([-0.5, size - 0.5], [groups.n_groups] * 2, palette.colour(4), 1.5, "dash"))
    levels = axis(
        "number of groups", range=[size + 0.5, 0.5], dtick=1 if size < 14 else 5, showgrid=False
    )
    return figure(traces, HEIGHT, xaxis=axis(**ticks), yaxis=levels)


def dip_figure(groups: Groups, pair: tuple[int, int], dip: Dip) -> go.Figure:
    ticks = named_ticks([groups.model.titles[group] for group in pair])
    curve = line(PROFILE, dip.profile, palette.NEUTRAL, 3, fill="tozeroy", fillcolor=palette.FAINT)
    centres = dots(
        [0, 1],
        np.interp([0, 1], PROFILE, dip.profile),
        {"color": [*map(palette.colour, pair)], "size": 14},
        hoverinfo="skip",
    )
    across = axis("from the centre of one to the centre of the other", **ticks)
    return figure(
        [curve, centres],
        HEIGHT - 70,
        xaxis=across,
        yaxis=axis("density of rows", showticklabels=False, rangemode="tozero"),
    )


def profile_figure(
    dataset: Dataset, groups: Groups, description: Description, most: int
) -> go.Figure:
    """A cell for each group and column, the most telling column first."""
    columns = description.ranking[:most]
    standing = description.standing.T[columns]
    # With no verb, since the longest text sets the size of all.
    texts = [[*map(plotly_text, profile_cells(dataset, description, j, verb=""))] for j in columns]
    heat = {
        "type": "heatmap",
        "z": standing,
        "text": texts,
        "texttemplate": "%{text}"
        if standing.size <= _MOST_NUMBERED_CELLS or groups.n_groups <= 10
        else "",
        "hovertemplate": "%{text}<br>above %{z:.0%} of the rest<extra></extra>",
        "zmin": 0,
        "zmax": 1,
        "xgap": 2,
        "ygap": 2,
        "colorscale": [[0, "#5B9BD5"], [0.5, "#F2F2F2"], [1, "#E8964A"]],
        "textfont": {"color": "#1D2733"},
        "colorbar": {
            "tickvals": [0.05, 0.5, 0.95],
            "ticktext": ["lower", "as the rest", "higher"],
            "thickness": 12,
            "outlinewidth": 0,
            # Below the cells, which on a phone need all the width.
            "orientation": "h",
            "len": 200,
            "lenmode": "pixels",
            "x": 1,
            "xanchor": "right",
            "y": 0,
            "yanchor": "top",
        },
    }
    names = named_ticks([description.columns[j] for j in columns], 28)
    names["ticktext"] = [
        f"{text}  {description.separation[j]:.0%}"
        for text, j in zip(names["ticktext"], columns, strict=True)
    ]
    return figure(
        [heat],
        max(24 * len(columns) + 115, min(60 * len(columns) + 115, HEIGHT)),
        xaxis=axis(side="top", showgrid=False, **named_ticks(groups.model.titles, 16)),
        yaxis=axis(autorange="reversed", showgrid=False, **names),
    )


def outcome_figure(outcome: Outcome, groups: Groups) -> go.Figure:
    """Estimates with their intervals: a line of dots for the mean, or for each category."""
    count, traces = groups.n_groups, []
    categories = outcome.categories or ("",)
    for group, title in enumerate(groups.model.titles):
        estimates, (low, high) = outcome.estimates[group], outcome.intervals[:, group]
        bars = {
            "array": high - estimates,
            "arrayminus": estimates - low,
            "width": 0,
            "thickness": 2,
        }
        places = np.arange(len(categories)) + (group - (count - 1) / 2) * 0.7 / count
        marker = {"color": palette.colour(group), "size": 11}
        traces.append(
            dots(estimates, places, marker, error_x=bars, name=_title(title), hoverinfo="x+name")
        )
    what = (
        axis(f"mean of {outcome.name}")
        if outcome.categories is None
        else axis("share of the group", tickformat=".0%")
    )
    height = int(np.clip(110 + 16 * count * len(categories), 190, 620))
    return figure(
        traces,
        height,
        xaxis=what,
        yaxis=axis(range=[len(categories) - 0.5, -0.5], showgrid=False, **named_ticks(categories)),
    )


def _title(title: str) -> str:
    return plotly_text(shortened(title, 24))
