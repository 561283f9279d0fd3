"""The EM page's settings and scenes."""

import streamlit as st

from gmm_core.families import family_named
from gmm_core.fitting.runs import Algorithm, Move
from gmm_core.project.dataset import Dataset
from gmm_ui.panels import controls
from gmm_ui.panels.families import USUAL_FAMILIES, family_options, short_name
from gmm_ui.panels.player.runs import Plan, parse_moves
from gmm_ui.panels.player.scenes import SCENES, Scene
from gmm_ui.session import models, settings, state

_SHOWS = {
    "em": "EM",
    "kmeans": "EM beside k-means",
    "shrink": "Shrink EM to k-means",
    "best": "EM beside the best fit",
    "bayes": "Bayesian",
}
_STARTS = {"random": "Random rows", "plus": "k-means++", "hand": "By hand"}
_DEVIATIONS = (0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0, 1.5)
_RUN_KEYS = {"em.k", "em.show", "em.start", "em.seed", "em.family", "moves"}
_SCENE_KEYS = sorted(_RUN_KEYS | state.SPEC_KEYS - {"labels", "outcomes"})


def follow_scene_link() -> None:
    """`scene=…` in a link is short for all of that scene's settings."""
    if key := settings.choice("scene", SCENES, ""):
        _set_scene(key, keep=settings.take(lambda name: name == "step"))
        settings.drop("scene")


def plan_controls(dataset: Dataset) -> Plan:
    show = controls.select("Show", "em.show", _SHOWS, then=_keep_only_the_start, width=190)
    usual = 8 if show == "bayes" else dataset.truth.n_components if dataset.truth else 3
    label = "At most" if show == "bayes" else "K"
    components = controls.integer(
        label, "em.k", 1, models.most_components(dataset), usual, resets=("moves",), width=125
    )
    if show == "shrink":
        hint = "In each column's standard deviations. Near zero, a row goes to its nearest mean."
        deviation = controls.slider("Shared sd", "em.sd", _DEVIATIONS, 0.7, width=130, help=hint)
        algorithm = Algorithm("shared", family_named("EII"), variance=deviation**2)
    elif show == "bayes":
        algorithm = Algorithm("bayes")
    else:
        options = {
            code: short_name(family_named(code), dataset) if code in USUAL_FAMILIES else name
            for code, name in family_options(dataset).items()
        }
        algorithm = Algorithm(
            "em",
            family_named(
                controls.select(
                    "Family", "em.family", options, then=_keep_only_the_start, width=130
                )
            ),
        )
    unmoved: tuple[Move, ...] = ()
    moves = settings.parsed("moves", lambda text: parse_moves(text, dataset, components), unmoved)
    placed = {move.component for move in moves if move.step == 0}
    usual_start = "hand" if len(placed) == components else "plus"
    start = controls.select("Start", "em.start", _STARTS, usual_start, resets=("moves",), width=135)
    seed = settings.integer("em.seed", 0, 10**6, 0)
    reshuffled = {"em.seed": (seed + 1) % 10**6, "moves": None}
    st.button(
        "New start",
        icon=":material/casino:",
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


def _keep_only_the_start() -> None:
    """A mean moved in mid-run answered what that run was doing, and means nothing in another."""
    moves = settings.texts(["moves"]).get("moves", "").split("~")
    settings.put("moves", "~".join(move for move in moves if move.startswith("0_")) or None)


def _set_scene(key: str, keep: dict[str, str]) -> None:
    state.start_afresh(SCENES[key].data)
    settings.update(SCENES[key].settings | keep)
