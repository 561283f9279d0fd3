"""The Build page's two canvases, and the settings that keep what was built."""

from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from gmm_core import Mixture
from gmm_ui.canvas.bundle import COLOURS, packed
from gmm_ui.canvas.mount import mount
from gmm_ui.panels import controls
from gmm_ui.session import built, settings, state
from gmm_ui.shell import navigation
from gmm_ui.views.build.presets import PRESETS

_FOLDER = Path(__file__).parent / "builder"
_LESSON_WEATHER: tuple[int, ...] = (4, 2, 2, 1)
_MOST_SEED = 10**6


def weather() -> None:
    def parse(text: str) -> tuple[int, ...]:
        first, second, third, fourth = (
            int(settings.within(int(n), 0, 999)) for n in text.split("_")
        )
        return first, second, third, fourth

    def keep(event: dict[str, Any]) -> None:
        settings.put("build.days", "_".join(map(str, event["counts"])))

    counts = settings.parsed("build.days", parse, _LESSON_WEATHER)
    mount(
        _FOLDER / "weather.js",
        {"counts": counts, "colours": COLOURS[:2], "origin": settings.links_read()},
        keep,
    )


def preset_picker(lesson: str) -> str:
    """The predictive needs two columns, so its tab offers only those presets."""
    planar = lesson == "predictive"
    titles = {key: p.title for key, p in PRESETS.items() if p.mixture.n_columns == 2 or not planar}
    key = settings.choice("build.preset", PRESETS, "lesson")
    key = key if key in titles else "predictive"
    wiring = controls.wired("build.preset", key, _start_from)
    st.selectbox(
        "Start from",
        list(titles),
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        width=200,
        **wiring,
    )
    st.button(
        "Reset", type="tertiary", icon=":material/restart_alt:", on_click=_start_from, args=(key,)
    )
    return key


def canvas(lesson: str, key: str) -> None:
    if st.session_state.pop("fit the sample", False):
        st.switch_page(navigation.page("fit"))
    preset = PRESETS[key]
    mixture, observation = preset.mixture, preset.observation
    # A one-column mixture waits unharmed while the predictive tab shows a stand-in.
    slot = "build" if key == settings.choice("build.preset", PRESETS, "lesson") else "build.second"
    edited = settings.parsed(f"{slot}.mix", built.parse_mixture, mixture)
    mixture = edited if edited.n_columns == mixture.n_columns else mixture
    observation = settings.parsed(f"{slot}.x", _parse_observation, observation)
    data = {
        "lesson": lesson,
        "origin": f"{key} {st.session_state.get('fresh starts', 0)} {settings.links_read()}",
        "components": _components(mixture),
        "observation": observation,
        "names": preset.names or (("x",) if mixture.n_columns == 1 else ("x₁", "x₂")),
        "colours": COLOURS[: built.MOST_COMPONENTS],
        "drawn": settings.integer("build.n", 0, built.MOST_DRAWS, 0),
        "fewestRows": built.FEWEST_ROWS,
    }
    seed = settings.integer("build.seed", 0, _MOST_SEED, 0)
    if lesson == "sample":
        # Through its text, as the data set will be, so that both are the same draws.
        source = built.parse_mixture(built.mixture_text(mixture))
        values, components = source.sample(built.MOST_DRAWS, np.random.default_rng(seed))
        data["sample"] = {"values": packed(values), "components": components.tolist()}
    mount(_FOLDER / "builder.js", data, lambda event: _keep(event, key, slot, seed))
    untouched = built.mixture_text(mixture) == built.mixture_text(preset.mixture)
    rings = "The ellipses hold 50% and 95% of each component."
    controls.note(preset.note * untouched, rings * (mixture.n_columns == 2))


def _start_from(key: str) -> None:
    settings.take(lambda name: name.startswith("build.second."))
    settings.update({"build.preset": key, "build.mix": None, "build.x": None, "build.n": None})
    st.session_state["fresh starts"] = st.session_state.get("fresh starts", 0) + 1


def _components(mixture: Mixture) -> list[dict[str, Any]]:
    correlations = (
        mixture.covariances[:, 0, -1] / mixture.deviations.prod(axis=1) * (mixture.n_columns - 1)
    )
    parts = zip(mixture.weights, mixture.means, mixture.deviations, correlations, strict=True)
    return [
        {"weight": float(weight), "mean": mean.tolist(), "sd": sd.tolist(), "correlation": float(r)}
        for weight, mean, sd, r in parts
    ]


def _parse_observation(text: str) -> tuple[float, float]:
    first, second = (settings.within(float(part), -1e4, 1e4) for part in text.split("_"))
    return first, second


def _keep(event: dict[str, Any], key: str, slot: str, seed: int) -> None:
    mixture = built.parse_mixture(str(event["mixture"]))
    text, drawn = built.mixture_text(mixture), int(event["drawn"])
    preset = PRESETS[key].mixture
    settings.update(
        {
            f"{slot}.mix": None if text == built.mixture_text(preset) else text,
            f"{slot}.x": "_".join(f"{float(value):g}" for value in event["observation"]),
            "build.n": drawn or None,
        }
    )
    if event["action"] == "reseed":
        settings.put("build.seed", (seed + 1) % _MOST_SEED)
    elif event["action"] == "fit":
        settings.put("built", built.sample_text(mixture, drawn, seed))
        state.start_afresh(state.BUILT)
        st.session_state["fit the sample"] = True
