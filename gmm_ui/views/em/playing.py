"""The EM page's player, what it says of a run, and what it hears back from the canvas."""

import hashlib
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gmm_core import DataError
from gmm_core.analysis.projection import View
from gmm_core.fitting.runs import Move, Run
from gmm_core.preparation.scales import Scale
from gmm_core.project.dataset import Dataset
from gmm_core.tables.generated import table_of
from gmm_core.tables.names import ScaledName
from gmm_core.tables.source import Source
from gmm_ui.canvas.mount import mount
from gmm_ui.charts.mixtures import sample_note
from gmm_ui.charts.ticks import is_scaled
from gmm_ui.escaping import markdown_text
from gmm_ui.panels import controls
from gmm_ui.panels.downloads import download
from gmm_ui.session import settings, state
from gmm_ui.session.cache import cache_for
from gmm_ui.session.waiting import working
from gmm_ui.views.em.choices import Plan, best_fit, moves_text, runs_of
from gmm_ui.views.em.offline import SCRIPT, offline_page
from gmm_ui.views.em.payload import MOST_POINTS, payload, shown_rows
from gmm_ui.views.em.scenes import Scene
from gmm_ui.views.em.sentences import outcome

_FEWEST_DRAWN = 10


def play(
    dataset: Dataset, view: View, plan: Plan, scene: Scene | None, bar: DeltaGenerator
) -> None:
    view_id = repr((view.names, view.columns))
    with working("Running EM"):
        runs = runs_of(dataset, plan)
        ceiling = None
        if plan.algorithm.kind == "em":
            ceiling = best_fit(dataset, plan.components, plan.algorithm.family).log_likelihood
        data = cache_for(dataset.source.public).get_or_compute(
            ("payload", dataset.digest, plan, view_id),
            lambda: payload(dataset, view, runs, ceiling),
        )
    sentence = scene.watch if scene else outcome(dataset, plan, runs, ceiling)
    controls.say(sentence)
    with bar:
        download(
            "Save this run",
            lambda: offline_page(data, f"EM on {dataset.source.title}", sentence),
            "em-run.html",
            "text/html",
            width="content",
            type="tertiary",
            help="One HTML file that plays offline. It holds the rows that are drawn.",
        )
    autoplay = st.session_state.pop("autoplay", False)
    stroke, stroked_digest = st.session_state.get("stroke", (None, None))
    live = {
        "id": _digest(dataset, plan),
        "startId": _digest(dataset, replace(plan, algorithm=replace(plan.algorithm, variance=1))),
        "linksRead": settings.links_read(),
        "viewId": view_id,
        "answer": _count_answer(autoplay),
        "stop": settings.integer("step", 0, 10_000, 0),
        "speed": scene.speed if scene else 1,
        "autoplay": autoplay,
        "stroke": stroke if stroked_digest == dataset.digest else None,
        "editable": True,
        "linkable": state.shareable(),
        "fewestDrawn": max(_FEWEST_DRAWN, plan.components),
        "mostDrawn": MOST_POINTS,
    }
    mount(SCRIPT, data | live, lambda event: _receive(event, dataset, view, plan, runs))
    hidden, zeros = len(dataset.names) > 2, int(dataset.cells.zeros.sum())
    controls.note(
        "The ellipses hold 50% and 95% of each component." * (len(view.names) > 1),
        f"Colours come from all {len(dataset.names)} columns, not just these two." * hidden,
        "The formulas and likelihoods are on the columns' scales."
        * any(map(is_scaled, dataset.names)),
        f"Zeros that mean none are not drawn: {zeros:,}." * bool(zeros),
        "Cells at a limit are drawn, and coloured, as if on it."
        * (dataset.cells.intervals is not None),
        sample_note(dataset, shown_rows(dataset, plan.components)),
        "Keys: space plays, ← and → step, F fills the screen.",
    )
    if news := st.session_state.pop("drawing news", None):
        st.toast(markdown_text(news))


def _digest(dataset: Dataset, plan: Plan) -> str:
    return hashlib.sha256(repr((dataset.digest, plan)).encode()).hexdigest()


def _count_answer(is_new: bool) -> int:
    """Tells the player to go on even when an event has left the run as it was."""
    st.session_state["answers"] = st.session_state.get("answers", 0) + is_new
    return st.session_state["answers"]


def _receive(
    event: dict[str, Any], dataset: Dataset, view: View, plan: Plan, runs: dict[str, Run]
) -> None:
    _count_answer(True)
    if event["kind"] == "move":
        _move(
            event,
            dataset,
            view,
            plan,
            max(runs.values(), key=lambda run: len(run.frames)),
            next(iter(runs.values())),
        )
    elif event["kind"] == "drawing":
        _adopt_drawing(event, view, plan)


def _move(
    event: dict[str, Any], dataset: Dataset, view: View, plan: Plan, longest: Run, main: Run
) -> None:
    """What came after that step belonged to the old branch."""
    step, component = min(int(event["step"]), longest.frames[-1].step), int(event["component"])
    frame = [frame for frame in main.frames if frame.step <= step][-1]
    shown_at = np.array(event["mean"], dtype=float).reshape(len(view.names))
    mean = view.moved(frame.mixture.means[component], shown_at, dataset.training.scale)
    places = 4 - np.floor(np.log10(dataset.training.scale)).astype(int)
    move = Move(step, component, tuple(map(round, mean.tolist(), places.tolist())))
    earlier = [old for old in plan.moves if old.step <= step and old[:2] != move[:2]]
    settings.put("moves", moves_text((*earlier, move)))


def _adopt_drawing(event: dict[str, Any], view: View, plan: Plan) -> None:
    size = len(view.names)
    points = np.array(event["points"], dtype=float).reshape(-1, size)[: MOST_POINTS + 10]
    means = np.array(event["means"], dtype=float).reshape(plan.components, size)
    scales = [name.scale if isinstance(name, ScaledName) else Scale() for name in view.names]
    names = list(map(str, view.names))
    table = table_of({n: s.back(v) for n, s, v in zip(names, scales, points.T, strict=True)})
    digest = hashlib.sha256(repr((names, scales)).encode() + points.tobytes()).hexdigest()
    kept = settings.texts(["em.show", "em.family", "em.sd", "em.start"])
    replaced = None if state.source_key() == state.DRAWING else state.current_source().title
    try:
        state.adopt(state.DRAWING, Source("Your drawing", table, digest), keep_outliers=True)
        # The points must stay where they were drawn, so no scale may be found for them.
        spec = replace(state.current_dataset().spec, as_given=True)
        for name, scale in zip(names, scales, strict=True):
            spec = spec.with_scale(name, None if scale.kind == "none" else scale.kind)
        state.change_spec(spec)
    except DataError as error:
        st.session_state["drawing news"] = f"That drawing cannot be fitted. {error}"
        return
    if replaced:
        st.session_state["drawing news"] = (
            f"Your drawing is now the data set. “{replaced}” is still in the menu."
        )
    settings.update(kept | {"em.k": plan.components, "moves": None})
    drawn = state.current_dataset()
    if list(drawn.features.scales) == scales:
        moves = tuple(Move(0, k, tuple(mean)) for k, mean in enumerate(means.tolist()))
        settings.put("moves", moves_text(moves))
        st.session_state["stroke"] = (int(event["stroke"]), drawn.digest)
