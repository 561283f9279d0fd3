"""The bundled examples, by the stable keys that links use."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets

from gmm_core.analysis.decoder import load_encodings
from gmm_core.mixture import Mixture
from gmm_core.tables import generated
from gmm_core.tables.reading import table_from_frame
from gmm_core.tables.source import Source
from gmm_core.tables.table import Table

DEFAULT_EXAMPLE = "penguins"

_BUNDLED = Path(__file__).parent / "bundled"
_MNIST = (
    "of 5,000 MNIST digits, from a variational autoencoder with 10 latent dimensions. "
    "MNIST: Yann LeCun and Corinna Cortes, CC BY-SA 3.0."
)


@dataclass(frozen=True)
class Example:
    title: str
    about: str
    make: Callable[[], Table]
    truth: Mixture | None = None


def _bundled(name: str, **units: str) -> Table:
    return replace(table_from_frame(pd.read_csv(_BUNDLED / name)), units=units)


def _from_scikit_learn(load: Callable, label: str) -> Table:
    bunch = load()
    columns = dict(zip(bunch.feature_names, bunch.data.T, strict=True))
    return generated.table_of(columns, {label: bunch.target_names[bunch.target]})


def _encodings(sampled: bool) -> Table:
    encodings = load_encodings()
    codes = encodings.sample(np.random.default_rng(0)) if sampled else encodings.means
    columns = {f"z{number + 1}": values for number, values in enumerate(codes.T)}
    return generated.table_of(columns, {"digit": encodings.digits})


def _drawn(title: str, about: str, truth: Mixture, rows: int, *names: str) -> Example:
    def make() -> Table:
        return generated.drawn_from(truth, rows, names=names or ("x₁", "x₂"))

    return Example(title, f"{about} Generated, so the truth is known.", make, truth)


EXAMPLES = {
    "penguins": Example(
        "Palmer penguins",
        "Body measurements of three species of penguin. Collected by Kristen Gorman and Palmer "
        "Station LTER; published by Horst, Hill and Gorman, CC0.",
        lambda: _bundled("penguins.csv"),
    ),
    "faithful": Example(
        "Old Faithful",
        "The length of a geyser's eruptions, and the wait for the next. From Härdle (1991), in R's "
        "datasets package, GPL.",
        lambda: _bundled("faithful.csv", eruptions="min", waiting="min"),
    ),
    "iris": Example(
        "Iris",
        "Three species of iris, measured by Edgar Anderson and published by Fisher (1936). From "
        "scikit-learn; CC BY 4.0.",
        lambda: _from_scikit_learn(datasets.load_iris, "species"),
    ),
    "wine": Example(
        "Wine",
        "Chemistry of wines from three cultivars, by Forina and others; UCI Machine Learning "
        "Repository. From scikit-learn; CC BY 4.0.",
        lambda: _from_scikit_learn(datasets.load_wine, "cultivar"),
    ),
    "three": _drawn("Three groups", "Three clear groups.", generated.THREE_GROUPS, 500),
    "four": _drawn("Four groups", "Four groups, two of them close.", generated.FOUR_GROUPS, 600),
    "cities": _drawn(
        "Two cities",
        "Temperatures from two imaginary cities, with the city hidden.",
        generated.TWO_CITIES,
        400,
        "temperature (°C)",
    ),
    "lesson": _drawn(
        "Three bumps", "Weights 0.5, 0.2 and 0.3 at −2, 1 and 4.", generated.LESSON, 1_000, "x"
    ),
    "overlap": _drawn(
        "Overlapping pair", "Two groups under a single peak.", generated.OVERLAPPING, 3_000, "x"
    ),
    "long": _drawn("Long groups", "Two long groups side by side.", generated.LONG_GROUPS, 500),
    "moons": Example("Moons", "Two curved groups, neither Gaussian. Generated.", generated.moons),
    "straggler": Example(
        "A straggler", "Two groups and one row apart. Generated.", generated.with_a_straggler
    ),
    "plusminus": Example(
        "y = ±x",
        "Two standard normal, uncorrelated columns that are not jointly normal. Generated.",
        generated.plus_or_minus,
    ),
    "vae": Example("VAE encoder means", f"Encoder means {_MNIST}", lambda: _encodings(False)),
    "vae-sampled": Example(
        "VAE sampled codes", f"Sampled codes {_MNIST}", lambda: _encodings(True)
    ),
}


@cache
def load_example(key: str) -> Source:
    example = EXAMPLES[key]
    return Source(
        example.title,
        example.make(),
        f"example {key}",
        True,
        example.about,
        example.truth,
        example=key,
    )
