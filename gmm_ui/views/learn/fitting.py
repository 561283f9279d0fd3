"""The chapters on EM. Each draws its picture, and gives its question."""

from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from gmm_core.analysis.projection import usual_view
from gmm_core.fitting.runs import Algorithm, Move, Run
from gmm_core.project.dataset import Dataset
from gmm_core.tables.generated import mixture_of
from gmm_core.wording import counted
from gmm_ui.charts.mixtures import Shown, fit_figure
from gmm_ui.formatting import digits
from gmm_ui.panels import controls
from gmm_ui.panels.player.playing import Playback, play, playback_of
from gmm_ui.panels.player.runs import Plan, parse_moves, runs_of
from gmm_ui.panels.player.scenes import SCENES
from gmm_ui.panels.player.sentences import KEYS, outcome
from gmm_ui.session import settings
from gmm_ui.session.given import example_dataset
from gmm_ui.views.learn.pictures import MOVES, PRESENT, case, chart
from gmm_ui.views.learn.questions import Question
from gmm_ui.views.learn.surface_figures import log_likelihoods, surface_figure

_MEANS = np.arange(34.0)  # in °C, across the two cities' readings
_CITY_DEVIATION = 3.75  # between the two that they were drawn with
_STARTS = {"learn.first": 1, "learn.second": 5}
_SHARED_DEVIATIONS = (0.01, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0)


def likelihood() -> Question:
    dataset = example_dataset("cities")
    with controls.toolbar():
        start = [
            controls.slider(f"Start of mean {k + 1}", key, _MEANS.tolist(), usual, width=170)
            for k, (key, usual) in enumerate(_STARTS.items())
        ]
    frames = _two_means(dataset, start).frames
    path = np.array([frame.mixture.means[:, 0] for frame in frames])
    first, last = (digits(frames[at].score, 100) for at in (0, -1))
    sentence = (
        f"From {start[0]:g} and {start[1]:g}, EM ends at {path[-1, 0]:.1f} and {path[-1, 1]:.1f} "
        f"after {counted(frames[-1].step, 'step')}. The log-likelihood goes from "
        f"{first} to {last}."
    )
    left, right = st.columns([3, 2])
    with left:
        heights = log_likelihoods(dataset.rows[:, 0], _MEANS, _CITY_DEVIATION)
        key, alt = f"surface {start}", f"Contours of the log-likelihood over two means. {sentence}"
        clicks = controls.clicks(key, _start_at_click)
        chart(surface_figure(_MEANS, heights, path), key, alt, **clicks)
    with right:
        view = usual_view(dataset.names, dataset.training)
        fitted = fit_figure(dataset, Shown.of(frames[-1].mixture), view)
        chart(fitted, "two means", "The readings, under the mixture at the end of the path.")
    controls.note(sentence, f"The weights are held equal, and each sd at {_CITY_DEVIATION}.")
    return Question(
        "Start both means at the same value. At what value do they end?",
        float(_two_means(dataset, [10, 10]).frames[-1].mixture.means[0, 0]),
        "Set the two sliders alike, and read the sentence under the map.",
        "Twins share every row equally, so both go to the overall average, and stay on the "
        "saddle between the summits. A start must tell the components apart.",
        0.15,
    )


def em() -> Question:
    first = played("happy").main.frames[0]
    return Question(
        f"After the first E-step, N₁ is {first.counts[0]:.1f}, of {first.counts.sum():.0f} rows. "
        "What weight does the M-step give component 1?",
        float(first.counts[0] / first.counts.sum()),
        "A weight is a component's share of all the rows.",
        "It is N₁ / N. Step twice from the start to see it in the table.",
    )


def bound() -> Question:
    first, second, *_ = played("happy", tabled=False).main.frames
    return Question(
        "Stop just after the first M-step. How far does the next E-step raise the lower bound?",
        second.score - (first.next_bound or second.score),
        "At “Step 1, M”, subtract the two numbers above the chart.",
        "The E-step closes exactly that gap, and leaves the log-likelihood where it is.",
        1,
    )


def traps() -> Question:
    played(case({key: SCENES[key].title for key in ("local", "slow", "collapse")}))
    scene = SCENES["collapse"]
    (run,) = runs_of(example_dataset(scene.data), scene.plan()).values()
    return Question(
        "Play the collapse to its end. How many rows is component 3 then responsible for?",
        round(float(run.frames[-1].counts[2]), 2),
        "Read N₃ in the table.",
        "A component that describes one row predicts nothing, however high the likelihood.",
        0.1,
    )


def kmeans() -> Question:
    with controls.toolbar():
        shrinking = case({"shapes": "Hard and soft", "shrink": "Shrink the variance"}) == "shrink"
        if shrinking:
            deviation = controls.slider(
                "Shared sd, σ", "learn.sd", _SHARED_DEVIATIONS, 1, width=200
            )
    if shrinking:
        played("happy", "shrink", Algorithm("shared", variance=deviation**2), opensAtEnd=True)
    else:
        played("kmeans")
    twins = mixture_of((1, [-1], [1], 0), (1, [2], [1], 0))
    return Question(
        "A row is at distance 1 from the first mean, and 2 from the second. With σ = 1, what is "
        "r₁?",
        float(twins.responsibilities([[0.0]])[0, 0]),
        "The formula comes to 1 / (1 + e^−1.5).",
        "That is still soft, where k-means would say 1.",
    )


def played(
    key: str, show: str | None = None, algorithm: Algorithm | None = None, **options: Any
) -> Playback:
    """A scene, with the means that the learner has dragged in it. `options` go to `play`."""
    scene = SCENES[key]
    dataset, plan = example_dataset(scene.data), scene.plan()
    moves = settings.parsed(
        MOVES, lambda text: parse_moves(text, dataset, plan.components), plan.moves
    )
    plan = replace(plan, show=show or plan.show, algorithm=algorithm or plan.algorithm, moves=moves)
    playback = playback_of(dataset, usual_view(dataset.names, dataset.training), plan)
    # Beside the text, the space bar and the page keys must go on scrolling it.
    play(playback, MOVES, speed=scene.speed, pageKeys=settings.flag(PRESENT), **options)
    controls.note(outcome(playback), KEYS)
    return playback


def _two_means(dataset: Dataset, start: list[float]) -> Run:
    variance = float(_CITY_DEVIATION / dataset.training.scale[0]) ** 2
    moves = tuple(Move(0, k, (mean,)) for k, mean in enumerate(start))
    plan = Plan("em", 2, Algorithm("shared", variance=variance), "hand", 0, moves)
    return runs_of(dataset, plan)["EM"]


def _start_at_click(point: dict[str, float]) -> None:
    settings.update(dict(zip(_STARTS, (point["x"], point["y"]), strict=True)))
