"""Names for the kinds of array that pass between modules, and a sample of positions."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]


def some_of(count: int, most: int) -> Ints:
    """Every position, or an even sample of them in order, which is the same each time."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def at_most(positions: Ints, most: int) -> Ints:
    return positions[some_of(len(positions), most)]
