"""The bundled autoencoder: its encodings of 5,000 MNIST digits, and its decoder in NumPy."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from scipy.special import expit

from gmm_core.arrays import Floats, Ints
from gmm_core.errors import DataError

BUNDLED = Path(__file__).parent.parent / "tables" / "bundled"
SIDE = 28


@dataclass(frozen=True)
class Encodings:
    """The encoder gives each image a Gaussian over codes, with independent dimensions."""

    means: Floats  # (images, dimensions)
    deviations: Floats  # standard deviations, (images, dimensions)
    digits: Ints

    def sample(self, rng: np.random.Generator) -> Floats:
        """One code an image. It is these, not the means, that training pulls towards N(0, I)."""
        return rng.normal(self.means, self.deviations)


def load_encodings() -> Encodings:
    with np.load(BUNDLED / "mnist_encodings.npz") as stored:
        return Encodings(
            stored["means"].astype(float),
            stored["deviations"].astype(float),
            stored["digits"].astype(np.intp),
        )


def decode(codes: ArrayLike) -> Floats:
    """Images (n, 28, 28) for codes (n, 10), from 0 for paper to 1 for ink."""
    first, *later = _layers()
    rows = np.atleast_2d(np.asarray(codes, dtype=float))
    dimensions = len(first) - 1
    if rows.shape[1:] != (dimensions,) or not np.isfinite(rows).all():
        raise DataError(f"The decoder needs a number for each of its {dimensions} dimensions.")
    signal = rows @ first[:-1] + first[-1]
    for layer in later:
        signal = np.maximum(signal, 0) @ layer[:-1] + layer[-1]
    return expit(signal).reshape(-1, SIDE, SIDE)


def shares_in_gaps(codes: Floats, *draws: Floats) -> list[float]:
    """Of each set of draws, the share farther from every code than 95% of the codes are from
    their own nearest neighbour. The decoder was trained on little there.
    """
    tree = KDTree(codes)
    usual = np.quantile(tree.query(codes[:: len(codes) // 2_000 + 1], k=2)[0][:, 1], 0.95)
    return [float(np.mean(tree.query(drawn)[0] > usual)) for drawn in draws]


@cache
def _layers() -> tuple[Floats, ...]:
    """Each layer's weights, with its bias as the last row."""
    with np.load(BUNDLED / "mnist_decoder.npz") as stored:
        return tuple(layer.astype(float) for layer in stored.values())
