"""The EM page's settings, its scenes, and the runs that they call for."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import streamlit as st

from gmm_core import Mixture
from gmm_core.analysis.agreement import match_components
from gmm_core.families import Family, family_named
from gmm_core.fitting.runs import MOST_STEPS, Algorithm, Move, Run, record, still
from gmm_core.fitting.search import Fit, order_by_means
from gmm_core.fitting.starts import simple_start
from gmm_core.project.dataset import Dataset
from gmm_core.project.specs import ModelSpec
from gmm_ui.panels import controls
from gmm_ui.panels.families import USUAL_FAMILIES, family_options
from gmm_ui.session import models, settings, state
from gmm_ui.session.cache import cached
from gmm_ui.views.em.scenes import SCENES, Scene

MOST_MOVES = 80

_SHOWS = {
    "em": "EM",
    "kmeans": "EM beside k-means",
    "shrink": "Shrink EM to k-means",
    "best": "EM beside the best fit",
    "bayes": "Bayesian",
}
_STARTS = {"random": "Random rows", "plus": "k-means++", "hand": "By hand"}
_DEVIATIONS = (0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0, 1.5)
_SCENE_KEYS = (
    "em.k",
    "em.show",
    "em.start",
    "em.seed",
    "em.family",
    "moves",
    "cols",
    "logs",
    "pcs",
    "weight",
)


@dataclass(frozen=True)
class Plan:
    show: str
    components: int
    algorithm: Algorithm
    start: str
    seed: int
    moves: tuple[Move, ...]


def follow_scene_link() -> None:
    """`scene=…` in a link is short for all of that scene's settings."""
    if key := settings.choice("scene", SCENES, ""):
        _set_scene(key, keep=settings.take(lambda name: name == "step"))
        settings.drop("scene")


def plan_controls(dataset: Dataset) -> Plan:
    show = controls.select("Show", "em.show", _SHOWS, width=190)
    usual = 8 if show == "bayes" else dataset.truth.n_components if dataset.truth else 3
    label = "At most" if show == "bayes" else "K"
    components = controls.integer(
        label, "em.k", 1, models.most_components(dataset), usual, resets=("moves",), width=125
    )
    if show == "shrink":
        hint = "In each column's standard deviations. Near zero, a row goes to its nearest mean."
        deviation = controls.slider("Shared sd", "em.sd", _DEVIATIONS, 0.7, width=130, help=hint)
        algorithm = Algorithm("shared", variance=deviation**2)
    elif show == "bayes":
        algorithm = Algorithm("bayes")
    else:
        options = {
            code: name.split(":")[0] if code in USUAL_FAMILIES else name
            for code, name in family_options(dataset).items()
        }
        algorithm = Algorithm(
            "em", family_named(controls.select("Family", "em.family", options, width=130))
        )
    unmoved: tuple[Move, ...] = ()
    moves = settings.parsed("moves", lambda text: _parse_moves(text, dataset, components), unmoved)
    placed = {move.component for move in moves if move.step == 0}
    usual_start = "hand" if len(placed) == components else "plus"
    start = controls.select("Start", "em.start", _STARTS, usual_start, resets=("moves",), width=135)
    seed = settings.integer("em.seed", 0, 10**6, 0)
    reshuffled = {"em.seed": (seed + 1) % 10**6, "moves": None}
    st.button(
        "",
        icon=":material/casino:",
        help="Another start",
        on_click=settings.update,
        args=(reshuffled,),
    )
    return Plan(show, components, algorithm, start, seed, moves)


def scene_picker() -> Scene | None:
    """The scene that the current settings amount to, if any."""
    chosen = settings.texts(_SCENE_KEYS)
    current = next(
        (k for k, s in SCENES.items() if (s.data, s.settings) == (state.source_key(), chosen)), None
    )

    def pick(key: str | None) -> None:
        _set_scene(key or current or "happy", keep={})
        st.session_state["autoplay"] = True

    titles = {key: scene.title for key, scene in SCENES.items()}
    wiring = controls.wired("scene", current, pick)
    st.pills(
        "Scenes",
        list(SCENES),
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        wrap=True,
        **wiring,
    )
    return SCENES.get(current or "")


def moves_text(moves: tuple[Move, ...]) -> str:
    """Moves are parted by ~, and each is step_component_mean."""
    return "~".join(
        "_".join(f"{part:.15g}" for part in chain(move[:2], move.mean)) for move in moves
    )


@cached
def runs_of(dataset: Dataset, plan: Plan) -> dict[str, Run]:
    training = dataset.training
    training.check_supports(plan.components, plan.algorithm.family)
    start = _start(dataset, plan.components, plan.start, plan.seed)
    main = record(training, start, plan.algorithm, plan.moves)
    if plan.show in {"kmeans", "shrink"}:
        title = "EM" if plan.show == "kmeans" else "EM with one shared variance"
        return {title: main, "k-means": record(training, start, Algorithm("kmeans"), plan.moves)}
    if plan.show == "best":
        best = best_fit(dataset, plan.components, plan.algorithm.family).mixture
        best = best.take(np.argsort(match_components(main.frames[-1].mixture, best)))
        return {"EM from this start": main, "The best fit": still(training, best)}
    return {"EM": main}


def best_fit(dataset: Dataset, components: int, family: Family) -> Fit:
    return models.result_of(dataset, ModelSpec(components, family.code)).fit


@cached
def _start(dataset: Dataset, components: int, method: str, seed: int) -> Mixture:
    training = dataset.training
    start = simple_start(training, components, method, np.random.default_rng(seed))
    if method == "hand":
        means = np.tile(training.centre, (components, 1))
        means[:, 0] += training.scale[0] * np.linspace(-1, 1, components + 2)[1:-1] * 1.5
        return replace(start, means=means)
    # Fitted components are numbered by their means, so this keeps most colours as on other pages.
    return start.take(order_by_means(start.means))


def _set_scene(key: str, keep: dict[str, str]) -> None:
    state.start_afresh(SCENES[key].data)
    settings.update(SCENES[key].settings | keep)


def _parse_moves(text: str, dataset: Dataset, components: int) -> tuple[Move, ...]:
    training, moves = dataset.training, []
    for part in text.split("~"):
        step, component, *values = part.split("_")
        mean = np.array(values, dtype=float)
        if (
            mean.shape != training.centre.shape
            or not (abs(mean - training.centre) < 1e4 * training.scale).all()
        ):
            raise ValueError(part)
        moves.append(
            Move(
                int(settings.within(int(step), 0, 2 * MOST_STEPS)),
                int(settings.within(int(component), 0, components - 1)),
                tuple(mean.tolist()),
            )
        )
    return tuple(moves[-MOST_MOVES:])
