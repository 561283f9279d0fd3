"""The two canvases that need no data, and the settings that keep what was made on them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from gmm_core import Mixture
from gmm_ui import canvas
from gmm_ui.canvas.bundle import COLOURS, packed
from gmm_ui.canvas.mount import mount
from gmm_ui.canvas.presets import PRESETS
from gmm_ui.glossary import for_canvas
from gmm_ui.panels import controls
from gmm_ui.session import built, settings

_FOLDER = Path(canvas.__file__).with_name("builder")
_LESSON_WEATHER: tuple[float, ...] = (4, 2, 2, 1)
_MOST_DAYS = 1e9
_MOST_SEED = 10**6


def weather(key: str) -> tuple[float, ...]:
    """Gives the joint table on show, row by row, as counts or probabilities."""

    def parse(text: str) -> tuple[float, ...]:
        first, second, third, fourth = (
            settings.within(float(n), 0, _MOST_DAYS) for n in text.split("_")
        )
        return first, second, third, fourth

    def keep(event: dict[str, Any]) -> None:
        settings.put(key, "_".join(f"{float(count):.15g}" for count in event["counts"]))

    counts = settings.parsed(key, parse, _LESSON_WEATHER)
    data = {"counts": counts, "most": _MOST_DAYS, "colours": COLOURS[:2]}
    mount(_FOLDER / "weather.js", data | {"origin": settings.links_read()}, keep)
    return counts


def builder(
    lesson: str, key: str, slot: str, origin: object, on_fit: Callable[[str], None] | None = None
) -> Mixture:
    """Gives the mixture on show: the preset `key`, as changed in the settings under `slot`.

    The canvas starts again from those when `origin` changes. `on_fit` is given a sample's text.
    """
    preset = PRESETS[key]
    edited = settings.parsed(f"{slot}.mix", built.parse_mixture, preset.mixture)
    mixture = edited if edited.n_columns == preset.mixture.n_columns else preset.mixture
    data = {
        "lesson": lesson,
        "origin": f"{key} {slot} {origin} {settings.links_read()}",
        "components": _components(mixture),
        "observation": settings.parsed(f"{slot}.x", _parse_observation, preset.observation),
        "names": preset.names or (("x",) if mixture.n_columns == 1 else ("x₁", "x₂")),
        "colours": COLOURS[: built.MOST_COMPONENTS],
        "drawn": settings.integer(f"{slot}.n", 0, built.MOST_DRAWS, 0),
        "fewestRows": built.FEWEST_ROWS if on_fit else None,
        "terms": for_canvas("latent", "posterior", "covariance"),
    }
    seed = settings.integer(f"{slot}.seed", 0, _MOST_SEED, 0)
    if lesson == "sample":
        # Through its text, as the data set will be, so that both are the same draws.
        source = built.parse_mixture(built.mixture_text(mixture))
        values, components = source.sample(built.MOST_DRAWS, np.random.default_rng(seed))
        data["sample"] = {"values": packed(values), "components": components.tolist()}

    def keep(event: dict[str, Any]) -> None:
        made, drawn = built.parse_mixture(str(event["mixture"])), int(event["drawn"])
        text = built.mixture_text(made)
        settings.update(
            {
                f"{slot}.mix": None if text == built.mixture_text(preset.mixture) else text,
                f"{slot}.x": "_".join(f"{float(value):g}" for value in event["observation"]),
                f"{slot}.n": drawn or None,
            }
        )
        if event["action"] == "reseed":
            settings.put(f"{slot}.seed", (seed + 1) % _MOST_SEED)
        elif event["action"] == "fit" and on_fit:
            on_fit(built.sample_text(made, drawn, seed))

    mount(_FOLDER / "builder.js", data, keep)
    untouched = built.mixture_text(mixture) == built.mixture_text(preset.mixture)
    rings = "The ellipses hold 50% and 95% of each component."
    controls.note(preset.note * untouched, rings * (mixture.n_columns == 2))
    return mixture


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
