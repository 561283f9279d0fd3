"""One palette for light and dark, on which component k has the same colour everywhere."""

import numpy as np

from gmm_core.arrays import Floats

# The first seven follow Okabe and Ito's colour-blind-safe set, tuned to show on both themes.
_HUES = (
    *("#2B83C9", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#B5A900"),
    *("#8E6BD8", "#9A6B3F", "#6F8A91"),
)
_TINTS = (0.0, 0.4, -0.3, 0.2, -0.15)  # towards white or black, for each further round of hues

ACCENT = _HUES[0]
NEUTRAL = "#7C8794"
FAINT = "rgba(124,135,148,0.42)"


def channels(component: int) -> Floats:
    hue = np.array(list(bytes.fromhex(_HUES[component % len(_HUES)][1:])), dtype=float)
    tint = _TINTS[component // len(_HUES) % len(_TINTS)]
    return hue + tint * (255 - hue if tint > 0 else hue)


def colour(component: int) -> str:
    return _hex(channels(component))


def translucent(component: int, opacity: float) -> str:
    return "rgba({:.0f},{:.0f},{:.0f},{})".format(*channels(component), opacity)


def blended(responsibilities: Floats, components: list[int] | None = None) -> list[str]:
    """Each row's colour: those of the components, mixed by its responsibilities."""
    hues = np.array([channels(k) for k in components or range(responsibilities.shape[1])])
    return [_hex(mix) for mix in responsibilities @ hues]


def _hex(values: Floats) -> str:
    return "#" + values.round().clip(0, 255).astype(np.uint8).tobytes().hex()
