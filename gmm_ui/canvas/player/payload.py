"""Runs and rows as the browser takes them, within a fixed size."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from gmm_core.analysis.projection import View
from gmm_core.families import FULL
from gmm_core.fitting.runs import Frame, Run, has_collapsed
from gmm_core.project.dataset import Dataset
from gmm_ui.canvas.bundle import COLOURS, packed
from gmm_ui.charts.numbers import histogram_of_column
from gmm_ui.charts.ticks import is_scaled, scale_note, ticks
from gmm_ui.escaping import apart
from gmm_ui.glossary import for_canvas

MOST_POINTS = 20_000

_ROW_NUMBERS = 80_000
_FRAME_NUMBERS = 110_000
_OPERATIONS_PER_STEP = 2e7  # in the browser, which must colour the rows within a frame or two


def shown_rows(dataset: Dataset, components: int) -> int:
    size = len(dataset.names)
    gappy = dataset.training.incomplete_rows / dataset.training.n_rows
    operations = components * (size**2 / 2 + 20 + gappy * size**3 / 6)
    return int(min(MOST_POINTS, _ROW_NUMBERS / size, max(_OPERATIONS_PER_STEP / operations, 100)))


def payload(
    dataset: Dataset, view: View, runs: Mapping[str, Run], ceiling: float | None
) -> dict[str, Any]:
    """`runs` are by title, the main one first. `ceiling` is the best log-likelihood known."""
    final = next(iter(runs.values())).frames[-1].mixture
    positions = dataset.some(shown_rows(dataset, final.n_components))
    rows = dataset.rows[positions]
    shown = view.of_rows(rows, final)
    steps = _kept_steps(list(runs.values()), len(dataset.names))
    round_ = any(
        r.algorithm.kind in {"kmeans", "shared"} or r.algorithm.family.code[1] == "I"
        for r in runs.values()
    )
    return {
        "columns": len(dataset.names),
        "total": dataset.training.total,
        "rows": packed(rows),
        "shown": packed(shown) if len(dataset.names) > 2 else None,
        "weights": None if dataset.weights is None else packed(dataset.weights[positions]),
        "view": _view(dataset, view, shown) | {"stretch": 1 if round_ else 1.6},
        "bins": _bins(dataset),
        "runs": [_run(title, run, steps) for title, run in runs.items()],
        "ceiling": ceiling,
        "collapsed": has_collapsed(dataset.training, next(iter(runs.values()))),
        "colours": COLOURS[: final.n_components],
        "terms": for_canvas("Q", "entropy", "lower bound", "log-likelihood", "prior"),
        # What follows is for the app's page to change.
        "stop": 0,
        "opensAtEnd": False,
        "speed": 1,
        "tabled": True,
        "stroke": None,
        "editable": False,
        "drawable": False,
        "linkable": False,
        "pageKeys": True,  # or else the keys work only while the player has the focus
        "bare": False,  # the picture alone, playing over and over
    }


def _view(dataset: Dataset, view: View, shown: np.ndarray) -> dict[str, Any]:
    in_view = view.matrix * dataset.training.scale
    units = np.sqrt(np.diag(in_view @ dataset.training.covariance @ in_view.T))
    if view.columns is None:
        units[:] = units.mean()
    centre = view.matrix @ dataset.training.centre + view.shift
    ends = np.r_[shown, [centre - units, centre + units]]
    low, high = np.nanmin(ends, axis=0), np.nanmax(ends, axis=0)
    return {
        "names": [name + scale_note(name) for name in apart(view.names)],
        "scales": [_scale(name) for name in view.names],
        "matrix": view.matrix.tolist(),
        "shift": view.shift.tolist(),
        "units": units.tolist(),
        "limits": np.c_[low - 0.09 * (high - low), high + 0.09 * (high - low)].tolist(),
    }


def _scale(name: str) -> dict[str, Any] | None:
    if not is_scaled(name):
        return None
    return asdict(name.scale) | {"ticks": list(zip(*ticks(name), strict=True))}


def _bins(dataset: Dataset) -> dict[str, Any]:
    if len(dataset.names) > 1:
        return {"tallest": 1}
    bars = histogram_of_column(dataset, 0)
    return {
        "first": float(bars.edges[0]),
        "width": bars.width,
        "heights": bars.heights.tolist(),
        "tallest": float(bars.heights.max()),
    }


def _kept_steps(runs: list[Run], size: int) -> set[int]:
    """All of them, unless the parameters are so many that later steps must be skipped."""
    last = max(run.frames[-1].step for run in runs)
    room = _FRAME_NUMBERS // (
        len(runs) * runs[0].frames[0].mixture.n_components * (size**2 + size + 3)
    )
    if last < room:
        return set(range(last + 1))
    spaced = np.geomspace(1, max(last, 1), max(room - 2, 0), endpoint=False).round().astype(int)
    return {0, *spaced.tolist(), *(frame.step for frame in runs[0].frames if frame.moved)}


def _run(title: str, run: Run, steps: set[int]) -> dict[str, Any]:
    frames = [frame for frame in run.frames if frame.step in steps or frame is run.frames[-1]]
    family = run.algorithm.family
    return {
        "title": title,
        "kind": run.algorithm.kind,
        "family": None if family == FULL else family.name.replace("diag", "diagonal"),
        "converged": run.converged,
        "components": frames[0].mixture.n_components,
        "frames": [
            {"step": f.step, "moved": f.moved, "score": f.score, "nextBound": f.next_bound}
            for f in frames
        ],
        "numbers": packed([_numbers(frame) for frame in frames]),
    }


def _numbers(frame: Frame) -> np.ndarray:
    mixture = frame.mixture
    flat = mixture.covariances.reshape(mixture.n_components, -1)
    return np.c_[mixture.weights, frame.priors, frame.counts, mixture.means, flat]
