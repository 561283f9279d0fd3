"""The lesson's worked examples, as mixtures to start building from."""

from dataclasses import dataclass

import numpy as np

from gmm_core import Mixture
from gmm_core.tables import generated
from gmm_core.tables.generated import mixture_of


@dataclass(frozen=True)
class Preset:
    title: str
    mixture: Mixture
    observation: tuple[float, float]
    note: str = ""
    names: tuple[str, ...] = ()


# With equal weights and unit spreads, means of 2 and this make the odds 0.213 : 0.787 at x₁ = 3.
_CONSTRUCTED_MEAN = 3 + float(np.sqrt(1 + 2 * np.log(0.787 / 0.213)))

PRESETS = {
    "lesson": Preset("Three bumps", generated.LESSON, (2, 0)),
    "one": Preset("One Gaussian", mixture_of((1, [0], [1], 0)), (1, 0)),
    "cities": Preset(
        "Two cities",
        generated.TWO_CITIES,
        (16, 0),
        "Temperatures from a cool city and a warm one. Which city a reading is from is hidden.",
        ("temperature (°C)",),
    ),
    "plane": Preset("One Gaussian in 2-D", mixture_of((1, (0, 0), (0.5, 1), 0.6)), (0.5, 1)),
    "three": Preset("Three groups in 2-D", generated.THREE_GROUPS, (2, 0.5)),
    "predictive": Preset(
        "Predicting x₂ from x₁",
        mixture_of((0.5, (_CONSTRUCTED_MEAN, 6), (1, 1), 0), (0.5, (2, 3), (1, 2), 0)),
        (3, 4),
        "Within each component, x₁ and x₂ are independent. The model for x₁ is constructed, so "
        "that x₁ = 3 gives the weights 0.213 and 0.787.",
    ),
}
